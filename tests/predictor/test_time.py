import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.models.registry import CORE_MODELS
from realtime_saliency.predictor.clock import Clock

import scenes


class Switch(rs.SaliencyModel):
    """Hot on the left until one second, then on the right, whatever the picture."""

    size = (32, 24)

    def __call__(self, image, time):
        values = np.zeros((24, 32))
        values[12, 8 if time < 1 - 1e-9 else 24] = 1
        return values


@pytest.mark.parametrize("fps", [10, 30, 120])
def test_smoothing_goes_by_time_and_not_by_frames(fps):
    predictor, image = rs.Predictor(Switch(), smoothing=0.5), scenes.square()
    for index in range(fps + fps // 2):
        saliency = predictor(image, index / fps)
    assert saliency.map[12, 8] == pytest.approx(np.exp(-1), abs=1e-4)


def test_the_marker_jumps_and_does_not_slide():
    predictor, image = rs.Predictor(Switch()), scenes.square()
    path = [predictor(image).top.x for _ in range(45)]
    assert set(path) == {85, 245} and path == sorted(path)


def test_no_smoothing_gives_each_frames_own_map_and_peak():
    predictor, scene = rs.Predictor("pct", smoothing=0), scenes.texture(0)
    for step in range(4):
        image = np.roll(scene, 2 * step, 1)
        found, alone = predictor(image), rs.predict(image, "pct")
        np.testing.assert_array_equal(found.map, alone.map)
        assert found.top == alone.top


@pytest.mark.parametrize("model", CORE_MODELS)
def test_the_marker_holds_still_on_a_still_noisy_scene(model):
    for seed in range(2):
        predictor, scene = rs.Predictor(model), scenes.texture(seed)
        tops = [predictor(scenes.noisy(scene, 6, frame)).top for frame in range(25)]
        assert max(scenes.distance(top, (tops[0].x, tops[0].y)) for top in tops) < 0.01 * 320


@pytest.mark.parametrize("model", ["fused", "pct", "pct-motion", "sun-dog"])
def test_after_a_cut_nothing_of_the_last_shot_remains(model):
    predictor = rs.Predictor(model, smoothing=2)
    for step in range(10):
        predictor(np.roll(scenes.texture(0), step, 1))
    after = scenes.texture(1)
    np.testing.assert_allclose(predictor(after).map, rs.Predictor(model)(after).map, rtol=1e-5)


def test_a_pan_is_not_a_cut():
    resets = []

    class Counting(Switch):
        def reset(self):
            resets.append(1)

    predictor, wide = rs.Predictor(Counting()), scenes.texture(0, (900, 240))
    for step in range(40):
        predictor(wide[:, 8 * step : 8 * step + 320])
    assert len(resets) == 1


@pytest.mark.parametrize("model", ["fused", "pct", "pct-motion"])
def test_the_marker_keeps_up_with_a_moving_thing(model):
    predictor = rs.Predictor(model)
    for step in range(50):
        place = (100 + 6 * step, 200)
        top = predictor(scenes.discs([place], [scenes.RED])).top
        assert scenes.distance(top, place) < 30


@pytest.mark.parametrize(("size", "time"), [((320, 240), 0.0), ((640, 480), 5.1)])
def test_it_starts_afresh_when_time_goes_back_or_the_size_changes(size, time):
    predictor = rs.Predictor("pct-motion")
    predictor(scenes.square(at=(0.74, 0.25)), 5.0)
    image = scenes.square(size)
    np.testing.assert_array_equal(predictor(image, time).map, rs.predict(image, "pct-motion").map)


def test_a_result_is_not_changed_by_later_frames():
    predictor = rs.Predictor("pct")
    first = predictor(scenes.texture(0))
    kept = first.map.copy()
    predictor(np.roll(scenes.texture(0), 3, 1))
    np.testing.assert_array_equal(first.map, kept)


@pytest.mark.parametrize("model", ["fused", "pct"])
def test_the_marker_never_falls_back_onto_a_trail(model):
    predictor = rs.Predictor(model)
    for step in range(-20, 22):
        place = (100 + 20 * max(step, 0), 200)
        assert scenes.distance(predictor(scenes.discs([place], [scenes.RED])).top, place) < 60


@pytest.mark.parametrize("model", ["fused", "pct-motion"])
@pytest.mark.parametrize("clock", [lambda step: 0, lambda step: step // 10 / 3])
def test_a_clock_that_stands_still_is_as_good_as_none(model, clock):
    timed, untimed = rs.Predictor(model), rs.Predictor(model)
    for step in range(25):
        image = scenes.discs([(100 + 6 * step, 200)], [scenes.RED])
        assert scenes.distance(timed(image, clock(step)).top, (untimed(image).top.x, 200)) < 12


def test_one_repeated_time_does_not_make_the_clock_run_fast():
    clock = Clock()
    for time in (0, *np.arange(121) / 60):
        clock.advance(time)
    assert clock.time == pytest.approx(2, abs=0.04)
