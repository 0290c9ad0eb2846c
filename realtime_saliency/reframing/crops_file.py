"""The crops file: writing a path, and reading one that a person has edited or typed."""

from array import array
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core import PathLike, Saliency, Size
from ..errors import InputError, OptionError
from ..outputs.atomic import OutputFile
from ..pictures.frame import Frame
from ..sinks.base import Sink
from ..sources.base import Source
from ..tables import as_cell, read_table
from .path import CropPath
from .replay import can_be_read_again
from .shapes import Aspect, Box

SUFFIX = ".csv"
COLUMNS = ("frame", "time", "shot", *Box._fields)
_SLACK = 0.25  # seconds by which a stated duration may be short, or a typed time late


def crops_output(path: PathLike) -> OutputFile:
    if Path(path).suffix.lower() != SUFFIX:
        raise OptionError(f"crops go to a {SUFFIX} file; got {path}")
    return OutputFile(Path(path))


class CropsSink(Sink):
    """Keeps each frame's box, and writes its row if there is a file."""

    def __init__(
        self, file: OutputFile | None, crop_of: Callable[[Frame], tuple[int, Box]]
    ) -> None:
        super().__init__(file and file.path)
        self._file, self._crop_of, self._boxes = file, crop_of, array("d")

    def boxes(self) -> NDArray[np.float64]:
        return np.reshape(self._boxes, (-1, 4))

    def _open(self, frame: Frame, saliency: Saliency) -> None:
        if self._file:
            opened = self._file.begin().open("w", encoding="utf-8", newline="")
            self._stream = self._cleanup.enter_context(opened)
            print(*COLUMNS, sep=",", file=self._stream)

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        shot, box = self._crop_of(frame)
        self._boxes.extend(box)
        if self._file:
            row = frame.index, round(float(frame.time), 6), shot, *map(as_cell, box)
            print(*row, sep=",", file=self._stream, flush=True)


class EditedCrops:
    """A crops file, checked as far as it can be without the picture."""

    def __init__(self, path: Path, aspect: Aspect | None) -> None:
        table = self._table = read_table(path, ["time", *Box._fields], ["frame", "shot"])
        if not len(table):
            raise InputError(f"{path} has no rows under its header")
        times, frames = table.seconds("time"), table.numbers("frame")
        boxes = self._boxes = np.column_stack([table.pixels(name) for name in Box._fields])
        for name, values in zip(("time", *Box._fields), (times, *boxes.T), strict=True):
            self._refuse(~np.isfinite(values), f"has no {name}")
        self._refuse(times < 0, "has a time before the start")
        self._refuse(boxes[:, 2:].min(axis=1) < 1, "is less than a pixel wide or high")

        order = times.argsort(kind="stable")  # At a cut, the lower row is the later one.
        shots = _shot_numbers([table.texts("shot")[row] for row in order])
        self.path = CropPath(frames[order], times[order], shots, boxes[order])
        sizes = [(round(width), round(height)) for width, height in boxes[:, 2:].tolist()]
        self.aspect = aspect or _shared_aspect(Counter(sizes), self.path.size)
        self._refuse(
            np.array([not self.aspect.fits(*size) for size in sizes]),
            f"would be stretched: the output's shape is {self.aspect}",
        )

    def check_inside(self, size: Size, name: str) -> None:
        corners, ends = self._boxes[:, :2], self._boxes[:, :2] + self._boxes[:, 2:]
        is_outside = np.minimum(corners, size - ends.round(2)).min(axis=1) < 0
        self._refuse(is_outside, f"reaches outside the picture: {name} is {size[0]}x{size[1]}")

    def check_for_excerpt(self, excerpt: Source) -> None:
        """The whole input's crops would be applied from their start, to the wrong frames."""
        last, duration = self.path.times[-1], excerpt.info.duration
        half_frame = 0.5 / excerpt.info.rate
        is_longer = bool(duration and last > duration + _SLACK)
        is_shorter = duration and last < duration - half_frame
        if not (is_longer or is_shorter) and can_be_read_again(excerpt):  # Only its frames can say.
            times = [frame.time for frame in excerpt]
            duration = times[-1] + excerpt.last_duration()
            is_spare = (self.path.frames >= len(times)) & (self.path.times > times[-1] + half_frame)
            is_longer = last > duration + _SLACK or bool(is_spare.any())
        if is_longer:
            raise InputError(
                f"{self._table.path} runs to {last:g} s, and the excerpt lasts {duration:g} s. "
                "Its times count from --start; if they are the whole input's, leave --start out"
            )

    def _refuse(self, is_bad: NDArray[np.bool_], cause: str) -> None:
        if is_bad.any():
            row = int(is_bad.argmax())
            box = ",".join(map(as_cell, self._boxes[row].tolist()))
            raise self._table.error(row, f"the box {box} {cause}")


def _shared_aspect(sizes: Counter[Size], largest: Size) -> Aspect:
    """A small box says its shape only roughly. If none suits all, the rarer boxes are at fault."""
    usual = Aspect.of(sizes.most_common(1)[0][0])
    shapes = usual, Aspect.of(largest), Aspect(*largest)
    return next((each for each in shapes if all(each.fits(*size) for size in sizes)), usual)


def _shot_numbers(labels: list[str]) -> NDArray[np.integer]:
    """Count the changes of label. An empty cell stays in the shot above it."""
    numbers, number, current = [], 1, ""
    for label in labels:
        number += bool(label and current and label != current)
        current = label or current
        numbers.append(number)
    return np.array(numbers)
