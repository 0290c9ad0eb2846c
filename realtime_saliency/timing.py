"""Timing each stage of the loop, with no window and no encoder."""

import itertools
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import interrupts
from .core import Image, SaliencyModel, Size
from .errors import InputEndedEarly, check_count, check_size
from .libraries.opencv import cv2
from .options import PredictorOptions
from .overlay.overlay import Overlay
from .pictures.frame import Frame
from .pictures.planes import wrap
from .pictures.shrink import shrink
from .predictor.predictor import Predictor, predictors_for
from .sources.base import Source
from .sources.names import DEMO, camera_number
from .sources.opening import SourceLike, open_source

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
            can_be_asked = source == DEMO or camera_number(source) is not None
            opened = open_source(source, size if can_be_asked else None, threads=threads)
            decode, images = _time_decoding(opened), _keep_frames(opened, size)
            for name, make in makers.items():
                results.append({"model": name, **_time_loop(make, images, opened, decode)})
    finally:
        cv2.setNumThreads(before)
    name = opened.info.name
    return {"machine": machine(), "source": name, "threads": threads, "results": results}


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


def _time_stages(predictor: Predictor, images: list[Image], rate: float) -> NDArray[np.float64]:
    """Stages x frames, for the images replayed back and forth as a camera would give them."""
    overlay, scratch, stamps = Overlay(), np.empty_like(images[0]), []
    order = itertools.cycle(images + images[-2:0:-1])
    for index, image in enumerate(itertools.islice(order, _WARM_UP_FRAMES + _FRAMES)):
        interrupts.check()
        scratch[:] = image
        picture, start = wrap(scratch), perf_counter()
        copies, shrunk = predictor.shrink(picture), perf_counter()
        saliency, analysed = predictor.analyse(copies, index / rate), perf_counter()
        overlay.draw(scratch, saliency, inplace=True)
        stamps.append((start, shrunk, analysed, perf_counter()))
    return 1000 * np.diff(stamps).T


def _time_loop(
    make: Callable[[], Predictor], images: list[Image], source: Source, decode: list[float]
) -> dict[str, Any]:
    start = perf_counter()
    predictor = make()
    loading = 1000 * (perf_counter() - start)
    times = _time_stages(predictor, images, float(source.info.rate))
    warm_up, steady = np.split(times, [_WARM_UP_FRAMES], axis=1)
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
