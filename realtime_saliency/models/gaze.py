"""What the models learned from gaze share: SUN's whole formula, with every term fitted.

    log p = sharpness * network(picture, cues) + log p(location)

The cues are the bottom-up term, the network is the top-down one, and `Calibration` adds the prior.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..core import Floats, Image, PathLike, SaliencyModel, Size
from ..errors import InputError
from ..libraries.opencv import cv2
from ..pictures.letterbox import Letterbox
from ..pictures.shrink import fit
from .calibration import Calibration
from .cues import CUE_STRIDE, Cues
from .motion import History
from .network import KernelBackend, Network, shapes_of
from .screenfuls import scroll_axis, scrolled, size_in_screenfuls, stitched
from .view import View, Window
from .weights import ANY_LENGTH, load_weights

_MAX_SCALE, _MAX_VIEWS = 4096, 16


class Settings(NamedTuple):
    """How a weights file says that its network is to be run."""

    still_scales: tuple[int, ...]  # A photograph is seen at each, every second one in a mirror.
    video_scales: tuple[int, ...]
    interval: float  # seconds between runs of the network on video
    capture: float  # the height of a motion onset over the map's peak
    screenfuls: bool = True
    still_calibration: Calibration = Calibration()
    video_calibration: Calibration = Calibration()


class Output(NamedTuple):
    logits: Floats  # the log of the network's map
    scene_speed: float


class GazeModel(SaliencyModel, ABC):
    name: str
    network: ClassVar[Network]

    def __init__(self, weights: PathLike | Mapping[str, Any] | None = None) -> None:
        self._backend, self.settings = (
            _shipped(type(self)) if weights is None else _load(type(self), weights)
        )
        self.size = self.side_for(self.settings.video_scales)
        self._history, self._letterbox = History(), Letterbox()
        self._content: Window | None = None

    @abstractmethod
    def inputs(self, view: View, scale: int) -> tuple[Floats, Cues]:
        """The picture as the network takes it, and the cues."""

    @abstractmethod
    def side_for(self, scales: tuple[int, ...]) -> int:
        """The long side of the picture that these scales need."""

    def size_for(self, size: Size, still: bool) -> Size:
        side = self.side_for(self._scales(still))
        return fit(size, side) if self._axis(size) is None else size_in_screenfuls(size, side)

    def photograph(self, image: Image) -> Floats:
        self.reset()
        return self._begin(View(image), self._letterbox.content(image), still=True)()

    def __call__(self, image: Image, time: float) -> Floats:
        return self.begin(image, time)()

    def begin(self, image: Image, time: float) -> Callable[[], Floats]:
        """The first half of a call. What it returns runs the network, and gives the map."""
        content = self._letterbox.content(image)
        if self._content not in (None, content):
            self._history.reset()
        self._content = content
        return self._begin(View(image, *self._history(image, time)), content, still=False)

    def remember(self, image: Image, time: float) -> None:
        """Take in a frame that needs no map, for the motion of those that follow."""
        self._history(image, time)

    def reset(self) -> None:
        self._history.reset()
        self._letterbox.reset()
        self._content = None

    def for_stream(self, prior: float) -> Self:
        """A copy with a history of its own, and with this share of the central prior."""
        own = copy.copy(self)
        own._history, own._letterbox = History(), Letterbox()
        own.settings = self.settings._replace(
            still_calibration=self.settings.still_calibration.with_prior(prior, prior),
            video_calibration=self.settings.video_calibration.with_prior(prior, prior),
        )
        return own

    def location_prior(self, size: Size, still: bool) -> Floats:
        """The map of a picture of this size in which nothing stands out."""
        width, height = (-(-side // CUE_STRIDE) for side in self.size_for(size, still))
        calibration = self._calibration(still, self._axis(size))
        return calibration.density(np.zeros((height, width), np.float32))

    def ensemble(self, view: View, size: Size, still: bool) -> Output:
        """The mean of a run at each scale, before any calibration."""
        return self._mean_of_runs(self._all_inputs(view, still), size)

    def run(self, picture: Floats, cues: Cues) -> Floats:
        """One run of the network. Its map is a mixture, so any one reason to look is enough."""
        components, _ = self.network(self._backend, picture, cues.maps)
        largest = components.max()
        summed = np.einsum("yxc->yx", np.exp(components - largest))
        return np.log(summed + 1e-20) + largest

    def _all_inputs(self, view: View, still: bool) -> list[tuple[Floats, Cues]]:
        scales = enumerate(self._scales(still))
        return [self.inputs(view.mirrored() if n % 2 else view, scale) for n, scale in scales]

    def _mean_of_runs(self, inputs: list[tuple[Floats, Cues]], size: Size) -> Output:
        total = np.zeros(size[::-1], np.float32)
        for index, (picture, cues) in enumerate(inputs):
            # Interpolating the logarithm keeps peaks round and the map positive.
            logits = cv2.resize(self.run(picture, cues), size, interpolation=cv2.INTER_CUBIC)
            total += logits[:, ::-1] if index % 2 else logits
        total /= len(inputs)
        return Output(total, cues.scene_speed)

    def _begin(self, view: View, content: Window, still: bool) -> Callable[[], Floats]:
        shape = [-(-side // CUE_STRIDE) for side in view.image.shape[:2]]
        rows, columns = cells = _in_cells(content)
        size = columns.stop - columns.start, rows.stop - rows.start
        # Only a picture that `size_for` found long is longer than one screen.
        is_long = max(view.image.shape) > self.side_for(self._scales(still))
        view, axis = view.within(content), self._axis(size) if is_long else None
        if axis is None:
            density = partial(self._density, self._all_inputs(view, still), size, still)
        else:
            density = partial(self._scrolled_density, view, size, axis, still)
        return partial(_between_bars, density, cells, shape)

    def _density(self, inputs: list[tuple[Floats, Cues]], size: Size, still: bool) -> Floats:
        return self._calibration(still, None).density(*self._mean_of_runs(inputs, size))

    def _scrolled_density(self, view: View, size: Size, axis: int, still: bool) -> Floats:
        logits = stitched(view, size, axis, lambda v, s: self.ensemble(v, s, still).logits)
        return scrolled(self._calibration(still, axis).density(logits), view.image, axis)

    def _scales(self, still: bool) -> tuple[int, ...]:
        return self.settings.still_scales if still else self.settings.video_scales

    def _calibration(self, still: bool, axis: int | None) -> Calibration:
        whole = self.settings.still_calibration if still else self.settings.video_calibration
        # Whatever is scrolled past passes through the middle of the screen.
        return whole if axis is None else whole.with_prior(1 - axis, axis)

    def _axis(self, size: Size) -> int | None:
        return scroll_axis(size) if self.settings.screenfuls else None


def _between_bars(density: Callable[[], Floats], cells: Window, shape: list[int]) -> Floats:
    out = np.zeros(shape, np.float32)
    out[cells] = density()
    return out


def _in_cells(window: Window) -> Window:
    rows, columns = (slice(-(-s.start // CUE_STRIDE), -(-s.stop // CUE_STRIDE)) for s in window)
    return rows, columns


def _load(model: type[GazeModel], weights: Any) -> tuple[KernelBackend, Settings]:
    shapes = shapes_of(model.network) | dict.fromkeys(Settings._fields, ())
    for kind in ("still", "video"):
        shapes[f"{kind}_scales"] = (ANY_LENGTH,)
        shapes[f"{kind}_calibration"] = (len(Calibration._fields),)
    arrays = load_weights(model.name, weights, shapes)
    stills, videos, interval, capture, screenfuls, *calibrations = (
        arrays[name].tolist() for name in Settings._fields
    )
    still, video = (Calibration(*each) for each in calibrations)
    if not (
        all(0 < len(each) <= _MAX_VIEWS for each in (stills, videos))
        and all(64 <= scale <= _MAX_SCALE for scale in stills + videos)
        and min(interval, capture, *still, *video) >= 0
        and max(*still[-2:], *video[-2:]) <= 1
    ):
        raise InputError(f"{weights} is damaged: its scales or its calibration are out of range")
    scales = (tuple(map(round, each)) for each in (stills, videos))
    settings = Settings(next(scales), next(scales), interval, capture, screenfuls > 0, still, video)
    return KernelBackend(model.network, arrays), settings


@cache
def _shipped(model: type[GazeModel]) -> tuple[KernelBackend, Settings]:
    return _load(model, None)
