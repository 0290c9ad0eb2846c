"""Photographs and other still pictures, read as a viewer shows them."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, ImageOps
from PIL import Image as pillow

from ..core import Image, PathLike, Size
from ..errors import MAX_SIDE, InputError, check_size
from ..libraries.opencv import cv2
from .colour import flatten

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
_MAY_MOVE = ("PNG", "GIF", "WEBP", "AVIF")
_JPEGS_IN_A_ROW = (".mjpeg", ".mjpg")
_pixel_limit = threading.Lock()


def still_size(path: PathLike) -> Size | None:
    """The displayed size from the header alone, or None if the file is not a still picture."""
    with _opened(path) as file:
        if (
            file is None
            or Path(path).suffix.lower() in _JPEGS_IN_A_ROW
            or (file.format in _MAY_MOVE and getattr(file, "is_animated", False))
        ):
            return None
        # A PNG has no EXIF to find without decoding it, and a TIFF's size is already turned.
        turned = "exif" in file.info and file.getexif().get(ExifTags.Base.Orientation, 1) > 4
        return file.size[::-1] if turned else file.size


def read_still(path: PathLike, keep_alpha: bool = False) -> Image:
    """An upright sRGB picture in BGR order. With `keep_alpha`, a transparent one is BGRA."""
    with _opened(path) as file:
        if file is None:
            raise InputError(f"{path} is not a picture; use JPEG, PNG, TIFF, WebP, AVIF or BMP")
        ImageOps.exif_transpose(file, in_place=True)
        picture = _in_srgb(_in_8_bits(file))
        order = "BGRA" if picture.has_transparency_data else "BGR"
        mode = order.replace("BGR", "RGB")
        data = (picture if picture.mode == mode else picture.convert(mode)).tobytes("raw", order)
        image = np.frombuffer(data, np.uint8).reshape(picture.height, picture.width, -1)
    return image.copy() if keep_alpha or order == "BGR" else flatten(image)


def encode_still(image: Image, suffix: str, jpeg_quality: int = 92) -> bytes:
    settings = {".jpg": cv2.IMWRITE_JPEG_QUALITY, ".webp": cv2.IMWRITE_WEBP_QUALITY}
    setting = settings.get(suffix.lower().replace("jpeg", "jpg"))
    done, data = cv2.imencode(suffix, image, [] if setting is None else [setting, jpeg_quality])
    if not done:
        raise OSError(f"{suffix} cannot hold {image.shape[1]}x{image.shape[0]} pixels; use .png")
    return data.tobytes()


@contextmanager
def _opened(path: PathLike) -> Iterator[pillow.Image | None]:
    try:
        with Path(path).open("rb") as stream:
            file = _identify(stream)
            if file is not None:
                check_size(str(path), *file.size)
            yield file
    except InputError:
        raise
    except pillow.DecompressionBombError as error:
        raise InputError(f"{path} is too large; each side must be 1 to {MAX_SIDE} px") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise InputError(f"cannot read {path}: {cause}") from error


def _identify(stream: io.BufferedReader) -> pillow.Image | None:
    # Pillow's limit on pixels is lower than ours, and global.
    with _pixel_limit:
        usual, pillow.MAX_IMAGE_PIXELS = pillow.MAX_IMAGE_PIXELS, MAX_SIDE**2
        try:
            return pillow.open(stream, formats=_FORMATS)
        except pillow.UnidentifiedImageError:
            return None
        finally:
            pillow.MAX_IMAGE_PIXELS = usual


def _in_8_bits(picture: pillow.Image) -> pillow.Image:
    """Pillow's own conversion clips deep grey pictures to white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    # Instruments put 10 to 14 bits in 16, or any range in floats: take the next power of two.
    white = 2 ** np.ceil(np.log2(max(values.max(), 1 if picture.mode == "F" else 256)))
    black = min(values.min(), 0)
    levels = (values - black) * (256 / (white - black))
    return pillow.fromarray(levels.clip(0, 255).astype(np.uint8))


def _in_srgb(picture: pillow.Image) -> pillow.Image:
    """Apply an embedded profile, such as the Display P3 of phone cameras."""
    if picture.mode not in ("RGB", "RGBA", "CMYK") or not picture.info.get("icc_profile"):
        return picture
    from PIL import ImageCms

    try:
        profile = ImageCms.getOpenProfile(io.BytesIO(picture.info["icc_profile"]))
        if "sRGB" in ImageCms.getProfileDescription(profile):
            return picture
        mode = picture.mode.replace("CMYK", "RGB")
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(picture, profile, srgb, outputMode=mode) or picture
    except ImageCms.PyCMSError:  # Viewers ignore a broken profile too.
        return picture
