"""Pictures from instruments show what the same picture shows in 8 bits."""

import numpy as np
import pytest
from PIL import Image

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.pictures.levels import DeepLevels
from realtime_saliency.pictures.stills import read_still

import scenes

PLAIN = cv2.normalize(scenes.texture(3)[..., 1], None, 0, 255, cv2.NORM_MINMAX)
GREY = PLAIN.astype(np.float32)
ONE, SCATTERED, COLUMN = np.s_[5, 5], np.s_[::37, ::41], np.s_[:, 9]
CORNER = np.s_[:40, :40]


def marked(values, *marks):
    values = values.copy()
    for where, value in marks:
        values[where] = value
    return values


FILES = {
    "thermal.png": (7800 + GREY / 255 * 400).astype("u2"),
    "centikelvin.tif": (29000 + GREY * 6).astype("u2"),
    "kelvin.tif": 290 + GREY / 17,
    "small.tif": GREY / 255e3,
    "doubles.tif": GREY.astype("f8") * 1e6,
    "signed.tif": (GREY * 8 - 1000).astype("i2"),
    "ten-bits.pgm": (GREY * 4).astype("u2"),
    "colour.png": np.dstack([GREY * 4] * 3).astype("u2"),
    "colour.tif": np.dstack([GREY / 255] * 3),
    "hot.png": marked((GREY * 4).astype("u2"), (ONE, 65535)),
    "hot-and-warm.png": marked((GREY * 4).astype("u2"), (SCATTERED, 9000), (ONE, 60000)),
    "dead-column.png": marked((7800 + GREY * 2).astype("u2"), (COLUMN, 0)),
    "no-data.tif": marked(GREY, (ONE, -9999)),
    "lowest-float.tif": marked(GREY, (SCATTERED, -3.4e38)),
    "not-a-number.tif": marked(290 + GREY / 17, (SCATTERED, np.nan), (ONE, np.inf)),
}


@pytest.mark.parametrize("name", FILES)
def test_the_picture_and_the_point_are_the_plain_ones(name):
    cv2.imwrite(name, FILES[name])
    assert np.abs(read_still(name)[..., 0] - GREY).mean() < 1
    top = rs.predict(PLAIN).top
    assert scenes.distance(rs.predict(name).top, (top.x, top.y)) < 3


@pytest.mark.parametrize(("value", "tags"), [(-9999, {}), (np.nan, {}), (0, {42113: "0"})])
def test_a_region_with_no_data_is_a_typical_grey(value, tags):
    Image.fromarray(marked(100 + GREY, (CORNER, value))).save("gap.tif", tiffinfo=tags)
    shown = read_still("gap.tif")[..., 0]
    assert np.abs(shown[40:] - GREY[40:]).mean() < 2
    assert shown[CORNER] == pytest.approx(np.median(GREY), abs=4)


@pytest.mark.parametrize(("name", "white"), [("thermal.png", 65535), ("small.tif", 1)])
def test_a_saturated_patch_stays_white_and_hides_nothing(name, white):
    shown = DeepLevels().in_8_bits(marked(FILES[name], (CORNER, white)))
    assert shown[CORNER].min() == 255 and np.abs(shown[40:] - GREY[40:]).mean() < 2


def test_a_small_warm_thing_in_an_even_scene_is_kept():
    values = np.random.default_rng(0).normal(7800, 2, (240, 320))
    values[60:66, 240:246] += 300
    cv2.imwrite("warm.png", values.astype("u2"))
    assert scenes.distance(rs.predict("warm.png", "pct").top, (243, 63)) < 10


def test_a_thin_drawing_is_not_taken_for_defects():
    drawing = marked(np.zeros((240, 320), "u2"), (COLUMN, 65535))
    np.testing.assert_array_equal(DeepLevels().in_8_bits(drawing), drawing >> 8)


def test_a_sequence_does_not_flicker():
    levels, frame = DeepLevels(), FILES["thermal.png"]
    first = levels.in_8_bits(frame)
    np.testing.assert_array_equal(
        levels.in_8_bits(frame.clip(0, 8000))[GREY < 99], first[GREY < 99]
    )
