"""What `fused` and `dino` share: calibration, screenfuls, and motion less the camera's."""

from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.calibration import Calibration
from realtime_saliency.models.cues import CUES, cues_of
from realtime_saliency.models.fused import Fused
from realtime_saliency.models.weights import encode_weights, load_weights

import scenes


def rim(saliency):
    width, height = saliency.size
    return 1 - saliency.share((width / 4, height / 4, width / 2, height / 2))


@pytest.mark.parametrize(("speed", "share"), [(0, 0.1), (0.02, 0.5), (1e6, 0.9)])
def test_calibration_is_its_equation(speed, share):
    logits = np.random.default_rng(0).normal(size=(9, 12)).astype(np.float32)
    y, x = (np.mgrid[:9, :12] + 0.5) / np.reshape((9, 12), (2, 1, 1)) - 0.5

    def term(sharpness, across, down):
        values = np.exp(sharpness * logits - 8 * (across * x**2 + down * y**2))
        return values / values.sum()

    found = Calibration(1.2, 0.3, 0.6, 0.4, 2, 3, 0.1, 0.9).density(logits, speed)
    expected = (1 - share) * term(1.2, 0.3, 0.6) + share * term(0.4, 2, 3)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("model", ["fused", "pct"])
def test_center_bias_works_both_ways(model):
    rims = [rim(rs.predict(scenes.texture(0), model, center_bias=b)) for b in (-1, -0.5, 0, 1)]
    assert rims == sorted(set(rims), reverse=True)


def test_the_location_prior_is_the_models_own():
    assert rim(rs.Predictor(center_bias=-1).location_prior((320, 240), True)) == pytest.approx(0.75)
    assert rim(rs.Predictor().location_prior((320, 240), True)) < 0.7
    assert rim(rs.Predictor("pct").location_prior((320, 240), True)) == pytest.approx(0.75)


def page(screens):
    """A white page of screens of 640x480, each with a line of text and one red disc."""
    parts, places = [], []
    for index in range(screens):
        places.append((160 + 320 * (index % 2), 200))
        part = scenes.discs(places[-1:], [scenes.RED], ground=(255,) * 3, radius=30)
        parts.append(cv2.line(part, (60, 400), (580, 400), (200,) * 3, 3))
    return np.vstack(parts), np.add(places, np.outer(range(screens), (0, 480)))


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("turned", [False, True])
def test_a_long_picture_is_seen_a_screenful_at_a_time(turned, as_frame):
    image, places = page(8)
    boxes = np.array([(0, 480 * index, 640, 480) for index in range(8)])
    if turned:
        image, places, boxes = image.transpose(1, 0, 2), places[:, ::-1], boxes[:, [1, 0, 3, 2]]
    saliency = rs.Predictor(top=8)(image) if as_frame else rs.predict(image, top=8)
    assert all(0.5 < 8 * saliency.share(box) < 1.6 for box in boxes)
    assert sorted(scenes.nearest(point, places) for point in saliency.points) == list(range(8))
    assert all(min(scenes.distance(p, at) for at in places) < 40 for p in saliency.points)


def test_blank_screenfuls_are_scrolled_past():
    image = page(8)[0]
    image[960:] = 255
    assert rs.predict(image).share((0, 1440, 640, 2400)) < 0.05


def test_a_long_page_of_small_print_has_points():
    image = np.full((9000, 1200, 3), 255, np.uint8)
    for y in range(40, 9000, 30):
        cv2.putText(image, f"line {y} " * (1 + y % 7), (100, y), 0, 0.6, (40,) * 3, 1, cv2.LINE_AA)
    assert rs.predict(image).top


def test_object_motion_leaves_the_cameras_out():
    scene = scenes.texture(0, (420, 200))
    earlier, now = scene[:, 20:372].copy(), scene[:, 28:380].copy()
    earlier[80:110, 100:130] = now[80:110, 100:130] = scenes.RED  # The camera follows it.
    maps, speed = cues_of(now, earlier)
    assert speed == pytest.approx(8 / 352 / 0.1, rel=0.1)
    own, raw = (maps[..., CUES.index(name)] for name in ("object motion", "motion"))
    assert own[18:30, 21:35].sum() > 0.9 * own.sum() > 0
    assert raw[18:30, 21:35].sum() < 0.5 * raw.sum()


@pytest.mark.parametrize(
    "change", [{"still_scales": []}, {"video_scales": [1e9]}, {"video_calibration": [2] * 8}]
)
def test_settings_out_of_range_get_a_clear_error(change):
    Path("bad.npz").write_bytes(encode_weights("fused", load_weights("fused", None, {}) | change))
    with pytest.raises(rs.InputError, match="damaged"):
        rs.Predictor(weights="bad.npz")


def test_the_top_of_a_page_is_as_good_as_the_rest():
    image = np.full((2400, 640, 3), 255, np.uint8)
    for top in range(0, 2400, 600):
        cv2.putText(image, "Big heading", (120, top + 70), 0, 1.8, (0,) * 3, 4, cv2.LINE_AA)
    first, *others = (rs.predict(image).share((0, top, 640, 130)) for top in range(0, 2400, 600))
    assert first > 0.6 * np.mean(others)


@pytest.mark.parametrize("bar", [200, 256, 900])
def test_the_bars_of_a_very_wide_picture_get_nothing(bar):
    image = np.pad(scenes.texture(0, (200, 200)), ((0, 0), (bar, bar), (0, 0)))
    if bar > 400:  # The content is long too.
        image = np.pad(scenes.texture(0, (1200, 200)), ((0, 0), (bar, bar), (0, 0)))
    for saliency in (rs.predict(image), rs.Predictor()(image)):
        assert saliency.share((bar, 0, image.shape[1] - 2 * bar, 200)) > 0.99


def test_two_predictors_may_share_a_model():
    def maps(first, second):
        for step in range(8):
            found = first(np.roll(scenes.texture(0), 3 * step, 1)).map
            second(scenes.texture(1))
        return found

    model = Fused()
    shared = maps(rs.Predictor(model), rs.Predictor(model))
    np.testing.assert_array_equal(shared, maps(rs.Predictor(), rs.Predictor()))
