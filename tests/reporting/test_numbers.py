"""The numbers are those of `Saliency.share`, frame by frame."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import realtime_saliency as rs
from realtime_saliency.jobs.settings import Settings
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.registry import MODELS
from realtime_saliency.reporting import accuracy
from realtime_saliency.reporting.attention import MAX_SAMPLES, Attention, Sampler
from realtime_saliency.reporting.measures import measure
from realtime_saliency.reporting.shots import MAX_PICTURES

import scenes

LEFT, RIGHT = (0, 0, 160, 240), (160, 0, 160, 240)
SIZE = (64, 48)
UNIFORM = rs.Saliency(np.full((6, 8), 1 / 48, np.float32), (), SIZE)


def random_saliency(seed):
    values = np.random.default_rng(seed).random((12, 16), np.float32) ** 6
    return rs.Saliency(values / values.sum(), (rs.Point(1, 1, 1),), SIZE)


boxes = st.tuples(st.integers(0, 40), st.integers(0, 30), st.integers(1, 24), st.integers(1, 18))


@given(st.lists(boxes, min_size=1, max_size=4))
def test_boxes_of_one_name_count_their_overlap_once(places):
    saliency, mask = random_saliency(0), np.zeros(SIZE[::-1])
    for x, y, width, height in places:
        mask[y : y + height, x : x + width] = 1
    attention = Attention.of_photograph(saliency, UNIFORM)
    found = measure(attention, [rs.Region("a", *place) for place in places], None)
    assert found.share == approx(saliency.share(mask), abs=1e-4)
    assert (found.area, found.expected) == approx((mask.mean(), mask.mean()), abs=1e-5)


@given(st.sampled_from([0.03, 0.7, 45]), st.floats(0, 0.9), st.floats(0.01, 0.1))
def test_a_region_is_timed_exactly_however_thin_the_samples(usual, start, length):
    edges = np.r_[0, np.random.default_rng(1).uniform(0.2 * usual, 2 * usual, 60).cumsum()]
    start, end = start * edges[-1], (start + length) * edges[-1]
    frames = [UNIFORM if seed % 7 == 3 else random_saliency(seed) for seed in range(60)]
    sampler, box = Sampler([start, end]), (10, 5, 30, 20)
    for saliency, until in zip(frames, edges[1:], strict=True):
        sampler.add(saliency, 0.5, until)
    attention = sampler.attention(SIZE, UNIFORM)
    found = measure(attention, [rs.Region("a", *box, start, end)], None)
    shares = [each.share(box) if each.top else 0 for each in frames]
    assert found.seconds == approx(np.diff(edges.clip(start, end)) @ shares, rel=4e-3, abs=1e-5)
    assert len(attention.shown) <= MAX_SAMPLES + 2


def test_memory_is_flat_over_hours():
    def peak(seconds):
        sampler, saliency = Sampler(), random_saliency(0)
        tracemalloc.start()
        for until in range(2, seconds + 1, 2):
            sampler.add(saliency, 0.5, until)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(3 * 3600) < 1.2 * peak(150)


def test_a_photograph_has_the_shares_of_predict():
    cv2.imwrite("photo.png", scenes.square())
    box = (200.5, 20, 80, 90.25)
    [found] = rs.report("photo.png", regions={"square": box}).inputs
    saliency, square = rs.predict("photo.png", top=5), found.regions["square"]
    assert square.share == approx(saliency.share(box), abs=1e-4)
    assert square.area == approx(80 * 90.25 / (320 * 240))
    assert square.lift == approx(square.share / square.expected)
    assert (square.verdict, square.seconds, found.points) == ("more", None, saliency.points)


def test_a_video_has_the_mean_share_of_its_frames():
    box = (100, 60, 500, 300)
    [found] = rs.report("demo", model="pct", regions={"a": box}, end=1).inputs
    shares = [saliency.share(box) for _, saliency in rs.stream("demo", "pct", end=1)]
    assert found.regions["a"].share == approx(np.mean(shares), abs=1e-3)


def test_blank_frames_count_for_nothing(advert, by_light):
    regions = [rs.Region("left", *LEFT), rs.Region("right", *RIGHT)]
    regions += [rs.Region("early", *LEFT, end=1)]
    [found] = rs.report(advert, regions=regions, **by_light).inputs
    left, right, early = found.regions.values()
    assert (left.share, left.seconds, left.first_leads) == approx((0.5, 1, 1), abs=0.01)
    assert (right.share, right.seconds, right.first_leads) == approx((0.5, 1, 2), abs=0.01)
    assert left.over_time == approx(10 * [None] + 10 * [1] + 10 * [0], abs=0.01)
    assert (early.share, early.area, early.lift, early.verdict) == (0, approx(0.5), None, "blank")
    assert [(shot.start, shot.end) for shot in found.shots] == [(0, 1), (1, 2), approx((2, 3))]
    assert found.shots[2].points[0].x == approx(240, abs=20)
    assert found.timeline.focus == approx(10 * [0] + 20 * [1], abs=0.01)


def test_a_region_that_changes_place(advert, by_light):
    regions = [rs.Region("spot", *LEFT, 1.55, 2), rs.Region("spot", 200, 80, 80, 80, 2)]
    spot = rs.report(advert, regions=regions, **by_light).inputs[0].regions["spot"]
    assert (spot.share, spot.seconds, spot.first_leads) == approx((1, 1.45, 1.55), abs=0.01)
    assert spot.area == approx((0.45 / 2 + 1 / 12) / 1.45)


def test_an_excerpt_counts_from_its_start(advert, by_light):
    [found] = rs.report(advert, regions={"right": RIGHT}, start=1.5, end=2.5, **by_light).inputs
    right = found.regions["right"]
    assert (found.duration, right.first_leads, right.share) == approx((1, 0.5, 0.5), abs=0.01)


def test_an_hour_of_cuts_makes_a_small_page(spot, by_light):
    frames = (rs.Frame(spot(80 + 160 * (n // 5 % 2), 120), 12 * n, n) for n in range(301))
    report = rs.report(frames, regions={"left": LEFT}, **by_light)
    [found] = report.inputs
    assert (found.duration, found.regions["left"].share) == approx((3600, 0.5), rel=0.01)
    assert len(found.shots) == 61
    assert report.output.read_text(encoding="utf-8").count('class="shot"') == MAX_PICTURES
    assert report.output.stat().st_size < 1e6


def test_place_alone_is_what_the_predictor_says(versions):
    regions = {"middle": (120, 90, 80, 60), "corner": (0, 0, 80, 60)}
    middle, corner = rs.report(versions[0], regions=regions).inputs[0].regions.values()
    prior = rs.Predictor().location_prior((320, 240), still=True)
    assert middle.expected == approx(prior.share(regions["middle"]), abs=1e-4)
    assert middle.expected > middle.area == approx(corner.area)
    assert corner.expected < corner.area


@pytest.mark.parametrize(("error", "verdict"), [(0.05, "less"), (1, "too close to tell")])
def test_a_difference_counts_only_beyond_the_error(versions, monkeypatch, error, verdict):
    monkeypatch.setitem(accuracy.MEAN_ERRORS, "pct", (error, 0.01))
    report = rs.report(versions, model="pct", regions={"left": LEFT}, jobs=1)
    [found], (first, second) = report.differences, (i.regions["left"] for i in report.inputs)
    assert (found.input, found.against, found.verdict) == ("right.png", "left.png", verdict)
    assert found.difference == second.share - first.share < -0.5
    assert f"{100 * error:.1f} points" in report.accuracy.sentence()


def test_an_unmeasured_model_calls_nothing_real(versions, by_light):
    by_light["model"].name = "fused"
    report = rs.report(versions, regions={"left": LEFT}, **by_light)
    verdicts = {report.differences[0].verdict, report.inputs[0].regions["left"].verdict}
    assert verdicts == {"error not measured"}
    assert "has not been measured" in report.output.read_text(encoding="utf-8")


@pytest.mark.parametrize("option", ["weights", "prior", "target", "center_bias"])
def test_measurements_hold_only_for_the_model_as_shipped(option):
    assert accuracy.Accuracy.of(Settings()).photographs
    changed = accuracy.Accuracy.of(Settings(**{option: 1 if option == "center_bias" else "file"}))
    assert (changed.photographs, changed.video) == (None, None)
    assert set(accuracy.MEAN_ERRORS) <= set(MODELS)
