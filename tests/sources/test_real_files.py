"""Each kind of file shows the same picture: a red square, up and to the right, on grey."""

import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.ffmpeg import av
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

COUNT = 12
EVEN_TIMES = [index / 30 for index in range(COUNT)]


def video(name, image=None, **options):
    return media.write_video(name, [scenes.square() if image is None else image] * COUNT, **options)


def tagged(**tags):
    return lambda stream: [setattr(stream.codec_context, key, value) for key, value in tags.items()]


def turned(undo, a, b, c, d):
    path = video("turned.mp4", undo(scenes.square()))
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, *(n << 16 for n in (a, b, 0, c, d)))
    path.write_bytes(data)
    return path


def hdr(transfer):
    rgb = scenes.square()[..., ::-1] / 255
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    nits = 203 * ((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(to_2020)
    if transfer == 16:
        y = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    luma = signal @ (0.2627, 0.678, 0.0593)
    chroma = [(signal[::2, ::2, c] - luma[::2, ::2]) / k for c, k in ((2, 1.8814), (0, 1.4746))]
    frame = av.VideoFrame(320, 240, "yuv420p10le")
    for plane, values in zip(
        frame.planes, [64 + 876 * luma, *(512 + 896 * c for c in chroma)], strict=True
    ):
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = np.rint(values)
    tags = tagged(colorspace=9, color_primaries=9, color_trc=transfer)
    return video("hdr.mp4", frame, pixels="yuv420p10le", prepare=tags)


def joined():
    """Two recordings end to end: the size doubles and the clock starts again."""
    times = [60 + Fraction(index, 30) for index in range(COUNT // 2)]
    first = media.write_video("a.ts", [scenes.square()] * (COUNT // 2), times=times)
    second = media.write_video("b.ts", [scenes.square((640, 480))] * (COUNT // 2))
    Path("joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return Path("joined.ts")


def latin_1_title():
    path = video("title.mkv", prepare=lambda stream: stream.metadata.update(title="cafe!"))
    path.write_bytes(path.read_bytes().replace(b"cafe!", b"caf\xe9!"))
    return path


def transparent():
    image = np.dstack([scenes.square(), np.full((240, 320), 255, np.uint8)])
    image[150:210, 50:110] = (0, 255, 0, 0)
    return video(
        "alpha.mov", av.VideoFrame.from_ndarray(image, "bgra"), codec="qtrle", pixels="argb"
    )


KINDS = {
    "plain": lambda: video("plain.mp4"),
    "turned right": lambda: turned(np.rot90, 0, 1, -1, 0),
    "turned left": lambda: turned(lambda image: np.rot90(image, -1), 0, -1, 1, 0),
    "upside down": lambda: turned(lambda image: image[::-1, ::-1], -1, 0, 0, -1),
    "mirrored": lambda: turned(np.fliplr, -1, 0, 0, 1),
    "flipped": lambda: turned(np.flipud, 1, 0, 0, -1),
    "transposed": lambda: turned(lambda image: image.swapaxes(0, 1), 0, 1, 1, 0),
    "transverse": lambda: turned(lambda image: image[::-1, ::-1].swapaxes(0, 1), 0, -1, -1, 0),
    "wide pixels": lambda: video(
        "wide.mp4",
        cv2.resize(scenes.square(), (240, 240)),
        prepare=tagged(sample_aspect_ratio=Fraction(4, 3)),
    ),
    "late start": lambda: video("late.mp4", times=[10 + Fraction(n, 30) for n in range(COUNT)]),
    "scrambled stamps": lambda: video("b_frames.avi", options={"x264-params": "b-adapt=0"}),
    "no stamps": lambda: video("raw.h264"),
    "joined": joined,
    "bt709": lambda: video("709.mp4", matrix="itu709", prepare=tagged(colorspace=1)),
    "4:4:4": lambda: video("444.mkv", pixels="yuv444p"),
    "full range": lambda: video(
        "full.avi", codec="mjpeg", pixels="yuvj422p", options={"qmax": "2"}
    ),
    "rgb": lambda: video("rgb.mkv", codec="ffv1", pixels="bgr0"),
    "vp9": lambda: video("vp9.webm", codec="libvpx-vp9", options={"lossless": "1"}),
    "pq": lambda: hdr(16),
    "hlg": lambda: hdr(18),
    "latin-1 title": latin_1_title,
    "transparent": transparent,
    "awkward name": lambda: video("take1: café 100%d.mp4"),
}


def assert_shows_the_square(image, tolerance=5):
    assert image.shape == (240, 320, 3)
    np.testing.assert_allclose(image[60, 240], scenes.RED, atol=tolerance)
    np.testing.assert_allclose(image[180, 80], scenes.GREY, atol=tolerance)


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_every_frame_is_upright_in_colour_and_on_time(make):
    path = make()
    results = list(rs.stream(path, "pct"))
    assert [frame.index for frame, _ in results] == list(range(COUNT))
    assert [frame.time for frame, _ in results] == pytest.approx(EVEN_TIMES, abs=1e-3)
    for frame, saliency in results:
        assert_shows_the_square(frame.image)
        assert max(abs(saliency.top.x - 240), abs(saliency.top.y - 60)) <= 15

    rs.annotate(path, "out.mp4", "pct", view="side-by-side", quality="high")
    times, images = media.read_video("out.mp4")
    assert times == pytest.approx(EVEN_TIMES, abs=1e-3)
    assert_shows_the_square(images[-1][:, :320], tolerance=7)


def test_untagged_hd_is_bt709_and_the_output_is_tagged():
    path = video("hd.mp4", scenes.square((1280, 720)), matrix="itu709")
    frame, _ = next(rs.stream(path, "pct"))
    np.testing.assert_allclose(frame.image[180, 960], scenes.RED, atol=4)
    rs.annotate(path, "out.mp4", "pct")
    with av.open("out.mp4") as file:
        assert file.streams.video[0].codec_context.colorspace == 1


def test_interlacing_does_not_comb():
    fields = [
        scenes.square(at=(0.2 + step / 40, 0.5), colour=(255,) * 3) for step in range(2 * COUNT)
    ]
    woven = [
        np.where(np.arange(240)[:, None, None] % 2, b, a)
        for a, b in zip(fields[::2], fields[1::2], strict=True)
    ]
    path = media.write_video("fields.mp4", woven, options={"x264-params": "tff=1"})

    def combing(image):
        return np.abs(np.diff(image[110:130, :, 1].astype(int), axis=0)).mean()

    frames = [frame for frame, _ in rs.stream(path, "pct")]
    assert len(frames) == COUNT
    assert combing(frames[5].image) < combing(woven[5]) / 10


@pytest.mark.parametrize("size", [(1, 1), (321, 241), (16384, 2), (3, 16384)])
def test_any_size_is_padded_by_at_most_one_pixel(size):
    path = media.write_video("odd.mkv", [scenes.square(size)] * 2, codec="ffv1", pixels="yuv444p")
    assert next(rs.stream(path))[0].image.shape[1::-1] == size
    rs.annotate(path, "out.mp4")
    assert media.read_video("out.mp4")[1][0].shape[1::-1] == tuple(n + n % 2 for n in size)


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv", "long.ts", "long.avi"])
def test_seeking_lands_on_the_right_frame(name):
    ramp = [np.full((48, 64, 3), level, np.uint8) for level in range(0, 240, 3)]
    path = media.write_video(name, ramp, rate=10, options={"g": "25", "sc_threshold": "0"})
    whole = [frame.image for frame, _ in rs.stream(path, "pct")]
    part = [frame for frame, _ in rs.stream(path, "pct", start=4.4, end=6)]
    np.testing.assert_array_equal([frame.image for frame in part], whole[44:60])
    assert (part[0].index, part[0].time, part[-1].time) == (0, 0, pytest.approx(1.5))


def test_an_excerpt_includes_a_frame_that_is_held_into_it():
    images = [scenes.square(), scenes.square(colour=scenes.GREEN)]
    path = media.write_video("slides.mkv", images, times=[0, 8])
    frames = [frame for frame, _ in rs.stream(path, "pct", start=5)]
    assert [frame.time for frame in frames] == pytest.approx([0, 3])
    assert_shows_the_square(frames[0].image)
