"""Finding the picture inside black bars."""

import numpy as np

from ..core import Image

_BLACK = 24  # Video black is sometimes left at 16, and compression adds a little.
_RINGING = 6
_MIN_CONTENT = 0.2  # of each side


class Letterbox:
    def __init__(self) -> None:
        self._bars = (0, 0)  # rows and columns, at each end

    def content(self, image: Image) -> tuple[slice, slice]:
        """The rows and columns between the bars."""
        height, width = image.shape[:2]
        if _is_lit(image[0, 0]) or (_is_lit(image[0]) and _is_lit(image[:, 0])):
            self.reset()
        else:
            brightness = np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2])
            black = min(brightness[0].max(), brightness[:, 0].max(), _BLACK) + _RINGING
            lit = brightness > black
            bars = _bar(lit, self._bars[0]), _bar(lit.T, self._bars[1])
            inside = image[bars[0] : height - bars[0], bars[1] : width - bars[1]]
            # A plain shape in the middle of a black ground is the subject, not the picture.
            is_shape = all(bars) and np.ptp(inside[::4, ::4], axis=(0, 1)).max() <= _BLACK
            self._bars = (0, 0) if is_shape else bars
        rows, columns = self._bars
        return slice(rows, height - rows), slice(columns, width - columns)

    def reset(self) -> None:
        self._bars = (0, 0)


def _is_lit(pixels: Image) -> bool:
    return max(pixels.tobytes()) > _BLACK  # For so few, this is quicker than NumPy.


def _bar(lit: np.ndarray, before: int) -> int:
    """How many rows to drop at each end."""
    rows = np.flatnonzero(lit.any(axis=1))
    if not len(rows):
        return 0
    above, below = int(rows[0]), len(lit) - 1 - int(rows[-1])
    bar = min(above, below)
    inner = bar + 1  # The row on the edge is part bar.
    # Bars come in equal pairs, and the picture meets them along most of a straight edge.
    if bar and abs(above - below) <= 2 and len(lit) - 2 * inner >= _MIN_CONTENT * len(lit):
        edge = max(lit[inner].sum(), lit[-1 - inner].sum())
        if edge >= 0.6 * lit.any(axis=0).sum() and edge >= _MIN_CONTENT * lit.shape[1]:
            return inner
    return before if inner >= before else 0  # Known bars outlast a dark scene.
