"""The networks run a few times a second. Between runs the map moves with the picture."""

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.fused import Fused
from realtime_saliency.pictures.planes import wrap
from realtime_saliency.pictures.yuv import in_yuv
from realtime_saliency.predictor import smoothing
from realtime_saliency.predictor.carrier import Carrier
from realtime_saliency.predictor.shrunk import Shrunk

import scenes


class Counted(Fused):
    def __init__(self):
        super().__init__()
        self.times = []

    def begin(self, image, time):
        self.times.append(time)
        return super().begin(image, time)


@pytest.mark.parametrize(("fps", "seconds", "runs"), [(30, 0.25, 5), (120, 0.25, 5), (30, 0, 30)])
def test_the_pace_goes_by_the_streams_time(fps, seconds, runs):
    predictor = rs.Predictor(model := Counted(), smoothing=seconds)
    for index in range(fps):
        predictor(scenes.square(), index / fps)
    assert model.times == pytest.approx(np.arange(runs) / runs)


class Watched(Fused):
    """Notes which frames it is shown, by their grey level."""

    def __init__(self):
        super().__init__()
        self.pairs, self.remembered = [], []

    def inputs(self, view, scale):
        self.pairs.append((view.earlier[0, 0, 0], view.image[0, 0, 0]))
        return super().inputs(view, scale)

    def remember(self, image, time):
        self.remembered.append(image[0, 0, 0])
        super().remember(image, time)


@pytest.mark.parametrize(
    ("fps", "frames"), [(10, 1), (24, 2), (25, 2), (30, 3), (60, 6), (120, 12)]
)
def test_motion_is_over_a_tenth_of_a_second_and_no_other_frame_is_shrunk_for_it(fps, frames):
    predictor, image = rs.Predictor(model := Watched()), scenes.square()
    for index in range(fps):
        image[:8, :8] = 100 + index
        predictor(image, index / fps)
    earlier, now = np.transpose(model.pairs[1:])
    assert len(now) == 4 and (now - earlier == frames).all()
    assert model.remembered[:4] == earlier.tolist() and len(model.remembered) <= 5


def test_a_run_that_is_finished_a_frame_late_changes_no_other_frame(monkeypatch):
    def maps():
        predictor = rs.Predictor()
        return [predictor(scenes.square(at=(0.4 + n / 100, 0.5))).map for n in range(16)]

    late = maps()
    monkeypatch.setattr(smoothing, "_BRIEF", 0)
    differing = [n for n, each in enumerate(maps()) if not np.array_equal(each, late[n])]
    assert differing == [6, 12]


def test_a_cut_drops_a_run_that_is_not_finished():
    predictor = rs.Predictor()
    for _ in range(7):
        predictor(scenes.square())
    fresh = rs.Predictor()
    for _ in range(3):
        found, expected = (each(scenes.texture(0)).map for each in (predictor, fresh))
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("size", [(1280, 720), (640, 480), (832, 480), (320, 240)])
@pytest.mark.parametrize("is_yuv", [False, True])
def test_a_thumbnail_is_the_same_whether_or_not_the_network_reads_its_frame(size, is_yuv):
    bars = np.random.default_rng(0).choice(np.uint8([0, 255]), (37, 61, 3))
    picture = wrap(cv2.resize(bars, size, interpolation=cv2.INTER_NEAREST))
    picture = in_yuv(picture, "bt709") if is_yuv else picture
    wanted = Fused().size_for(size, still=False)
    lazy, eager = (Shrunk(picture, wanted, is_lazy).thumbnail for is_lazy in (True, False))
    assert cv2.absdiff(lazy, eager).max() <= 2


@pytest.mark.parametrize("before", [2, 7])
def test_after_a_reset_nothing_is_left_of_the_last_stream(before):
    used, fresh = rs.Predictor(), rs.Predictor()
    for _ in range(before):
        used(scenes.square())
    used.reset()
    for step in range(8):
        image = np.roll(scenes.texture(0), 3 * step, axis=1)
        np.testing.assert_array_equal(used(image, step / 30).map, fresh(image, step / 30).map)


