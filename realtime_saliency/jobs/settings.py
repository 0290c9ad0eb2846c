"""The options that every per-file command takes, and what they say about a job."""

import os
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from ..core import ImageLike, PathLike, SaliencyModel
from ..models.registry import DEFAULT_MODEL
from ..options import DEFAULT_SMOOTHING, FILE_OPTIONS, PredictorOptions
from ..outputs.marks import digest, digest_of_files
from ..predictor.predictor import Predictor
from ..sources.excerpt import checked_span

_DEEPEST = 40  # levels of a model object's attributes; each of a network's modules adds two


@dataclass(frozen=True)
class Settings:
    """The model's options, which `Predictor` describes, and those for reading and replacing."""

    model: str | SaliencyModel | None = None
    weights: PathLike | None = None
    backbone: PathLike | None = field(default=None, compare=False)  # the same, from elsewhere
    smoothing: float = DEFAULT_SMOOTHING
    center_bias: float = 0.0
    prior: "PathLike | ImageLike | None" = None
    target: "PathLike | ImageLike | None" = None
    top: int = 1
    start: float | None = None
    end: float | None = None
    fps: float | None = None
    overwrite: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        # One spelling for each meaning, so that equal settings have equal digests.
        own = vars(self)
        own["start"] = checked_span(self.start, self.end)[0]
        for name in FILE_OPTIONS:
            if isinstance(own[name], str | os.PathLike):
                own[name] = Path(own[name])
        if self.model is None and self.weights is None and self.target is None:
            own["model"] = DEFAULT_MODEL

    @property
    def predictor_options(self) -> PredictorOptions:
        names = PredictorOptions.__annotations__
        return cast(PredictorOptions, {name: getattr(self, name) for name in names})

    def predictor(self, copy_model: bool = False) -> Predictor:
        """A model object keeps the state of one stream, so each of a batch's workers copies it."""
        return Predictor(
            deepcopy(self.model) if copy_model else self.model, **self.predictor_options
        )


def files_read_by(options: object) -> list[Path]:
    """The files that a job or its settings read, beside the input."""
    return [value for _, value in _values(options) if isinstance(value, Path)]


def digest_of_options(options: object) -> str:
    return digest(repr([(name, _essence(each, {})) for name, each in _values(options)]).encode())


def _values(options: Any) -> Iterator[tuple[str, object]]:
    """The fields that shape the result. Those with `compare=False` say only where it goes."""
    for name in (each.name for each in fields(options) if each.compare):
        value = getattr(options, name)
        yield from _values(value) if isinstance(value, Settings) else [(name, value)]


def _essence(value: Any, seen: dict[int, object], depth: int = _DEEPEST) -> object:
    """The same in every process for the same option: contents, and never an address.

    An object in `seen` is described only once, which also ends a cycle.
    """
    if isinstance(value, Path):
        return digest_of_files([value]) if value.is_file() else str(value)
    if value is None or isinstance(value, str | bytes | Real):
        return float(value) if isinstance(value, Real) else value
    if isinstance(value, type | ModuleType | FunctionType):
        return value.__name__
    if hasattr(type(value), "detach") and hasattr(value, "cpu"):  # torch's tensor
        value = value.detach().cpu().float().numpy()
    if isinstance(value, np.ndarray) or hasattr(value, "__array_interface__"):
        return np.shape(value), digest(np.asarray(value).tobytes())
    if isinstance(value, tuple | list):
        return [_essence(each, seen, depth - 1) for each in value if depth]
    parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    if id(value) in seen or not (depth and parts):
        return type(value).__qualname__
    seen[id(value)] = value
    described = {str(key): _essence(each, seen, depth - 1) for key, each in parts.items()}
    return type(value).__qualname__, described
