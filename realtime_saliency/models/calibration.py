"""From a network's logits to the probability of gaze.

    p = (1 - r) * normalised(exp(s1 * logits) * G^b1) + r * normalised(exp(s2 * logits) * G^b2)

G is a central Gaussian. The first term is the gaze that is held by what stands out. The second is
softer and more central: the gaze that roams or rests. Its share r grows when the whole scene moves,
since people then keep their eyes near the middle and let the picture pass.
"""

from typing import NamedTuple

import numpy as np

from ..core import Floats
from .center import location_prior

_HALF_MOVING = 0.02  # widths a second


class Calibration(NamedTuple):
    sharpness: float = 1.0
    bias_across: float = 0.5
    bias_down: float = 0.5
    roaming_sharpness: float = 0.35
    roaming_bias_across: float = 1.0
    roaming_bias_down: float = 1.0
    roaming_share: float = 0.0
    roaming_share_when_moving: float = 0.0

    def density(self, logits: Floats, scene_speed: float = 0.0) -> Floats:
        """The map, which sums to 1. The speed is in widths a second."""
        logits = logits - logits.max()
        moving = scene_speed / (scene_speed + _HALF_MOVING)
        roaming = (1 - moving) * self.roaming_share + moving * self.roaming_share_when_moving
        return _term(logits, 1 - roaming, *self[:3]) + _term(logits, roaming, *self[3:6])

    def with_prior(self, across: float, down: float) -> "Calibration":
        """With the central prior to these powers."""
        return self._replace(
            bias_across=across * self.bias_across,
            bias_down=down * self.bias_down,
            roaming_bias_across=across * self.roaming_bias_across,
            roaming_bias_down=down * self.roaming_bias_down,
        )


def _term(logits: Floats, share: float, sharpness: float, across: float, down: float) -> Floats:
    values = np.exp(sharpness * logits) * location_prior(logits.shape[::-1], across, down)
    return values * (share / values.sum())
