import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

PLACES = {"a.png": (0.25, 0.25), "a.jpg": (0.75, 0.7), "deep/b.png": (0.5, 0.3)}


@pytest.fixture(autouse=True)
def dataset():
    Path("set/stimuli/deep").mkdir(parents=True)
    rows = ["stimulus,x,y,start_ms,duration_ms", "clip.mp4,240,60,0,100"]
    media.write_video("set/stimuli/clip.mp4", [scenes.square()] * 3)
    for name, (x, y) in PLACES.items():
        cv2.imwrite(f"set/stimuli/{name}", scenes.square(at=(x, y)))
        rows.append(f"{name},{320 * x},{240 * y},0,100")
    Path("set/fixations.csv").write_text("\n".join(rows))


@pytest.fixture
def maps(cli):
    assert cli("predict", "set/stimuli", "--recursive", "--model", "pct", "--maps", "own")[0] == 0
    return Path("own")


@pytest.mark.parametrize(("name", "tolerance"), [("own/any.npy", 1e-5), ("own", 0.03)])
def test_our_own_maps_score_as_the_model_does(cli, name, tolerance):
    cli("predict", "set/stimuli", "--recursive", "--model", "pct", "--maps", name)
    status, out, _ = cli("evaluate", "set", "--maps", "own", "--model", "pct", "--json")
    scores = json.loads(out)["models"]
    assert status == 0 and list(scores) == ["pct", "own", "center"]
    for metric in ("auc", "nss", "cc"):
        assert scores["own"][metric] == pytest.approx(scores["pct"][metric], rel=tolerance)


def test_other_tools_formats_give_the_same_scores(maps):
    shutil.copytree(maps, "center")
    for index in (2, 1, 0):
        Path(f"center/clip/00000{index}.png").rename(f"center/clip/000{index + 1}.png")
    cv2.imwrite("center/B.TIF", cv2.imread("own/deep/b.png", 0).astype(np.uint16) * 200)
    shutil.rmtree("center/deep")
    scores = rs.evaluate("set", maps=[maps, "center"]).models
    assert list(scores) == ["own", "center-maps", "center"]
    assert scores["center-maps"]["nss"] == pytest.approx(scores["own"]["nss"], rel=1e-4)


def as_log_density():
    Path("own/deep/b.png").unlink()
    np.save("own/deep/b.npy", np.full((4, 4), -3.0))


def one_for_two():
    Path("own/a.jpg.png").rename("own/a.png")
    Path("own/a.png.png").unlink()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Path("own/deep/b.png").unlink(), "no map for 1 of 4 stimuli, such as deep/b.png"),
        (lambda: Path("own/clip/000002.png").unlink(), "no map for frame 2"),
        (lambda: Path("own/deep/b.png").write_bytes(b""), "cannot use"),
        (lambda: cv2.imwrite("own/deep/b.png", scenes.square()), "in colour"),
        (lambda: shutil.copy("own/deep/b.png", "own/deep/b.jpg"), "keep one"),
        (as_log_density, "0 or more"),
        (one_for_two, "could be the map of"),
    ],
)
def test_maps_that_would_give_a_wrong_score_are_refused(maps, spoil, cause):
    spoil()
    with pytest.raises(rs.InputError, match=cause):
        rs.evaluate("set", maps=maps)


def test_a_models_option_needs_a_model(cli, maps):
    status, _, err = cli("evaluate", "set", "--maps", maps, "--center-bias", 1)
    assert status == 2 and "--center-bias" in err
