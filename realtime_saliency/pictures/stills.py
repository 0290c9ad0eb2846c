"""Photographs and other picture files, read as a viewer shows them."""

import io
import struct
from collections.abc import Generator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import ExifTags
from PIL import Image as pillow

from ..core import Image, PathLike, Size
from ..errors import InputError, check_size
from ..libraries.opencv import cv2
from . import hdr
from .colour import flatten
from .files import deep_colours, is_moving, opened, pages_of, wide_tags
from .levels import DeepLevels

if TYPE_CHECKING:
    from PIL.ImageFilter import Color3DLUT

# Pillow tries every filter on each row, which doubles the time for a file that is no smaller.
_QUICK_PNG = (cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP)
_STRIP = 1 << 18  # pixels
_TABLE_NODES = 52  # one on every fifth level
_GDAL_NO_DATA = 42113  # the TIFF tag for the value that marks a gap
_TURNS = {  # by EXIF orientation
    2: pillow.Transpose.FLIP_LEFT_RIGHT,
    3: pillow.Transpose.ROTATE_180,
    4: pillow.Transpose.FLIP_TOP_BOTTOM,
    5: pillow.Transpose.TRANSPOSE,
    6: pillow.Transpose.ROTATE_270,
    7: pillow.Transpose.TRANSVERSE,
    8: pillow.Transpose.ROTATE_90,
}


def still_size(path: PathLike) -> Size | None:
    """The displayed size from the header alone, or None if the file is not a still picture."""
    with opened(path) as file:
        if file is None or is_moving(file):
            return None
        turned = file.format != "TIFF" and _orientation(file) > 4  # A TIFF's size already is.
        return file.size[::-1] if turned else file.size


def is_transparent(path: PathLike) -> bool:
    """From the header alone, so it may yet be opaque all over."""
    with opened(path) as file:
        return file is not None and file.has_transparency_data


def read_still(path: PathLike, keep_alpha: bool = False, levels: DeepLevels | None = None) -> Image:
    """An upright sRGB picture in BGR order. With `keep_alpha`, a transparent one is BGRA."""
    with opened(path) as file:
        if file is None:
            raise InputError(f"{path} is not a picture; use JPEG, PNG, HEIC, TIFF, WebP or AVIF")
        levels, tags = levels or DeepLevels(), wide_tags(file, path)
        if not tags and (deep := deep_colours(file, path)) is not None:
            return levels.in_8_bits(deep)
        return _as_array(_upright(file), keep_alpha, levels, tags)


def read_pages(path: PathLike) -> Generator[tuple[Image, float], None, None]:
    """An animation's or a stack's frames, with their durations in seconds: 0 where none is set."""
    with opened(path) as file:
        assert file
        levels, tags = DeepLevels(), wide_tags(file, path)
        for page in pages_of(file):
            file.seek(page)
            check_size(str(path), *file.size)
            file.load()  # The duration is known only afterwards.
            image = _as_array(_upright(file), False, levels, tags)
            yield image, file.info.get("duration", 0) / 1000


def from_pillow(picture: pillow.Image, keep_alpha: bool = False) -> Image:
    """What `read_still` would give for the file that holds this picture."""
    check_size("the picture", *picture.size)
    tags = wide_tags(picture, getattr(picture, "filename", ""))
    return _as_array(_upright(picture), keep_alpha, DeepLevels(), tags)


def _orientation(picture: pillow.Image) -> int:
    try:  # A PNG's own `getexif` would decode it.
        orientation = pillow.Image.getexif(picture).get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):  # Viewers ignore broken EXIF too.
        return 1
    return orientation if orientation in _TURNS else 1


def _upright(picture: pillow.Image) -> pillow.Image:
    """Pillow's `exif_transpose` also rewrites the other tags, and fails on one of a wrong type."""
    picture.load()  # This turns a TIFF, and finds a PNG's last chunks.
    orientation = _orientation(picture)
    return picture if orientation == 1 else picture.transpose(_TURNS[orientation])


def _as_array(
    picture: pillow.Image, keep_alpha: bool, levels: DeepLevels, tags: hdr.Wide | None
) -> Image:
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these to white.
        values = np.asarray(picture)
        no_data = picture.getexif().get(_GDAL_NO_DATA) if picture.format == "TIFF" else None
        grey = (values >> 8).astype(np.uint8) if tags else levels.in_8_bits(values, no_data)
        picture = pillow.fromarray(grey)
    order = "BGRA" if picture.has_transparency_data else "BGR"
    mode = order.replace("BGR", "RGB")
    picture = picture if tags else _with_profile_applied(picture)
    picture = picture if picture.mode == mode else picture.convert(mode)
    image = _in_order(picture.filter(_table(tags)) if tags else picture, order)
    return image if keep_alpha or order == "BGR" else flatten(image)


def _in_order(picture: pillow.Image, order: str) -> Image:
    """A strip at a time. Pillow makes two copies on the way, which then stay in the cache."""
    image = np.empty((picture.height, picture.width, len(order)), np.uint8)
    rows = -(-_STRIP // picture.width)
    for top in range(0, picture.height, rows):
        strip = image[top : top + rows].reshape(-1)
        part = picture.crop((0, top, picture.width, min(top + rows, picture.height)))
        strip[:] = np.frombuffer(part.tobytes("raw", order), np.uint8)
    return image


@cache
def _table(tags: hdr.Wide) -> "Color3DLUT":
    from PIL.ImageFilter import Color3DLUT

    bgr = np.stack(np.meshgrid(*[np.linspace(0, 1, _TABLE_NODES)] * 3, indexing="ij"), axis=-1)
    return Color3DLUT(_TABLE_NODES, hdr.in_srgb(bgr, tags)[..., ::-1].astype(np.float32))


def read_grey(path: PathLike) -> Image:
    """The stored levels in one channel, for masks: nothing is turned, scaled or laid over grey."""
    with opened(path) as file:
        if file is None:
            raise InputError(f"{path} is not a picture")
        return np.asarray(file if file.mode == "L" else file.convert("L"))


def encode_still(image: Image, suffix: str, quality: int = 92) -> bytes:
    """Encode a grey, BGR or BGRA array."""
    form = suffix[1:].upper()
    if form == "PNG":
        return cv2.imencode(".png", image, _QUICK_PNG)[1].tobytes()
    mode, order = {(): ("L", "L"), (3,): ("RGB", "BGR"), (4,): ("RGBA", "BGRA")}[image.shape[2:]]
    size = image.shape[1], image.shape[0]
    picture = pillow.frombytes(mode, size, np.ascontiguousarray(image).data, "raw", order)
    form = {"JPG": "JPEG", "TIF": "TIFF"}.get(form, form)
    options = {"quality": quality} if form in ("JPEG", "WEBP") else {}
    try:
        picture.save(file := io.BytesIO(), form, **options)
    except ValueError as error:
        raise OSError(f"{suffix} cannot hold {size[0]}x{size[1]} pixels; use .png") from error
    return file.getvalue()


def _with_profile_applied(picture: pillow.Image) -> pillow.Image:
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
