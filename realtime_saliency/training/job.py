"""What a model's trainer is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import PathLike


@dataclass(frozen=True)
class Job:
    """`train` describes the fields."""

    model: str
    data: Sequence[Path]
    cache: Path
    seed: int = 0
    steps: int | None = None
    leave_out: Sequence[str] = ()
    validate: Sequence[str] = ()
    unlabelled: Sequence[Path] = ()
    backbone: PathLike | None = None
    progress: bool = False
