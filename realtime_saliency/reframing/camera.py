"""From a survey to a crop for every frame: the crop's size, its framing, and eased pans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core import Floats
from .interest import interest_in
from .path import CropPath
from .planner import SPACING, STEP, Take, plan
from .shapes import Aspect, Box
from .survey import Footage

_MOST_POSITIONS = 256  # for a panorama
# What attention is worth at each distance from the crop's middle, where its edge is at 1. Eyes on
# the edge count against it, since half a face is worse than none.
_DISTANCES, _WORTH = (0.0, 0.35, 0.65, 0.85, 1.0, 1.2), (1.0, 0.97, 0.85, 0.3, -0.4, 0.0)
_MIDDLE = 1e-3  # settles ties
_LOYALTY, _LOYAL_FOR = 0.05, 4.0  # what staying put over a cut is worth, and for how many seconds
_EASE = 1.0  # seconds that a change of speed takes
_SAMPLES = 16  # of an eased path, in each step


@dataclass(frozen=True)
class Shot:
    """A shot of the input, from its first frame's time to its last one's."""

    number: int  # from 1
    start: float
    end: float
    outside: float  # the share of its attention that the crop leaves out


def operate(footage: list[Footage], aspect: Aspect, grid: int) -> tuple[CropPath, tuple[Shot, ...]]:
    """Plan every shot. A crop's sides, and its corner when at rest, are multiples of `grid`."""
    boxes: list[NDArray[np.float64]] = []
    shots = []
    for number, each in enumerate(footage, 1):
        own, outside = _follow(each, aspect, grid, boxes[-1][-1] if each.same_view else None)
        boxes.append(own.round(2))
        shots.append(Shot(number, float(each.times[0]), float(each.times[-1]), outside))
    times = np.concatenate([each.times for each in footage])
    numbers = np.repeat([shot.number for shot in shots], [len(each) for each in boxes])
    return CropPath(np.arange(len(times)), times, numbers, np.concatenate(boxes)), tuple(shots)


def _follow(
    shot: Footage, aspect: Aspect, grid: int, before: NDArray[np.float64] | None
) -> tuple[NDArray[np.float64], float]:
    """A box for each frame, and the share of attention outside them.

    `before` is the last box of the shot before, if a small hop from there would show.
    """
    area = _on_grid(shot.area, grid)
    size = aspect.largest_in(area, grid)
    axis = int(size[0] == area.width)  # The largest crop has room to move along one axis only.
    length, room = size[axis], area[2 + axis] - size[axis]
    count = min(2 * round(room / length / SPACING / 2) + 1, _MOST_POSITIONS) + 2 * (room > 0)
    corners = area[axis] + np.linspace(0, room, count)
    attention = shot.attention[:, axis]
    edges = np.linspace(0, shot.size[axis], attention.shape[1] + 1)

    framing = interest_in(attention) @ _worth(edges, corners + length / 2, length).T
    framing += _MIDDLE * (1 - np.linspace(-1, 1, count, dtype=np.float32) ** 2)
    if before is not None:
        framing[: round(_LOYAL_FOR / STEP), np.abs(corners - before[axis]).argmin()] += _LOYALTY
    takes = plan(framing, room / length / max(count - 1, 1))

    boxes = np.tile(np.array([area.x, area.y, *size], np.float64), (len(shot.steps), 1))
    firsts = np.searchsorted(shot.steps, [take.first_step for take in takes])
    for take, first, last in zip(takes, firsts, [*firsts[1:], None], strict=True):
        eased = _eased(take, corners, grid, shot.steps[first:last])
        boxes[first:last, axis] = eased.clip(corners[0], corners[-1])
    planned = corners[np.concatenate([take.positions for take in takes])]
    return boxes, _share_outside(attention, edges, planned, length)


def _on_grid(area: Box, grid: int) -> Box:
    left, top = -(-area.x // grid) * grid, -(-area.y // grid) * grid
    width, height = area.x + area.width - left, area.y + area.height - top
    return (
        Box(left, top, width // grid * grid, height // grid * grid)
        if min(width, height) >= grid
        else area
    )


def _worth(edges: NDArray[np.float64], middles: NDArray[np.float64], length: int) -> Floats:
    """Positions x cells. A crop narrower than a few cells is judged as if it were that wide."""
    cells, reach = (edges[1:] + edges[:-1]) / 2, max(length / 2, 2 * edges[1])
    distances = np.abs(cells - middles[:, None]) / reach
    return np.interp(distances, _DISTANCES, _WORTH).astype(np.float32)


def _eased(
    take: Take, corners: NDArray[np.float64], grid: int, steps: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The take's straight moves under a Hann window, which leaves a hold exactly still."""
    path = corners[take.positions]
    is_moving = np.diff(path) != 0
    rests = ~(np.r_[False, is_moving] & np.r_[is_moving, False])
    path[rests] = np.round(path[rests] / grid) * grid
    # The path runs on at each end, so that a pan which the shot interrupts keeps its speed.
    window = np.hanning(round(_EASE / STEP) * _SAMPLES + 1)
    margin = round(_EASE / STEP) // 2 + 1
    path = np.pad(path, margin, "reflect", reflect_type="odd")
    middles = take.first_step + 0.5 + np.arange(len(path)) - margin
    clock = np.linspace(middles[0], middles[-1], (len(path) - 1) * _SAMPLES + 1)
    smooth = np.convolve(np.interp(clock, middles, path), window / window.sum(), "same")
    return np.interp(steps, clock, smooth)


def _share_outside(
    attention: Floats, edges: NDArray[np.float64], corners: NDArray[np.float64], length: int
) -> float:
    covered = np.diff((edges - corners[:, None]).clip(0, length), axis=1) / edges[1]
    return float(np.vdot(attention, 1 - covered) / max(attention.sum(), 1e-9))
