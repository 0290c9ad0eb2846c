"""One still picture, or a sequence of them as the frames of a video."""

from collections.abc import Sequence
from pathlib import Path

from ..core import Frame, Size
from ..errors import InputEndedEarly, InputError
from ..pictures.stills import DeepLevels, read_still
from .base import Frames, Source, frame_rate
from .prefetch import prefetch


class Still(Source):
    still = True

    def __init__(self, path: Path, size: Size) -> None:
        self.paths, self.name, self._size = [path], str(path), size

    def size(self) -> Size:
        return self._size

    def read(self) -> Frames:
        yield Frame(read_still(self.paths[0]), 0.0, 0)


class ImageSequence(Source):
    def __init__(self, paths: Sequence[Path], fps: float) -> None:
        self.rate = frame_rate(fps)
        self.paths, self.name = paths, str(paths[0].parent)
        self.duration = float(len(paths) / self.rate)

    def read(self) -> Frames:
        return prefetch(self._decode())

    def _decode(self) -> Frames:
        first, count = int(self.start * self.rate), 0
        levels = DeepLevels()
        failures: list[InputError] = []
        for number, path in enumerate(self.paths[first:], first):
            time = float(number / self.rate)
            if time >= self.end:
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
