"""Pulsed PCA: PCT with the DCT replaced by the eigenvectors of whole small pictures."""

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, PathLike, Size
from ..kernels.jit import kernel
from .pct import Pct, sign
from .weights import load_weights

SIZE = (48, 36)
PIXELS = SIZE[0] * SIZE[1]

f32 = np.float32


class PulsedPca(Pct):
    size: int | Size = SIZE

    def __init__(self, weights: PathLike | None = None) -> None:
        basis = load_weights("pulsed-pca", weights, {"basis": (PIXELS, PIXELS)})["basis"]
        # Reading the basis is most of the cost, so it is held in 16 bits.
        self._unit = np.float32(max(np.abs(basis).max(), 1e-6) / 32767)
        self._basis = np.rint(basis / self._unit).astype(np.int16)

    def pulses(self, planes: Floats) -> Floats:
        pictures = planes.transpose(1, 0, 2).reshape(4, PIXELS)
        # The basis was learned about the mean. What is flat must give no coefficients.
        pictures -= pictures.mean(axis=1, keepdims=True)
        out = np.zeros_like(pictures)
        _pulse(self._basis, pictures * self._unit, out)
        return (self._unit * out).reshape(4, SIZE[1], SIZE[0]).transpose(1, 0, 2).copy()


@kernel
def _pulse(basis: NDArray[np.int16], pictures: Floats, out: Floats) -> None:
    """sign(pictures @ basis.T) @ basis, in one pass over the basis, two vectors at a time."""
    for index in range(0, PIXELS, 2):
        i0 = r0 = g0 = b0 = i1 = r1 = g1 = b1 = f32(0)
        for x in range(PIXELS):
            u, v = f32(basis[index, x]), f32(basis[index + 1, x])
            i, r, g, b = pictures[0, x], pictures[1, x], pictures[2, x], pictures[3, x]
            i0, r0, g0, b0 = i0 + u * i, r0 + u * r, g0 + u * g, b0 + u * b
            i1, r1, g1, b1 = i1 + v * i, r1 + v * r, g1 + v * g, b1 + v * b
        i0, r0, g0, b0 = sign(i0), sign(r0), sign(g0), sign(b0)
        i1, r1, g1, b1 = sign(i1), sign(r1), sign(g1), sign(b1)
        for x in range(PIXELS):
            u, v = f32(basis[index, x]), f32(basis[index + 1, x])
            out[0, x] += i0 * u + i1 * v
            out[1, x] += r0 * u + r1 * v
            out[2, x] += g0 * u + g1 * v
            out[3, x] += b0 * u + b1 * v
