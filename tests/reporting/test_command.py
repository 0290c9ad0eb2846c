"""`report` as it is typed: its outputs, its regions and its refusals."""

import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import realtime_saliency as rs
from realtime_saliency.reporting import runner
from realtime_saliency.reporting.regions import read_regions

import media

HEADER = "name,x,y,width,height,start,end,input\n"


@pytest.fixture
def report(cli):
    return lambda *arguments: cli("report", *arguments, "--model", "pct")


def regions_file(rows):
    Path("regions.csv").write_text(HEADER + rows, encoding="utf-8")
    return "--regions", "regions.csv"


def test_json_has_the_inputs_in_the_order_given(report, versions, advert):
    inputs = ["right.png", "advert.mp4", "left.png"]
    status, out, _ = report(*inputs, "--region", "a=b=0,0,160,240", "--json")
    found = json.loads(out)
    assert (status, found["output"]) == (0, "report.html")
    assert [each["input"] for each in found["inputs"]] == inputs
    regions = [each["regions"]["a=b"] for each in found["inputs"]]
    assert [each["share"] for each in regions] == approx([0, 0.5, 1], abs=0.15)
    assert [each["area"] for each in regions] == approx(3 * [0.5])
    assert [each["against"] for each in found["differences"]] == 2 * ["right.png"]


def test_the_table_has_the_same_numbers(report, advert):
    flags = advert, "--region", "logo=0,0,160,120", "--overwrite"
    logo = json.loads(report(*flags, "--json")[1])["inputs"][0]["regions"]["logo"]
    header, row, *rest = report(*flags)[1].splitlines()
    assert header.split()[:4] == ["input", "region", "share", "area"]
    assert row.split()[:4] == ["advert.mp4", "logo", f"{logo['share']:.1%}", "25.0%"]
    assert "the pct model" in " ".join(rest)


def test_nothing_is_replaced_unasked(report, versions):
    assert report("left.png")[0] == report("left.png", "-o", "pages")[0] == 0
    assert Path("pages/left.report.html").read_bytes() == Path("left.report.html").read_bytes()
    Path("left.report.html").write_text("mine")
    status, _, messages = report("left.png")
    assert (status, Path("left.report.html").read_text()) == (1, "mine")
    assert "--overwrite" in messages
    assert report("left.png", "-o", "left.png", "--overwrite")[0] == 2


def test_the_copy_is_small_silent_and_as_long_as_the_video(spot):
    images = [spot(300, 300, (1280, 720))] * 31
    page = rs.report(
        media.write_video("hd.mp4", images, rate=60, audio=["aac"]), model="pct"
    ).output
    copy = re.search(r'video/mp4;base64,([^"]+)', page.read_text(encoding="utf-8"))[1]
    Path("copy.mp4").write_bytes(base64.b64decode(copy))
    times, frames = media.read_video("copy.mp4")
    assert times == approx([n / 30 for n in range(16)])
    assert (frames[0].shape, media.read_sound("copy.mp4")) == ((360, 640, 3), [])
    around_the_spot = frames[0][120:180, 120:180].astype(int)
    assert np.ptp(around_the_spot, axis=2).mean() > 20  # Only the heat has colour.


def test_a_bad_file_is_named_and_the_rest_are_reported(report, versions):
    Path("broken.png").write_text("no picture")
    status, out, messages = report("left.png", "broken.png", "right.png", "--json")
    found = json.loads(out)
    assert (status, list(found["failed"]), len(found["inputs"])) == (1, ["broken.png"], 2)
    assert "broken.png" in messages and "broken.png" in Path("report.html").read_text("utf-8")
    assert report("broken.png", "gone.png", "-o", "none.html")[0] == 1
    assert not list(Path().glob("none*"))


def test_a_cut_off_video_is_reported_as_far_as_it_goes(report):
    whole = media.write_video("whole.mkv", options={"g": "1"})
    Path("cut.mkv").write_bytes(whole.read_bytes()[: media.packet_starts(whole)[15]])
    status, out, _ = report("cut.mkv", *regions_file("late,0,0,9,9,0.8,1\n"), "--json")
    [found] = json.loads(out)["inputs"]
    assert (status, found["ended_early"], found["duration"]) == (3, True, approx(0.5, abs=0.04))
    assert "cut off or damaged" in Path("cut.report.html").read_text(encoding="utf-8")
    with pytest.raises(rs.InputEndedEarly):
        rs.report("cut.mkv", "again.html", "pct")


