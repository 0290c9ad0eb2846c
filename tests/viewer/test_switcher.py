"""The window's models, with gates in place of slowness, so that no test depends on the clock."""

import threading

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models import registry
from realtime_saliency.pictures.planes import wrap
from realtime_saliency.predictor.comparison import Comparison
from realtime_saliency.predictor.predictor import predictors_for
from realtime_saliency.viewer.screen import Display
from realtime_saliency.viewer.switcher import ModelSwitcher

import media
import scenes


class Gated(rs.SaliencyModel):
    size = 64

    def __init__(self):
        self.gate = threading.Semaphore(0)

    def __call__(self, image, time):
        assert self.gate.acquire(timeout=120)
        return cv2.GaussianBlur(cv2.subtract(image[..., 2], image[..., 1]) * 1.0, (0, 0), 2)


def switcher_of(*models, kept=False):
    return ModelSwitcher(predictors_for(models), {}, kept)


def square_at(x):
    return wrap(scenes.square(at=(x / 320, 0.5)))


def test_a_late_result_follows_the_picture_until_a_cut():
    model = Gated()
    with switcher_of(model) as switcher:
        for step in range(10):
            assert switcher(square_at(100 + 4 * step), step / 30).top is None
        model.gate.release()  # for the first frame only
        media.wait_for(lambda: switcher(square_at(136), 0.31).top)
        for step in range(10, 15):
            moved = switcher(square_at(100 + 4 * step), step / 30)
            assert scenes.distance(moved.top, (100 + 4 * step, 120)) < 6
        assert moved.share((136, 100, 40, 40)) > 0.5 and moved.map.sum() == pytest.approx(1)
        assert switcher(wrap(scenes.texture(0)), 0.5).top is None
        model.gate.release(2)


def test_results_that_are_kept_start_with_the_first_frame():
    model = Gated()
    with switcher_of(model, "pct", kept=True) as switcher:
        threading.Timer(0.2, model.gate.release).start()
        results = switcher.photograph(square_at(100)).models
    assert [scenes.distance(each.top, (100, 120)) < 10 for each in results.values()] == [True] * 2


def test_a_model_loads_in_the_background_and_its_failure_ends_nothing(monkeypatch):
    gate = threading.Event()

    def fail(*_):
        gate.wait(60)
        raise rs.InputError("cannot download it\nSee the manual")

    with switcher_of("center") as switcher:
        monkeypatch.setattr(registry, "create", fail)
        switcher.step(-1)
        assert switcher(square_at(100), 0).top is None and switcher.trouble == "loading pqft..."
        gate.set()
        media.wait_for(lambda: switcher(square_at(100), 0) and "download" in switcher.trouble)
        switcher.step(1)
        assert media.wait_for(lambda: switcher(square_at(100), 0).top) and not switcher.trouble


def test_the_failure_of_a_model_that_was_asked_for_is_raised():
    class Broken(Gated):
        def __call__(self, image, time):
            return None

    with switcher_of(Broken(), kept=True) as switcher, pytest.raises(rs.SaliencyError, match="2-D"):
        switcher(square_at(100), 0)


def test_the_order_of_the_models(monkeypatch):
    monkeypatch.setattr(registry, "has_extra", lambda _: False)
    with switcher_of("sr", "pct") as switcher:
        switcher.toggle_papers()
        assert switcher.shown == ("sr", "pct", "sun-dog", "fused")
        for name in registry.CORE_MODELS:
            switcher.step(1)
            assert (switcher.shown, switcher.description) == ((name,), registry.MODELS[name].when)
        switcher.step(1)
        assert switcher.shown == ("sr", "pct")
        switcher.step(-1)
        assert switcher.shown == ("center",)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_box_on_any_panel_takes_the_plain_picture(mirror):
    image = scenes.square((640, 480))
    results = Comparison.of(dict.fromkeys("abc", rs.predict(image, "pct")))
    display = Display(rs.Frame(image), results, rs.Overlay(), mirror)
    assert display.drawn().shape == (720, 960, 3)
    for left, top in ((0, 0), (480, 0), (0, 360)):
        x, y = left + (120 if mirror else 360), top + 90
        np.testing.assert_array_equal(
            display.inside([x + 9, y - 9], [x - 9, y + 9]), np.full((18, 18, 3), scenes.RED)
        )
