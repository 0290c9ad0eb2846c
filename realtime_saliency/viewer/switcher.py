"""Changing the models while the loop runs."""

import logging
import math
import sys
from collections.abc import Callable, Mapping
from functools import partial
from time import monotonic
from typing import Self

from ..core import Image, Saliency
from ..errors import SaliencyError
from ..models.registry import DEFAULT_MODEL, MODELS, installed_models
from ..options import PredictorOptions
from ..pictures.planes import Picture
from ..predictor.comparison import Comparison
from ..predictor.predictor import Predictor
from .background import PATIENCE, BackgroundModel, nothing_in

_log = logging.getLogger(__name__)

PAPERS = ("pct", "sun-dog", DEFAULT_MODEL)
_SEARCH = "search"
_SWITCH_INTERVAL = 1e-4  # seconds; by default, a thread that is importing keeps the GIL for 5 ms


class ModelSwitcher:
    """Stands in for the predictor, so that keys can change it while the loop runs.

    `given` makes the models that it starts with. If their results are `kept`, as in a file, the
    first frame waits for them.
    """

    def __init__(
        self, given: Mapping[str, Callable[[], Predictor]], options: PredictorOptions, kept: bool
    ) -> None:
        self._options: PredictorOptions = {
            **options,
            "weights": None,
            "target": None,
            "backbone": None,
        }
        names = installed_models()
        self._makers = {name: partial(Predictor, name, **self._options) for name in names} | dict(
            given
        )
        self._given = self._chosen = tuple(given)
        self._cycle: list[tuple[str, ...]] = [(name,) for name in self._makers]
        if self._given not in self._cycle:
            self._cycle.insert(0, self._given)
        self._at, self._with_papers = self._cycle.index(self._given), False
        self._models: dict[str, BackgroundModel] = {}
        self._kept = self._must_wait = kept
        self._troubles: dict[str, str] = {}
        self.is_incomplete = False  # whether the last result lacked a model's

    def __enter__(self) -> Self:
        self._usual_interval = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        try:
            for name in self._given:  # Wrong options are refused before anything opens.
                if self._kept or not (name in MODELS and MODELS[name].extra):
                    self._model(name).wait_until_loaded()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        sys.setswitchinterval(self._usual_interval)
        for model in self._models.values():
            model.close()

    @property
    def shown(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._chosen + PAPERS * self._with_papers))

    @property
    def description(self) -> str:
        if len(self.shown) > 1:
            return "Each model sees the same frames"
        name = self._chosen[0]
        if name in MODELS:
            return MODELS[name].when
        return "Looks for the target's colours" if name == _SEARCH else "Your own model"

    @property
    def trouble(self) -> str:
        """Why a model that is shown has nothing to show, if there is one."""
        for name in self.shown:
            if name in self._troubles:
                return self._troubles[name]
            if not self._model(name).has_answered:
                return f"loading {name}..."
        return ""

    def step(self, by: int) -> None:
        """To the next model, or with -1 the previous. A search is left for where it began."""
        if self._chosen == self._cycle[self._at]:
            self._at = (self._at + by) % len(self._cycle)
        self._show(self._cycle[self._at], with_papers=False)

    def toggle_papers(self) -> None:
        self._show(self._chosen, not self._with_papers)

    def search_for(self, target: Image) -> None:
        options: PredictorOptions = {**self._options, "target": target.copy()}
        if earlier := self._models.pop(_SEARCH, None):
            earlier.close()
        self._makers[_SEARCH] = partial(Predictor, **options)
        self._troubles.pop(_SEARCH, None)
        self._show((_SEARCH,), self._with_papers)

    def __call__(self, picture: Picture, time: float) -> Comparison:
        self._ask(lambda model: model.begin(picture, time))
        deadline = self._deadline()
        return self._compared(self._ask(lambda model: model.finish(deadline)), picture)

    def photograph(self, picture: Picture) -> Comparison:
        deadline = self._deadline()
        return self._compared(self._ask(lambda model: model.photograph(picture, deadline)), picture)

    def reset(self) -> None:
        for model in self._models.values():
            model.reset()

    def _show(self, chosen: tuple[str, ...], with_papers: bool) -> None:
        before, self._chosen, self._with_papers = self.shown, chosen, with_papers
        for name in set(self.shown) - set(before):
            self._model(name).reset()

    def _model(self, name: str) -> BackgroundModel:
        if name not in self._models:
            self._models[name] = BackgroundModel(self._makers[name])
        return self._models[name]

    def _deadline(self) -> float:
        must_wait, self._must_wait = self._must_wait, False
        return math.inf if must_wait else monotonic() + PATIENCE

    def _ask(self, ask: Callable[[BackgroundModel], Saliency | None]) -> dict[str, Saliency | None]:
        """A model that only a key brought in may fail, and the run goes on."""
        answers: dict[str, Saliency | None] = dict.fromkeys(self.shown)
        for name in (name for name in answers if name not in self._troubles):
            try:
                answers[name] = ask(self._model(name))
            except SaliencyError as error:
                if name in self._given:
                    raise
                _log.warning("%s", error)
                self._troubles[name] = str(error).partition("\n")[0]
        return answers

    def _compared(self, answers: Mapping[str, Saliency | None], picture: Picture) -> Comparison:
        self.is_incomplete = None in answers.values()
        return Comparison.of({name: own or nothing_in(picture) for name, own in answers.items()})
