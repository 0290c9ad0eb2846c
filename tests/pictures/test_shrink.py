import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from realtime_saliency import InputError
from realtime_saliency.pictures.planes import wrap
from realtime_saliency.pictures.shrink import fit, shrink

import naive
import scenes

sizes = st.tuples(st.integers(1, 150), st.integers(1, 150))


@given(sizes, sizes)
def test_shrinking_is_the_area_average(before, after):
    image = np.random.default_rng(before).integers(256, size=(*before, 3), dtype=np.uint8)
    np.testing.assert_allclose(
        shrink(wrap(image), after), naive.area_average(image, after), atol=1.01
    )


@pytest.mark.parametrize("shape", [(16384, 2, 3), (2, 16384, 3), (1, 1, 3)])
def test_no_sum_overflows(shape):
    assert (shrink(wrap(np.full(shape, 255, np.uint8)), (16, 16)) == 255).all()


@pytest.mark.parametrize("rows", [256 * 16, 256 * 16 + 1, 16384])
def test_a_very_long_side_is_averaged_too(rows):
    image = (np.arange(rows) % 1000 * 0.256).astype(np.uint8)[:, None, None].repeat(3, axis=2)
    expected = naive.area_average(image, (1, 16))
    np.testing.assert_allclose(shrink(wrap(image), (1, 16)), expected, atol=1.01)


VIEWS = {
    "crop": np.s_[10:-7, 13:-20],
    "every other row": np.s_[::2],
    "every other column": np.s_[:, ::2],
    "mirrored": np.s_[:, ::-1],
    "upside down": np.s_[::-1],
    "channels reversed": np.s_[..., ::-1],
    "all reversed": np.s_[::-1, ::-1, ::-1],
    "one channel": np.s_[..., 1],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_read_only_view_gives_what_its_copy_gives(view):
    image = scenes.texture(0)[view]
    image.flags.writeable = False
    np.testing.assert_array_equal(
        shrink(wrap(image), (32, 24)), shrink(wrap(image.copy()), (32, 24))
    )


def test_every_layout_comes_out_as_bgr():
    image = scenes.texture(0)
    expected = shrink(wrap(image), (32, 24))
    for alpha in (0, 255):  # Screen grabbers leave it at 0.
        with_alpha = np.dstack([image, np.full(image.shape[:2], alpha, np.uint8)])
        np.testing.assert_allclose(shrink(wrap(with_alpha), (32, 24)), expected, atol=1)
    np.testing.assert_array_equal(
        shrink(wrap(image[..., ::-1].copy(), rgb=True), (32, 24)), expected
    )
    grey = shrink(wrap(image[..., 0]), (32, 24))
    np.testing.assert_allclose(grey, expected[..., [0, 0, 0]], atol=1)


def test_what_is_transparent_is_not_seen():
    image = np.dstack([scenes.square(), np.full((240, 320), 255, np.uint8)])
    image[:, 160:, 3] = 0
    assert (shrink(wrap(image), (32, 24)) == 128).all()


def test_the_short_side_has_a_floor():
    assert [fit(size, 64) for size in [(1920, 1080), (9000, 1), (1, 1)]] == [
        (64, 36),
        (64, 16),
        (64, 64),
    ]


@pytest.mark.parametrize(
    "bad",
    [
        None,
        [[1, 2]],
        np.zeros((8, 8, 3)),
        np.zeros((8, 8), np.uint16),
        np.zeros(8, np.uint8),
        np.zeros((3, 8, 8), np.uint8),
        np.zeros((1, 8, 8, 3), np.uint8),
    ],
)
def test_anything_else_says_what_was_expected(bad):
    with pytest.raises(InputError, match="expected a uint8 array"):
        wrap(bad)


@pytest.mark.parametrize("shape", [(0, 5), (1, 16385)])
def test_sizes_past_the_limit_are_refused(shape):
    with pytest.raises(InputError, match="1 to 16384"):
        wrap(np.zeros(shape, np.uint8))
