"""SUN's location prior, p(target | location), which multiplies any model's map."""

import numpy as np

from ..core import Floats, ImageLike, PathLike, Size
from ..errors import InputError
from ..models.center import location_prior
from ..pictures.given import as_bgr
from ..pictures.planes import wrap
from ..pictures.shrink import shrink


class LocationPrior:
    def __init__(self, center_bias: float, image: "PathLike | ImageLike | None") -> None:
        self._bias = center_bias
        image = None if image is None else as_bgr(image)
        self._picture = None if image is None else wrap(image)
        if image is not None and not np.atleast_3d(image)[..., :3].any():
            raise InputError("the prior is black all over, which rules out every place")
        self._weights = np.empty((0, 0), np.float32)

    def apply(self, values: Floats) -> Floats:
        if not self._bias and self._picture is None:
            return values
        if self._weights.shape != values.shape:
            self._weights = self._at((values.shape[1], values.shape[0]))
        return values * self._weights

    def _at(self, size: Size) -> Floats:
        weights = location_prior(size, self._bias).copy()
        if self._picture is not None:
            weights *= shrink(self._picture, size).mean(axis=2, dtype=np.float32) / 255
        return weights
