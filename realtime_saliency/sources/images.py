"""One still picture, or a sequence of them as the frames of a video."""

from collections.abc import Sequence
from pathlib import Path

from ..core import Size
from ..errors import InputEndedEarly, InputError
from ..pictures.frame import Frame
from ..pictures.stills import DeepLevels, read_still
from .base import Frames, Source, SourceInfo, frame_rate
from .prefetch import prefetch


class Still(Source):
    def __init__(self, path: Path, size: Size) -> None:
        self.info, self._size = SourceInfo(str(path), still=True, paths=(path,)), size

    def size(self) -> Size:
        return self._size

    def read(self, start: float, end: float) -> Frames:
        yield Frame(read_still(self.info.paths[0]), 0.0, 0)


class ImageSequence(Source):
    def __init__(self, paths: Sequence[Path], fps: float) -> None:
        rate, name = frame_rate(fps), str(paths[0].parent)
        self.info = SourceInfo(name, rate, float(len(paths) / rate), paths=tuple(paths))

    def read(self, start: float, end: float) -> Frames:
        return prefetch(self._decode(start, end))

    def _decode(self, start: float, end: float) -> Frames:
        first, count = int(start * self.info.rate), 0
        levels = DeepLevels()
        failures: list[InputError] = []
        for number, path in enumerate(self.info.paths[first:], first):
            time = float(number / self.info.rate)
            if time >= end:
                break
            try:
                image = read_still(path, levels=levels)
            except InputError as error:
                if not count:
                    raise
                failures.append(error)
                continue
            yield Frame(image, time, count)
            count += 1
        if failures:
            raise InputEndedEarly(f"read {count} of {count + len(failures)} frames: {failures[0]}")
