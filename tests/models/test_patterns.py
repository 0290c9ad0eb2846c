"""What people see at once in a search display, the models must find."""

import colorsys

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import scenes
from scenes import GREEN, RED

TRIALS = range(10)


def finds_the_first(image, places, model, **options):
    return scenes.nearest(rs.predict(image, model, **options).top, places) == 0


@pytest.mark.parametrize("model", ["pct", "pulsed-pca", "fused"])
@pytest.mark.parametrize(("odd", "common"), [(RED, GREEN), (GREEN, RED)])
def test_colour_pops_out(model, odd, common):
    for places in map(scenes.grid, TRIALS):
        assert finds_the_first(scenes.discs(places, [odd] + [common] * 19), places, model)


@pytest.mark.parametrize("model", ["pct", "pct-gray"])
def test_orientation_pops_out(model):
    for places in map(scenes.grid, TRIALS):
        assert finds_the_first(scenes.bars(places, [90] + [0] * 19), places, model)


def test_suns_search_asymmetry():
    def found(odd, common):
        displays = ((scenes.bars(p, [odd] + [common] * 19), p) for p in map(scenes.grid, TRIALS))
        return sum(finds_the_first(image, places, "sun-ica") for image, places in displays)

    assert found(odd=30, common=0) == len(TRIALS)
    assert found(odd=0, common=30) == 0


def watch_one_move(model, places, fps, noise=0):
    predictor = rs.Predictor(model)
    for index in range(round(0.6 * fps) + 1):
        now = places.copy()
        now[0, 0] += 50 * (index / fps - 0.6)
        image = scenes.discs(now, [(230, 230, 230)] * len(now))
        saliency = predictor(scenes.noisy(image, noise, index) if noise else image, index / fps)
    return saliency


@pytest.mark.parametrize("model", ["pct-motion", "fused"])
def test_motion_pops_out(model):
    for places in map(scenes.grid, TRIALS):
        assert scenes.nearest(watch_one_move(model, places, 30).top, places) == 0
    assert scenes.nearest(watch_one_move(model, places, 15, noise=8).top, places) == 0


@pytest.mark.parametrize("model", ["pct-motion", "fused"])
@pytest.mark.parametrize("fps", [10, 60, 120])
def test_the_frame_rate_does_not_matter(model, fps):
    usual, other = (watch_one_move(model, scenes.grid(0), rate).map for rate in (30, fps))
    assert np.corrcoef(usual.ravel(), other.ravel())[0, 1] > 0.97


def hue(turns):
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(turns % 1, 0.85, 0.85))


def cut_out(colour):
    example = np.zeros((40, 40, 4), np.uint8)
    example[..., :3] = (255, 0, 255)  # transparent, so it must not count
    return cv2.circle(example, (20, 20), 14, (*colour, 255), -1)


def test_a_target_is_found_where_the_bottom_up_map_is_at_chance():
    with_target = without = 0
    for trial in range(60):
        places, colours = scenes.grid(trial), [hue(trial / 60 + step / 20) for step in range(20)]
        image = scenes.discs(places, colours)
        with_target += finds_the_first(image, places, None, target=cut_out(colours[0]))
        without += finds_the_first(image, places, "sun-dog")
    assert with_target >= 0.95 * 60
    assert without <= 0.15 * 60


def test_the_background_in_a_targets_box_does_not_count():
    places, floor = scenes.grid(1), (60, 140, 200)
    image = scenes.discs(places, [hue(0.3 + step / 20) for step in range(20)], ground=floor)
    x, y = places[0].astype(int)
    cv2.imwrite("box.png", image[y - 34 : y + 34, x - 34 : x + 34])
    assert scenes.distance(rs.predict(image, target="box.png").top, places[0]) < 18


def test_an_rgb_target_matches_an_rgb_picture():
    places = scenes.grid(2)
    image = scenes.discs(places, [RED] + [RED[::-1]] * 19)[..., ::-1]
    assert finds_the_first(
        image, places, None, target=np.full((8, 8, 3), RED[::-1], np.uint8), rgb=True
    )


@pytest.mark.parametrize("bars", [(90, 0), (0, 200), (40, 60)])
def test_black_bars_draw_no_heat(bars):
    picture = scenes.texture(3, (400, 300))
    padded = np.pad(picture, ((bars[0],) * 2, (bars[1],) * 2, (0, 0)))
    heat = cv2.resize(rs.predict(padded, "fused").map, padded.shape[1::-1])
    inside = heat[bars[0] : bars[0] + 300, bars[1] : bars[1] + 400]
    assert inside.sum() > 0.99 * heat.sum()
    alone = cv2.resize(rs.predict(picture, "fused").map, (400, 300))
    assert np.corrcoef(inside.ravel(), alone.ravel())[0, 1] > 0.8


@pytest.mark.parametrize("at", [(0.5, 0.5), (0.5, 0.2), (0.85, 0.8)])
def test_a_thing_on_a_black_ground_is_not_taken_for_bars(at):
    image = scenes.square(at=at, colour=(255,) * 3, ground=(0, 0, 0))
    assert scenes.distance(rs.predict(image, "fused").top, np.multiply(at, (320, 240))) < 22


@pytest.mark.parametrize("ground", [0, 128, 255])
@pytest.mark.parametrize("colour", [(0, 0, 0), (40, 70, 110), (255, 255, 255)])
def test_a_product_shot_on_any_ground_finds_the_product(ground, colour):
    if colour[0] == ground:
        colour = scenes.GREY
    image = scenes.discs([(200, 300)], [colour], ground=(ground,) * 3)
    assert scenes.distance(rs.predict(image, target=image[260:340, 160:240]).top, (200, 300)) < 18
