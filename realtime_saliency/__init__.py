"""Shows, as video plays, where people will look."""

from typing import TYPE_CHECKING

from .core import FrameSink, FrameSource, Point, Saliency, SaliencyModel
from .errors import InputEndedEarly, InputError, OptionError, OutputError, SaliencyError
from .exports import load as __getattr__  # noqa: F401
from .exports import names as __dir__  # noqa: F401

if TYPE_CHECKING:
    from .annotation import annotate, annotate_batch
    from .evaluation.runner import evaluate
    from .overlay.overlay import Overlay
    from .pictures.frame import Frame
    from .pipeline import stream
    from .predictor.predictor import Predictor, predict
    from .reframing.job import reframe
    from .reporting.regions import Region
    from .reporting.runner import report
    from .viewer.live import live

__version__ = "0.2.0"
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
    "Region",
    "Saliency",
    "SaliencyError",
    "SaliencyModel",
    "annotate",
    "annotate_batch",
    "evaluate",
    "live",
    "predict",
    "reframe",
    "report",
    "stream",
]
