"""The models by name, and building one from the options."""

from importlib import import_module
from numbers import Integral
from typing import NamedTuple

from ..core import Image, PathLike, SaliencyModel
from ..errors import OptionError, check_choice
from ..libraries.extras import has_extra
from .weights import model_of


class Entry(NamedTuple):
    where: str  # "module.Class", imported on first use so that listing the models stays quick
    when: str
    trainer: str | None = None  # "module.function" under training/, for a model that has weights
    extra: str | None = None  # what must be installed to run it


_STATISTICS = "statistics.train_statistics"
MODELS = {
    "fused": Entry(
        "fused.Fused",
        "Faces, text and motion, as people see them. The default",
        "fused.train_fused",
    ),
    "dino": Entry(
        "dino.Dino",
        "Closest to human gaze; slow, and needs the dino extra",
        "dino.train_dino",
        "dino",
    ),
    "pct": Entry("pct.Pct", "The fastest in colour; finds the odd one out, with nothing learned"),
    "pct-gray": Entry("pct.PctGray", "PCT on brightness alone, for one-channel cameras"),
    "pct-motion": Entry("pct.PctMotion", "PCT with motion, for a fixed camera"),
    "pulsed-pca": Entry(
        "pca.PulsedPca", "PCT with a basis learned from your own imagery", _STATISTICS
    ),
    "sun-dog": Entry(
        "sun.SunDog", "What is rare in natural scenes, by colour and size", _STATISTICS
    ),
    "sun-ica": Entry(
        "sun.SunIca", "As sun-dog, with orientation and texture too; slower", _STATISTICS
    ),
    "sr": Entry("spectral.SpectralResidual", "Baseline: spectral residual, as in OpenCV"),
    "pft": Entry("spectral.Pft", "Baseline: the Fourier phase of the brightness"),
    "pqft": Entry("spectral.Pqft", "Baseline: the quaternion phase of colour and motion"),
    "center": Entry("center.Center", "Baseline: a fixed blob that ignores the picture"),
}
DEFAULT_MODEL = "fused"
CORE_MODELS = [name for name, entry in MODELS.items() if not entry.extra]
LEARNED = [name for name, entry in MODELS.items() if entry.trainer]


def create(
    model: str | SaliencyModel | None = None,
    weights: PathLike | None = None,
    target: PathLike | Image | None = None,
    backbone: PathLike | None = None,
) -> SaliencyModel:
    """Build the model that these options describe. A model object is checked and passed on."""
    if model is None and target is None:
        model = DEFAULT_MODEL if weights is None else model_of(weights)
    if backbone is not None and model != "dino":
        raise OptionError("a backbone is for dino; choose that model")
    if target is not None:
        if model not in (None, "sun-dog"):
            raise OptionError("a target selects SUN's search model; leave the model out")
        from .search import Search

        return Search(target, weights)
    if not isinstance(model, str):
        return _checked(model, weights)
    entry = MODELS[check_choice("model", model, MODELS)]
    if weights is not None and not entry.trainer:
        raise OptionError(f"{model} takes no weights; only {', '.join(LEARNED)} do")
    module, name = entry.where.split(".")
    build = getattr(import_module(f".{module}", __package__), name)
    given = {"weights": weights, "backbone": backbone}
    built = build(**{name: value for name, value in given.items() if value is not None})
    built.name = model
    return built


def installed_models() -> list[str]:
    """Those that need an extra come last."""
    return CORE_MODELS + [
        name for name, each in MODELS.items() if each.extra and has_extra(each.extra)
    ]


def name_of(model: str | SaliencyModel) -> str:
    return model if isinstance(model, str) else getattr(model, "name", type(model).__name__)


def _checked(model: object, weights: PathLike | None) -> SaliencyModel:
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
