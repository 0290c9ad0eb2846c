"""Reading an input twice: once to plan, and once to crop."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import interrupts
from ..jobs.job import Task
from ..outputs.atomic import OutputFile
from ..pipeline import run
from ..sinks.formats import Compression
from ..sinks.renderers import Plain
from ..sources.base import Source, Wrapper
from ..sources.custom import Custom
from ..sources.opening import open_file
from .survey import Survey

_log = logging.getLogger(__name__)

_LOSSLESS = Compression({"preset": "ultrafast", "qp": "0"}, {}, 100)


@contextmanager
def surveyed(task: Task, survey: Survey, folder: Path) -> Iterator[Source]:
    """Give the whole input to the survey, and then lend a source of the same frames and sound.

    An input that passes only once, such as a camera, is recorded meanwhile under `folder`.
    """
    if task.source.info.still:
        [(frame, saliency)] = task.pairs()
        survey.write(frame, saliency)
        yield Custom([frame])
    elif can_be_read_again(task.source):
        run(task.pairs(), [survey])
        yield task.source
    else:
        with TemporaryDirectory(prefix=".reframe-", dir=folder) as scratch:
            yield from _recorded(task, survey, OutputFile(Path(scratch, "input.mov"), direct=True))


def _recorded(task: Task, survey: Survey, file: OutputFile) -> Iterator[Source]:
    from ..sinks.video import VideoSink

    interrupt = None
    try:
        run(task.pairs(), [VideoSink(file, task.source, Plain(), _LOSSLESS), survey])
        interrupts.check()
    except KeyboardInterrupt as error:  # It is how a live input ends, and that cannot be had again.
        if not survey.has_begun:
            raise
        interrupt = error
        interrupts.put_off()
        _log.warning("Cropping what has arrived; interrupt again to stop")
    yield open_file(file.path)
    if interrupt:
        raise interrupt


def can_be_read_again(source: Source) -> bool:
    while isinstance(source, Wrapper):  # An excerpt of a camera has a duration too.
        source = source.source
    return bool(source.info.paths or source.info.duration)
