import json
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import realtime_saliency as rs
from realtime_saliency.evaluation.results import METRICS
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

PLACES = [(0.25, 0.25), (0.75, 0.3), (0.3, 0.7), (0.7, 0.75)]


def write(path, image):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image)


@pytest.fixture
def photographs():
    """People look at the square, and now and then at the middle."""
    rows = ["stimulus,x,y"]
    for index, (x, y) in enumerate(PLACES):
        write(f"set/stimuli/{index:03d}.png", scenes.square(at=(x, y)))
        rows += [f"{index:03d}.png,{320 * x + step},{240 * y}" for step in range(-3, 3)]
        rows += [f"{index:03d}.png,160,120"] * 2
    Path("set/fixations.csv").write_text("\n".join(rows) + "\n")
    return "set"


def test_scores_and_intervals(photographs):
    result = rs.evaluate(photographs, models=["pct"])
    pct, center = result.models["pct"], result.models["center"]
    assert pct["hit"] == 0.75 and pct["sauc"] > 0.8 and pct["nss"] > 3 and pct["shuffled_kl"] > 0.5
    assert (center["sauc"], center["ig"], center["shuffled_kl"]) == pytest.approx(
        (0.5, 0, 0), abs=1e-6
    )
    for metric, (low, high) in result.intervals["pct"].items():
        assert low <= pct[metric] <= high
    assert result.intervals["pct"]["nss"][0] < result.intervals["pct"]["nss"][1]


def test_hit_is_scored_at_the_point_that_users_see():
    class Rivals(rs.SaliencyModel):
        """The right peak becomes the higher, but by too little to take the marker."""

        size = (32, 24)

        def __call__(self, image, time):
            values = np.zeros((24, 32))
            values[12, 8], values[12, 24] = 1, 1.1 if time else 0.99
            return values

    Path("set/stimuli").mkdir(parents=True)
    media.write_video("set/stimuli/a.mp4", [scenes.square()] * 20)
    Path("set/fixations.csv").write_text("stimulus,x,y,start_ms,duration_ms\na,85,125,300,300")
    assert rs.evaluate("set", Rivals()).models["Rivals"]["hit"] == 1
    assert rs.evaluate("set", Rivals(), smoothing=0).models["Rivals"]["hit"] == 0


def test_a_dark_border_gains_auc_and_no_sauc(photographs):
    class Border(rs.SaliencyModel):
        size = (40, 30)

        def __call__(self, image, time):
            return np.pad(np.ones((22, 32)), 4)

    scores = rs.evaluate(photographs, [Border()]).models["Border"]
    assert scores["auc"] > 0.65 and scores["sauc"] == 0.5


def test_what_is_left_out_is_counted(photographs, caplog):
    clean = rs.evaluate(photographs, "pct").models
    write("set/stimuli/unseen.png", scenes.square())
    with Path("set/fixations.csv").open("a") as file:
        file.write("000.png,-1,5\n000.png,320,5\n001.png,,5\ngone.png,1,1\ngone.png,2,2\n")
    result = rs.evaluate(photographs, "pct")
    assert result.models == clean
    assert result.skipped == {
        "rows with an empty cell": 1,
        "missing stimuli (gone.png)": 1,
        "fixations on missing stimuli": 2,
        "fixations outside the picture": 2,
        "stimuli with no fixations": 1,
    }
    assert "2 fixations outside the picture" in caplog.text


@pytest.mark.parametrize("name", ["001.PNG", r"C:\study\001.png", "001", "1"])
def test_stimuli_are_found_as_people_name_them(photographs, name):
    table = Path("set/fixations.csv")
    table.write_text(table.read_text().replace("001.png", name))
    result = rs.evaluate(photographs, "pct")
    assert (result.stimuli, result.skipped) == (4, {})


def test_the_command(photographs, cli):
    Path("set/stimuli/000.png").rename("set/stimuli/=1+1.png")
    Path("set/fixations.csv").write_text(
        Path("set/fixations.csv").read_text().replace("000.png", "=1+1.png")
    )
    status, out, _ = cli(
        "evaluate",
        photographs,
        "--model",
        "pct",
        "--model",
        "sr",
        "--json",
        "--csv",
        "s.csv",
        "--plot",
        "s.png",
    )
    assert status == 0
    assert {name: tuple(s) for name, s in json.loads(out)["models"].items()} == dict.fromkeys(
        ["pct", "sr", "center"], METRICS
    )
    rows = media.read_points("s.csv")
    assert len(rows) == 12 and "'=1+1.png" in [row["stimulus"] for row in rows]
    assert cv2.imread("s.png").std() > 20
    assert "0.750" in cli("evaluate", photographs, "--model", "pct")[1]


