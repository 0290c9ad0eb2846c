"""What the networks are told besides the picture: the two papers' maps, motion and position."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..core import Floats, Image
from ..libraries.opencv import cv2
from ..pictures.shrink import halved
from .channels import broad_channels
from .motion import LAG, SparseFlow, change
from .pct import Pct, spread, squared_sum
from .sun import SunDog

CUES = (
    *("pct", "sun", "motion", "motion share", "x squared", "y", "y squared"),
    *("object motion", "object motion share"),  # less the camera's own
)
CUE_STRIDE = 4
_BOTTOM_UP_SIDE = 64  # PCT's own size

_sun = cache(SunDog)


class Cues(NamedTuple):
    maps: Floats  # the `CUES`, at a quarter of the picture's size
    scene_speed: float  # in widths a second


def cues_of(image: Image, earlier: Image | None = None, gain: float = 1.0) -> Cues:
    """`earlier` and `gain` are `History`'s."""
    half = halved(image)
    small, speed = halved(half), 0.0
    motion = object_motion = (np.zeros(small.shape[:2], np.float32),) * 2
    if earlier is not None:
        # At twice the cues' size, lips and eyes still show.
        now, before = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (half, halved(earlier)))
        motion = object_motion = _motion(now, before, gain)
        flow = SparseFlow(before, now)
        speed = flow.median * gain / LAG
        if (steady := flow.stabilised()) is not None:
            object_motion = _motion(now, steady, gain)
    maps = [*_bottom_up(small), *motion, *_position(small.shape[:2]), *object_motion]
    return Cues(cv2.merge(maps), speed)


def _bottom_up(small: Image) -> list[Floats]:
    size = small.shape[1], small.shape[0]
    own_size = [max(round(side * _BOTTOM_UP_SIDE / max(size)), 16) for side in size]
    image = cv2.resize(small, own_size, interpolation=cv2.INTER_AREA)
    planes = broad_channels(image)
    pct = _against_mean(spread(squared_sum(planes, Pct().pulses(planes))), 1e-3)
    return [cv2.resize(each, size) for each in (pct, _against_mean(_sun().rarity(image), 1.0))]


def _motion(now: Image, earlier: Image, gain: float) -> tuple[Floats, Floats]:
    motion = halved(change(now, earlier) * gain)
    return np.sqrt(motion / 16), np.log1p(motion / (motion.mean() + 0.05))


def _against_mean(values: Floats, floor: float) -> Floats:
    return np.log((values + floor) / (values.mean() + floor) + 0.25)


@lru_cache(maxsize=16)
def _position(shape: tuple[int, ...]) -> tuple[Floats, ...]:
    y, x = np.meshgrid(*[(2 * np.arange(n, dtype="f") + 1) / n - 1 for n in shape], indexing="ij")
    return 3 * x * x - 1, y, 3 * y * y - 1
