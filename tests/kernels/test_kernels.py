import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft

from realtime_saliency.kernels import channelwise, convolution, maps, separable, simd
from realtime_saliency.kernels.power import power

import naive

seeds, activations, strides = st.integers(0, 999), st.integers(0, 3), st.integers(1, 2)


def normal(seed, *shape):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


@given(seeds, st.integers(1, 20), st.integers(1, 40), st.integers(16, 70))
def test_matmul(seed, rows, inner, columns):
    left, right = normal(seed, rows, inner), normal(seed, inner, columns)
    np.testing.assert_allclose(convolution.matmul(left, right), left @ right, atol=1e-4)


@pytest.mark.parametrize("depthwise", [False, True])
@given(seeds, st.integers(5, 9), st.integers(5, 21), st.integers(1, 5), strides, activations)
def test_convolve(depthwise, seed, height, width, side, stride, activation):
    outputs = 16 + seed % 40
    image = normal(seed, height, width, outputs if depthwise else 5)
    weights = normal(seed, side * side * (1 if depthwise else 5), outputs)
    arguments = image, weights, normal(seed, outputs), side, stride, activation, depthwise, seed % 3
    expected = naive.convolve(*arguments)
    np.testing.assert_allclose(convolution.convolve(*arguments), expected, atol=1e-4)


@given(seeds, st.integers(1, 5), st.integers(1, 5), st.integers(1, 50))
def test_channelwise_steps_take_any_number_of_channels(seed, height, width, channels):
    x, gains = normal(seed, height, width, channels), normal(seed, channels)
    np.testing.assert_allclose(channelwise.channel_means(x)[0, 0], x.mean(axis=(0, 1)), atol=1e-5)
    expected = x * gains
    channelwise.scale_channels(x, gains)
    np.testing.assert_allclose(x, expected, atol=1e-6)


def test_weights_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        convolution.matmul(normal(0, 4, 5), normal(0, 6, 16))


@given(seeds, st.integers(1, 40), st.integers(16, 64), st.floats(0.3, 9))
def test_dct_and_blur(seed, height, width, deviation):
    planes = normal(seed, height, 3, width)
    coefficients = separable.dct(planes)
    np.testing.assert_allclose(coefficients, fft.dctn(planes, axes=(0, 2), norm="ortho"), atol=1e-4)
    np.testing.assert_allclose(separable.idct(coefficients), planes, atol=1e-4)
    blurred = naive.gaussian(planes, (deviation, 0, deviation))
    np.testing.assert_allclose(separable.blur(planes, deviation), blurred, atol=1e-5)


@given(seeds, st.integers(16, 40), st.integers(16, 64), st.floats(0.3, 9))
def test_differences_of_gaussians(seed, height, width, sigma):
    planes, pairs = normal(seed, height, 3, width), ((sigma, 1.6 * sigma), (0.5, 2.0))
    blurs = [[naive.gaussian(planes, (each, 0, each)) for each in pair] for pair in pairs]
    expected = np.concatenate([inner - outer for inner, outer in blurs], axis=1)
    found = separable.differences_of_gaussians(planes, pairs)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@given(seeds, st.integers(1, 40), st.integers(2, 70))
def test_arithmetic_on_maps(seed, height, width):
    a, b = np.abs(normal(seed, 2, height, width))
    np.testing.assert_allclose(maps.as_shares(a.T, 0), a.T / a.sum(), rtol=1e-5)
    np.testing.assert_allclose(maps.towards(a, b, 0.3), 0.7 * a + 0.3 * b, atol=1e-6)
    for found, expected in zip(
        maps.rescaled(a, b), (a / a.sum(), b / a.sum(), b.max()), strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-5)
    floor = float(a.min() + a.max()) / 2
    expected = 9 * (a - floor).clip(0) / (a.max() - floor)
    np.testing.assert_allclose(maps.stretched(a, floor, 9.0), expected, atol=1e-2)
    assert maps.stretched(a, float(a.max()), 9.0) is None


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_shares_take_any_scale_but_nothing_negative_or_infinite(dtype):
    limits = np.finfo(dtype)
    for unit in (limits.smallest_normal, 1, limits.max / 4):
        shares = maps.as_shares(np.array([[-0.0, 1, 3, 4]], dtype) * unit, 1e-3)
        assert shares.dtype == np.float32 and shares[0] == pytest.approx([0, 1 / 8, 3 / 8, 4 / 8])
    assert not maps.as_shares(np.full((2, 2), 7, dtype), 1e-3).any()
    for bad in (-1, np.inf, -np.inf, np.nan, -np.nan):
        assert maps.as_shares(np.array([[1, bad]], dtype), 1e-3) is None


compiled_power = numba.njit(lambda base, exponent: power(base, exponent))


@given(st.floats(-1e4, 1e4), st.floats(0.3, 3))
def test_power(base, exponent):
    found = compiled_power(np.float32(base), np.float32(exponent))
    assert found == pytest.approx(abs(base) ** exponent, rel=1e-3, abs=1e-5)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="this build has no bounds checks")
def test_vector_loads_are_bounds_checked():
    @numba.njit
    def copy_from(array, index):
        simd.store(array, 0, simd.load(array, index))

    array = np.arange(simd.LANES + 1, dtype=np.float32)
    copy_from(array, 1)
    assert array[0] == 1
    with pytest.raises(IndexError):
        copy_from(array, 2)


def test_the_kernels_mean_the_same_with_the_jit_off():
    code = """
import numpy as np, realtime_saliency as rs
image = np.full((48, 64, 3), 128, np.uint8)
image[9:15, 45:51] = (30, 30, 220)
saliency = rs.predict(image, "pct")
print(saliency.top.x, saliency.top.y, rs.Overlay().draw(image, saliency).mean())
"""
    results = [
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | switch).split()
        for switch in ({}, {"NUMBA_DISABLE_JIT": "1"})
    ]
    np.testing.assert_allclose(*np.array(results, float), atol=0.02)
