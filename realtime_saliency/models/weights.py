"""Weights files: a NumPy .npz of plain arrays, with a format version and the model's name."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..core import Floats, PathLike
from ..errors import InputError
from .migrations import MIGRATIONS

FORMAT_VERSION = 2
ANY_LENGTH = -1
MAX_BYTES = 64 << 20
SHIPPED = Path(__file__).parent / "data"

Weights: TypeAlias = dict[str, Floats]


def encode_weights(model: str, arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, format_version=FORMAT_VERSION, model=model, **arrays)
    return file.getvalue()


def load_weights(
    model: str, source: PathLike | Mapping[str, Any] | None, shapes: Mapping[str, tuple[int, ...]]
) -> Weights:
    """The float32 arrays of a file, of the shipped one or of a training run, checked by shape."""
    if isinstance(source, Mapping):
        found, arrays, source = model, _as_floats(source), "the trained network"
    else:
        found, arrays = _shipped(model) if source is None else _read(source)
    if found != model:
        raise InputError(f"{source} holds weights for {found}, not {model}; choose that model")
    for name, shape in shapes.items():
        array = arrays.get(name, np.full(1, np.nan))
        fits = array.ndim == 1 if shape == (ANY_LENGTH,) else array.shape == shape
        if not (fits and np.isfinite(array).all()):
            raise InputError(f"{source} is damaged: {name} should be {shape} finite numbers")
    return arrays


@cache
def _shipped(model: str) -> tuple[str, Weights]:
    return _read(SHIPPED / f"{model}.npz")


def model_of(path: PathLike) -> str:
    """The name of the model that a file is for."""
    return _read(path)[0]


def _read(path: PathLike) -> tuple[str, Weights]:
    try:
        with Path(path).open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            if sum(member.file_size for member in file.zip.infolist()) > MAX_BYTES:
                raise InputError(f"{path} holds over {MAX_BYTES >> 20} MB, so it is not weights")
            version, found = int(file["format_version"]), str(file["model"])
            if not 1 <= version <= FORMAT_VERSION:
                raise InputError(f"{path} has weights format {version}; upgrade realtime-saliency")
            arrays = {name: file[name] for name in set(file.files) - {"format_version", "model"}}
            for migrate in MIGRATIONS[version - 1 :]:
                arrays = migrate(found, arrays)
            return found, _as_floats(arrays)
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail in zipfile, zlib or NumPy's parser.
        cause = getattr(error, "strerror", None) or "it is damaged, or `train` did not write it"
        raise InputError(f"cannot read the weights {path}: {cause}") from error


def _as_floats(arrays: Mapping[str, Any]) -> Weights:
    return {name: np.array(each, np.float32, order="C") for name, each in arrays.items()}
