"""The page, driven in a real browser. No test may cause an error or a network request."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from pytest import approx

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.reporting.regions import read_regions

import scenes

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
MARKUP = "=1+1 </script><img src=x onerror=\"alert(1)\"> & '{{ 7 }}', é"

pytestmark = pytest.mark.skipif(not (CHROMIUM or os.getenv("CI")), reason="needs Chromium")
PATIENCE = 120_000  # ms, for a busy machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser):
    troubles, pages = [], []

    def open_page(path, **device):
        pages.append(page := browser.new_page(offline=True, **device))
        page.set_default_timeout(PATIENCE)
        url = Path(path).absolute().as_uri()
        allowed = (url, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(allowed) or troubles.append(sent.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.goto(url)
        if device.get("java_script_enabled", True):
            page.wait_for_selector("html.live")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def photo():
    cv2.imwrite("photo.png", scenes.square())
    return "photo.png"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def on_screen(page, x, y):
    """For a pixel of a 320x240 picture."""
    area = page.locator(".boxes").first.bounding_box()
    return area["x"] + x * area["width"] / 320, area["y"] + y * area["height"] / 240


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=2)
    page.mouse.up()


def saved(page, what):
    with page.expect_download() as download:
        button(page, f"Save {what}").click()
    download.value.save_as(path := Path("saved", download.value.suggested_filename))
    return path


def saved_regions(page):
    return read_regions(saved(page, "regions"))


def assert_same_results(page, report):
    with saved(page, "results").open(encoding="utf-8-sig", newline="") as file:
        rows = {(row["input"], row["region"]): row for row in csv.DictReader(file)}
    assert len(rows) == sum(len(each.regions) for each in report.inputs) > 0
    for each in report.inputs:
        for name, numbers in each.regions.items():
            row = rows[each.input, name]
            assert row["verdict"] == numbers.verdict
            for key in ("share", "area", "expected", "lift", "seconds", "first_leads"):
                value, right = float(row[key] or "nan"), np.float64(getattr(numbers, key))
                assert value == approx(right, rel=1e-4, abs=2e-6, nan_ok=True), (name, key)
    for each in report.differences:
        row = rows[each.input, each.region]
        assert (row["against"], row["difference_verdict"]) == (each.against, each.verdict)
        assert float(row["difference"]) == approx(each.difference, abs=1e-5)


def test_a_drawn_box_gets_the_number_that_python_gives(visit, photo):
    page = visit(rs.report(photo).output)
    drag(page, (270, 100), (200, 30))
    expect(page.locator(".name")).to_be_focused()
    page.keyboard.type("red square\n")
    assert saved_regions(page) == [rs.Region("red square", 200, 30, 70, 70)]
    share = rs.predict(photo).share((200, 30, 70, 70))
    assert float(page.locator(".share").inner_text()[:-1]) == approx(100 * share, abs=0.06)
    assert_same_results(page, rs.report(photo, regions="saved/photo.regions.csv", overwrite=True))


def test_the_mouse_moves_sizes_and_deletes(visit, photo):
    page = visit(rs.report(photo, model="pct", regions={"a": (40, 60, 80, 60)}).output)
    before = page.locator(".share").inner_text()
    drag(page, (80, 90), (240, 20))
    drag(page, (280, 60), (300, 100))
    drag(page, (20, 200), (20, 200))
    assert saved_regions(page) == [rs.Region("a", 200, 0, 100, 100)]
    expect(page.locator(".share")).not_to_have_text(before)
    button(page, "Delete this region").click()
    expect(page.locator(".box")).to_have_count(0)
    button(page, "Undo").click()
    assert saved_regions(page) == [rs.Region("a", 200, 0, 100, 100)]


def test_the_keyboard_alone_will_do(visit, photo):
    page = visit(rs.report(photo, model="pct").output)
    button(page, "Add region").press("Enter")
    expect(page.locator(".box")).to_be_focused()
    for key in ("ArrowRight", "Alt+ArrowUp", "Shift+ArrowDown", "Enter", "b", "Enter"):
        page.keyboard.press(key)
    assert saved_regions(page) == [rs.Region("b", 135, 89, 60, 65)]
    page.locator(".box").press("Delete")
    expect(page.locator(".region")).to_have_count(0)


def test_a_finger_draws_and_moves_on_a_phone(visit, photo):
    page = visit(rs.report(photo, model="pct").output, **PHONE)
    screen = page.context.new_cdp_session(page)

    def swipe(*places):
        for kind, place in zip(("Start", "Move", "Move", "End"), (*places, None), strict=True):
            points = [dict(zip("xy", on_screen(page, *place), strict=True))] if place else []
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    button(page, "Draw").tap()
    swipe((40, 40), (90, 90), (140, 160))
    expect(button(page, "Draw")).to_have_attribute("aria-pressed", "false")
    swipe((90, 100), (130, 110), (190, 120))
    assert saved_regions(page) == [rs.Region("Region 1", 140, 60, 100, 120)]


def test_a_click_on_the_timeline_seeks_and_the_video_plays(visit, advert):
    regions = [rs.Region("late", 160, 0, 160, 240, start=2)]
    page = visit(rs.report(advert, model="pct", regions=regions).output)
    video, timeline = page.locator("video"), page.locator(".timeline")
    expect(page.locator(".box")).to_be_hidden()
    timeline.click(position={"x": 0.8 * timeline.bounding_box()["width"], "y": 30})
    expect(page.locator(".clock")).to_have_text("0:02.4 / 0:03.0")
    expect(page.locator(".box")).to_be_visible()
    expect(video).to_have_js_property("seeking", False)
    assert video.evaluate("v => [v.currentTime, v.duration]") == approx([2.4, 3], abs=0.02)
    shown = cv2.imdecode(np.frombuffer(video.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    left, right = (half.mean() for half in np.hsplit(cv2.resize(shown, (64, 48)), 2))
    assert right > left + 5
    page.locator(".shot").first.click()
    expect(page.locator(".clock")).to_contain_text("0:01.")
    button(page, "Play").click()
    expect(video).to_have_js_property("ended", True)


def test_times_set_on_the_page_give_the_commands_numbers(visit, advert):
    page = visit(rs.report(advert, model="pct").output)
    drag(page, (30, 70), (130, 170))
    page.locator("summary").click()
    page.get_by_label("from (s)").fill("1.23")
    page.get_by_label("to (s)").fill("0.5")
    page.keyboard.press("Tab")
    expect(page.locator("#notice")).to_contain_text("must end after it starts")
    page.locator(".seek").fill("2")
    button(page, "It moves at this moment").click()
    page.get_by_label("x", exact=True).last.fill("190")
    regions = saved_regions(page)
    assert [(each.x, each.start, each.end) for each in regions] == [(30, 1.2, 2), (190, 2, None)]
    assert_same_results(page, rs.report(advert, "again.html", "pct", regions=regions))


def test_page_and_python_agree_on_awkward_regions(visit, advert, versions):
    random, regions = np.random.default_rng(0), [rs.Region("all", 0, 0, 320, 240)]
    for number in range(12):
        box, start = random.uniform((0, 0, 1, 1), (200, 140, 120, 100)), random.uniform(0, 2)
        regions += [rs.Region(f"r{number % 4}", *box)] if number < 6 else []
        regions += [rs.Region(f"r{number % 5}", *box, start, start + 0.77, advert)]
    regions += [rs.Region("blank", 0, 0, 9, 9, 0, 0.5, advert)]
    report = rs.report([*versions, advert], model="pct", center_bias=1, regions=regions)
    assert_same_results(visit(report.output), report)


def test_versions_are_compared_by_copying_a_region(visit, versions):
    page = visit(rs.report(versions).output)
    expect(page.locator("#comparison")).to_be_hidden()
    drag(page, (30, 70), (130, 170))
    button(page, "Copy to the others").click()
    expect(page.locator(".contest tr").last).to_contain_text("does worse")
    page.locator("summary").last.click()
    page.get_by_label("x", exact=True).last.fill("190")
    page.locator(".name").first.fill("spot")
    page.keyboard.press("Enter")
    expect(page.locator("caption")).to_have_text("spot")
    regions = saved_regions(page)
    assert [(each.input, each.x) for each in regions] == [("left.png", 30), ("right.png", 190)]
    assert_same_results(page, rs.report(versions, "again.html", regions=regions))
    page.get_by_label("Show heat").uncheck()
    expect(page.locator(".heat").first).to_be_hidden()


def test_saved_regions_load_again_and_travel_in_a_saved_page(visit, advert):
    regions = [rs.Region('a, "b"', 10, 20, 30.5, 40, 1, 2), rs.Region("-c", 0, 0, 320, 240)]
    path = saved(visit(rs.report(advert, model="pct", regions=regions).output), "regions")
    page = visit(rs.report(advert, "bare.html", "pct").output)
    page.set_input_files("#regions-file", path)
    expect(page.locator(".region")).to_have_count(2)
    copy = visit(saved(page, "page"))
    assert saved_regions(copy) == regions
    expect(copy.locator(".lane")).to_have_count(3)
    expect(copy.locator("video")).to_have_js_property("videoWidth", 320)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x,y,width,height\nlogo,300,0,40,40", "“logo” goes outside advert.mp4"),
        ("name,x,y,width,height,end\nlogo,0,0,40,40,9", "“logo” goes past the end"),
        ("name,x,y,width,height,end (ms)\nlogo,0,0,40,40,2", "--regions reads any table"),
    ],
)
def test_loading_names_what_is_wrong_and_keeps_what_was_there(visit, advert, text, cause):
    page = visit(rs.report(advert, model="pct", regions={"kept": (0, 0, 9, 9)}).output)
    Path("bad.csv").write_text(text)
    page.set_input_files("#regions-file", "bad.csv")
    expect(page.locator("#notice")).to_contain_text(cause)
    expect(page.locator(".name")).to_have_value("kept")


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids such names")
def test_names_stay_text(visit, versions):
    name = shutil.copy("left.png", MARKUP.replace("/", "") + ".png")
    report = rs.report([name, "right.png"], model="pct", regions={MARKUP: (0, 0, 99, 99)})
    page = visit(saved(visit(report.output), "page"))
    expect(page.locator(".input h2").first).to_have_text(name)
    expect(page.locator("caption")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    with saved(page, "results").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1][:2] == [f"'{name}", f"'{MARKUP}"]
    assert saved_regions(page)[0] == rs.Region(MARKUP, 0, 0, 99, 99, input=name)


def test_it_fits_a_phone_and_prints(visit, advert, cli):
    tall = np.vstack([scenes.square()] * 12)
    cv2.imwrite(name := 12 * "screenshot" + ".png", tall)
    flags = "--model", "pct", "--region", f"{20 * 'name'}=250,0,70,70", "--json"
    assert len(json.loads(cli("report", name, advert, *flags)[1])["inputs"]) == 2
    page = visit("report.html", **PHONE)
    expect(page.locator(".contest")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".picture").first.bounding_box()["width"] > 280
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf())) <= 3
    page.emulate_media(media="print")
    expect(page.locator("nav")).to_be_hidden()


def test_a_mail_preview_with_no_scripts_still_shows_the_result(visit, photo):
    report = rs.report(photo, regions={"logo": (200, 30, 70, 70)})
    page = visit(report.output, java_script_enabled=False)
    text = page.locator("body").inner_text()
    assert f"logo gets {report.inputs[0].regions['logo'].share:.1%} of attention" in text
    assert "not on web pages" in text and "Save page" not in text
    assert page.locator(".heat").is_visible()
