"""Changing the model while the loop runs."""

import itertools

from ..core import Image, Saliency
from ..models.registry import CORE_MODELS
from ..options import PredictorOptions
from ..pictures.planes import Picture
from ..predictor.predictor import Predictor


class ModelSwitcher:
    """Stands in for the predictor, so that keys can change it while the loop runs."""

    def __init__(self, first: Predictor, options: PredictorOptions) -> None:
        self.predictor = self._first = first
        self._options: PredictorOptions = {
            **options,
            "weights": None,
            "backbone": None,
            "target": None,
        }
        # A model that needs an extra would stall the picture for seconds while it loads.
        names = CORE_MODELS if first.name in CORE_MODELS else [first.name, *CORE_MODELS]
        at = names.index(first.name) + 1
        self._order = itertools.cycle(names[at:] + names[:at])

    def next_model(self) -> None:
        name = next(self._order)
        self._first.reset()
        self.predictor = (
            self._first if name == self._first.name else Predictor(name, **self._options)
        )

    def search_for(self, target: Image) -> None:
        options: PredictorOptions = {**self._options, "target": target}
        self.predictor = Predictor(**options)

    def __call__(self, picture: Picture, time: float) -> Saliency:
        return self.predictor(picture, time)

    def reset(self) -> None:
        self.predictor.reset()

    def photograph(self, picture: Picture) -> Saliency:
        return self.predictor.photograph(picture)
