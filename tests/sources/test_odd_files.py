"""Files with several tracks, pages or clocks, and with colour tags that few programs know."""

import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import realtime_saliency as rs
from realtime_saliency.libraries.ffmpeg import av
from realtime_saliency.sources.folders import media_files
from realtime_saliency.sources.opening import open_file

import media
import scenes


def frames_of(path):
    return list(open_file(Path(path)))


@pytest.mark.parametrize("still_is_first", [False, True])
def test_a_motion_photo_gives_its_film_and_not_its_larger_still(still_is_first):
    tracks = [((320, 240), 12), ((640, 480), 1)][:: -1 if still_is_first else 1]
    with av.open("motion.mp4", "w") as file:
        streams = [file.add_stream("mpeg4", 30, width=w, height=h) for (w, h), _ in tracks]
        for stream, (size, count) in zip(streams, tracks, strict=True):
            frame = av.VideoFrame.from_ndarray(scenes.square(size), "bgr24")
            for frame.pts in range(count):
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
    assert [frame.picture.size for frame in frames_of("motion.mp4")] == [(320, 240)] * 12


@pytest.mark.parametrize("suffix", ["webp", "avif", "gif", "png", "tif"])
def test_every_frame_of_an_animation_is_annotated(suffix):
    first, *rest = (Image.new("RGB", (64, 48), (level,) * 3) for level in (40, 120, 200))
    first.save(f"a.{suffix}", save_all=True, append_images=rest, duration=[500, 200, 500])
    rs.annotate(f"a.{suffix}", model="pct")
    times, images = media.read_video("a.saliency.mp4")
    assert times == pytest.approx([0, 1 / 30, 2 / 30] if suffix == "tif" else [0, 0.5, 0.7])
    assert [image.mean() for image in images] == pytest.approx([40, 120, 200], abs=4)


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_a_transparent_webm_is_laid_over_grey(codec):
    hidden = av.VideoFrame.from_ndarray(np.full((48, 64, 4), (0, 0, 255, 0), np.uint8), "bgra")
    frames = [hidden.reformat(format="yuva420p") for _ in range(3)]
    options = {"auto-alt-ref": "0"}
    media.write_video("a.webm", frames, codec=codec, pixels="yuva420p", options=options)
    np.testing.assert_allclose([frame.image for frame in frames_of("a.webm")], 128, atol=3)


def tagged(pixels, planes, **tags):
    frame = av.VideoFrame(64, 48, pixels)
    for plane, level in zip(frame.planes, planes, strict=True):
        np.frombuffer(plane, np.uint8).fill(level)
    x264 = {"x264-params": ":".join(f"{name}={value}" for name, value in tags.items())}
    return media.write_video("tagged.mkv", [frame] * 2, pixels=pixels, options=x264)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p"])
@pytest.mark.parametrize(
    "tags",
    [
        {"transfer": "log100"},
        {"transfer": "log316"},
        {"colorprim": "smpte428"},
        {"colormatrix": "bt2020c"},
        {"colormatrix": "fcc"},
        {"colormatrix": "YCgCo"},
    ],
    ids=str,
)
def test_a_rare_colour_tag_is_read(tags, pixels):
    images = [frame.image for frame in frames_of(tagged(pixels, (126, 128, 128), **tags))]
    assert len(images) == 2 and images[1][40, 9] == pytest.approx(scenes.GREY, abs=4)


def test_ycgco_has_its_own_colours():
    # Of (208, 32, 32): Y = (R + 2G + B) / 4, Cg = (2G - R - B) / 4 and Co = (R - B) / 2.
    planes = 16 + round(76 * 219 / 255), 128 - round(44 * 224 / 255), 128 + round(88 * 224 / 255)
    image = frames_of(tagged("yuv444p", planes, colormatrix="YCgCo"))[0].image
    assert image[9, 9] == pytest.approx(scenes.RED, abs=4)


def test_colour_that_cannot_be_converted_names_the_file_and_the_cause():
    with pytest.raises(rs.InputError, match=r"tagged\.mkv stores colour as ICtCp"):
        frames_of(tagged("yuv420p", (126, 128, 128), colormatrix="ICtCp"))


def piece(start, name="piece.ts"):
    times = [start + Fraction(index, 30) for index in range(30)]
    return media.write_video(name, times=times, audio=["aac"]).read_bytes()


@pytest.mark.parametrize("starts", [(1, 600), (1, 5 * 3600), (50, 600, 1)])
def test_a_leap_of_the_clock_is_closed_up_in_the_picture_and_the_sound(starts):
    Path("joined.ts").write_bytes(b"".join(map(piece, starts)))
    rs.annotate("joined.ts", "out.mp4", "pct")
    times, _ = media.read_video("out.mp4")
    assert times == pytest.approx(np.arange(30 * len(starts)) / 30, abs=0.15)
    assert media.read_sound("out.mp4") == [pytest.approx((media.BEEP_AT, len(starts)), abs=0.15)]


@pytest.mark.parametrize("b_frames", ["0", "3"])
def test_a_picture_that_rests_while_the_sound_plays_on_keeps_its_time(b_frames):
    times = [0, Fraction(1, 30), 12, 12 + Fraction(1, 30)]
    media.write_video(
        "slides.ts", [scenes.square()] * 4, times=times, audio=["mp2"], options={"bf": b_frames}
    )
    assert [frame.time for frame in frames_of("slides.ts")] == pytest.approx(times)


def test_a_folder_holds_what_would_be_read_alone(cli):
    Path("in").mkdir()
    photo = Image.fromarray(scenes.square())
    for name in ("in/a.mpo", "in/b"):
        photo.save(name, "JPEG")
    pillow_heif.from_pillow(photo).save("in/c.HEIC")
    shutil.move(media.write_video("d.mp4", [scenes.square()] * 2), "in/d.lrv")
    photo.save("in/e.nef", "TIFF")
    Path("in/f.txt").write_text("notes")
    assert [path.stem for path in media_files(Path("in"))] == list("abcd")
    assert [path.stem for path in media_files(Path("in"), pictures_only=True)] == list("abc")
    status, _, err = cli("annotate", "in", "-o", "out", "--model", "pct", "--jobs", 1)
    assert status == 0 and "4 done" in err and "e.nef is a camera's raw file" in err


def test_scanned_pages_of_different_sizes_are_all_annotated():
    first, second = (Image.fromarray(scenes.square(size)) for size in [(320, 240), (240, 320)])
    first.save("scan.tif", save_all=True, append_images=[second])
    rs.annotate("scan.tif", model="pct")
    assert len(media.read_video("scan.saliency.mp4")[0]) == 2
