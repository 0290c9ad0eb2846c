"""Noise of every kind has no point, and what is merely dark or rough keeps its own."""

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media
import scenes


def static(size=(320, 240), channels=1, seed=0):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], channels), np.uint8)
    return np.broadcast_to(noise, (*noise.shape[:2], 3)).copy()


def dark_noise(seed, level=16, deviation=8, size=(160, 120)):
    return np.dstack([scenes.noisy(np.full(size[::-1], level), deviation, seed)] * 3)


@pytest.mark.parametrize("model", ["fused", "pct", "sun-dog"])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("size", [(64, 48), (160, 120), (320, 240), (640, 360)])
def test_static_has_no_point(size, channels, model):
    assert rs.predict(static(size, channels), model).top is None


@pytest.mark.parametrize("crf", [23, 30, 36])
@pytest.mark.parametrize("frame", [lambda seed: static(seed=seed), dark_noise])
def test_compressed_noise_has_no_point(frame, crf):
    path = media.write_video("noise.mp4", list(map(frame, range(6))), options={"crf": str(crf)})
    assert [saliency.top for _, saliency in rs.stream(path, "pct")] == [None] * 6


@pytest.mark.parametrize("quality", [15, 40, 75])
def test_a_dark_noisy_jpeg_has_no_point(quality):
    cv2.imwrite("dark.jpg", dark_noise(0), [cv2.IMWRITE_JPEG_QUALITY, quality])
    assert rs.predict("dark.jpg", "pct").top is None


@pytest.mark.parametrize(
    ("ground", "colour"),
    [(static(), (255,) * 3), (static(), scenes.RED), (dark_noise(0, size=(320, 240)), (45,) * 3)],
)
def test_a_small_thing_in_noise_is_found(ground, colour):
    image = cv2.rectangle(ground.copy(), (228, 48), (252, 72), colour, -1)
    assert scenes.distance(rs.predict(image, "pct").top, (240, 60)) < 15


def test_dark_and_rough_pictures_keep_a_point():
    y, x = np.mgrid[:240, :320]
    stripes = (x // 5 % 2 * 255).astype(np.uint8)
    stripes[48:72, 228:252] = (y // 5 % 2 * 255)[48:72, 228:252]
    dim_discs = scenes.discs(scenes.grid(0), [(30,) * 3] * 20, ground=(8,) * 3)
    rough = scenes.texture(0) // 2 + static() // 2
    for image in (scenes.texture(0) // 10, stripes, dim_discs, rough):
        assert rs.predict(image, "pct").top


@pytest.mark.parametrize("size", [(32, 24), (64, 48), (80, 60), (96, 72), (160, 120)])
@pytest.mark.parametrize("model", ["fused", "pct"])
def test_a_small_sensors_noise_gets_no_point_and_a_thing_in_it_does(model, size):
    flat, predictor = np.full((size[1], size[0], 3), 110, np.uint8), rs.Predictor(model)
    assert not any(predictor(scenes.noisy(flat, 10, seed)).points for seed in range(20))
    assert not rs.predict(scenes.noisy(flat, 10, 0), model).points
    assert predictor(scenes.noisy(scenes.square(size, side=0.15), 10, 0)).points
