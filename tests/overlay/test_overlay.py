import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.overlay.blend import as_palette, blend
from realtime_saliency.overlay.ink import label_of
from realtime_saliency.overlay.palette import heat_colours
from realtime_saliency.pictures.planes import wrap

import naive
import scenes

IMAGE = scenes.square()


@pytest.fixture(scope="module")
def saliency():
    return rs.predict(IMAGE, "pct")


@given(
    st.tuples(*[st.integers(1, 90)] * 2),
    st.tuples(*[st.integers(1, 12)] * 2),
    st.sampled_from([1, 3, 4]),
)
def test_the_blend_is_bilinear_alpha_compositing(size, cells, channels):
    random = np.random.default_rng([*size, *cells])
    image = random.integers(256, size=(size[1], size[0], channels), dtype=np.uint8)
    heat = (random.uniform(0, 255, cells) * (random.random(cells) < 0.2)).astype(np.float32)
    shares = np.array([1, 0.2, 0.9, 0.5, 0.7])
    level = naive.bilinear(heat, size)[..., None]
    expected = image * (1 - level / 256) + level * shares[1 : 1 + channels]
    levels = np.rint(np.arange(256)[:, None] * shares).astype(np.uint8)
    blend(wrap(image).planes[0], heat, as_palette(levels[:, 0], levels[:, 1 : 1 + channels]))
    np.testing.assert_allclose(image, expected, atol=4 + 255 / 12 * (size[0] >= 24 * cells[1]))


@pytest.mark.parametrize("size", [(1, 700), (11, 30), (333, 2160)])
@pytest.mark.parametrize("ground", [0, 255])
def test_rounding_never_wraps_a_pixel_around(size, ground):
    """Paint of the ground's own colour must leave it, however steeply its alpha changes."""
    image = np.full((size[1], size[0], 3), ground, np.uint8)
    heat = np.random.default_rng(0).choice([0, 1, 128, 254, 255], (40, 9)).astype(np.float32)
    alpha = np.arange(256, dtype=np.uint8)
    blend(wrap(image).planes[0], heat, as_palette(alpha, np.tile(alpha * (ground > 0), (3, 1)).T))
    assert np.abs(image.astype(int) - ground).max() <= 1


def test_cold_parts_are_untouched_and_the_input_is_kept(saliency):
    drawn = rs.Overlay().draw(IMAGE, saliency)
    np.testing.assert_array_equal(IMAGE, scenes.square())
    np.testing.assert_array_equal(drawn[140:, :150], IMAGE[140:, :150])
    assert (drawn[45:75, 225:255] != IMAGE[45:75, 225:255]).any(axis=2).all()


def test_the_heat_is_smooth(saliency):
    unmarked = rs.Saliency(saliency.map, (rs.Point(-999, -999, 1),))
    drawn = rs.Overlay().draw(np.full((1080, 1440, 3), 128, np.uint8), unmarked).astype(int)
    assert np.ptp(drawn) > 80
    assert max(np.abs(np.diff(drawn, axis=axis)).max() for axis in (0, 1)) <= 5


@pytest.mark.parametrize("ground", [0, 128, 255])
@pytest.mark.parametrize("side", [240, 2000])
def test_the_marker_scales_and_shows_on_any_ground(saliency, ground, side):
    marked = rs.Saliency(saliency.map, (rs.Point(side / 2, side / 4, 1),))
    drawn = rs.Overlay(opacity=0).draw(np.full((side, side, 3), ground, np.uint8), marked)
    y, x = np.nonzero(np.abs(drawn[..., 0].astype(int) - ground) > 64)
    assert (x.mean() + 0.5, y.mean() + 0.5) == pytest.approx((side / 2, side / 4), abs=0.1)
    assert 0.04 < np.ptp(x) / side < 0.06


@pytest.mark.parametrize(
    "view", [np.s_[:], np.s_[5:-5, 9:-9], np.s_[:, ::-1], np.s_[..., ::-1], np.s_[::-1, ::2, ::-1]]
)
def test_drawing_in_place_equals_drawing_a_copy_and_stays_inside_the_view(saliency, view):
    whole, expected = scenes.texture(0), scenes.texture(0)
    expected[view] = rs.Overlay().draw(expected[view], saliency)
    part = whole[view]
    assert rs.Overlay().draw(part, saliency, inplace=True) is part
    np.testing.assert_array_equal(whole, expected)


