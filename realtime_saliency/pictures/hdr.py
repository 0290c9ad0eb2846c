"""HDR and wide-gamut pictures to ordinary BT.709, through a table of colours."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats, Image
from ..kernels.jit import helper, kernel
from . import colour
from .planes import Plane

# Codes from ITU-T H.273.
PQ, HLG = 16, 18
BT709, BT2020, DISPLAY_P3 = 1, 9, 12

_WHITE = 203  # cd/m², ordinary white in HDR (ITU-R BT.2408)
_KNEE = 0.7  # of white; brighter light is rolled off, not clipped
_STEP = 16  # 10-bit codes between the table's nodes
_NODES = 1024 // _STEP + 1
_TO_BT709 = {  # on linear blue, green and red (ITU-R BT.2407; SMPTE EG 432-1's primaries)
    BT709: np.eye(3),
    BT2020: np.array(
        [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
    ),
    DISPLAY_P3: np.array([[1.0983, -0.0786, -0.0196], [0, 1.0421, -0.0421], [0, -0.2249, 1.2249]]),
}

f32 = np.float32


class Wide(NamedTuple):
    """The tags of a picture whose colours need mapping."""

    primaries: int
    transfer: int


def wide(primaries: int, transfer: int) -> Wide | None:
    """None for an ordinary picture. HDR with unknown primaries is taken as BT.2020."""
    if transfer in (PQ, HLG):
        return Wide(primaries if primaries in _TO_BT709 else BT2020, transfer)
    return Wide(primaries, 0) if primaries in (BT2020, DISPLAY_P3) else None


def to_sdr(deep: Sequence[Plane], tags: Wide, out: Sequence[Plane]) -> None:
    """Fill 8-bit 4:2:0 planes from 10-bit ones in BT.2020's matrix."""
    source = [plane.data.view(np.uint16).reshape(plane.height, -1) for plane in deep]
    target = [plane.data.reshape(plane.height, -1) for plane in out]
    _convert(*source, _table(tags), out[0].width, *target)  # type: ignore[call-arg, arg-type]


def in_srgb(signal: NDArray[np.float64], tags: Wide) -> NDArray[np.float64]:
    """Map blue, green and red, from 0 to 1 on the last axis."""
    light = np.maximum(_light(signal, tags.transfer) @ _TO_BT709[tags.primaries].T, 0)
    if tags.transfer in (PQ, HLG):
        peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
        excess = (peak - _KNEE) / (1 - _KNEE)
        light *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
    light = np.minimum(light, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _light(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """Displayed light, with ordinary white at 1 (ITU-R BT.2100)."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        return ratio ** (1 / 0.1593017578125) * 10_000 / _WHITE
    if transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        # The system gamma of a 1000 cd/m² display, on each channel as FFmpeg's zscale does it.
        return np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2 * 1000 / _WHITE
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


@cache
def _table(tags: Wide) -> Floats:
    """The 8-bit Y, Cb and Cr at each node, indexed [channel, cb, cr, y]."""
    cb, cr, y = np.meshgrid(*[np.arange(_NODES) * _STEP / 4] * 3, indexing="ij")
    to_bgr = colour.yuv(colour.BT2020_LUMA).to_bgr
    signal = (np.stack([y, cb, cr], axis=-1) @ to_bgr[:, :3].T + to_bgr[:, 3]) / 255
    bgr = 255 * in_srgb(signal.clip(0, 1), tags)
    from_bgr = colour.BT709.from_bgr
    return np.moveaxis(bgr @ from_bgr[:, :3].T + from_bgr[:, 3], -1, 0).astype(f32, order="C")


@helper
def _between(table: Floats, channel: int, y: int, cb: int, cr: int) -> int:
    """Trilinear interpolation, rounded."""
    i, j, k = np.uint64(cb // _STEP), np.uint64(cr // _STEP), np.uint64(y // _STEP)
    i1, j1, k1 = i + np.uint64(1), j + np.uint64(1), k + np.uint64(1)
    u, v, w = (
        f32(cb % _STEP) / f32(_STEP),
        f32(cr % _STEP) / f32(_STEP),
        f32(y % _STEP) / f32(_STEP),
    )
    a, b, c, d = (f32(1) - u) * (f32(1) - v), (f32(1) - u) * v, u * (f32(1) - v), u * v
    t = table[channel]
    low = a * t[i, j, k] + b * t[i, j1, k] + c * t[i1, j, k] + d * t[i1, j1, k]
    high = a * t[i, j, k1] + b * t[i, j1, k1] + c * t[i1, j, k1] + d * t[i1, j1, k1]
    return int(low + w * (high - low) + f32(0.5))


@kernel
def _convert(
    y: NDArray[np.uint16],
    cb: NDArray[np.uint16],
    cr: NDArray[np.uint16],
    table: Floats,
    width: int,
    out_y: Image,
    out_cb: Image,
    out_cr: Image,
) -> None:
    for row in range(len(cb)):
        top, bottom = 2 * row, min(2 * row + 1, len(y) - 1)
        for column in range((width + 1) // 2):
            left, right = 2 * column, min(2 * column + 1, width - 1)
            u, v = cb[row, column] & 1023, cr[row, column] & 1023
            a, b = y[top, left] & 1023, y[top, right] & 1023
            c, d = y[bottom, left] & 1023, y[bottom, right] & 1023
            out_y[top, left] = _between(table, 0, a, u, v)
            out_y[top, right] = _between(table, 0, b, u, v)
            out_y[bottom, left] = _between(table, 0, c, u, v)
            out_y[bottom, right] = _between(table, 0, d, u, v)
            out_cb[row, column] = _between(table, 1, (a + b + c + d) // 4, u, v)
            out_cr[row, column] = _between(table, 2, (a + b + c + d) // 4, u, v)
