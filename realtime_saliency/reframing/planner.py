"""The best way for a camera to hold, pan and jump along one axis, by dynamic programming.

A plan earns the seconds of attention that it frames well, and pays for every move. Viterbi's
algorithm finds the best over all positions and speeds. Distances are in lengths of the crop along
the axis, so that the same costs serve every shape and resolution.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import Floats

STEP = 0.25  # seconds
SPACING = 1 / 64  # between positions, at the least

_SPEEDS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 26, 33)  # positions a step
_VELOCITIES = np.array([0, *_SPEEDS, *(-speed for speed in _SPEEDS)])
_AT_REST = 0

_DWELL = 2.0  # seconds for which the crop stays before a jump, and after one
_SHORTEST_JUMP = 0.5  # A shorter one shows the same subject twice, and looks like a fault.

# Costs, in seconds of all the attention.
_JUMP = 0.25
_START = 0.05  # of a pan, and again of its end
_ACCELERATION = 0.05  # for a change in speed of one length a second
_PAN = 0.07  # for each length
_DRIFT = 3.0  # more for each length, where the crop has nothing in it


class Take(NamedTuple):
    """A part of a shot with no jump in it."""

    first_step: int
    positions: NDArray[np.intp]  # one for each step


def plan(framing: Floats, spacing: float) -> list[Take]:
    """`framing` is steps x positions: how much attention a crop there frames well, from 0 to 1."""
    steps, count = framing.shape
    dwell, everywhere = round(_DWELL / STEP), np.arange(count)
    origins = everywhere - _VELOCITIES[:, None]  # velocities x positions
    off_the_edge = np.where((origins >= 0) & (origins < count), 0, np.inf)
    origins = origins.clip(0, count - 1)
    distances = np.abs(_VELOCITIES)[:, None] * spacing
    changes = _costs_of_changes(spacing)
    gaps = np.abs(everywhere - everywhere[:, None]) * spacing
    jumps = np.where(gaps >= _SHORTEST_JUMP, _JUMP, np.inf)

    # The best total of a plan that has reached each position at each velocity, and how it did.
    totals = np.full(origins.shape, -np.inf)
    totals[_AT_REST] = STEP * framing[0]
    resting = np.empty((steps, count))
    came_at = np.zeros((steps, *origins.shape), np.uint8)
    jumped_from = np.full((steps, count), -1, np.int16)
    for step in range(1, steps):
        resting[step - 1] = totals[_AT_REST]
        options = totals.T[origins] - changes[:, None, :]
        came_at[step] = options.argmax(axis=2)
        emptiness = 1 - framing[step] / max(framing[step].max(), 1e-6)
        totals = np.take_along_axis(options, came_at[step, ..., None], axis=2)[..., 0]
        totals += STEP * framing[step] - distances * (_PAN + _DRIFT * emptiness**2) - off_the_edge
        if step >= 2 * dwell - 1:  # A jump and the dwell after it are one move, which ends here.
            options = resting[step - dwell] - jumps
            landed = options.max(axis=1) + STEP * framing[step - dwell + 1 : step + 1].sum(axis=0)
            is_better = landed > totals[_AT_REST]
            totals[_AT_REST, is_better] = landed[is_better]
            jumped_from[step, is_better] = options.argmax(axis=1)[is_better]

    velocity, position = np.unravel_index(
        (totals - changes[_AT_REST, :, None]).argmax(), totals.shape
    )
    path, step = np.empty(steps, np.intp), steps - 1
    starts: list[int] = []
    while step >= 0:
        if velocity == _AT_REST and jumped_from[step, position] >= 0:
            path[step - dwell + 1 : step + 1] = position
            starts.insert(0, step - dwell + 1)
            position, step = jumped_from[step, position], step - dwell
        else:
            path[step] = position
            velocity, position = came_at[step, velocity, position], origins[velocity, position]
            step -= 1
    return list(map(Take, [0, *starts], np.split(path, starts)))


def _costs_of_changes(spacing: float) -> NDArray[np.float64]:
    """From each velocity to each other. To turn back is to stop and to start."""
    speeds, directions = _VELOCITIES * spacing / STEP, np.sign(_VELOCITIES)
    return _ACCELERATION * np.abs(speeds - speeds[:, None]) + _START * np.abs(
        directions - directions[:, None]
    )
