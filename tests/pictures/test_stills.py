import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

from realtime_saliency import InputError
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.pictures.stills import encode_still, read_still, still_size
from realtime_saliency.sources.folders import WRITTEN_STILL_SUFFIXES

import scenes

STORED_AS = {  # what undoes each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def photo():
    return Image.fromarray(scenes.square()[..., ::-1])


def assert_is_the_square(path, expected=None):
    expected = scenes.square() if expected is None else expected
    assert still_size(path) == (320, 240)
    assert np.abs(read_still(path).astype(int) - expected).mean() < 1


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_exif_orientation(orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo().transpose(STORED_AS[orientation]).save(f"photo.{suffix}", exif=exif, lossless=True)
    assert_is_the_square(f"photo.{suffix}")


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("RGBA", "a.png"), ("RGB", "a.bmp")])
def test_colour_modes(mode, name):
    photo().convert(mode).save(name)
    assert_is_the_square(name)


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_grey_keeps_its_contrast(bits):
    grey = scenes.square(colour=(250,) * 3)
    cv2.imwrite("deep.png", grey[..., 0].astype(np.uint16) << (bits - 8))
    assert_is_the_square("deep.png", grey)


def test_transparency_hides_what_is_under_it():
    image = np.dstack([scenes.square(), np.full((240, 320), 255, np.uint8)])
    image[150:210, 50:110] = (0, 255, 0, 0)
    cv2.imwrite("hidden.png", image)
    assert_is_the_square("hidden.png")


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"####").replace(b"bXYZ", b"rXYZ").replace(b"####", b"bXYZ")
    renamed = swapped.replace("sRGB".encode("utf-16-be"), "BGR!".encode("utf-16-be"))
    Image.fromarray(scenes.square()).save("swapped.png", icc_profile=renamed)
    assert_is_the_square("swapped.png")


def test_a_cut_off_photograph_is_an_error():
    cv2.imwrite("whole.jpg", scenes.texture(0))
    Path("half.jpg").write_bytes(Path("whole.jpg").read_bytes()[:4000])
    with pytest.raises(InputError, match="damaged"):
        read_still("half.jpg")


@pytest.mark.parametrize("size", [(20_000, 10), (60_000, 60_000)])
def test_a_huge_picture_is_refused_from_its_header(size):
    photo().save("small.bmp")
    data = Path("small.bmp").read_bytes()
    Path("huge.bmp").write_bytes(data[:18] + struct.pack("<ii", *size) + data[26:])
    with pytest.raises(InputError, match="16384"):
        still_size("huge.bmp")


@pytest.mark.parametrize("suffix", WRITTEN_STILL_SUFFIXES)
def test_what_is_written_reads_back(suffix):
    Path(f"out{suffix}").write_bytes(encode_still(scenes.square(), suffix.upper()))
    assert_is_the_square(f"out{suffix}")
