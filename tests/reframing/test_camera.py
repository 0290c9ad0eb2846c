"""The camera, given maps whose right framing is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import realtime_saliency as rs
from realtime_saliency.reframing.camera import operate
from realtime_saliency.reframing.shapes import Aspect
from realtime_saliency.reframing.survey import Survey

WIDTH, HEIGHT, CROP = 640, 360, 202
PICTURE = np.full((HEIGHT, WIDTH), 128, np.uint8)
ACROSS = (np.arange(64) + 0.5) * 10


def filmed(subjects, seconds, rate=25, cuts=(), aspect=(9, 16), lag=0.0):
    """Each frame's box, and the shots. `subjects(time)` gives {x: share of the attention}."""
    survey = Survey(lag)
    for index in range(round(seconds * rate)):
        places = subjects(index / rate)
        row = sum(share * np.exp(-(((ACROSS - x) / 12) ** 2) / 2) for x, share in places.items())
        values = np.tile(row + np.full(64, 1e-3), (36, 1)).astype(np.float32)
        points = tuple(rs.Point(x, 180, 1) for x in places)
        saliency = rs.Saliency(values / values.sum(), points, (WIDTH, HEIGHT), index in cuts)
        survey.write(rs.Frame(PICTURE, index / rate, index), saliency)
    path, shots = operate(survey.footage(), Aspect(*aspect), grid=2)
    return path.boxes, shots


def middles(*arguments, **options):
    return filmed(*arguments, **options)[0][:, 0] + CROP / 2


def test_it_stays_locked_on_a_subject_who_fidgets():
    path = middles(lambda time: {450 + 15 * np.sin(3 * time): 1}, 10)
    assert np.ptp(path) == 0 and abs(path[0] - 450) < 8 and (path[0] - CROP / 2) % 2 == 0


def walk(time):
    return np.interp(time, (3, 7), (140, 500))


@pytest.mark.parametrize("rate", [10, 25, 60])
def test_it_eases_into_a_pan_and_out_of_it(rate):
    path = middles(lambda time: {walk(time): 1}, 10, rate)
    speeds = np.diff(path) * rate
    assert np.abs(path - walk(np.arange(len(path)) / rate)).max() < CROP / 4
    assert not speeds[: 2 * rate].any() and not speeds[-2 * rate :].any()
    assert speeds.min() == 0 and speeds.max() < 120
    assert np.abs(np.diff(speeds) * rate).max() < 2.5 * speeds.max()  # 0.4 s at least to full speed


def test_it_makes_up_for_maps_that_trail_the_picture():
    late = middles(lambda time: {walk(time - 0.5): 1}, 10, lag=0.5)
    assert late == pytest.approx(middles(lambda time: {walk(time): 1}, 10), abs=4)


def test_a_cut_that_leaves_the_view_as_it_was_brings_no_small_hop():
    assert np.ptp(middles(lambda time: {300 if time < 1 else 316: 1}, 3, cuts=[25])) == 0


def test_it_starts_afresh_exactly_at_a_cut():
    boxes, shots = filmed(lambda time: {300 if time < 33 / 25 else 375: 1}, 2, cuts=[33])
    assert np.flatnonzero(np.diff(boxes[:, 0])).tolist() == [32]
    assert [(shot.number, shot.start, shot.end) for shot in shots] == [
        (1, 0, 32 / 25),
        (2, 33 / 25, 49 / 25),
    ]


def dialogue(turn, left=160, right=480):
    return lambda time: {left: 0.2, right: 0.8} if time // turn % 2 else {left: 0.8, right: 0.2}


@pytest.mark.parametrize("right", [370, 480])
def test_it_jumps_between_distant_speakers(right):
    path = middles(dialogue(4, right=right), 12)
    assert np.flatnonzero(np.diff(path)).tolist() == [99, 199]
    assert path[[0, 100, 200]] == pytest.approx([160, right, 160], abs=8)


def test_a_wide_crop_jumps_too():
    boxes, _ = filmed(dialogue(4, 90, 550), 8, aspect=(1, 1))
    assert np.flatnonzero(np.diff(boxes[:, 0])).tolist() == [99]


@pytest.mark.parametrize("turn", [0.4, 1.0, 1.5, 2.5])
def test_quick_exchanges_bring_neither_a_flurry_of_jumps_nor_a_drift(turn):
    path = middles(dialogue(turn), 15)
    assert np.minimum(abs(path - 160), abs(path - 480)).max() < 8
    assert np.diff([0, *np.flatnonzero(np.diff(path)) + 1, len(path)]).min() >= 2 * 25


def test_one_whole_face_beats_two_halves_and_two_that_fit_are_both_kept():
    assert middles(lambda time: {225: 0.48, 415: 0.52}, 3)[0] == pytest.approx(415, abs=10)
    assert middles(lambda time: {270: 0.48, 370: 0.52}, 3)[0] == pytest.approx(320, abs=10)


def test_with_nothing_to_see_it_takes_the_middle_or_waits_where_the_subject_will_be():
    boxes, [shot] = filmed(lambda time: {}, 1)
    assert abs(boxes[:, 0] + CROP / 2 - 320).max() <= 1 and shot.outside == 0
    assert middles(lambda time: {500: 1} if time > 3 else {}, 5) == pytest.approx(500, abs=8)


def test_a_shot_says_how_much_attention_was_left_out():
    [shot] = filmed(lambda time: {100: 1, 320: 1, 540: 1}, 1)[1]
    assert shot.outside == pytest.approx(2 / 3, abs=0.02)


@given(
    st.lists(st.floats(0, WIDTH), min_size=1, max_size=5),
    st.sampled_from([0.001, 0.5, 8]),
    st.sampled_from([(9, 16), (1, 1), (16, 9), (2.39, 1), (1, 400)]),
)
def test_every_box_has_the_shape_and_is_inside_the_picture(places, rate, aspect):
    def subjects(time):
        return {np.interp(time * rate / 8, range(len(places)), places): 1}

    boxes, _ = filmed(subjects, 8 * len(places) / rate, rate, aspect=aspect)
    assert len(boxes) == 8 * len(places) and Aspect(*aspect).fits(*boxes[0, 2:])
    assert (boxes >= 0).all() and (boxes[:, :2] + boxes[:, 2:] <= (WIDTH, HEIGHT)).all()
    assert boxes[0, 2] == WIDTH or boxes[0, 3] == HEIGHT


def test_a_speaker_at_the_side_wins_though_the_listener_in_the_middle_has_a_little_more():
    def shares(time):
        return {320: 0.53, 560: 0.47} if 8 <= time < 14 else {320: 0.85, 560: 0.15}

    path = middles(shares, 20)
    assert path[[100, 275, 450]] == pytest.approx([320, 539, 320], abs=10)


def test_the_edge_does_not_cut_a_bystander_in_half():
    middle = middles(lambda time: {320: 0.8, 420: 0.2}, 3)[0]
    assert abs(abs(middle - 420) - CROP / 2) > 20 and abs(middle - 320) < CROP / 4
