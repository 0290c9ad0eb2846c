"""Tables as eye trackers export them, and the published video sets' own files."""

import json
import shlex
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.evaluation import layouts
from realtime_saliency.evaluation.layouts import read_dataset
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

# x and y as shares of 320x240, then the start and the duration in seconds.
GAZE = np.array([(0.25, 0.25, 0, 0.25), (0.75, 0.3, 0.3, 0.25), (0.5, 0.7, 0.6, 0.35)])
PIXELS, PERCENT, FRACTION, MS = (320, 240), (100, 100), (1, 1), 1000


@pytest.fixture(autouse=True)
def stimuli():
    Path("set/stimuli").mkdir(parents=True)
    media.write_video("set/stimuli/a.mp4", [scenes.square()] * 10, rate=10)


def write(header, place=PIXELS, start=MS, duration=MS, more=""):
    rows = GAZE * (*place, start, duration)
    lines = [header, *(",".join(["a.mp4", *(f"{cell:g}" for cell in row)]) for row in rows), more]
    Path("set/fixations.csv").write_text("\n".join(lines))


def assert_reads(**options):
    dataset = read_dataset("set", **options)
    np.testing.assert_allclose(dataset.stimuli[0].fixations, GAZE[:, :2], rtol=1e-5)
    np.testing.assert_allclose(dataset.stimuli[0].spans, GAZE[:, 2:].cumsum(axis=1))
    return dataset.skipped


OURS = "stimulus,x,y,start_ms,duration_ms"


@pytest.mark.parametrize(
    ("scales", "flag", "options"),
    [
        ((FRACTION, MS, MS), "--units fraction", {"units": "fraction"}),
        ((PERCENT, MS, MS), "--units percent", {"units": "percent"}),
        ((PIXELS, 1, 1), "--time-units s ", {"time_units": "s"}),
        ((PIXELS, 1, MS), "--time-units s,ms", {"time_units": "s,ms"}),
        ((PIXELS, 1, MS), "--time-units s,ms", {"time_units": "s"}),
        ((PIXELS, MS, 1), "--time-units ms,s", {"time_units": "ms,s"}),
        ((PIXELS, 10**6, 10**6), "--time-units", {"time_units": "us"}),
    ],
)
def test_other_units_are_refused_until_they_are_named(scales, flag, options):
    write(OURS, *scales)
    with pytest.raises(rs.InputError, match=flag):
        read_dataset("set")
    assert not assert_reads(**options)


def test_strays_do_not_hide_fractions():
    write(OURS, FRACTION, more="a.mp4,0.3,1.6,0,100\na.mp4,-4,9,0,100")
    with pytest.raises(rs.InputError, match="--units fraction"):
        read_dataset("set")


def test_one_stimulus_in_other_units_is_named():
    cv2.imwrite("set/stimuli/b.png", scenes.square())
    write(OURS, more="a.mp4,200,150,300,100\n" * 50 + "b.png,0.5,0.4\n" * 20)
    with pytest.raises(rs.InputError, match=r"on b\.png .*--units fraction"):
        read_dataset("set")


@pytest.mark.parametrize(
    ("header", "scales", "options", "message"),
    [
        (OURS, (PIXELS,), {"units": "fraction"}, "check --units"),
        (OURS, (FRACTION,), {"units": "percent"}, "--units fraction"),
        (OURS, (PIXELS,), {"time_units": "s"}, "--time-units"),
        ("stimulus,x,y,start,duration", (PIXELS, 1, MS), {"time_units": "s"}, "--time-units s,ms"),
    ],
)
def test_units_that_were_named_wrongly_are_refused(header, scales, options, message):
    write(header, *scales)
    with pytest.raises(rs.InputError, match=message):
        read_dataset("set", **options)


def test_units_in_the_headings_need_no_option():
    write("Stimulus,X (%),Y (%),Start [s],Duration [ms]", PERCENT, 1, MS)
    assert_reads()


def test_pixels_that_look_like_percentages_can_be_insisted_on():
    write(OURS, PERCENT)
    fixations = read_dataset("set", units="pixel").stimuli[0].fixations
    np.testing.assert_allclose(fixations * PIXELS, GAZE[:, :2] * 100, rtol=1e-5)


def test_pixels_of_a_small_picture_are_not_taken_for_percentages():
    media.write_video("set/stimuli/a.mp4", [np.zeros((100, 100, 3), np.uint8)] * 10, rate=10)
    write(OURS, PERCENT)
    assert_reads()


def test_lost_gaze_is_left_out_and_counted():
    write(OURS, more="a.mp4,0,0,0,100\na.mp4,0.0,0.0,100,100")
    assert assert_reads() == {"rows of lost gaze (0,0)": 2}


def documented_flags(tracker):
    page = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    row = next(line for line in page.splitlines() if line.startswith(f"| {tracker}"))
    return shlex.split("--columns " + " ".join(row.replace("`", "").split("|")[2:]))


def gazepoint():
    yield "MEDIA_ID,MEDIA_NAME,TIME(2024/05/01 10:00:00.000),FPOGX,FPOGY,FPOGS,FPOGD,FPOGV,"
    yield from (f"0,a.mp4,{t + d:.5f},{x:.5f},{y:.5f},{t:.5f},{d:.5f},1," for x, y, t, d in GAZE)
    yield "0,a.mp4,1.00000,0.00000,0.00000,0.00000,0.00000,0,"


