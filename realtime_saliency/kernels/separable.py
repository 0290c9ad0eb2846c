"""The DCT and the Gaussian blur. On small maps, each is fastest as two matrix products.

They take one map, or a stack shaped height x planes x width, in which both products are whole
matrices.
"""

from functools import lru_cache

import numpy as np

from ..core import Floats
from .convolution import aligned, matmul


def dct(planes: Floats) -> Floats:
    """The orthonormal 2-D DCT-II."""
    return _apply(_cosines(len(planes))[0], planes, _cosines(planes.shape[-1])[1])


def idct(planes: Floats) -> Floats:
    return _apply(_cosines(len(planes))[1], planes, _cosines(planes.shape[-1])[0])


def blur(planes: Floats, sigma: float) -> Floats:
    """Blur by a Gaussian of `sigma` pixels. Borders reflect: a dark rim is a centre bias."""
    return _apply(_gaussian(len(planes), sigma), planes, _gaussian(planes.shape[-1], sigma))


def differences_of_gaussians(planes: Floats, sigmas: tuple[tuple[float, float], ...]) -> Floats:
    """For each pair, the first blur less the second, one stack after another.

    A blur with reflecting borders only scales each cosine, so one DCT serves them all.
    """
    height, _, width = planes.shape
    spectra = dct(planes)[:, None] * _band_passes(height, width, sigmas)
    return idct(spectra.reshape(height, -1, width))


@lru_cache(maxsize=16)
def _band_passes(height: int, width: int, sigmas: tuple[tuple[float, float], ...]) -> Floats:
    def gains(sigma: float) -> Floats:
        down, across = (
            (matmul(_cosines(n)[0], _gaussian(n, sigma)) * _cosines(n)[0]).sum(axis=1)
            for n in (height, width)
        )
        return np.outer(down, across)

    return np.stack([gains(inner) - gains(outer) for inner, outer in sigmas], axis=1)[:, :, None]


def _apply(left: Floats, planes: Floats, right: Floats) -> Floats:
    across = matmul(planes.reshape(-1, planes.shape[-1]), right)
    return matmul(left, across.reshape(len(planes), -1)).reshape(planes.shape)


@lru_cache(maxsize=64)
def _cosines(length: int) -> tuple[Floats, Floats]:
    frequency, position = np.ogrid[:length, :length]
    basis = np.cos(np.pi * frequency * (position + 0.5) / length) * np.sqrt(2 / length)
    basis[0] /= np.sqrt(2)
    return aligned(basis), aligned(basis.T)


@lru_cache(maxsize=256)
def _gaussian(length: int, sigma: float) -> Floats:
    """The blur along one axis. The matrix is symmetric, so it serves on either side."""
    reach = int(4 * sigma + 0.5)
    offsets = np.arange(-reach, reach + 1)
    taps = np.exp(-0.5 * (offsets / sigma) ** 2)
    reflected = np.pad(np.arange(length), reach, mode="symmetric")
    matrix = np.zeros((length, length))
    centres = np.arange(length)[:, None]
    np.add.at(matrix, (centres, reflected[centres + reach + offsets]), taps / taps.sum())
    return aligned(matrix)
