"""Output files, written under a partial name and renamed only when they are whole."""

import errno
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputEndedEarly, OutputError, writing
from ..sources.base import Source
from ..sources.folders import PARTIAL_MARK


class OutputFile:
    """`direct` writes under the final name, for live output, which has no natural end."""

    def __init__(self, path: Path, direct: bool = False) -> None:
        self.path = path
        self.partial = path if direct else path.with_name(path.stem + PARTIAL_MARK + path.suffix)
        self.has_content = False

    def existing(self) -> list[Path]:
        """The files that finishing would replace."""
        return [self.path] if os.path.lexists(self.path) else []

    def leftovers(self) -> list[Path]:
        """The files under the partial name."""
        return [self.partial] if os.path.lexists(self.partial) else []

    def prepare(self) -> None:
        """Fail now, and not after the work, if the place cannot be written."""
        if self.path.is_dir():
            raise OutputError(f"{self.path} is a folder; give a file's name")
        self.partial.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(self.partial.parent, os.W_OK):
            raise PermissionError(errno.EACCES, "the folder is not writable")

    def begin(self) -> Path:
        """The place to write to, cleared of an earlier attempt."""
        if not self.has_content:
            self.discard()
            self.has_content = True
        return self.partial

    def write_bytes(self, data: bytes) -> None:
        with writing(self.path):
            self.begin().write_bytes(data)

    def finish(self) -> None:
        self.partial.replace(self.path)

    def discard(self) -> None:
        for path in self.leftovers():
            path.unlink()
        self.has_content = False


class OutputFolder(OutputFile):
    """A folder of numbered PNGs. Other files in it are left alone."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        whole = path.resolve()
        self.partial = whole.with_name(whole.name + PARTIAL_MARK)

    def existing(self) -> list[Path]:
        return _numbered(self.path)

    def leftovers(self) -> list[Path]:
        return _numbered(self.partial)

    def prepare(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise OutputError(f"{self.path} is a file; give a folder's name")
        OutputFile(self.partial.with_suffix(".png")).prepare()

    def begin(self) -> Path:
        super().begin().mkdir(exist_ok=True)
        return self.partial

    def finish(self) -> None:
        if not self.path.exists():
            return super().finish()
        for path in self.existing():
            path.unlink()
        for path in self.leftovers():
            path.replace(self.path / path.name)
        return self.discard()

    def discard(self) -> None:
        super().discard()
        with suppress(OSError):
            self.partial.rmdir()


def _numbered(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.png") if re.fullmatch(r"[0-9]{6,}", path.stem)]


def identity(path: Path) -> tuple[int, int] | str:
    """Equal for two names of one file, even through links or where case is ignored."""
    try:
        status = path.stat()
    except OSError:
        return str(path.resolve()).casefold()
    return status.st_dev, status.st_ino


def files_read(source: Source | None, options: Mapping[str, object]) -> list[Path]:
    """A source's files, and those that options name: weights, a prior, a target."""
    named = [Path(value) for value in options.values() if isinstance(value, str | os.PathLike)]
    return [*(source.paths if source else ()), *filter(Path.is_file, named)]


def check_apart(outputs: Iterable[OutputFile], inputs: Iterable[Path]) -> None:
    """Refuse outputs that would replace an input or each other."""
    taken = {identity(path): "an input" for path in inputs}
    for output in outputs:
        paths = {output.path, output.partial, *output.existing(), *output.leftovers()}
        for key, path in {identity(path): path for path in paths}.items():
            if key in taken:
                raise OutputError(f"{path} is also {taken[key]}; choose another name")
            taken[key] = "another output"


@contextmanager
def publishing(
    outputs: Sequence[OutputFile], inputs: Iterable[Path] = (), *, overwrite: bool
) -> Iterator[None]:
    """Give the outputs their names if the block reaches the end of its input."""
    check_apart(outputs, inputs)
    for output in outputs:
        if not overwrite and (existing := output.existing()):
            raise OutputError(f"{min(existing)} already exists; add --overwrite to replace it")
    for output in outputs:
        with writing(output.path):
            output.prepare()
    try:
        yield
    except InputEndedEarly:
        _finish(outputs)
        raise
    except BaseException as error:
        if kept := [str(output.partial) for output in outputs if output.has_content]:
            error.add_note(f"What was done so far is in {', '.join(kept)}")
        raise
    _finish(outputs)


def _finish(outputs: Sequence[OutputFile]) -> None:
    for output in reversed(outputs):  # The first one's name says that all are done.
        if output.has_content:
            with writing(output.path):
                output.finish()
