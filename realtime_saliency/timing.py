"""Timing each stage of the loop, with no window and no encoder."""

import itertools
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any, Unpack

import numpy as np

from .core import Frame, Image, Saliency, SaliencyModel, Size
from .errors import InputEndedEarly, check_count, check_size
from .libraries.opencv import cv2
from .options import PredictorOptions
from .overlay.overlay import Overlay
from .pictures.planes import Picture, wrap
from .pictures.shrink import shrink
from .pipeline import run
from .predictor.predictor import Predictor, predictors_for
from .sources import SourceLike, open_source
from .sources.base import Custom, Source
from .sources.names import DEMO

STAGES = ("decode", "shrink", "model", "overlay")
USUAL_SIZES = ((640, 480), (1280, 720), (1920, 1080))
_FRAMES = 300
_WARM_UP_FRAMES = 5
_KEPT_BYTES = 200 << 20  # of frames, which are replayed back and forth


def bench(
    source: SourceLike = "demo",
    models: Sequence[str | SaliencyModel] = (),
    *,
    sizes: Sequence[Size] = (),
    threads: int = 1,
    **options: Unpack[PredictorOptions],
) -> dict[str, Any]:
    """Time every model at every size. Times are in milliseconds."""
    makers = predictors_for(models, **options)
    before = cv2.getNumThreads()
    cv2.setNumThreads(check_count("threads", threads, 1024))
    usual: Sequence[Size | None] = USUAL_SIZES if source == DEMO else [None]
    results = []
    try:
        for size in sizes or usual:
            if size:
                check_size("a size", *size)
            opened = open_source(source, None if Path(str(source)).is_file() else size)
            opened.decoder_threads = threads
            decode, images = _time_decoding(opened), _keep_frames(opened, size)
            for name, make in makers.items():
                results.append({"model": name, **_time_loop(make, images, opened, decode)})
    finally:
        cv2.setNumThreads(before)
    return {"machine": machine(), "source": opened.name, "threads": threads, "results": results}


def machine() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "cpu": names[0] if names else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "opencv": cv2.__version__,
        **{package: version(package) for package in ("numba", "numpy", "av")},
    }


class _Stopwatch(nullcontext[None]):
    """Stands in for the predictor and acts as the sink, timing the calls that the loop makes."""

    def __init__(self, predictor: Predictor) -> None:
        super().__init__()
        self._predictor, self._overlay = predictor, Overlay()
        self.times: dict[str, list[float]] = {stage: [] for stage in STAGES[1:]}

    def __call__(self, picture: Picture, time: float = 0) -> Saliency:
        small = self._timed("shrink", self._predictor.shrink, picture)
        return self._timed("model", self._predictor.analyse, small, picture.size, time)

    photograph = __call__

    def write(self, frame: Frame, saliency: Saliency) -> None:
        self._timed("overlay", self._overlay.draw, frame.image, saliency, True)

    def _timed(self, stage: str, step: Callable[..., Any], *arguments: object) -> Any:
        start = perf_counter()
        result = step(*arguments)
        self.times[stage].append(1000 * (perf_counter() - start))
        return result


def _first_frames(source: Source) -> Iterator[Frame]:
    with closing(iter(source)) as frames, suppress(InputEndedEarly):
        yield from itertools.islice(frames, _FRAMES // 2)


def _time_decoding(source: Source) -> list[float]:
    """The wait for each frame while nothing else runs. The first includes opening the source."""
    stamps = [perf_counter()]
    stamps += [perf_counter() for _ in _first_frames(source)]
    waits = (1000 * np.diff(stamps)).tolist()
    return waits[1:] or waits


def _keep_frames(source: Source, size: Size | None) -> list[Image]:
    images: list[Image] = []
    for frame in _first_frames(source):
        images.append(shrink(wrap(frame.image), size) if size else frame.image)
        if len(images) * images[0].nbytes > _KEPT_BYTES:
            break
    return images


def _replay(images: list[Image], rate: float) -> Iterator[Frame]:
    scratch = np.empty_like(images[0])
    order = itertools.cycle(images + images[-2:0:-1])
    for index, image in enumerate(itertools.islice(order, _WARM_UP_FRAMES + _FRAMES)):
        scratch[:] = image
        yield Frame(scratch, index / rate, index)


def _time_loop(
    make: Callable[[], Predictor], images: list[Image], source: Source, decode: list[float]
) -> dict[str, Any]:
    start = perf_counter()
    watch = _Stopwatch(make())
    loading = 1000 * (perf_counter() - start)
    run(Custom(_replay(images, float(source.rate))), watch, [watch])
    warm_up, steady = np.split(np.array(list(watch.times.values())), [_WARM_UP_FRAMES], axis=1)
    total = steady.sum(axis=0)
    return {
        "size": "{1}x{0}".format(*images[0].shape),
        "frames": _FRAMES,
        "fps": 1000 / total.mean(),
        "fps_with_decode": 1000 / (total.mean() + np.mean(decode)),
        "warm_up_ms": loading + warm_up.sum(),
        "stages": {
            name: _spread(each) for name, each in zip(STAGES, [decode, *steady], strict=True)
        },
        "total": _spread(total),
    }


def _spread(times: Any) -> dict[str, float]:
    return {f"p{rank}_ms": float(np.percentile(times, rank)) for rank in (50, 99)}
