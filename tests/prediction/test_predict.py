import json
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media
import scenes


@pytest.fixture
def folder():
    Path("in/deep").mkdir(parents=True)
    media.write_video("in/clip.mp4", [scenes.square()] * 3)
    for seed, name in enumerate(["in/cat.jpg", "in/dog.png", "in/deep/cat.jpg"]):
        cv2.imwrite(name, scenes.texture(seed))
    return "in"


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


def test_with_no_output_it_prints_the_streams_points_and_writes_nothing(cli, clip):
    status, out, _ = cli("predict", clip, "--model", "pct", "--start", 0.5)
    expected = [saliency.top.x for _, saliency in rs.stream(clip, "pct", start=0.5)]
    assert status == 0 and files(".") == ["clip.mp4"]
    assert [json.loads(line)["x"] for line in out.splitlines()] == pytest.approx(expected, abs=0.01)


def test_several_inputs_give_one_table_and_maps_named_as_they_are(cli, folder):
    flags = "--model", "pct", "--recursive", "--jobs", 2, "--points", "p.csv", "--maps", "maps"
    assert cli("predict", folder, *flags)[0] == 0
    frames = [f"clip/00000{index}.png" for index in range(3)]
    assert files("maps") == ["cat.png", *frames, "deep/cat.png", "dog.png"]
    rows = media.read_points("p.csv")
    assert list(rows[0]) == ["input", "frame", "time", "rank", "x", "y", "strength"]
    names = ["cat.jpg", *["clip.mp4"] * 3, "deep/cat.jpg", "dog.png"]
    assert [Path(row["input"]) for row in rows] == [Path("in", name) for name in names]
    assert float(rows[4]["x"]) == pytest.approx(rs.predict(rows[4]["input"], "pct").top.x, abs=0.01)


def test_a_resumed_batch_has_every_inputs_points(cli, folder):
    command = "predict", folder, "--model", "pct", "--maps", "maps"
    assert cli(*command)[0] == 0 and "3 skipped" in cli(*command)[2]
    status, out, _ = cli(*command, "--points", "-")
    assert status == 0 and len({json.loads(line)["input"] for line in out.splitlines()}) == 3


def test_one_photographs_map_keeps_its_stem_and_arrays_can_be_asked_for(cli, folder):
    assert cli("predict", "in/cat.jpg", "--model", "pct", "--maps", "one")[0] == 0
    assert cli("predict", folder, "--model", "pct", "--maps", "arrays/any.npy")[0] == 0
    assert (files("one"), files("arrays")) == (["cat.png"], ["cat.npy", "clip.npy", "dog.npy"])
    np.testing.assert_array_equal(np.load("arrays/cat.npy"), [rs.predict("in/cat.jpg", "pct").map])


@pytest.mark.parametrize("colour", [scenes.RED, scenes.GREY])
def test_a_map_is_zero_only_where_the_model_is(cli, colour):
    cv2.imwrite("a.png", scenes.square(colour=colour))
    cv2.imwrite("right.png", np.uint8([[0, 255]]))
    assert cli("predict", "a.png", "--model", "pct", "--maps", "all.png")[0] == 0
    assert cv2.imread("all.png").min() == 1
    if colour == scenes.RED:
        cli("predict", "a.png", "--model", "pct", "--maps", "half.png", "--prior", "right.png")
        half = cv2.imread("half.png")
        assert half[:, :150].max() == 0 < half[:, 165:].min()


def test_maps_never_replace_their_pictures(cli, folder):
    before = Path("in/dog.png").read_bytes()
    for inputs in (folder, "in/dog.png"):
        status, _, err = cli("predict", inputs, "--maps", folder, "--overwrite")
        assert status == 1 and "also an input" in err and Path("in/dog.png").read_bytes() == before


def test_names_stay_text_in_the_table(cli):
    names = ["=1+1.png", 'a,"b".png', "猫.png"]
    for name in names:
        Path(name).write_bytes(cv2.imencode(".png", scenes.square())[1])
    assert cli("predict", *names, "--model", "pct", "--points", "p.csv")[0] == 0
    assert [row["input"] for row in media.read_points("p.csv")] == ["'=1+1.png", *names[1:]]


def test_a_bad_input_is_named_and_the_table_has_the_rest(cli, folder):
    Path("in/bad.jpg").touch()
    status, _, err = cli("predict", folder, "--model", "pct", "--points", "p.jsonl")
    assert status == 1 and "bad.jpg" in err and len(Path("p.jsonl").read_text().splitlines()) == 5