def test_an_unknown_layout_shows_the_expected_one(cli):
    status, _, err = cli("evaluate", ".")
    assert status == 1 and "stimuli/" in err and "fixations.csv" in err


# In each video layout, the square and the gaze move on together with every frame.
FRAMES = [scenes.square(at=place) for place in PLACES]
GAZE = [(round(320 * x), round(240 * y)) for x, y in PLACES]


def mask(place):
    image = np.zeros((240, 320), np.uint8)
    image[place[::-1]] = 255
    return image


def video(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    media.write_video(path, FRAMES, rate=10)


def plain(name):
    video(f"set/stimuli/{name}.mp4")
    with Path("set/fixations.csv").open("a") as file:
        file.write("stimulus,x,y,start_ms,duration_ms\n")
        file.writelines(f"{name}.mp4,{x},{y},{100 * n},100\n" for n, (x, y) in enumerate(GAZE))


def dhf1k(name):
    video(f"set/video/{name:03d}.AVI")
    video("set/video/701.AVI")
    for number, place in enumerate(GAZE, 1):
        write(f"set/annotation/{name:04d}/fixation/{number:04d}.png", mask(place))


def ucf_sports(name, split="testing/"):
    for number, (image, place) in enumerate(zip(FRAMES, GAZE, strict=True), 8):
        write(f"set/{split}clip{name}/images/f_{number}.png", image)
        write(f"set/{split}clip{name}/fixation/f_{number}.png", mask(place))


def ledov(name):
    video(f"set/clip{name}/clip{name}.mp4")
    rows = [(1, 100 * n, 100, *place) for n, place in enumerate(GAZE)] + [(1, 0, 100, 999, 5)]
    savemat(f"set/clip{name}/Data.mat", {"Data": {"fixdata": np.array(rows)}})


@pytest.mark.parametrize(
    "layout", [plain, dhf1k, ucf_sports, lambda name: ucf_sports(name, ""), ledov]
)
def test_each_fixation_meets_its_own_frame(layout):
    layout(1)
    layout(2)
    result = rs.evaluate("set", ["pct"], smoothing=0)
    assert (result.stimuli, result.frames, result.models["pct"]["hit"]) == (2, 8, 1)


def test_a_model_sees_every_frame_in_order_and_one_stimulus_has_no_shuffled_scores():
    seen = []

    class Watcher(rs.SaliencyModel):
        size = 16

        def __call__(self, image, time):
            seen.append(time)
            return image[..., 2]

    video("set/stimuli/a.mp4")
    Path("set/fixations.csv").write_text(
        "stimulus,x,y,start_ms,duration_ms\na.mp4,9,9,200,1\na.mp4,9,9,900,50\n"
    )
    result = rs.evaluate("set", ["pct", Watcher()])
    assert seen == pytest.approx([0, 0.1, 0.2, 0.3])
    assert result.frames == 1 and result.skipped == {"fixations on no scored frame": 1}
    assert result.as_json()["models"]["pct"]["sauc"] is None


def test_a_stimulus_that_is_never_scored_is_counted_and_spoils_nothing():
    for name in "abc":
        plain(name)
    video("set/stimuli/d.mp4")
    with Path("set/fixations.csv").open("a") as file:
        file.write("d.mp4,160,120,9000,100\n" * 9)
    result = rs.evaluate("set", "pct")
    assert result.skipped["stimuli with no scored frame"] == 1
    assert result.models["center"]["shuffled_kl"] == pytest.approx(0, abs=1e-6)


def test_coordinates_given_as_shares_are_refused(photographs):
    Path("set/fixations.csv").write_text("stimulus,x,y\n000.png,0.4,0.9\n000.png,-1,-1\n")
    with pytest.raises(rs.InputError, match="in pixels"):
        rs.evaluate(photographs, "pct")


def test_a_cut_off_stimulus_is_scored_as_far_as_it_goes_and_exits_3(cli):
    plain("a")
    whole = media.write_video("whole.mkv", FRAMES * 3, rate=10, options={"bf": "0"})
    Path("set/stimuli/a.mp4").write_bytes(whole.read_bytes()[: media.packet_starts(whole)[6]])
    status, out, err = cli("evaluate", "set", "--model", "pct", "--json")
    assert status == 3 and json.loads(out)["damaged"] == ["a.mp4"] and "cut off" in err
