"""From predicted attention to what a camera should follow, with the hindsight of a whole shot.

A model sees each moment alone, and prefers the middle. So a listener there can outscore a speaker
at the side, though the speaker's attention has doubled. Across the shot, that rise shows.
"""

import numpy as np

from ..core import Floats
from ..libraries.opencv import cv2
from .planner import STEP

# These were tuned on the sets `faces` and `clips`.
_RISE = 0.3  # the exponent on a place's attention over its usual level
_LEVELLING, _MOST_LEVELLING = 0.6, 2.0  # the same on the best place's usual level over its own
_USUAL_FOR = 60.0  # seconds
_SUBJECT, _GROUND = 1 / 32, 1 / 16  # sigmas, as shares of the picture's side
_TINY = 1e-9


def interest_in(attention: Floats) -> Floats:
    """Both are steps x cells. Each step sums to 1, or to 0 if nothing stands out."""
    level = _blurred(attention, _SUBJECT) + _TINY
    # Near the shot's ends this is too low by one factor for all cells, which cancels.
    usual = cv2.blur(level, (1, round(_USUAL_FOR / STEP) | 1), borderType=cv2.BORDER_CONSTANT)
    usual = np.maximum(usual, _TINY)
    risen = attention * (level / usual) ** _RISE
    # Only peaks are levelled: where attention is diffuse, the middle is the best guess.
    peaks = np.maximum(risen - _blurred(risen, _GROUND), 0)
    gain = np.minimum((usual.max(axis=1, keepdims=True) / usual) ** _LEVELLING, _MOST_LEVELLING)
    interest = risen + (gain - 1) * peaks
    return interest / (interest.sum(axis=1, keepdims=True) + _TINY)


def _blurred(profiles: Floats, sigma: float) -> Floats:
    sigma *= profiles.shape[1]
    return cv2.GaussianBlur(profiles, (0, 1), sigma, borderType=cv2.BORDER_REFLECT)
