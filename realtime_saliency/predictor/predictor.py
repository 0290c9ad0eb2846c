"""A model run on a photograph, or on one frame after another."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Unpack

import numpy as np

from ..core import (
    Floats,
    ImageLike,
    PathLike,
    Point,
    Saliency,
    SaliencyModel,
    Size,
)
from ..errors import OptionError, SaliencyError, check_count, check_number
from ..kernels.allocator import keep_freed_memory
from ..kernels.maps import as_shares, rescaled
from ..models import registry
from ..models.gaze import GazeModel
from ..models.weights import model_of
from ..options import DEFAULT_SMOOTHING, MAX_POINTS, PredictorOptions
from ..pictures.given import as_bgr, as_picture
from ..pictures.planes import Picture
from ..pictures.shrink import fit
from . import scene
from .clock import Clock
from .marker import Marker
from .peaks import Peak, further_peaks
from .prior import LocationPrior
from .shrunk import Shrunk
from .smoothing import Maps, PacedSmoother, Smoother

_FLAT = 1e-3  # A peak this close to the mean is rounding error.
_SMALLEST = 1e-30


class Predictor:
    """Predicts gaze on the frames of one stream, and keeps the state that time needs.

    Args:
        model: A name from `realtime-saliency models`, or your own `SaliencyModel`.
        weights: A file that `train` wrote for this model.
        backbone: A folder that holds `dino`'s DINOv2, in place of the download.
        smoothing: A time constant in seconds. 0 gives each frame's own map and peak.
        center_bias: The exponent on a central Gaussian that multiplies the map. Below 0 it
            favours the edges, or if the model has a prior of its own, weakens it: -1 removes it.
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
        backbone: PathLike | None = None,
        smoothing: float = DEFAULT_SMOOTHING,
        center_bias: float = 0.0,
        prior: "PathLike | ImageLike | None" = None,
        target: "PathLike | ImageLike | None" = None,
        top: int = 1,
        rgb: bool = False,
    ) -> None:
        keep_freed_memory()
        smoothing = check_number("smoothing", smoothing)
        self._top = check_count("top", top, MAX_POINTS)
        center_bias = check_number("center_bias", center_bias, -1, 100)
        if not (target is None or isinstance(target, str | os.PathLike)):
            target = as_bgr(target, rgb, keep_alpha=True)
        self._model = registry.create(model, weights, target, backbone)
        self.name = registry.name_of(self._model)
        self._rgb = rgb
        self._smoother = Smoother(self._model, self._normalised, smoothing)
        if isinstance(self._model, GazeModel):
            self._model = self._model.for_stream(1 + min(center_bias, 0))
            center_bias = max(center_bias, 0)
            self._smoother = PacedSmoother(self._model, self._normalised, smoothing)
        self._prior = LocationPrior(center_bias, prior)
        self._marker, self._clock = Marker(smoothing), Clock()
        self._size: Size | None = None
        self._contrast = 0.0  # smoothed; 0 when the last frame had nothing to see

    def __call__(self, image: "ImageLike | Picture", time: float | None = None) -> Saliency:
        """Predict for the next frame. With no `time` in seconds, frames are 1/30 s apart."""
        return self.analyse(self.shrink(as_picture(image, self._rgb)), time)

    def photograph(self, picture: Picture) -> Saliency:
        """Predict for a picture that stands alone, and is no frame of a video."""
        self.reset()
        model = self._model
        if not isinstance(model, GazeModel):
            return self(picture, 0.0)
        shrunk = Shrunk(picture, model.size_for(picture.size, still=True))
        seen = self._observe(shrunk, 0)
        values = self._normalised(model.photograph(shrunk.small()))
        self.reset()
        return self._result(Maps(values, values), seen, picture.size, 0)

    def reset(self) -> None:
        """Start a new stream."""
        self._size = None
        self._clock.reset()
        self._smoother.reset()

    def shrink(self, picture: Picture) -> Shrunk:
        """The first half of a call."""
        if isinstance(self._model, GazeModel):
            size = self._model.size_for(picture.size, still=False)
            return Shrunk(picture, size, self._smoother.skips_next)
        return Shrunk(picture, fit(picture.size, self._model.size))

    def analyse(self, shrunk: Shrunk, time: float | None) -> Saliency:
        """The second half of a call."""
        elapsed = self._clock.advance(time)
        seen = self._observe(shrunk, elapsed)
        if seen.is_cut or (seen.contrast and not self._contrast):
            self._smoother.reset()
        elapsed = 0 if seen.is_cut else elapsed
        maps = self._smoother.step(shrunk, self._clock.time, elapsed)
        return self._result(maps, seen, shrunk.size, elapsed)

    def location_prior(self, size: Size, still: bool) -> Saliency:
        """Where attention would go in a picture of this size if only place counted."""
        if isinstance(self._model, GazeModel):
            values = self._model.location_prior(size, still)
        else:
            values = np.ones(fit(size, self._model.size)[::-1], np.float32)
        values = self._prior.apply(values)
        return Saliency(values / values.sum(), (), size)

    def _observe(self, shrunk: Shrunk, elapsed: float) -> scene.Observation:
        """Look at the picture itself, and forget the past if it does not continue it."""
        starts = shrunk.size != self._size or elapsed < 0
        if starts:
            self._scene, self._size = scene.Scene(shrunk.thumbnail), shrunk.size
        seen = self._scene.observe(shrunk.thumbnail, max(elapsed, 0))
        if starts or seen.is_cut:
            seen = seen._replace(is_cut=True)
            self._model.reset()
            self._contrast = 0.0
        return seen

    def _normalised(self, values: Floats) -> Floats:
        """A model's map, checked. It sums to 1, or is all zeros if it has no peak."""
        got = getattr(values, "shape", type(values))
        if isinstance(values, np.ndarray) and values.ndim == 2 and values.size:
            if (shares := as_shares(values, _FLAT)) is not None:
                return shares
            got = f"values from {values.min():g} to {values.max():g}"
        raise SaliencyError(
            f"the model {self.name} must return a 2-D array of finite, non-negative numbers; "
            f"got {got}"
        )

    def _result(self, maps: Maps, seen: scene.Observation, size: Size, elapsed: float) -> Saliency:
        smoothed, newest, highest = rescaled(*map(self._prior.apply, maps))
        if not (seen.contrast and highest > _SMALLEST):
            self._contrast = 0.0
            uniform = np.full(newest.shape, 1 / newest.size, np.float32)
            return Saliency(uniform, (), size, seen.is_cut)
        if self._contrast:
            self._contrast += self._smoother.share(elapsed) * (seen.contrast - self._contrast)
        else:
            self._contrast = seen.contrast
            self._marker.reset()
        first = self._marker.follow(smoothed, newest, elapsed, seen.still_for)
        return Saliency(smoothed, self._points(smoothed, first, size), size, seen.is_cut)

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
    backbone = options.get("backbone")
    if backbone is not None and "dino" not in choices:
        raise OptionError("a backbone is for dino, which is not among the models")
    makers: dict[str, Callable[[], Predictor]] = {}
    for index, model in enumerate(choices):
        name = registry.name_of(model)
        if not isinstance(model, str) and (name in makers or name in registry.MODELS):
            name = f"{name}-{index + 1}"
        own: PredictorOptions = {**options, "weights": weights if model == owner else None}
        own["backbone"] = backbone if model == "dino" else None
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
