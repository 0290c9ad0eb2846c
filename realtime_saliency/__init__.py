"""Shows, as video plays, where people will look.

Names load on first use, so that importing the package and `--help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core import Frame, FrameSink, FrameSource, Point, Saliency, SaliencyModel
from .errors import InputEndedEarly, InputError, OptionError, OutputError, SaliencyError

if TYPE_CHECKING:
    from .annotation.batch import annotate_batch
    from .annotation.single import annotate
    from .evaluation.runner import evaluate
    from .overlay.overlay import Overlay
    from .pipeline import stream
    from .predictor.predictor import Predictor, predict
    from .viewer import live

__version__ = "0.1.0"
__all__ = [
    "Frame",
    "FrameSink",
    "FrameSource",
    "InputEndedEarly",
    "InputError",
    "OptionError",
    "OutputError",
    "Overlay",
    "Point",
    "Predictor",
    "Saliency",
    "SaliencyError",
    "SaliencyModel",
    "annotate",
    "annotate_batch",
    "evaluate",
    "live",
    "predict",
    "stream",
]

_HOMES = {
    "Overlay": "overlay.overlay",
    "Predictor": "predictor.predictor",
    "annotate": "annotation.single",
    "annotate_batch": "annotation.batch",
    "evaluate": "evaluation.runner",
    "live": "viewer",
    "predict": "predictor.predictor",
    "stream": "pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f".{_HOMES[name]}", __name__), name))


def __dir__() -> list[str]:
    return __all__