def test_the_page_names_no_more_folders_than_it_needs(versions):
    for folder in ("secret/v1", "secret/v2"):
        Path(folder).mkdir(parents=True)
        shutil.copy("left.png", f"{folder}/ad.png")
    page = rs.report(Path("secret").absolute(), model="pct", recursive=True).output
    assert "v1/ad.png and v2/ad.png" in (text := page.read_text(encoding="utf-8"))
    assert "secret" not in text


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("logo,300,0,40,40", "at 300,0,40,40 (x,y,width,height) goes outside advert.mp4"),
        ("logo,0,-5,40,40", "goes outside advert.mp4, which is 320x240"),
        ("logo,0,0,0,40", "needs a width and a height above 0"),
        ("logo,0,,40,40", "needs a number for its y"),
        ("logo,0,0,40,40,2,1", "must start at 0 s or later, and end after its start"),
        ("logo,0,0,40,40,3,", "starts at 3 s, past the end of advert.mp4 at 3.00 s"),
        ("logo,0,0,40,40,1,3.5", "ends at 3.5 s, past the end"),
        ("logo,0,0,40,40,1,1:00", "ends at 60 s, past the end"),
    ],
)
def test_a_region_that_does_not_fit_is_named(report, advert, rows, cause):
    status, out, messages = report(advert, *regions_file(f"fine,0,0,320.4,240,0,3.04\n{rows}\n"))
    assert (status, out, list(Path().glob("*.html"))) == (2, "", [])
    assert 'regions.csv, line 3: the region "logo"' in messages and cause in messages


@pytest.mark.parametrize("typed", ["logo", "logo=1,2,3", "=1,2,3,4", "a=1,2,3,x", "a=1,2,3,nan"])
def test_a_mistyped_region_is_wrong_usage(report, versions, typed):
    status, _, messages = report("left.png", "--region", typed)
    assert status == 2 and "region" in messages


def test_a_photograph_has_no_times(report, versions):
    status, _, messages = report(*versions, *regions_file("logo,0,0,9,9,1,2\n"))
    assert status == 2 and "left.png is a photograph" in messages


@pytest.mark.parametrize("spelling", ["right.png", "RIGHT.PNG", "Right", ".\\right.png"])
def test_a_box_for_one_input_stands_in_for_the_common_one(report, versions, spelling):
    rows = f"spot,0,0,160,240\nspot,160,0,160,120,,,{spelling}\nspot,0,0,9,9,,,other.png\n"
    _, out, messages = report(*versions, *regions_file(rows), "--json")
    areas = [each["regions"]["spot"]["area"] for each in json.loads(out)["inputs"]]
    assert areas == approx([0.5, 0.25])
    assert "left out: the regions for other.png" in messages


def test_regions_for_an_unclear_or_absent_input_are_refused(report, versions):
    shutil.copy("left.png", "left.jpg")
    flags = regions_file("logo,0,0,9,9,,,left\n")
    assert "may be left.png or left.jpg" in report("left.png", "left.jpg", *flags)[2]
    assert "all for other inputs: left" in report("right.png", *flags)[2]


def test_regions_as_a_spreadsheet_saves_them():
    text = "Spring advert\n\nEnd (ms);Name;X;Y;Width;Height;Note\n1500;Café;10,5;20;30;40;new\n;;\n"
    Path("regions.csv").write_text(text, encoding="cp1252", newline="\r\n")
    assert read_regions(Path("regions.csv")) == [rs.Region("Café", 10.5, 20, 30, 40, end=1.5)]


@pytest.mark.parametrize(("last", "names"), [("Total,3,3,30,30", "ab"), ("Total,3,3,9,9", "abT")])
def test_a_rule_or_a_row_of_sums_is_no_region(last, names):
    _, path = regions_file(f",-,-,-,-\na,1,1,10,10\nb,2,2,20,20\n{last}\n")
    assert "".join(each.name[0] for each in read_regions(Path(path))) == names


@pytest.mark.parametrize(
    "rows",
    [
        "Total,1,2,30,40,,,a.png\nTotal,1,2,30,40,,,b.png\n",
        "summer sale,1,2,30,40,0,1,\nsummer sale,1,2,30,40,2,3,\n",
        "logo,1,2,30,40,0,1,\nconsumer,1,2,30,40,2,3,\n",
    ],
)
def test_a_box_given_twice_is_no_row_of_sums(rows):
    assert len(read_regions(Path(regions_file(rows)[1]))) == 2


def test_too_many_inputs_are_refused_before_any_work(report, versions, monkeypatch):
    monkeypatch.setattr(runner, "MAX_INPUTS", 1)
    status, _, messages = report(*versions)
    assert status == 2 and "one page holds up to 1 inputs" in messages


@pytest.mark.parametrize(
    "options", [{"inputs": []}, {"regions": {"a": (1, 2)}}, {"regions": [(1, 2, 3, 4)]}]
)
def test_python_refuses_what_is_no_input_or_region(versions, options):
    with pytest.raises(rs.OptionError):
        rs.report(**{"inputs": versions, **options})
