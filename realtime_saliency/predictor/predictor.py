"""A model run on a photograph, or on one frame after another."""

import math
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Unpack

import numpy as np

from ..core import (
    ASSUMED_FPS,
    Floats,
    Image,
    ImageLike,
    PathLike,
    Point,
    Saliency,
    SaliencyModel,
    Size,
)
from ..errors import OptionError, SaliencyError, check_count, check_number
from ..kernels.allocator import keep_freed_memory
from ..models import registry
from ..models.weights import model_of
from ..options import DEFAULT_SMOOTHING, MAX_POINTS, PredictorOptions
from ..pictures.given import as_bgr, as_picture
from ..pictures.planes import Picture
from ..pictures.shrink import shrink_to_fit
from . import scene
from .marker import Marker
from .peaks import Peak, further_peaks
from .prior import LocationPrior

_FLAT = 1e-3  # A peak this close to the mean is rounding error.
_SMALLEST = 1e-30


class Predictor:
    """Predicts gaze on the frames of one stream, and keeps the state that time needs.

    Args:
        model: A name from `realtime-saliency models`, or your own `SaliencyModel`.
        weights: A file that `train` wrote for this model.
        smoothing: A time constant in seconds. 0 gives each frame's own map and peak.
        center_bias: The exponent on a central Gaussian that multiplies the map.
        prior: A picture that multiplies the map: white is allowed and black is ruled out.
        target: An example of a thing to search for. It selects SUN's search model.
        top: How many points to rank.
        rgb: Arrays are in RGB order, not BGR.
    """

    def __init__(
        self,
        model: str | SaliencyModel | None = None,
        *,
        weights: PathLike | None = None,
        smoothing: float = DEFAULT_SMOOTHING,
        center_bias: float = 0.0,
        prior: "PathLike | ImageLike | None" = None,
        target: "PathLike | ImageLike | None" = None,
        top: int = 1,
        rgb: bool = False,
    ) -> None:
        keep_freed_memory()
        self._smoothing = check_number("smoothing", smoothing)
        self._top = check_count("top", top, MAX_POINTS)
        self._prior = LocationPrior(center_bias, prior)
        if not (target is None or isinstance(target, str | os.PathLike)):
            target = as_bgr(target, rgb, keep_alpha=True)
        self._model = registry.create(model, weights, target)
        self.name = registry.name_of(self._model)
        self._rgb = rgb
        self._marker = Marker(self._smoothing)
        self._size: Size | None = None
        self._time = 0.0
        self._map: Floats | None = None
        self._contrast = 0.0

    def __call__(self, image: "ImageLike | Picture", time: float | None = None) -> Saliency:
        """Predict for the next frame. With no `time` in seconds, frames are 1/30 s apart."""
        picture = as_picture(image, self._rgb)
        return self.analyse(self.shrink(picture), picture.size, time)

    def photograph(self, picture: Picture) -> Saliency:
        """Predict for a picture that stands alone, and is no frame of a video."""
        self.reset()
        return self(picture, 0.0)

    def reset(self) -> None:
        """Start a new stream."""
        self._size = None

    def shrink(self, picture: Picture) -> Image:
        """The first half of a call, and the only one that touches every pixel."""
        return shrink_to_fit(picture, self._model.size)

    def analyse(self, small: Image, size: Size, time: float | None) -> Saliency:
        """The second half of a call: from the small copy of a picture of `size`."""
        if time is None:
            time = self._time + 1 / ASSUMED_FPS
        time = check_number("time", time, -math.inf)
        elapsed, self._time = time - self._time, time
        seen = self._observe(small, size, elapsed)
        own, stands_out = self._run_model(small, time)
        values = self._prior.apply(own)
        total = float(values.sum())
        if not (seen.contrast and stands_out and total > _SMALLEST):
            self._map = None
            return Saliency(
                np.full(values.shape, 1 / values.size, np.float32), (), size, seen.is_cut
            )

        values *= np.float32(1 / total)
        if self._map is None or self._map.shape != values.shape or not self._smoothing:
            self._marker.reset()
            self._map, self._contrast = values, seen.contrast
        else:
            share = 1 - math.exp(-elapsed / self._smoothing)
            self._map += np.float32(share) * (values - self._map)
            self._contrast += share * (seen.contrast - self._contrast)
        first = self._marker.follow(self._map, values, elapsed, seen.still_for)
        return Saliency(self._map.copy(), self._points(self._map, first, size), size, seen.is_cut)

    def _observe(self, small: Image, size: Size, elapsed: float) -> scene.Observation:
        """Look at the picture itself, and forget the past if it does not continue it."""
        thumbnail = scene.thumbnail_of(small)
        starts = size != self._size or elapsed < 0
        if starts:
            self._scene, self._size = scene.Scene(thumbnail), size
        seen = self._scene.observe(thumbnail, max(elapsed, 0))
        seen = seen._replace(is_cut=starts or bool(seen.is_cut))
        if seen.is_cut:
            self._model.reset()
            self._map = None
        return seen

    def _run_model(self, small: Image, time: float) -> tuple[Floats, bool]:
        """The map with its peak at 1, and whether it has a peak at all."""
        values = self._model(small, time)
        is_map = isinstance(values, np.ndarray) and values.ndim == 2 and values.size
        low, high = (float(values.min()), float(values.max())) if is_map else (0.0, 0.0)
        if not (is_map and 0 <= low <= high < math.inf):
            got = (
                f"values from {low:g} to {high:g}"
                if is_map
                else getattr(values, "shape", type(values))
            )
            raise SaliencyError(
                f"the model {self.name} must return a 2-D array of finite, non-negative numbers; "
                f"got {got}"
            )
        return np.asarray(values / (high or 1), np.float32, order="C"), high - low > _FLAT * high

    def _points(self, values: Floats, first: Peak, size: Size) -> tuple[Point, ...]:
        peaks = [first]
        if self._top > 1:
            peaks += further_peaks(values, first, self._top - 1, size[0] / size[1])
        height, width = values.shape
        points = []
        for x, y, value in peaks:
            prominence = 1 - 1 / max(value * values.size, 1)
            if prominence > _FLAT:
                strength = self._contrast * prominence
                points.append(Point(x * size[0] / width, y * size[1] / height, strength))
        return tuple(points)


def predictors_for(
    choices: Sequence[str | SaliencyModel], **options: Unpack[PredictorOptions]
) -> dict[str, Callable[[], Predictor]]:
    """Makers of several predictors, by name. Weights go to the model that they are for."""
    if not choices:
        alone = partial(Predictor, **options)
        return {alone().name: alone}
    weights = options.get("weights")
    owner = None if weights is None else model_of(weights)
    if owner and owner not in choices:
        raise OptionError(f"{weights} holds weights for {owner}, which is not among the models")
    makers: dict[str, Callable[[], Predictor]] = {}
    for index, model in enumerate(choices):
        name = registry.name_of(model)
        if not isinstance(model, str) and (name in makers or name in registry.MODELS):
            name = f"{name}-{index + 1}"
        own: PredictorOptions = {**options, "weights": weights if model == owner else None}
        makers[name] = partial(Predictor, model, **own)
    return makers


def predict(
    image: "PathLike | ImageLike",
    model: str | SaliencyModel | None = None,
    *,
    rgb: bool = False,
    **options: Unpack[PredictorOptions],
) -> Saliency:
    """Predict gaze on one picture: a path, an array or a PIL image. Options are `Predictor`'s."""
    predictor = Predictor(model, rgb=rgb, **options)
    if isinstance(image, str | os.PathLike):
        image, rgb = as_bgr(image), False
    return predictor.photograph(as_picture(image, rgb))
