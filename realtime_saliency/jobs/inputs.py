"""The inputs of a command, and what each one's outputs are called."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeGuard

from ..core import PathLike
from ..errors import InputError, OptionError
from ..options import STANDARD_OUTPUT
from ..outputs.atomic import identity
from ..outputs.marks import read_mark
from ..outputs.naming import distinct_names, means_folder, picture_suffix
from ..sources.base import Source
from ..sources.folders import is_folder, is_ours, natural_order
from ..sources.kinds import size_if_still, why_not_media
from ..sources.names import DEMO, is_url
from ..sources.opening import SourceLike

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    source: SourceLike
    name: Path  # for its outputs: a stem, under the subfolders that a recursive batch keeps
    still: bool
    in_batch: bool = False
    trouble: str = ""  # why a batch cannot use it

    @cached_property
    def path(self) -> Path | None:
        if is_path(self.source) and not is_url(self.source):
            return self.source if isinstance(self.source, Path) else Path(self.source)
        return None

    def picture_path(self, given: PathLike | None, mark: str) -> Path:
        """For `-o`: the file given, or clip.MARK.mp4 or photo.MARK.jpg in the folder given."""
        if str(given) == STANDARD_OUTPUT:
            raise OptionError("pictures cannot go to standard output; name a file or a folder")
        if given is None or means_folder(given):
            return Path(given or ".", f"{self.name}{mark}{picture_suffix(self.path, self.still)}")
        if self.in_batch:
            raise OptionError(f"with several inputs, the output is a folder; got {given}")
        return Path(given)

    def side_path(
        self, given: PathLike, mark: str, lent: Collection[str], usual: str, folder: PathLike = "."
    ) -> PathLike:
        """For an output such as `--points`: what was given, or in a batch a name of its own.

        There, a folder gets the `usual` suffix. A file's name with a suffix in `lent` lends that,
        and its folder if it has one in place of `folder`.
        """
        if not self.in_batch:
            return given
        if (suffix := Path(given).suffix.lower()) in lent:
            place = Path(given).parent if len(Path(given).parts) > 1 else folder
        elif str(given) != STANDARD_OUTPUT and means_folder(given):
            place, suffix = given, usual
        else:
            raise OptionError(f"in a batch, give a folder or a {min(lent)} name; got {given}")
        return os.path.join(place, f"{self.name}{mark}{suffix}")  # noqa: PTH118 (keeps a last /)


def lone_input(source: SourceLike, still: bool) -> Input:
    path = Input(source, Path(), still).path
    name = "stream" if path is None else path.resolve().name if is_folder(path) else path.stem
    return Input(source, Path(name), still)


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def listed(inputs: Any) -> list[Any]:
    """Several paths and one source of frames are both iterables. The first item tells which."""
    if is_path(inputs) or not isinstance(inputs, Iterable) or isinstance(inputs, Source):
        return [inputs]
    rest = iter(inputs)
    first = list(islice(rest, 1))
    return [*first, *rest] if all(map(is_path, first)) else [chain(first, rest)]


def is_batch(inputs: Sequence[Any], fps: float | None, recursive: bool = False) -> bool:
    """Several inputs, or a folder that is not the frames of one video."""
    check_recursive(fps, recursive)
    return len(inputs) > 1 or (
        fps is None and is_path(inputs[0]) and inputs[0] != DEMO and is_folder(inputs[0])
    )


def check_recursive(fps: float | None, recursive: bool) -> None:
    if recursive and fps is not None:
        raise OptionError("--fps reads a folder as one video; leave --recursive out")


def find_inputs(
    given: Iterable[PathLike], command: str, fps: float | None, recursive: bool
) -> list[Input]:
    """The files given and those in the folders given, in that order, and each once."""
    found: dict[Path, tuple[Path, Path, str]] = {}
    for name in given:
        if is_url(name) or name == DEMO:
            raise OptionError(f"a batch takes files and folders; {command} a URL or demo alone")
        root = Path(name)
        entries = [(root, Path(), "")]
        if is_folder(root) and fps is None:
            listed = _walk(root, command, recursive, set())
            entries = [(path, path.relative_to(root).parent, why) for path, why in listed]
            entries = entries or [(root, Path(), f"{root} has no pictures or videos in it")]
        for entry in entries:
            found.setdefault(entry[0].absolute(), entry)
    paths, folders, troubles = zip(*found.values(), strict=True) if found else ((), (), ())
    return [
        Input(path, name, _is_still(path), True, trouble)
        for path, name, trouble in zip(paths, distinct_names(paths, folders), troubles, strict=True)
    ]


def _walk(
    folder: Path, command: str, recursive: bool, seen: set[object]
) -> Iterator[tuple[Path, str]]:
    """Each picture and video, or a folder and why it cannot be read. The rest are named."""
    seen.add(identity(folder))
    try:
        entries = sorted(folder.iterdir(), key=natural_order)
    except OSError as error:
        yield folder, f"cannot read {folder}: {error.strerror}"
        return
    ours = []
    for path in (each for each in entries if not each.name.startswith(".")):
        is_subfolder = is_folder(path)
        mark = read_mark(path / "000000.png" if is_subfolder else path)
        if is_ours(path) or (mark and mark.command == command):
            ours.append(path)
        elif is_subfolder and not recursive:
            _log.warning("left out: %s is a folder; --recursive goes into it", path)
        elif is_subfolder:
            yield from _walk(path, command, True, seen) if identity(path) not in seen else ()
        elif reason := why_not_media(path):
            _log.warning("left out: %s", reason)
        else:
            yield path, ""
    if ours:
        more = f" and {len(ours) - 1} more" if len(ours) > 1 else ""
        _log.warning("left out as our own output: %s%s", ours[0], more)


def _is_still(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        if path.suffix.lower() in (".jpg", ".jpeg"):  # Planning is serial, so spare it the parsing.
            with path.open("rb", buffering=0) as file:
                if file.read(2) == b"\xff\xd8":
                    return True
        return size_if_still(path) is not None
    except (InputError, OSError):  # Its own job will report this.
        return True