def test_rgb_grey_and_bgra(saliency):
    expected = rs.Overlay().draw(IMAGE, saliency)
    np.testing.assert_array_equal(
        rs.Overlay(rgb=True).draw(IMAGE[..., ::-1], saliency), expected[..., ::-1]
    )
    bgra = rs.Overlay().draw(np.dstack([IMAGE, np.full((240, 320), 255, np.uint8)]), saliency)
    np.testing.assert_array_equal(bgra[..., :3], expected)
    assert bgra[..., 3].min() >= 254
    grey = rs.Overlay().draw(IMAGE[..., 0], saliency)
    np.testing.assert_array_equal(grey, rs.Overlay().draw(IMAGE[..., [0, 0, 0]], saliency))


def test_the_other_views(saliency):
    both = rs.Overlay("side-by-side").draw(IMAGE, saliency)
    np.testing.assert_array_equal(both, np.hstack([IMAGE, rs.Overlay().draw(IMAGE, saliency)]))
    heatmap = rs.Overlay("heatmap").draw(IMAGE, saliency)
    np.testing.assert_array_equal(heatmap, rs.Overlay("heatmap").draw(scenes.texture(0), saliency))
    assert heatmap[200, 50].max() == 0 and heatmap[60, 240].max() > 200


def test_what_cannot_be_drawn_in_place_is_refused(saliency):
    with pytest.raises(rs.SaliencyError, match="read-only"):
        rs.Overlay().draw(np.broadcast_to(IMAGE, IMAGE.shape), saliency, inplace=True)
    with pytest.raises(rs.SaliencyError, match="wider"):
        rs.Overlay("side-by-side").draw(IMAGE.copy(), saliency, inplace=True)


def lab(image):
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_BGR2LAB)


GROUNDS = {
    "white": (255, 255, 255),
    "orange": (40, 140, 255),
    "pink": (192, 143, 255),
    "skin": (150, 180, 230),
    "grey": (128, 128, 128),
    "black": (0, 0, 0),
}


@pytest.mark.parametrize("ground", GROUNDS.values(), ids=GROUNDS)
def test_each_level_of_heat_can_be_told_from_the_ground_and_from_the_others(ground):
    levels = np.zeros((50, 50), np.float32)
    levels[:10], levels[10:20], levels[20:30] = 1, 0.8, 0.6
    stripes = rs.Saliency(levels / levels.sum(), (rs.Point(-999, -999, 1),))
    drawn = rs.Overlay().draw(np.full((500, 500, 3), ground, np.uint8), stripes)
    colours = lab(drawn)[[50, 150, 250, 450], 250]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(colours, 2)) > 25


def test_hotter_is_lighter():
    lightness = lab(heat_colours(1)[None, ::8, :3])[0, :, 0]
    assert (np.diff(lightness) > 0).all()


def marks(points, size=(640, 480)):
    """Where markers alone change a grey picture."""
    peaked = np.eye(3, dtype=np.float32) / 3
    saliency = rs.Saliency(peaked, tuple(rs.Point(*each) for each in points), size)
    return rs.Overlay(opacity=0).draw(np.full(size[::-1], 128, np.uint8), saliency)[..., 0] != 128


def test_ranked_points_carry_their_numbers():
    points = tuple(rs.Point(x, 100, 1) for x in (100, 300, 500))
    drawn = rs.Overlay(opacity=0).draw(
        np.zeros((480, 640), np.uint8), rs.Saliency(np.eye(3, dtype="f") / 3, points)
    )
    digits = [label_of(str(rank), 14)[..., 1] for rank in range(1, 10)]
    for rank, x in enumerate((100, 300, 500)):
        near = drawn[70:100, x : x + 30, 0]
        assert np.argmin([cv2.matchTemplate(near, d, cv2.TM_SQDIFF).min() for d in digits]) == rank
    assert not marks([(100, 100, 1)])[:85].any()  # A lone point has none.


def test_a_number_stays_inside_the_picture():
    corner, middle = marks([(100, 100, 1), (638, 2, 1)]), marks([(100, 100, 1), (300, 300, 1)])
    assert corner[:, 200:].sum() > middle[:, 200:].sum() / 2


def test_a_point_with_next_to_no_strength_is_not_marked():
    marked = marks([(100, 100, 0.9), (300, 100, 0.5), (500, 100, 0.1)])
    assert marked[:, 280:320].any() and not marked[:, 400:].any()
    assert marks([(100, 100, 0.15)]).any() and not marks([(100, 100, 0.02)]).any()


def test_a_long_page_has_the_markers_of_one_screen():
    page, screen = marks([(300, 200, 1)], (640, 6000)), marks([(300, 200, 1)], (640, 480))
    np.testing.assert_array_equal(page[:480], screen)
