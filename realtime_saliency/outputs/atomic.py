"""Output files, written under a partial name and renamed only when they are whole."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from ..errors import OutputError, writing
from ..sources.folders import PARTIAL_MARK, is_folder
from .locks import locked


class OutputFile:
    """`direct` writes under the final name, for live output, which has no natural end."""

    def __init__(self, path: Path, direct: bool = False) -> None:
        self.path = path
        self.partial = path if direct else path.with_name(path.stem + PARTIAL_MARK + path.suffix)
        self.has_content = False
        self.lock_name = path

    def existing(self) -> list[Path]:
        """The files that finishing would replace."""
        return [self.path] if os.path.lexists(self.path) else []

    def leftovers(self) -> list[Path]:
        """The files under the partial name."""
        return [self.partial] if os.path.lexists(self.partial) else []

    def claims(self) -> list[Path]:
        """Every path that writing this output could replace or remove."""
        return [self.path, self.partial]

    def prepare(self) -> None:
        """Fail now, and not after the work, if the place cannot be written."""
        if is_folder(self.path):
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
        whole = Path(os.path.realpath(path))
        # Beside a mounted drive or a home folder, files cannot be made or cannot be moved in.
        if os.path.ismount(whole) or (is_folder(whole) and not os.access(whole.parent, os.W_OK)):
            whole /= "maps"
        self.partial = whole.with_name(whole.name + PARTIAL_MARK)
        self.lock_name = whole

    def existing(self) -> list[Path]:
        return _numbered(self.path)

    def leftovers(self) -> list[Path]:
        return _numbered(self.partial)

    def claims(self) -> list[Path]:
        return [*super().claims(), *self.existing(), *self.leftovers()]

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
        for path in reversed(self.leftovers()):  # The first says that all are there.
            path.replace(self.path / path.name)
        return self.discard()

    def discard(self) -> None:
        super().discard()
        with suppress(OSError):
            self.partial.rmdir()


def _numbered(folder: Path) -> list[Path]:
    found = folder.glob("*.png") if is_folder(folder) else ()
    return sorted(path for path in found if re.fullmatch(r"[0-9]{6,}", path.stem))


def identity(path: Path, real: Callable[[str], str] = os.path.realpath) -> tuple[int, int] | str:
    """Equal for two names of one file, even through links or where case is ignored."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # Some network drives number every file 0.
            return status.st_dev, status.st_ino
        return os.path.realpath(path).casefold()
    folder, name = os.path.split(path)
    return f"{real(folder)}{os.sep}{name}".casefold()


def check_apart(outputs: Iterable[OutputFile], inputs: Iterable[Path]) -> None:
    """Refuse outputs that would replace an input or each other."""
    real = cache(os.path.realpath)  # A batch's thousands of outputs share a few folders.
    taken = {identity(path, real): "an input" for path in inputs}
    for output in outputs:
        for key, path in {identity(path, real): path for path in output.claims()}.items():
            if key in taken:
                raise OutputError(f"{path} is also {taken[key]}; choose another name")
            taken[key] = "another output"


@contextmanager
def atomic_outputs(
    outputs: Sequence[OutputFile], inputs: Iterable[Path] = (), *, overwrite: bool
) -> Iterator[None]:
    """Keep other runs off the outputs, and give them their names if the block reaches its end."""
    check_apart(outputs, inputs)
    with ExitStack() as locks:
        for output in outputs:
            with writing(output.path):
                output.prepare()
                locks.enter_context(locked(output.lock_name))
            if not overwrite and (existing := output.existing()):
                raise OutputError(f"{existing[0]} already exists; add --overwrite to replace it")
        try:
            yield
        except BaseException as error:
            _name_partial_files(error, outputs, "What was done so far")
            raise
        _finish([output for output in outputs if output.has_content])


def _finish(outputs: list[OutputFile]) -> None:
    try:
        while outputs:  # from the last, since the first one's name says that all are done
            with writing(outputs[-1].path):
                outputs[-1].finish()
            outputs.pop()
    except OutputError as error:  # On Windows, a file that is open in a player cannot be replaced.
        _name_partial_files(error, outputs, "The finished work")
        raise


def _name_partial_files(error: BaseException, outputs: Sequence[OutputFile], what: str) -> None:
    if kept := [str(output.partial) for output in outputs if output.has_content]:
        error.add_note(f"{what} is in {', '.join(kept)}")