def test_a_cut_and_the_end_of_a_blank_get_a_run_at_once():
    predictor = rs.Predictor(model := Counted())
    blank = np.full((240, 320, 3), scenes.GREY, np.uint8)
    for image in (scenes.texture(0), scenes.texture(0), blank, blank, scenes.square(side=0.05)):
        saliency = predictor(image, None)
    assert np.diff(model.times) * 30 == pytest.approx([2, 2])
    assert scenes.distance(saliency.top, (240, 60)) < 15


def blob(x, y):
    rows, columns = np.mgrid[:48, :64] + 0.5
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 8)


@pytest.mark.parametrize("shift", [(0, 0), (2, -1), (-1.5, 0.5)])
def test_each_maximum_is_carried_by_its_own_patch(shift):
    def thumbnail(offset):
        places = 10 * np.array([np.add((16, 20), offset), (48, 30)])
        return cv2.resize(
            scenes.discs(places, [scenes.RED] * 2, radius=25), (64, 48), None, 0, 0, 3
        )

    before, after = (blob(*np.add((16, 20), each)) + blob(48, 30) for each in ((0, 0), shift))
    before, after = ((each / each.sum()).astype(np.float32) for each in (before, after))
    carrier = Carrier(before, thumbnail((0, 0)))
    carrier.track(thumbnail(shift), 1 / 30)
    np.testing.assert_allclose(carrier.carry(before), after, atol=0.12 * after.max())
    assert carrier.carry(before).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_heat_stays_on_a_moving_thing(fps):
    predictor, ground = rs.Predictor(), scenes.texture(0, (640, 360)) // 4 + 96
    for index in range(3 * fps // 2):
        x = round(640 * (0.2 + 0.4 * index / fps))
        values = predictor(cv2.circle(ground.copy(), (x, 180), 24, scenes.RED, -1), index / fps).map
        heat = (values - values.max() / 5).clip(0).sum(axis=0)
        centre = np.average(np.arange(len(heat)) + 0.5, weights=heat) / len(heat)
        assert index < fps / 2 or abs(centre - x / 640) < 0.03


def living_room(seed):
    """A still scene with something in the middle to look at."""
    return cv2.circle(scenes.texture(seed, (480, 360)) // 2 + 64, (240, 180), 22, scenes.RED, -1)


PATHS = {
    "comes in from the left": lambda time: (min(240 * time - 25, 50), 120),
    "comes in from above": lambda time: (380, min(240 * time - 25, 45)),
    "is waved": lambda time: (435, 270 + 18 * np.sin(13 * time)),
}


@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_a_thing_near_the_edge_of_a_still_scene_takes_the_marker(path):
    for seed in range(3):
        predictor, scene = rs.Predictor(), living_room(seed)
        for index in range(-15, 19):
            place = np.rint(path(max(index, 0) / 30)).astype(int).tolist()
            frame = cv2.circle(scene.copy(), place, 20, (40, 60, 90), -1)
            top = predictor(scenes.noisy(frame, 3, index % 4)).top
            assert index > 0 or scenes.distance(top, (240, 180)) < 30
        assert scenes.distance(top, place) < 35


def test_a_pan_does_not_take_it():
    for seed in range(3):
        predictor, wide = (
            rs.Predictor(),
            np.hstack([living_room(seed), scenes.texture(9, (99, 360))]),
        )
        for index in range(-15, 19):
            left = 4 * max(index, 0)
            top = predictor(wide[:, left : left + 480] // 1).top
            assert scenes.distance(top, (240 - left, 180)) < 30


def test_a_prior_still_rules_out_a_thing_that_captures():
    right_half = np.zeros((10, 10), np.uint8)
    right_half[:, 4:] = 255
    predictor, scene = rs.Predictor(prior=right_half), living_room(0)
    for index in range(15):
        saliency = predictor(cv2.circle(scene.copy(), (5 * index, 120), 20, (0,) * 3, -1))
    assert saliency.share((0, 0, 150, 360)) == 0
