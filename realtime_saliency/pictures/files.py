"""Opening a picture file, and reading from its header what kind of picture it is."""

import io
import re
import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, TiffImagePlugin
from PIL import Image as pillow

from ..core import PathLike
from ..errors import MAX_SIDE, InputError, check_size
from ..libraries.opencv import cv2
from . import hdr
from .levels import DeepLevels

# fmt: off
RAW_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".gpr", ".iiq", ".kdc", ".mef",
    ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw",
    ".x3f",
})
# fmt: on
_RAW = "a camera's raw file"
_REFUSED = {  # by how the file starts; a decoder would find at most a thumbnail
    rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|II....HEAP": _RAW,
    rb"FUJIFILMCCD-RAW|....ftypcrx |FOVb|\0MRM": _RAW,
    rb"\xff\x0a|\0\0\0\x0cJXL ": "a JPEG XL picture",
    rb"II\xbc": "a JPEG XR picture",
    rb"%PDF": "a PDF document",
    rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg": "an SVG drawing",
}
_HEIF = re.compile(rb"....ftyp(hei[cxms]|mif[12])", re.DOTALL)  # Its sequences are videos.
_TIFF = tuple(TiffImagePlugin.PREFIXES)
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")
_MAY_MOVE = ("PNG", "GIF", "WEBP", "AVIF")  # A JPEG's or a HEIC's further pictures are extras.
_PREVIEW_OR_MASK = 0b101  # bits of a TIFF page's NewSubfileType
_BRIGHTEST_IN_14_BITS = 63
_pixel_limit = threading.Lock()


@contextmanager
def opened(path: PathLike) -> Iterator[pillow.Image | None]:
    """The file at its main picture, or None if it is no picture. Any failure is an InputError."""
    try:
        with Path(path).open("rb") as stream:
            file = _identify(stream, Path(path))
            if file is not None:
                check_size(str(path), *file.size)
            yield file
    except InputError:
        raise
    except pillow.DecompressionBombError as error:
        raise InputError(f"{path} is too large; each side must be 1 to {MAX_SIDE} px") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({str(error).strip()})"
        raise InputError(f"cannot read {path}: {cause}") from error


def is_moving(file: pillow.Image) -> bool:
    if file.format == "TIFF":
        return len(pages_of(file)) > 1
    return file.format in _MAY_MOVE and getattr(file, "is_animated", False)


def pages_of(file: pillow.Image) -> Sequence[int]:
    """The frames that a viewer would step through, less a TIFF's previews and pyramid levels."""
    if not isinstance(file, TiffImagePlugin.TiffImageFile):
        return range(getattr(file, "n_frames", 1))
    areas, current = {}, file.tell()
    for page in range(file.n_frames):
        file.seek(page)
        if not file.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK:
            areas[page] = file.width * file.height
    file.seek(current)
    largest = max(areas.values(), default=0)
    return [page for page, area in areas.items() if area > largest / 3]


def wide_tags(file: pillow.Image, path: PathLike) -> hdr.Wide | None:
    """The H.273 colour tags, which HDR photographs carry instead of a profile or inside one."""
    profile = file.info.get("icc_profile") or b""
    nclx = file.info.get("nclx_profile")
    codes: Sequence[int] | None = None
    if file.format == "AVIF" and path:
        import pillow_heif  # It reads the boxes that AVIF shares with HEIC, and Pillow does not.

        with suppress(ValueError, EOFError, RuntimeError, SyntaxError, OSError):
            nclx = pillow_heif.open_heif(path).info.get("nclx_profile")
    if nclx:
        codes = nclx["color_primaries"], nclx["transfer_characteristics"]
    elif in_profile := re.search(rb"cicp\0\0\0\0(..)", profile, re.DOTALL):
        codes = tuple(in_profile[1])
    elif file.format == "PNG" and path:
        codes = _png_codes(Path(path))
    tags = hdr.wide(*codes) if codes else None
    # For a gamut alone, a profile is as good and also knows the curve.
    return None if tags and profile and not tags.transfer else tags


def deep_colours(file: pillow.Image, path: PathLike) -> NDArray[Any] | None:
    """A 16-bit colour file's BGR values, if they are so low that Pillow's top 8 bits lose them."""
    is_deep = file.mode == "RGB" and any(
        ";16" in str(tile[3]) for tile in getattr(file, "tile", ())
    )
    if not is_deep or file.format == "BMP" or np.max(file.getextrema()) > _BRIGHTEST_IN_14_BITS:
        return None
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)


def _identify(stream: io.BufferedReader, path: Path) -> pillow.Image | None:
    start = stream.read(1024)
    stream.seek(0)
    for signature, kind in _REFUSED.items():
        if re.match(signature, start, re.DOTALL):
            raise _refusal(path, kind)
    is_tiff = start.startswith(_TIFF)
    if is_tiff and (path.suffix.lower() in RAW_SUFFIXES or _is_dng(stream)):
        raise _refusal(path, _RAW)
    # Pillow's limit on pixels is lower than ours, and global.
    with _pixel_limit:
        usual, pillow.MAX_IMAGE_PIXELS = pillow.MAX_IMAGE_PIXELS, MAX_SIDE**2
        try:
            file: pillow.Image | None = pillow.open(stream, formats=_FORMATS)
        except pillow.UnidentifiedImageError:
            file = None
        finally:
            pillow.MAX_IMAGE_PIXELS = usual
    if file is None and _HEIF.match(start):
        import pillow_heif

        stream.seek(0)
        return pillow_heif.HeifImageFile(stream)
    if is_tiff and file is None:
        return _tiff_of_floats(path)
    if is_tiff and file is not None:
        if not (pages := pages_of(file)):
            raise _refusal(path, f"{_RAW}, or only a preview")
        file.seek(pages[0])
    return file


def _refusal(path: Path, kind: str) -> InputError:
    return InputError(f"{path} is {kind}, which cannot be read; export it as JPEG or PNG")


def _is_dng(stream: io.BufferedReader) -> bool:
    tags = pillow.Exif()
    with suppress(OSError, SyntaxError, ValueError, struct.error):  # The last is a BigTIFF's.
        tags.load_from_fp(stream)
    is_dng = ExifTags.Base.DNGVersion in tags
    stream.seek(0)
    return is_dng


def _tiff_of_floats(path: Path) -> pillow.Image:
    """Doubles, or floats in colour, as scientific programs save them. Pillow reads neither."""
    data, pages = np.fromfile(path, np.uint8), ()
    with suppress(cv2.error):
        pages = cv2.imdecodemulti(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR, None, (0, 2))[1]
    if len(pages) != 1:
        raise _refusal(path, "a damaged or unusual TIFF")
    if pages[0].ndim == 2:
        return pillow.fromarray(pages[0].clip(-3e38, 3e38).astype(np.float32))
    return pillow.fromarray(DeepLevels().in_8_bits(pages[0])[..., ::-1])


def _png_codes(path: Path) -> tuple[int, ...] | None:
    with path.open("rb") as stream:
        stream.seek(8)
        while (header := stream.read(8))[4:] not in (b"", b"IDAT"):
            if header[4:] == b"cICP":
                return tuple(stream.read(2))
            stream.seek(int.from_bytes(header[:4]) + 4, io.SEEK_CUR)
    return None
