"""The models by name, and building one from the options."""

from importlib import import_module
from numbers import Integral
from typing import NamedTuple

from ..core import Image, PathLike, SaliencyModel
from ..errors import OptionError, check_choice
from .weights import model_of


class Entry(NamedTuple):
    where: str  # "module.Class", imported on first use so that listing the models stays quick
    when: str
    learned: bool = False


MODELS = {
    "fused": Entry("fused.Fused", "Closest to human gaze: faces, text, motion. The default", True),
    "pct": Entry("pct.Pct", "The fastest in colour; finds the odd one out, with nothing learned"),
    "pct-gray": Entry("pct.PctGray", "PCT on brightness alone, for one-channel cameras"),
    "pct-motion": Entry("pct.PctMotion", "PCT with motion, for a fixed camera"),
    "pulsed-pca": Entry("pca.PulsedPca", "PCT with a basis learned from your own imagery", True),
    "sun-dog": Entry("sun.SunDog", "What is rare in natural scenes, by colour and size", True),
    "sun-ica": Entry("sun.SunIca", "As sun-dog, with orientation and texture too; slower", True),
    "sr": Entry("spectral.SpectralResidual", "Baseline: spectral residual, as in OpenCV"),
    "pft": Entry("spectral.Pft", "Baseline: the Fourier phase of the brightness"),
    "pqft": Entry("spectral.Pqft", "Baseline: the quaternion phase of colour and motion"),
    "center": Entry("center.Center", "Baseline: a fixed blob that ignores the picture"),
}
DEFAULT_MODEL = "fused"
LEARNED = [name for name, entry in MODELS.items() if entry.learned]


def create(
    model: str | SaliencyModel | None = None,
    weights: PathLike | None = None,
    target: PathLike | Image | None = None,
) -> SaliencyModel:
    """Build the model that these options describe. A model object is checked and passed on."""
    if target is not None:
        if model not in (None, "sun-dog"):
            raise OptionError("a target selects SUN's search model; leave the model out")
        from .search import Search

        return Search(target, weights)
    if model is not None and not isinstance(model, str):
        return _checked(model, weights)
    if model is None:
        model = DEFAULT_MODEL if weights is None else model_of(weights)
    entry = MODELS[check_choice("model", model, MODELS)]
    if weights is not None and not entry.learned:
        raise OptionError(f"{model} takes no weights; only {', '.join(LEARNED)} do")
    module, name = entry.where.split(".")
    build = getattr(import_module(f".{module}", __package__), name)
    built = build(weights) if entry.learned else build()
    built.name = model
    return built


def name_of(model: str | SaliencyModel) -> str:
    return model if isinstance(model, str) else getattr(model, "name", type(model).__name__)


def _checked(model: SaliencyModel, weights: PathLike | None) -> SaliencyModel:
    if isinstance(model, type) or not isinstance(model, SaliencyModel):
        raise OptionError(
            f"expected a model's name, or an object with size, __call__ and reset; got {model!r}"
        )
    sides = model.size if isinstance(model.size, tuple | list) else (model.size,) * 2
    if len(sides) != 2 or not all(isinstance(side, Integral) and side > 0 for side in sides):
        raise OptionError(f"a model's size is its long side or (width, height); got {model.size!r}")
    if weights is not None:
        raise OptionError("weights go with a model's name, not with a model object")
    return model
