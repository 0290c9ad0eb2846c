"""Photographs and other still pictures, read as a viewer shows them."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, ImageOps, PngImagePlugin
from PIL import Image as pillow

from ..core import Image, PathLike, Size
from ..errors import MAX_SIDE, InputError, check_size
from .colour import flatten

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
_MAY_MOVE = ("PNG", "GIF", "WEBP", "AVIF")
_pixel_limit = threading.Lock()


def still_size(path: PathLike) -> Size | None:
    """The displayed size from the header alone, or None if the file is not a still picture."""
    with _opened(path) as file:
        if file is None or (file.format in _MAY_MOVE and getattr(file, "is_animated", False)):
            return None
        # A PNG has no EXIF to find without decoding it, and a TIFF's size is already turned.
        turned = "exif" in file.info and file.getexif().get(ExifTags.Base.Orientation, 1) > 4
        return file.size[::-1] if turned else file.size


def read_still(
    path: PathLike, keep_alpha: bool = False, levels: "DeepLevels | None" = None
) -> Image:
    """An upright sRGB picture in BGR order. With `keep_alpha`, a transparent one is BGRA."""
    with _opened(path) as file:
        if file is None:
            raise InputError(f"{path} is not a picture; use JPEG, PNG, TIFF, WebP, AVIF or BMP")
        ImageOps.exif_transpose(file, in_place=True)
        return _as_array(file, keep_alpha, levels)


def from_pillow(picture: pillow.Image, keep_alpha: bool = False) -> Image:
    """What `read_still` would give for the file that holds this picture."""
    check_size("the picture", *picture.size)
    is_turned = picture.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return _as_array(ImageOps.exif_transpose(picture) if is_turned else picture, keep_alpha)


def _as_array(upright: pillow.Image, keep_alpha: bool, levels: "DeepLevels | None" = None) -> Image:
    picture = _in_srgb((levels or DeepLevels()).in_8_bits(upright))
    order = "BGRA" if picture.has_transparency_data else "BGR"
    mode = order.replace("BGR", "RGB")
    data = (picture if picture.mode == mode else picture.convert(mode)).tobytes("raw", order)
    image = np.frombuffer(data, np.uint8).reshape(picture.height, picture.width, -1)
    return image.copy() if keep_alpha or order == "BGR" else flatten(image)


def read_grey(path: PathLike) -> Image:
    """The stored levels in one channel, for masks: nothing is turned, scaled or laid over grey."""
    with _opened(path) as file:
        if file is None:
            raise InputError(f"{path} is not a picture")
        return np.asarray(file if file.mode == "L" else file.convert("L"))


def encode_still(image: Image, suffix: str, quality: int = 92, comment: str = "") -> bytes:
    """Encode a grey, BGR or BGRA array. JPEG and PNG keep the comment."""
    mode, order = {(): ("L", "L"), (3,): ("RGB", "BGR"), (4,): ("RGB", "BGRX")}[image.shape[2:]]
    size = image.shape[1], image.shape[0]
    picture = pillow.frombytes(mode, size, np.ascontiguousarray(image).data, "raw", order)
    text = PngImagePlugin.PngInfo()
    if comment:
        text.add_text("comment", comment)
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": quality, "comment": comment},
        "PNG": {"compress_level": 1, "pnginfo": text},
        "WEBP": {"quality": quality},
    }
    form = suffix[1:].upper()
    form = {"JPG": "JPEG", "TIF": "TIFF"}.get(form, form)
    try:
        picture.save(file := io.BytesIO(), form, **options.get(form, {}))
    except ValueError as error:
        raise OSError(f"{suffix} cannot hold {size[0]}x{size[1]} pixels; use .png") from error
    return file.getvalue()


def comment_of(path: PathLike) -> str:
    with _opened(path) as file:
        comment = file.info.get("comment", "") if file else ""
    return comment.decode(errors="replace") if isinstance(comment, bytes) else comment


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


class DeepLevels:
    """Brings deep grey pictures to 8 bits, which Pillow would clip to white.

    Instruments put 10 to 14 bits in 16, or any range in floats, so white is the next power of two.
    The frames of a sequence share one of these, whose range only grows, lest they flicker.
    """

    def __init__(self) -> None:
        self._black = self._white = 0.0

    def in_8_bits(self, picture: pillow.Image) -> pillow.Image:
        if not picture.mode.startswith(("I", "F")):
            return picture
        values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        brightest = max(values.max(), self._white, 1 if picture.mode == "F" else 256)
        self._black, self._white = min(values.min(), self._black), 2 ** np.ceil(np.log2(brightest))
        levels = (values - self._black) * (256 / (self._white - self._black))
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
