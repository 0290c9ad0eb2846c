"""`reframe`: a copy of each video or picture, cropped to a shape around what people look at."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import Image, PathLike, Saliency, SaliencyModel, Size
from ..errors import MAX_SIDE, InputError, OptionError, check_choice, check_count
from ..jobs.batch import Batch
from ..jobs.inputs import Input, is_batch, is_path, listed
from ..jobs.job import Job, Outcome, Task, run_one
from ..options import QUALITIES, Quality
from ..outputs.atomic import OutputFile
from ..outputs.naming import means_folder
from ..pictures.frame import Frame
from ..pictures.stills import is_transparent, read_still
from ..pipeline import run
from ..sinks.formats import Compression
from ..sinks.pictures import picture_output, picture_sink
from ..sinks.still import StillSink, too_many_frames
from ..sources.base import Source, SourceInfo
from ..sources.kinds import WRITTEN_STILL_SUFFIXES
from ..sources.opening import SourceLike
from .camera import Shot, operate
from .cropping import Cropped
from .crops_file import SUFFIX, CropsSink, EditedCrops, crops_output
from .path import CropPath
from .replay import can_be_read_again, surveyed
from .shapes import Aspect, AspectLike
from .survey import Survey

_log = logging.getLogger(__name__)

UPRIGHT = Aspect(9, 16)
_MUCH_OUTSIDE = 0.5
_WITH_ALPHA = (".png", ".webp", ".tif", ".tiff")
_NO_SALIENCY = Saliency(np.ones((1, 1), np.float32), ())  # A crop needs none, once it is planned.

# People publish these files. A fixed quantiser bounds the error, whatever the picture holds.
# With no look-ahead and no motion finer than a macroblock, x264 is twice as fast, for up to a
# quarter more bytes.
_X264_PARAMETERS = "bframes=1:b-adapt=0:scenecut=0:ipratio=2:weightp=0:me=dia:partitions=i8x8,i4x4"
_X264 = {"preset": "veryfast", "tune": "psnr", "x264-params": _X264_PARAMETERS}
COMPRESSION: dict[Quality, Compression] = {
    "low": Compression({**_X264, "qp": "26"}, {"crf": "32", "cpu-used": "8"}, 85),
    "normal": Compression({**_X264, "qp": "17"}, {"crf": "10", "cpu-used": "6"}, 97),
    "high": Compression({**_X264, "qp": "12"}, {"crf": "5", "cpu-used": "5"}, 100),
}


@dataclass(frozen=True, eq=False)
class Reframed:
    output: Path
    boxes: NDArray[np.float64] = field(repr=False)  # frames x (x, y, width, height)
    shots: tuple[Shot, ...]  # none if the crops were given

    @property
    def frames(self) -> int:
        return len(self.boxes)


@dataclass(frozen=True)
class Reframe(Job[Reframed]):
    command = "reframe"

    output: PathLike | None = field(default=None, compare=False)
    crops: PathLike | None = field(default=None, compare=False)
    aspect: AspectLike | None = None
    size: Size | None = None
    quality: Quality = "normal"
    use_crops: PathLike | None = None

    def __post_init__(self) -> None:
        check_choice("quality", self.quality, QUALITIES)
        own = vars(self)  # One spelling for each meaning, so that equal jobs have equal digests.
        if self.size is not None:
            own["size"] = _checked_size(self.size)
        if self.use_crops is not None:
            own["use_crops"] = Path(self.use_crops)
        if self.aspect is not None:
            own["aspect"] = Aspect.parse(self.aspect)
        elif self.size is not None:
            own["aspect"] = Aspect.of(self.size)
        own["aspect"] = self._edited.aspect if self._edited else self.aspect or UPRIGHT
        if self.size and not self._aspect.fits(*self.size):
            raise OptionError(
                f"{self.size[0]}x{self.size[1]} is not {self.aspect}, and nothing is stretched; "
                "leave --aspect or --size out"
            )

    @property
    def needs_model(self) -> bool:
        return self.use_crops is None

    def outputs(self, item: Input) -> dict[str, OutputFile]:
        mark = "." + str(self.aspect).replace(":", "x")
        picture = item.picture_path(self.output, mark)
        if (self.output is None or means_folder(self.output)) and _would_lose_alpha(item, picture):
            picture = picture.with_suffix(".png")
        files = {"picture": picture_output(picture)}
        if self.crops is not None:
            path = item.side_path(self.crops, mark, [SUFFIX], SUFFIX, self.output or ".")
            files["crops"] = crops_output(path)
        return files

    def work(self, task: Task) -> Reframed:
        output = task.outputs["picture"].path
        if self._edited:
            if self.settings.start:
                self._edited.check_for_excerpt(task.source)
            return Reframed(output, self._crop(task, task.source, self._edited.path), ())
        if output.suffix.lower() in WRITTEN_STILL_SUFFIXES and _has_several_frames(task.source):
            raise too_many_frames(output)  # now, and not after the whole survey
        survey = Survey(lag=self.settings.smoothing)
        with surveyed(task, survey, output.parent) as source:
            grid = 1 if task.source.info.still else 2  # 4:2:0 video has no odd sides.
            path, shots = operate(survey.footage(), self._aspect, grid)
            boxes = self._crop(task, source, path)
        _name_weak_shots(task, shots)
        return Reframed(output, boxes, shots)

    @property
    def _aspect(self) -> Aspect:
        assert isinstance(self.aspect, Aspect)
        return self.aspect

    @cached_property
    def _edited(self) -> EditedCrops | None:
        if self.use_crops is None:
            return None
        return EditedCrops(Path(self.use_crops), self._aspect if self.aspect else None)

    def _crop(self, task: Task, source: Source, path: CropPath) -> NDArray[np.float64]:
        """Write the outputs from this reading of the task's input, and return each frame's box."""
        info, file, quality = task.source.info, task.outputs["picture"], COMPRESSION[self.quality]
        with closing(iter(source)) as frames:
            first = next(frames)
            if self._edited:
                self._edited.check_inside(first.picture.size, info.name)
            cropped = Cropped(path, first.picture.size, float(info.rate), self.size)
            picture = picture_sink(file, source, cropped, quality)
            if (transparent := _with_alpha(info, file.path)) is not None:
                first, picture = Frame(transparent), StillSink(file, cropped, quality, True)
            crops = CropsSink(task.outputs.get("crops"), cropped.crop_of)
            numbered = enumerate(chain([first], frames))
            pairs = ((replace(frame, index=index), _NO_SALIENCY) for index, frame in numbered)
            run(pairs, [picture, crops])
        return crops.boxes()


def _has_several_frames(source: Source) -> bool:
    """As far as can be seen without using any up."""
    if source.info.still or not can_be_read_again(source):
        return False
    with closing(iter(source)) as frames:
        return len(list(islice(frames, 2))) > 1


def _would_lose_alpha(item: Input, output: Path) -> bool:
    """As a transparent AVIF or HEIC would, whose copy is a JPEG. A JPEG is spared the parsing."""
    if item.still and item.path and output.suffix not in _WITH_ALPHA:
        with suppress(InputError, OSError):  # Its own job will report this.
            return item.path.suffix.lower() not in (".jpg", ".jpeg") and is_transparent(item.path)
    return False


def _with_alpha(info: SourceInfo, output: Path) -> Image | None:
    """A transparent photograph in BGRA, if the output can hold that. Sources give only BGR."""
    if not (info.still and info.paths and output.suffix.lower() in _WITH_ALPHA):
        return None
    image = read_still(info.paths[0], keep_alpha=True) if is_transparent(info.paths[0]) else None
    return image if image is not None and image.shape[2:] == (4,) else None


def _checked_size(size: Size) -> Size:
    if not (isinstance(size, Sequence) and len(size) == 2):
        raise OptionError(f"size must be (width, height); got {size!r}")
    return check_count("width", size[0], MAX_SIDE), check_count("height", size[1], MAX_SIDE)


def _name_weak_shots(task: Task, shots: Sequence[Shot]) -> None:
    info = task.source.info
    for shot in shots:
        if shot.outside > _MUCH_OUTSIDE:
            span = f", shot {shot.number} ({_clock(shot.start)} to {_clock(shot.end)})"
            _log.warning(
                "%s%s: %.0f%% of the attention falls outside the crop",
                *(info.name, "" if info.still else span, 100 * shot.outside),
            )


def _clock(time: float) -> str:
    minutes, seconds = divmod(round(time, 2), 60)
    return f"{minutes:.0f}:{seconds:05.2f}"


def reframe(
    source: SourceLike | Iterable[PathLike],
    output: PathLike | None = None,
    model: str | SaliencyModel | None = None,
    *,
    aspect: AspectLike | None = None,
    size: Size | None = None,
    quality: Quality = "normal",
    crops: PathLike | None = None,
    use_crops: PathLike | None = None,
    recursive: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> Reframed | list[Outcome[Reframed]]:
    """Write a copy of a video or picture, cropped to `aspect` around what people look at.

    The options are those of the `reframe` command. If the input is cut off or damaged, what could
    be read is written and `InputEndedEarly` is raised.

    A folder or an iterable of paths is a batch as in `annotate_batch`, with a list of outcomes.
    """
    job = Reframe.from_options(
        output=output,
        model=model,
        aspect=aspect,
        size=size,
        quality=quality,
        crops=crops,
        use_crops=use_crops,
        **options,
    )
    inputs = listed(source)
    is_list = not is_path(source) and all(map(is_path, inputs))
    if is_list or is_batch(inputs, job.settings.fps, recursive):
        return list(Batch(job, inputs, recursive).run(jobs, executor, progress))
    outcome = run_one(job, inputs[0], progress)
    outcome.raise_if_ended_early()
    assert outcome.result
    return outcome.result
