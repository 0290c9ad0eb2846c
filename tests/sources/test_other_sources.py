import dataclasses
import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.sources.names import without_secrets

import media
import scenes


def test_the_demo_ends_and_its_point_goes_from_the_kite_to_the_boat():
    tops = [saliency.top for _, saliency in rs.stream("demo", size=(640, 360), fps=10)]
    assert len(tops) == 60
    assert tops[15].y < 180 < tops[45].y


def test_a_folder_is_a_sequence_in_natural_order_without_our_outputs():
    Path("frames").mkdir()
    for level, name in enumerate(["f1.png", "f2.PNG", "f10.png", "f3.saliency.png", ".f0.png"]):
        cv2.imwrite(f"frames/{name}", np.full((8, 8), level, np.uint8))
    frames = [frame for frame, _ in rs.stream("frames", "pct", fps=4)]
    assert [(frame.image[0, 0, 0], frame.time) for frame in frames] == [(0, 0), (1, 0.25), (2, 0.5)]


def test_a_users_source_may_reuse_its_buffer_and_is_never_drawn_on():
    buffer = scenes.square()

    def source():
        for index in range(10):
            np.testing.assert_array_equal(buffer, scenes.square(at=(0.75 - index / 20, 0.25)))
            buffer[:] = scenes.square(at=(0.7 - index / 20, 0.25))
            yield rs.Frame(buffer, index / 5, index)

    rs.annotate(source(), "out.mp4", "pct", view="side-by-side")
    times, images = media.read_video("out.mp4")
    assert times == pytest.approx(np.arange(10) / 5)
    assert [image[60, 224 - 16 * index, 2] > 190 for index, image in enumerate(images)] == [
        True
    ] * 10


def test_a_source_of_bare_arrays_says_what_was_expected():
    with pytest.raises(rs.InputError, match="must yield Frame"):
        list(rs.stream([scenes.square()]))


def test_a_decoded_frame_behaves_like_any_other(clip):
    frame, _ = next(rs.stream(clip, "pct"))
    for copy in (pickle.loads(pickle.dumps(frame)), dataclasses.replace(frame, time=0.0)):
        np.testing.assert_array_equal(copy.image, frame.image)
    frame.image[:] = scenes.square(at=(0.25, 0.75))
    ((_, saliency),) = rs.stream([frame], "pct")
    assert scenes.distance(saliency.top, (80, 180)) < 22


def test_leaving_a_stream_early_ends_its_thread(clip):
    assert len(list(itertools.islice(rs.stream(clip, "pct"), 2))) == 2  # and the fixture's check


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@cam.local/main",
        "rtsp://admin:hunt@er2/hunter2#?@cam.local/main",
        "http://cam.local/video.cgi?user=admin&pwd=hunter2",
        "http://cam.local/video.cgi?user=a@b&pwd=x@hunter2",
        "rtsp://cam.local/user=admin_password=hunter2_channel=1.sdp",
        "rtmp://cam.local/hunter2",
    ],
)
def test_a_password_is_never_shown(url):
    assert "hunter2" not in without_secrets(url)


def test_raw_mjpeg_is_a_video_though_it_starts_as_a_photograph():
    Path("raw.mjpeg").write_bytes(cv2.imencode(".jpg", scenes.square())[1].tobytes() * 5)
    assert len(list(rs.stream("raw.mjpeg", "pct"))) == 5


def test_a_users_times_count_from_the_first_frame():
    frames = [rs.Frame(scenes.square(), 1000 + index / 4, index) for index in range(3)]
    assert [frame.time for frame, _ in rs.stream(frames, "pct")] == [0, 0.25, 0.5]


def test_a_deep_grey_sequence_does_not_flicker():
    for index, brightest in enumerate((2060, 2040, 2060)):
        cv2.imwrite(f"{index}.png", np.uint16([[1000, brightest]]))
    assert len({frame.image[0, 0, 0] for frame, _ in rs.stream(".", "pct", fps=10)}) == 1


def test_with_rgb_a_streams_frames_and_target_are_all_rgb(clip):
    target = np.full((8, 8, 3), scenes.RED, np.uint8)
    frame, _ = next(rs.stream(clip, "pct"))
    flipped = frame.image[..., ::-1].copy()
    for source in (clip, [rs.Frame(flipped, 0, 0)]):
        own, saliency = next(rs.stream(source, target=target[..., ::-1], rgb=True))
        np.testing.assert_array_equal(own.image, flipped)
        assert scenes.distance(saliency.top, (240, 60)) < 10


def test_reading_a_frames_image_leaves_its_planes_as_they_are(clip):
    frame, _ = next(rs.stream(clip, "pct"))
    assert frame.image is frame.image and "index=0" in repr(frame)
    assert len(frame.picture.planes) == 3
    assert dataclasses.replace(frame, image=scenes.square((8, 6))).picture.size == (8, 6)
