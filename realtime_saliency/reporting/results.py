"""A report's numbers: as objects, as JSON and as tables of text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core import Point, Size
from .accuracy import Accuracy, Verdict, verdict_on
from .measures import Measures
from .shots import Shot


@dataclass(frozen=True)
class Timeline:
    edges: list[float]  # seconds at which the samples part; one more than there are samples
    focus: list[float]


@dataclass(frozen=True)
class InputReport:
    """`focus` is the share of attention in the hottest 5%. A video's points are in its shots."""

    input: str
    size: Size
    regions: Mapping[str, Measures]
    focus: float
    points: Sequence[Point] = ()
    duration: float | None = None  # None for a photograph
    shots: Sequence[Shot] = ()
    timeline: Timeline | None = None
    ended_early: bool = False


@dataclass(frozen=True)
class Difference:
    """A region's share in `input`, less its share in `against`, the first input that has it."""

    region: str
    input: str
    against: str
    difference: float
    verdict: Verdict


@dataclass(frozen=True)
class Report:
    """`failed` gives the cause for each of several inputs that could not be read."""

    output: Path
    accuracy: Accuracy
    inputs: Sequence[InputReport]
    failed: Mapping[str, str]

    @property
    def differences(self) -> list[Difference]:
        firsts: dict[str, InputReport] = {}
        found = []
        for each in self.inputs:
            for name, own in each.regions.items():
                if (first := firsts.setdefault(name, each)) is each:
                    continue
                errors = [self.accuracy.error(one.duration is None) for one in (first, each)]
                error = None if None in errors else max(filter(None, errors))
                difference = own.share - first.regions[name].share
                is_blank = "blank" in (own.verdict, first.regions[name].verdict)
                verdict = "blank" if is_blank else verdict_on(difference, error)
                found.append(Difference(name, each.input, first.input, difference, verdict))
        return found

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        differences = [asdict(each) for each in self.differences]
        return asdict(self) | {"output": str(self.output), "differences": differences}

    def tables(self) -> list[tuple[int, list[list[str]]]]:
        """Each table that has rows, with how many of its columns hold names."""
        bare = [
            [each.input, _percent(each.focus), _top_point(each)]
            for each in self.inputs
            if not each.regions
        ]
        differences = [
            [each.region, each.input, each.against, f"{100 * each.difference:+.1f}", each.verdict]
            for each in self.differences
        ]
        tables = [
            (1, [["input", "focus", "top point"], *bare]),
            (2, list(self._region_rows())),
            (3, [["region", "input", "against", "points", "verdict"], *differences]),
        ]
        return [(names, rows) for names, rows in tables if len(rows) > 1]

    def _region_rows(self) -> Iterator[list[str]]:
        has_video = any(each.duration for each in self.inputs)
        header = ["input", "region", "share", "area", "expected", "lift", "verdict"]
        yield header + has_video * ["seconds", "first leads"]
        for each in self.inputs:
            for name, own in each.regions.items():
                shares = map(_percent, (own.share, own.area, own.expected))
                row = [each.input, name, *shares, _shown(own.lift, "{:.1f}x"), own.verdict]
                times = [_shown(own.seconds, "{:.2f}"), _shown(own.first_leads, "{:.1f} s")]
                yield row + has_video * times


def _percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _top_point(each: InputReport) -> str:
    """On video, that of the longest shot."""
    shots = sorted(each.shots, key=lambda shot: shot.start - shot.end)
    points = [*each.points, *(point for shot in shots for point in shot.points)]
    return f"{points[0].x:.0f},{points[0].y:.0f}" if points else "-"
