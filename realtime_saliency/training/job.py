"""What a model's trainer is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
    table_options: Mapping[str, Any] = field(default_factory=dict)