def eyelink():
    yield "image\tCURRENT_FIX_X\tCURRENT_FIX_Y\tCURRENT_FIX_START\tCURRENT_FIX_DURATION"
    for x, y, start, duration in GAZE * (*PIXELS, MS, MS):
        yield f"a.mp4\t{x:.2f}\t{y:.2f}\t{start:.0f}\t{duration:.0f}"
    yield "a.mp4\t.\t.\t.\t."


def tobii():
    yield (
        "Recording timestamp [ms]\tPresented Media name\tGaze event duration [ms]\t"
        "Fixation point X [DACS px]\tFixation point X [MCS px]\tFixation point Y [MCS px]"
    )
    for x, y, start, duration in (GAZE * (*PIXELS, MS, MS)).round().astype(int):
        for sample in range(start, start + duration, 17):
            yield f"{sample}\ta.mp4\t{duration}\t{x + 800}\t{x}\t{y}"
        yield f"{start + duration}\ta.mp4\t50\t\t\t"


def pupil():
    yield "id,start_timestamp,duration,norm_pos_x,norm_pos_y,confidence"
    yield from (f"1,{t},{d * 1000},{x},{1 - y},0.98" for x, y, t, d in GAZE)


@pytest.mark.parametrize(
    ("tracker", "export", "encoding"),
    [
        ("Gazepoint", gazepoint, "utf-8"),
        ("EyeLink", eyelink, "utf-16"),
        ("Tobii", tobii, "utf-8-sig"),
        ("Pupil", pupil, "utf-8"),
    ],
)
def test_an_export_scores_as_the_clean_table_does(tracker, export, encoding, cli):
    write(OURS)
    clean = rs.evaluate("set", "pct").models["pct"]
    Path("set/fixations.csv").unlink()
    Path("set/fixations.tsv").write_text("\n".join(export()), encoding)
    status, _, err = cli("evaluate", "set")
    last_heading = next(export()).replace("\t", ",").rstrip(",").split(",")[-1]
    assert status == 1 and "--columns" in err and last_heading in err
    status, out, _ = cli("evaluate", "set", "--model", "pct", "--json", *documented_flags(tracker))
    scores = json.loads(out)["models"]["pct"]
    assert status == 0
    assert [scores["nss"], scores["cc"]] == pytest.approx([clean["nss"], clean["cc"]], rel=1e-4)


def test_ends_serve_for_durations():
    rows = [f"a,{x * 320},{y * 240},{t * 1000},{(t + d) * 1000}" for x, y, t, d in GAZE]
    Path("set/fixations.csv").write_text("\n".join(["stimulus,x,y,on,off", *rows]))
    assert_reads(columns={"start_ms": "on", "end_ms": "off"})


@pytest.mark.parametrize(
    ("columns", "status", "message"),
    [
        ("z=a", 2, "unknown column 'z'"),
        ("x", 2, "OURS=THEIRS"),
        ("x=a,x=b", 2, "twice"),
        ("duration_ms=length", 1, "lacks length"),
    ],
)
def test_wrong_columns_name_their_cause(columns, status, message, cli):
    write(OURS)
    got, _, err = cli("evaluate", "set", "--columns", columns)
    assert got == status and message in err


def test_ledov_in_matlab_7_3(monkeypatch):
    Path("ledov/a").mkdir(parents=True)
    Path("set/stimuli/a.mp4").rename("ledov/a/a.mp4")
    with h5py.File("ledov/a/Data.mat", "w", userblock_size=512) as file:
        file["Data/fixdata"] = np.c_[np.ones(3), GAZE[:, 2:] * MS, GAZE[:, :2] * PIXELS].T
    with Path("ledov/a/Data.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    (stimulus,) = read_dataset("ledov").stimuli
    np.testing.assert_allclose(stimulus.fixations, GAZE[:, :2], rtol=1e-5)
    np.testing.assert_allclose(stimulus.spans, GAZE[:, 2:].cumsum(axis=1))
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(rs.SaliencyError, match="matlab extra"):
        read_dataset("ledov")


@pytest.fixture
def dhf1k():
    Path("dhf1k/video").mkdir(parents=True)
    for number in (600, 601, 700):
        media.write_video(f"dhf1k/video/{number}.AVI", [scenes.square()] * 2)
        (folder := Path(f"dhf1k/annotation/{number:04d}/fixation")).mkdir(parents=True)
        cv2.imwrite(str(folder / "0001.png"), np.eye(240, 320, dtype=np.uint8))


@pytest.mark.parametrize("patterns", [["601-700"], ["6?1", "700.avi"]])
def test_stimuli_are_chosen_by_pattern_and_the_rest_are_not_opened(dhf1k, patterns):
    Path("dhf1k/annotation/0600/fixation/0001.png").write_text("not a picture")
    dataset = read_dataset("dhf1k", stimuli=patterns)
    assert ([each.name for each in dataset.stimuli], dataset.skipped) == (
        ["601.AVI", "700.AVI"],
        {},
    )
    with pytest.raises(rs.OptionError, match="matches '801-900'"):
        read_dataset("dhf1k", stimuli=[*patterns, "801-900"])


def test_progress_shows_before_any_mask_is_decoded(dhf1k, monkeypatch, capsys):
    shown, read_grey = [], layouts.read_grey

    def watched(path):
        shown.append(capsys.readouterr().err)
        return read_grey(path)

    monkeypatch.setattr(layouts, "read_grey", watched)
    assert rs.evaluate("dhf1k", "pct", progress=True).stimuli == 3
    assert "0/3" in shown[0]
