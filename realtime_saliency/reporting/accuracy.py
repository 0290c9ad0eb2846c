"""How far a model's shares are from people's, and so which differences mean anything."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..jobs.settings import Settings
from ..options import DEFAULT_SMOOTHING

Verdict: TypeAlias = Literal["more", "less", "too close to tell", "error not measured", "blank"]

# The mean error of a share on photographs and on video, as benchmarks/shares.py prints it.
MEAN_ERRORS: dict[str, tuple[float, float]] = {
    "dino": (0.037, 0.051),
    "fused": (0.044, 0.053),
    "pct": (0.096, 0.120),
    "pct-gray": (0.098, 0.116),
    "pct-motion": (0.096, 0.110),
    "pulsed-pca": (0.099, 0.122),
    "sun-dog": (0.101, 0.131),
    "sun-ica": (0.104, 0.132),
    "sr": (0.100, 0.118),
    "pft": (0.100, 0.115),
    "pqft": (0.096, 0.116),
}


@dataclass(frozen=True)
class Accuracy:
    """A model, and its mean errors as shares. None is for an error that nobody has measured."""

    model: str
    photographs: float | None = None
    video: float | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Accuracy":
        """The measurements hold only for a shipped model, run as it was measured."""
        if settings.target is not None:
            return cls("SUN's search for a target")
        if settings.weights is not None:
            return cls(f"{settings.model or 'a model'} with its user's own weights")
        if not isinstance(settings.model, str):
            return cls("its user's own model")
        if settings.center_bias or settings.prior is not None:
            return cls(f"{settings.model} with its user's own prior")
        photographs, video = MEAN_ERRORS.get(settings.model, (None, None))
        is_as_measured = settings.smoothing == DEFAULT_SMOOTHING
        return cls(settings.model, photographs, video if is_as_measured else None)

    def error(self, still: bool) -> float | None:
        return self.photographs if still else self.video

    def sentence(self) -> str:
        opening = f"These are predictions by {self._subject()}, not recordings of people's eyes."
        if self.photographs is None:
            return f"{opening} Its error has not been measured, so no difference is called real."
        if self.video is None:
            on_video, measured_on = "", "photographs, not on video or web pages"
        else:
            on_video = f" and {100 * self.video:.1f} on video"
            measured_on = "photographs and video, not on web pages"
        return (
            f"{opening} Against eye tracking, its share for a ninth of a picture is off by "
            f"{100 * self.photographs:.1f} points on average on photographs{on_video}, so a "
            f"smaller difference is too close to tell. That was measured on {measured_on}."
        )

    def _subject(self) -> str:
        return self.model if " " in self.model else f"the {self.model} model"


def verdict_on(difference: float, error: float | None) -> Verdict:
    if error is None:
        return "error not measured"
    if abs(difference) <= error:
        return "too close to tell"
    return "more" if difference > 0 else "less"
