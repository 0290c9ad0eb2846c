from pathlib import Path

import numpy as np
import pytest
from scipy.stats import gennorm

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.training import statistics

import scenes


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(statistics, "_PATCHES", 1200)
    monkeypatch.setattr(statistics, "_ICA_ROUNDS", 3)
    monkeypatch.setattr(statistics, "_CROPS", 2000)


def folder_of(images):
    Path("pictures").mkdir()
    for index, image in enumerate(images):
        cv2.imwrite(f"pictures/{index}.png", image)
    return "pictures"


@pytest.mark.parametrize("theta", [0.6, 1, 2])
def test_the_fit_recovers_a_generalised_gaussian(theta):
    samples = gennorm.rvs(theta, scale=3, size=50_000, random_state=0)
    assert statistics.fit_generalised_gaussian(samples) == pytest.approx((3, theta), rel=0.05)


@pytest.mark.parametrize("model", ["sun-dog", "sun-ica", "pulsed-pca"])
def test_training_on_grey_imagery_is_seeded_and_its_weights_work(cli, model):
    folder = folder_of(scenes.texture(seed)[..., 0] for seed in range(3))
    for name in ("a.npz", "b.npz"):
        assert cli("train", model, folder, "-o", name)[:2] == (0, f"{name}\n")
    image = scenes.square(colour=(250,) * 3, side=1 / 16)
    first, second = (rs.predict(image, model, weights=name) for name in ("a.npz", "b.npz"))
    np.testing.assert_array_equal(first.map, second.map)
    assert scenes.distance(first.top, (240, 60)) < 25


def test_what_is_common_in_the_training_pictures_stops_standing_out(cli):
    blue, red = (200, 128, 128), (128, 128, 200)
    blue_shares = []
    for common in (blue, red):
        cv2.imwrite("picture.png", scenes.discs(scenes.grid(0), [common] * 20))
        assert cli("train", "sun-dog", ".", "-o", "w.npz", "--overwrite")[0] == 0
        found = rs.predict(scenes.discs([(160, 240), (480, 240)], [blue, red]), weights="w.npz").map
        blue_shares.append(found[:, : found.shape[1] // 2].sum())
    assert blue_shares[0] < blue_shares[1] / 2


@pytest.mark.parametrize(
    ("images", "message"), [([], "no pictures"), ([np.zeros((9, 9), np.uint8)], "blank")]
)
def test_nothing_to_learn_from_is_an_error(cli, images, message):
    status, _, err = cli("train", "sun-dog", folder_of(images), "-o", "w.npz")
    assert status == 1 and message in err and not Path("w.npz").exists()
