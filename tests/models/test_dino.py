"""These download DINOv2, once."""

import importlib.util
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import scenes


@pytest.fixture
def dinov2():
    pytest.importorskip("transformers")
    from realtime_saliency.models import dinov2

    return dinov2


def test_it_says_what_to_install(monkeypatch, cli):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "torch" else find(n))
    status, _, message = cli("predict", "demo", "--model", "dino")
    assert status == 1 and "'.[dino]'" in message


def test_colour_pops_out(dinov2):
    for places in map(scenes.grid, range(3)):
        image = scenes.discs(places, [scenes.RED] + [scenes.GREEN] * 19)
        assert scenes.nearest(rs.predict(image, "dino").top, places) == 0


def test_it_follows_a_thing_with_few_runs_of_the_backbone(dinov2, monkeypatch):
    runs, describe = [], dinov2.Dinov2.__call__
    monkeypatch.setattr(dinov2.Dinov2, "__call__", lambda *a: runs.append(1) or describe(*a))
    predictor = rs.Predictor("dino")
    for step in range(30):
        place = (100 + 8 * step, 200)
        assert scenes.distance(predictor(scenes.discs([place], [scenes.RED])).top, place) < 30
    assert len(runs) == 3


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (70, 33)])
def test_any_picture_gives_a_distribution(dinov2, shape):
    saliency = rs.Predictor("dino")(scenes.texture(0, shape))
    assert saliency.map.min() >= 0 and saliency.map.sum() == pytest.approx(1, abs=1e-4)


def test_a_folder_serves_in_place_of_the_download(dinov2, cli):
    shutil.copytree(dinov2._downloaded(), "copy")
    cv2.imwrite("a.png", scenes.square())
    assert (
        cli("predict", "a.png", "--model", "dino", "--backbone", "copy", "--maps", "m.npy")[0] == 0
    )
    np.testing.assert_allclose(np.load("m.npy")[0], rs.predict("a.png", "dino").map, rtol=1e-4)


def test_a_wrong_folder_gets_a_clear_error(dinov2, tmp_path):
    with pytest.raises(rs.InputError, match=r"has no config\.json"):
        rs.Predictor("dino", backbone=tmp_path)
    Path("config.json").write_text(json.dumps({"model_type": "bert"}))
    Path("model.safetensors").touch()
    with pytest.raises(rs.InputError, match="another model"):
        rs.Predictor("dino", backbone=tmp_path)
    with pytest.raises(rs.OptionError, match="for dino"):
        rs.Predictor("pct", backbone=tmp_path)


def test_a_failed_download_names_the_way_round(dinov2, monkeypatch):
    def refuse(*_):
        raise OSError("no route")

    monkeypatch.setattr(dinov2, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(dinov2, "hf_hub_download", refuse)
    with pytest.raises(rs.InputError, match=r"(?s)no route.*--backbone"):
        dinov2._downloaded()
