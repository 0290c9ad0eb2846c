"""The best way for a camera to hold, pan and jump along one axis, by dynamic programming.

A plan earns the seconds of attention that it frames well, and pays for every move. Viterbi's
algorithm finds the best over all positions and speeds. Distances are in lengths of the crop along
the axis, so that the same costs serve every shape and resolution.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import interrupts
from ..core import Floats

STEP = 0.25  # seconds
SPACING = 1 / 64  # between positions, at the least

_SPEEDS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 26, 33)  # positions a step
_VELOCITIES = np.array([0, *_SPEEDS, *(-speed for speed in _SPEEDS)])
_AT_REST = 0

_DWELL = round(2.0 / STEP)  # steps for which the crop stays before a jump, and after one
# A short jump shows the same subject twice, and looks like a fault. A wide crop has less room.
_SHORTEST_JUMP, _SHARE_OF_ROOM, _SHORTEST_IN_LITTLE_ROOM = 0.7, 0.6, 0.4

# Costs, in seconds of all the attention. They were tuned on the sets `faces` and `clips`.
_JUMP = 0.18
_START = 0.05  # of a pan, and again of its end
_ACCELERATION = 0.05  # for a change in speed of one length a second
_PAN = 0.07  # for each length
_DRIFT = 3.0  # more for each length, where the crop has nothing in it


class Take(NamedTuple):
    """A part of a shot with no jump in it."""

    first_step: int
    positions: NDArray[np.intp]  # one for each step


def plan(framing: Floats, spacing: float) -> list[Take]:
    """`framing` is steps x positions: how much attention a crop there frames well, up to 1."""
    steps, count = framing.shape
    positions, velocities = np.ogrid[:count, : len(_VELOCITIES)]
    origins = (positions - _VELOCITIES).clip(0, count - 1)
    distances = np.abs(_VELOCITIES) * spacing
    pans = np.where(origins + _VELOCITIES == positions, _PAN * distances, np.inf)
    shortest = np.clip(_SHARE_OF_ROOM * count * spacing, _SHORTEST_IN_LITTLE_ROOM, _SHORTEST_JUMP)
    jumps = np.where(np.abs(positions - positions.T) * spacing >= shortest, _JUMP, np.inf)
    changes = _costs_of_changes(spacing)

    # The best total of a plan that has reached each position at each velocity, and how it did.
    totals = np.full(origins.shape, -np.inf)
    totals[:, _AT_REST] = STEP * framing[0]
    came_at = np.zeros((steps, *origins.shape), np.uint8)
    jumped_from = np.full((steps, count), -1, np.int16)
    lately_at_rest: deque[NDArray[np.float64]] = deque(maxlen=_DWELL)
    for step in range(1, steps):
        interrupts.check()
        lately_at_rest.append(totals[:, _AT_REST])
        options = totals[:, None, :] - changes
        came_at[step] = options.argmax(axis=2)[origins, velocities]
        now = framing[step, :, None]
        emptiness = (now.max() - now) / max(np.ptp(now), 1e-6)
        totals = options[origins, velocities, came_at[step]] + STEP * now
        totals -= pans + _DRIFT * distances * emptiness**2
        if step >= 2 * _DWELL - 1:  # A jump and the dwell after it are one move, which ends here.
            options = lately_at_rest[0] - jumps
            landed = options.max(axis=1) + STEP * framing[step - _DWELL + 1 : step + 1].sum(axis=0)
            is_better = landed > totals[:, _AT_REST]
            totals[is_better, _AT_REST] = landed[is_better]
            jumped_from[step, is_better] = options.argmax(axis=1)[is_better]
    return _traced_back(totals - changes[_AT_REST], came_at, jumped_from)


def _costs_of_changes(spacing: float) -> NDArray[np.float64]:
    """From each velocity to each other. To turn back is to stop and to start."""
    speeds, directions = _VELOCITIES * spacing / STEP, np.sign(_VELOCITIES)
    starts_and_stops = np.abs(directions - directions[:, None])
    return _START * starts_and_stops + _ACCELERATION * np.abs(speeds - speeds[:, None])


def _traced_back(
    totals: NDArray[np.float64], came_at: NDArray[np.uint8], jumped_from: NDArray[np.int16]
) -> list[Take]:
    position, velocity = np.unravel_index(totals.argmax(), totals.shape)
    path, step = np.empty(len(came_at), np.intp), len(came_at) - 1
    starts: list[int] = []
    while step >= 0:
        if velocity == _AT_REST and jumped_from[step, position] >= 0:
            path[step - _DWELL + 1 : step + 1] = position
            starts.insert(0, step - _DWELL + 1)
            position, step = jumped_from[step, position], step - _DWELL
        else:
            path[step] = position
            position, velocity = position - _VELOCITIES[velocity], came_at[step, position, velocity]
            step -= 1
    return list(map(Take, [0, *starts], np.split(path, starts)))
