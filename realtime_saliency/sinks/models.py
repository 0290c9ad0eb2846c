"""The points and the maps of several models."""

import os
import re
from pathlib import Path
from typing import Any

from ..core import FrameSink, PathLike, Saliency
from ..outputs.atomic import OutputFile
from ..outputs.naming import means_folder
from ..pictures.frame import Frame
from ..predictor.comparison import Comparison
from .points import COLUMNS, PointsSink, rows_of


class ModelPointsSink(PointsSink):
    """One table, with a leading `model` column."""

    def __init__(self, file: OutputFile | None, is_alone: bool = False) -> None:
        super().__init__(file, is_alone, ("model", *COLUMNS))

    def _write(self, frame: Frame, saliency: Saliency) -> None:
        assert isinstance(saliency, Comparison)
        models = saliency.models.items()
        self.write_rows((name, *row) for name, own in models for row in rows_of(frame, own))


class OneModelSink:
    """Gives a sink the results of one model."""

    def __init__(self, sink: FrameSink, name: str) -> None:
        self._sink, self._name = sink, name

    def __enter__(self) -> object:
        return self._sink.__enter__()

    def __exit__(self, *error: Any) -> object:
        return self._sink.__exit__(*error)

    def write(self, frame: Frame, saliency: Saliency) -> None:
        assert isinstance(saliency, Comparison)
        self._sink.write(frame, saliency.models[self._name])


def file_name_of(model: str) -> str:
    """A model object may be called anything."""
    return re.sub(r"[^\w-]+", "-", model)


def path_for_model(path: PathLike, model: str) -> PathLike:
    """maps.npy becomes maps.MODEL.npy, and a folder gets a subfolder."""
    if means_folder(path):
        return os.path.join(path, model, "")  # noqa: PTH118 (keeps a last /)
    return Path(path).with_suffix(f".{model}{Path(path).suffix}")
