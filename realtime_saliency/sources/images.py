"""One still picture, or the frames of a video as pictures: in a folder, or in one file."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..core import ASSUMED_FPS, Size
from ..errors import InputEndedEarly, InputError
from ..pictures.frame import Frame
from ..pictures.levels import DeepLevels
from ..pictures.stills import read_pages, read_still
from .base import Frames, Source, SourceInfo, frame_rate
from .prefetch import prefetch


class Still(Source):
    def __init__(self, path: Path, size: Size) -> None:
        self.info, self._size = SourceInfo(str(path), still=True, paths=(path,)), size

    def size(self) -> Size:
        return self._size

    def read(self, start: float, end: float) -> Frames:
        yield Frame(read_still(self.info.paths[0]), 0.0, 0)


class Pages(Source):
    """An animated WebP or AVIF, or a TIFF stack. Frames with no duration play at 30 a second."""

    def __init__(self, path: Path) -> None:
        self.info, self._path = SourceInfo(str(path), paths=(path,)), path
        with closing(read_pages(path)) as pages:
            self._last_duration = next(pages)[1] or 1 / ASSUMED_FPS
        self.info = replace(self.info, rate=frame_rate(max(1 / self._last_duration, 0.001)))

    def read(self, start: float, end: float) -> Frames:
        return prefetch(self._decode())

    def last_duration(self) -> float:
        return self._last_duration

    def _decode(self) -> Frames:
        time, count = 0.0, 0
        try:
            for image, duration in read_pages(self._path):
                self._last_duration = duration or 1 / ASSUMED_FPS
                yield Frame(image, time, count)
                time, count = time + self._last_duration, count + 1
        except InputError as error:
            raise InputEndedEarly(f"{error}; kept {count} frames") from error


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
