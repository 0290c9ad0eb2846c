"""Public names that load on first use, so that importing the package and `--help` stay quick."""

import sys
from importlib import import_module
from typing import Any

_PACKAGE = __name__.partition(".")[0]
_HOMES = {
    "Frame": "pictures.frame",
    "Overlay": "overlay.overlay",
    "Predictor": "predictor.predictor",
    "Region": "reporting.regions",
    "annotate": "annotation",
    "annotate_batch": "annotation",
    "evaluate": "evaluation.runner",
    "live": "viewer.live",
    "predict": "predictor.predictor",
    "reframe": "reframing.job",
    "report": "reporting.runner",
    "stream": "pipeline",
}


def load(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {_PACKAGE!r} has no attribute {name!r}")
    value = getattr(import_module(f"{_PACKAGE}.{_HOMES[name]}"), name)
    return vars(sys.modules[_PACKAGE]).setdefault(name, value)


def names() -> list[str]:
    return sys.modules[_PACKAGE].__all__
