"""A region's numbers. `page/measures.js` is the same for the browser, and tests hold them equal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core import Floats, Size, cell_shares
from .accuracy import Verdict, verdict_on
from .attention import Attention
from .regions import Region

_INSTANT = 1e-12  # seconds; so that a region on blank frames alone still has an area


@dataclass(frozen=True)
class Measures:
    """Of one region on one input. On video they are means over its time, less blank frames.

    Attributes:
        share: Of attention, from 0 to 1.
        area: Its share of the picture.
        expected: The share that its size and place alone would get.
        lift: `share` over `expected`.
        verdict: On `share` against `expected`, given the model's error.
        seconds: Of attention: the share summed over time. None for a photograph, as are the rest.
        first_leads: When the top point is first inside it, if ever.
        over_time: The share in each sample, or None where it is absent or the picture is blank.
    """

    share: float
    area: float
    expected: float
    lift: float | None
    verdict: Verdict
    seconds: float | None
    first_leads: float | None
    over_time: list[float | None] | None

    def timeless(self) -> "Measures":
        return replace(self, seconds=None, first_leads=None, over_time=None)


class _Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def area(self, size: Size) -> float:
        return (self.right - self.left) * (self.bottom - self.top) / (size[0] * size[1])

    def shares(self, maps: Floats, size: Size) -> Floats:
        """As `Saliency.share`, in each of many maps."""
        down = cell_shares(np.divide((self.top, self.bottom), size[1]), maps.shape[1])[0]
        across = cell_shares(np.divide((self.left, self.right), size[0]), maps.shape[2])[0]
        return maps @ across @ down


def measure(attention: Attention, boxes: Sequence[Region], error: float | None) -> Measures:
    """Measure the region that these boxes make up, for a model with this mean error."""
    edges, size = np.array(attention.edges), attention.size
    not_blank, tops = np.array(attention.shown), attention.tops
    shown, attended = np.zeros((2, len(tops)))  # seconds in each sample
    area = expected = total = 0.0
    leads = []
    for start, end, rectangles in _spells(boxes):
        first = min(int(edges.searchsorted(start, "right")) - 1, len(tops))
        span = slice(first, min(int(edges.searchsorted(end)), len(tops)))
        seconds = np.diff(edges[first : span.stop + 1].clip(start, end)) * not_blank[span]
        shown[span] += seconds
        total += (weight := max(float(seconds.sum()), _INSTANT))
        for each in rectangles:
            area += weight * each.area(size)
            expected += weight * float(each.shares(attention.prior.values, size)[0])
            attended[span] += seconds * each.shares(attention.maps.values[span], size)
            leads += [
                max(attention.edges[sample], start)
                for sample, top in enumerate(tops[span], first)
                if top and each.left <= top[0] < each.right and each.top <= top[1] < each.bottom
            ]
    share, area, expected = (min(float(v) / total, 1) for v in (attended.sum(), area, expected))
    return Measures(
        share,
        area,
        expected,
        share / expected if expected and shown.any() else None,
        verdict_on(share - expected, error) if shown.any() else "blank",
        float(attended.sum()),
        min(leads, default=None),
        [
            min(a / b, 1) if b else None
            for a, b in zip(attended.tolist(), shown.tolist(), strict=True)
        ],
    )


def _spells(boxes: Sequence[Region]) -> Iterator[tuple[float, float, list[_Rectangle]]]:
    """Each stretch of time in which the region holds still, with the rectangles that it covers."""
    starts, ends = np.array([box.span for box in boxes]).T
    for start, end in pairwise(np.union1d(starts, ends).tolist()):
        if present := [
            boxes[at] for at in np.flatnonzero((starts <= start) & (end <= ends)).tolist()
        ]:
            yield start, end, _disjoint(present)


def _disjoint(boxes: Sequence[Region]) -> list[_Rectangle]:
    """The union of boxes, cut into bands, so that an overlap counts once."""
    rectangles, boxes = [], sorted(boxes, key=lambda box: box.x)
    for top, bottom in pairwise(sorted({y for box in boxes for y in (box.y, box.y + box.height)})):
        runs: list[list[float]] = []
        for box in (box for box in boxes if box.y <= top and bottom <= box.y + box.height):
            if runs and box.x <= runs[-1][1]:
                runs[-1][1] = max(runs[-1][1], box.x + box.width)
            else:
                runs.append([box.x, box.x + box.width])
        rectangles += [_Rectangle(left, top, right, bottom) for left, right in runs]
    return rectangles
