"""Several models on the same frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..core import Saliency, SaliencyModel
from ..errors import OptionError
from ..models.registry import name_of
from ..pictures.planes import Picture
from .predictor import Predictor

Model: TypeAlias = str | SaliencyModel
Models: TypeAlias = Model | Sequence[Model] | None


@dataclass(frozen=True, eq=False)
class Comparison(Saliency):
    """The first model's result, with every model's in `models`, by name and in order."""

    models: Mapping[str, Saliency] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Mapping[str, Saliency]) -> "Comparison":
        first = next(iter(models.values()))
        return cls(first.map, first.points, first.size, first.is_cut, models)


class Comparer:
    """Stands in for a predictor, and asks each of several."""

    def __init__(self, predictors: Mapping[str, Predictor]) -> None:
        self._predictors = predictors.items()

    def __call__(self, picture: Picture, time: float) -> Comparison:
        return Comparison.of({name: each(picture, time) for name, each in self._predictors})

    def photograph(self, picture: Picture) -> Comparison:
        return Comparison.of({name: each.photograph(picture) for name, each in self._predictors})

    def reset(self) -> None:
        for _, each in self._predictors:
            each.reset()


def listed(models: Models) -> tuple[Model, ...]:
    """Nothing for None, which leaves the choice to the other options."""
    if isinstance(models, str) or not isinstance(models, Sequence):
        return () if models is None else (models,)
    if not models:
        raise OptionError("the list of models is empty; name one, or leave it out")
    for index, model in enumerate(models):
        if any(
            model is other or (isinstance(model, str) and model == other)
            for other in models[:index]
        ):
            raise OptionError(f"the model {name_of(model)} is given twice")
    return tuple(models)
