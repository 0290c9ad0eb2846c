import struct
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from realtime_saliency import InputError
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.pictures.stills import (
    encode_still,
    from_pillow,
    read_pages,
    read_still,
    still_size,
)
from realtime_saliency.sources.kinds import WRITTEN_STILL_SUFFIXES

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


@pytest.mark.parametrize("suffix", ["jpg", "webp"])
def test_an_orientation_in_xmp_turns_the_size_too(suffix):
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    photo().transpose(STORED_AS[6]).save(f"photo.{suffix}", xmp=xmp, lossless=True)
    assert_is_the_square(f"photo.{suffix}")


def test_an_orientation_in_a_png_text_chunk_turns_the_size_too():
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x0112] = 6
    data = exif.tobytes()
    text.add_text("Raw profile type exif", f"\nexif\n{len(data)}\n{data.hex()}\n", zip=True)
    photo().transpose(STORED_AS[6]).save("photo.png", pnginfo=text)
    assert_is_the_square("photo.png")


def test_an_undefined_orientation_turns_nothing():
    exif = Image.Exif()
    exif[0x0112] = 9
    photo().save("photo.png", exif=exif)
    assert_is_the_square("photo.png")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("exif", [b"not a TIFF header", b"II*\0"])
def test_broken_exif_is_ignored(exif, suffix):
    photo().save(f"photo.{suffix}", exif=b"Exif\0\0" + exif, dpi=(72, 72), lossless=True)
    assert_is_the_square(f"photo.{suffix}")


def test_a_tag_of_the_wrong_type_does_not_stop_the_turn():
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    photo().transpose(STORED_AS[6]).save("photo.jpg", exif=exif)
    assert_is_the_square("photo.jpg")


def test_a_bigtiff_is_read():
    photo().save("photo.tif", big_tiff=True)
    assert Path("photo.tif").read_bytes().startswith(b"II+")
    assert_is_the_square("photo.tif")


def test_a_tiff_that_ends_in_its_header_is_an_error():
    Path("stub.tif").write_bytes(b"II*\0")
    with pytest.raises(InputError, match="damaged"):
        still_size("stub.tif")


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


@pytest.mark.parametrize("orientation", [1, *STORED_AS])
def test_heic_is_read_upright(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = photo().transpose(STORED_AS[orientation]) if orientation > 1 else photo()
    pillow_heif.from_pillow(stored).save("IMG_1.HEIC", exif=exif.tobytes(), quality=95)
    assert_is_the_square("IMG_1.HEIC")


def test_a_heic_burst_gives_its_chosen_picture_and_a_cut_off_one_is_an_error():
    burst = pillow_heif.from_pillow(Image.new("RGB", (64, 64)))
    burst.add_from_pillow(photo())
    burst.save("burst.heic", primary_index=1, quality=95)
    assert_is_the_square("burst.heic")
    Path("half.heic").write_bytes(Path("burst.heic").read_bytes()[:-300])
    with pytest.raises(InputError, match=r"half\.heic: the picture is damaged"):
        read_still("half.heic")


def tagged(suffix, colour, primaries, transfer):
    picture, name = Image.new("RGB", (64, 64), colour), f"tagged.{suffix}"
    codes = bytes([primaries, transfer])
    if suffix == "heic":
        tags = {"color_primaries": primaries, "transfer_characteristics": transfer}
        pillow_heif.from_pillow(picture).save(name, quality=95, save_nclx_profile=True, **tags)
    elif suffix == "png":
        (chunks := PngImagePlugin.PngInfo()).add(b"cICP", codes + b"\0\1")
        picture.save(name, pnginfo=chunks)
    elif suffix == "jpg":
        picture.save(name, icc_profile=bytes(128) + b"cicp\0\0\0\0" + codes + b"\0\1")
    else:
        picture.save(name, quality=100)
        before, after = Path(name).read_bytes().split(b"colrnclx")
        codes = struct.pack(">HH", primaries, transfer)
        Path(name).write_bytes(before + b"colrnclx" + codes + after[4:])
    return name


@pytest.mark.parametrize("suffix", ["avif", "heic", "png", "jpg"])
@pytest.mark.parametrize(("transfer", "stored", "shown"), [(16, 108, 126), (18, 108, 114)])
def test_an_hdr_photograph_is_mapped_as_video_is(suffix, transfer, stored, shown):
    name = tagged(suffix, (stored,) * 3, 9, transfer)
    assert read_still(name).mean() == pytest.approx(shown, abs=2)


def test_an_hdr_photograph_opened_by_the_caller_is_mapped_too():
    with Image.open(tagged("avif", (108,) * 3, 9, 16)) as picture:
        assert from_pillow(picture).mean() == pytest.approx(126, abs=2)


@pytest.mark.parametrize("suffix", ["avif", "heic", "png"])
def test_display_p3_given_by_a_tag_alone(suffix):
    # sRGB's (208, 32, 32) as Display P3 stores it.
    name = tagged(suffix, (191, 52, 43), 12, 13)
    np.testing.assert_allclose(read_still(name)[9, 9], scenes.RED, atol=4)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.dng", {254: 1, 50706: b"\1\4\0\0"}, "raw file"),
        ("renamed.tif", {50706: b"\1\4\0\0"}, "raw file"),
        ("a.NEF", {}, "raw file"),
        ("preview.tif", {254: 1}, "only a preview"),
        ("a.cr3", b"\0\0\0\x18ftypcrx ", "raw file"),
        ("a.raf", b"FUJIFILMCCD-RAW 0201", "raw file"),
        ("a.jxl", b"\xff\x0a\xfa\x1f", "JPEG XL"),
        ("b.jpg", b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"),
        ("a.svg", b'<?xml version="1.0"?>\n<svg/>', "SVG"),
    ],
)
def test_what_cannot_be_read_is_refused_as_what_it_is(name, content, kind, cli):
    if isinstance(content, bytes):
        Path(name).write_bytes(content + bytes(64))
    else:
        photo().save(name, "TIFF", tiffinfo=content)
    status, _, err = cli("annotate", name)
    assert status == 1 and name in err and kind in err and "H.264" not in err


def test_a_tiffs_preview_and_pyramid_are_not_frames():
    preview, main = photo().resize((80, 60)), photo()
    preview.save("a.tif", save_all=True, append_images=[main, main.resize((160, 120))])
    assert_is_the_square("a.tif")


@pytest.mark.parametrize(("suffix", "duration"), [("webp", 0.5), ("avif", 0.5), ("tif", 0)])
def test_every_page_is_read(suffix, duration):
    first, *rest = (Image.new("RGB", (64, 48), (level,) * 3) for level in (40, 120, 200))
    first.save(f"a.{suffix}", save_all=True, append_images=rest, duration=500)
    assert still_size(f"a.{suffix}") is None
    pages = [(image.mean(), seconds) for image, seconds in read_pages(f"a.{suffix}")]
    np.testing.assert_allclose(pages, [(40, duration), (120, duration), (200, duration)], rtol=0.03)


def test_a_large_picture_comes_back_exactly():
    image = np.random.default_rng(0).integers(256, size=(701, 1003, 3), dtype=np.uint8)
    Path("large.png").write_bytes(encode_still(image, ".png"))
    found = read_still("large.png")
    assert np.array_equal(found, image) and found.flags.writeable
