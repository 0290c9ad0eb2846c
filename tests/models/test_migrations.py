"""Weights that an earlier release wrote give the maps that it gave.

`data/` holds format 1's shipped `fused`, and what version 0.1.0 made of `maps_from` with it.
"""

from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs

import scenes

DATA = Path(__file__).parent / "data"
WEIGHTS = DATA / "fused-format-1.npz"


def maps_from(weights):
    scene = scenes.texture(0, (400, 225))
    pictures = {
        "photograph": scene,
        "letterboxed": np.pad(scene, ((40, 40), (0, 0), (0, 0))),
        "tall": scenes.texture(1, (200, 1200)),
    }
    maps = {name: rs.predict(each, weights=weights).map for name, each in pictures.items()}
    for smoothing in (0, 0.25):
        predictor = rs.Predictor(weights=weights, smoothing=smoothing)
        for step in range(11):
            frame = scene.copy()
            frame[90:120, 5 * step : 5 * step + 30] = scenes.RED
            maps[f"video at {smoothing}"] = predictor(frame).map
    return maps


def test_format_1_gives_the_maps_that_it_gave():
    found = maps_from(WEIGHTS)
    with np.load(DATA / "maps-format-1.npz") as expected:
        assert set(found) == set(expected)
        for name, values in found.items():
            np.testing.assert_allclose(values, expected[name], atol=1e-3 * values.max())


def test_a_damaged_file_of_format_1_gets_a_clear_error():
    with np.load(WEIGHTS) as file:
        np.savez("bad.npz", **dict(file) | {"head.cues": np.zeros((3, 3))})
    with pytest.raises(rs.InputError, match="damaged"):
        rs.Predictor(weights="bad.npz")
