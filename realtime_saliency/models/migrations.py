"""Steps that bring a weights file of each released format to the next, with the same maps.

Their numbers are those of the old release, and never follow today's code.
"""

from typing import Any

import numpy as np


def _from_1(model: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """Format 2 gave `fused` two more cues, and moved its settings from the code into the file."""
    if model != "fused":
        return arrays
    by_cue = arrays["head.cues"].reshape(4, 7, 32)
    calibration = (1.2, 1.5, 1.5, 0, 4, 4, 0.05 / 1.05, 0.05 / 1.05)
    return arrays | {
        "head.cues": np.pad(by_cue, ((0, 0), (0, 2), (0, 0))).reshape(-1, 32),
        "still_scales": [256],
        "video_scales": [256],
        "interval": 0,
        "capture": 0,
        "screenfuls": False,
        "still_calibration": calibration,
        "video_calibration": calibration,
    }


MIGRATIONS = (_from_1,)
