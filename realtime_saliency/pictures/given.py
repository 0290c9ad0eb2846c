"""A picture as a user may give it: an array, a PIL image or a file's path."""

import os

import PIL.Image

from ..core import Image, ImageLike, PathLike
from .planes import Picture, checked, wrap
from .stills import from_pillow, read_still


def as_picture(image: "ImageLike | Picture", rgb: bool = False) -> Picture:
    """`rgb` describes an array. The other kinds know their own colours."""
    if isinstance(image, PIL.Image.Image):
        return wrap(from_pillow(image))
    return image if isinstance(image, Picture) else wrap(image, rgb)


def as_bgr(image: "ImageLike | PathLike", rgb: bool = False, keep_alpha: bool = False) -> Image:
    """A grey, BGR or BGRA array. Without `keep_alpha`, a file or a PIL image is made opaque."""
    if isinstance(image, str | os.PathLike):
        return read_still(image, keep_alpha)
    if isinstance(image, PIL.Image.Image):
        return from_pillow(image, keep_alpha)
    channels = checked(image).shape[2]
    return image[..., [2, 1, 0, 3][:channels]] if rgb and channels > 1 else image
