"""From a decoded frame to what a player shows: upright, in shape, progressive and in SDR."""

import struct
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..core import Size
from ..errors import InputError, check_size
from ..libraries.ffmpeg import av
from ..pictures import colour, hdr
from ..pictures.frame import Frame
from ..pictures.yuv import ENCODINGS, planes_of, usual_matrix, yuv_picture

_FULL_RANGE = _UNSPECIFIED = 2  # codes from FFmpeg and ITU-T H.273
_MATRICES = {
    1: "bt709",
    4: "fcc",
    5: "bt601",
    6: "bt601",
    7: "smpte240m",
    8: "ycgco",
    9: "bt2020",
    10: "bt2020",  # constant luminance; greys are exact, and strong colours close
}
_UNCONVERTIBLE = {
    11: "SMPTE 2085",
    12: "chroma-derived YCbCr",
    13: "chroma-derived YCbCr",
    14: "ICtCp",
    15: "Dolby Vision's IPT",
    16: "YCgCo-R",
    17: "YCgCo-R",
}
# By the signs of a display matrix's a, b, c and d.
_TURNS: dict[tuple[int, ...], list[tuple[str, str]]] = {
    (0, 1, -1, 0): [("transpose", "clock")],
    (0, -1, 1, 0): [("transpose", "cclock")],
    (0, 1, 1, 0): [("transpose", "cclock_flip")],
    (0, -1, -1, 0): [("transpose", "clock_flip")],
    (-1, 0, 0, 1): [("hflip", "")],
    (1, 0, 0, -1): [("vflip", ""), ("copy", "")],  # vflip alone gives a negative stride
    (-1, 0, 0, -1): [("vflip", ""), ("hflip", "")],
}


class _Layout(NamedTuple):
    """All that decides which filters a frame needs."""

    size: Size
    format: str
    matrix: str
    full_range: bool
    wide: hdr.Wide | None
    turn: tuple[int, ...]
    interlaced: bool


def displayed(
    frames: Iterable[tuple[float, av.VideoFrame]], pixel_aspect: Fraction | None, name: str
) -> Iterator[Frame]:
    """Convert timed frames. All come out at the first one's size."""
    converter: _Converter | None = None
    index = 0
    for time, decoded in frames:
        if kind := _UNCONVERTIBLE.get(decoded.colorspace):
            raise InputError(f"{name} stores colour as {kind}; convert it to BT.709 or BT.2020")
        layout = _layout(decoded, converter.layout if converter else None)
        # The tags are in the layout now. FFmpeg's scaler refuses a frame with one it does not know.
        decoded.color_trc = decoded.color_primaries = _UNSPECIFIED
        decoded.colorspace = decoded.colorspace if layout.matrix == "ycgco" else _UNSPECIFIED
        if converter is None or layout != converter.layout:
            for frame in converter.flush(index) if converter else []:
                yield frame
                index += 1
            size = converter.size if converter else None
            converter = _Converter(decoded, layout, pixel_aspect or Fraction(1), size)
        for frame in converter.convert(decoded, time, index):
            yield frame
            index += 1
    yield from converter.flush(index) if converter else []


def _layout(frame: av.VideoFrame, before: _Layout | None) -> _Layout:
    size = frame.width, frame.height
    wide = hdr.wide(frame.color_primaries, frame.color_trc)
    return _Layout(
        size,
        frame.format.name,
        _MATRICES.get(frame.colorspace, "bt2020" if wide else usual_matrix(size)),
        frame.color_range == _FULL_RANGE,
        wide,
        before.turn if before else _turn(frame),
        bool(frame.interlaced_frame or (before and before.interlaced)),
    )


def _turn(frame: av.VideoFrame) -> tuple[int, ...]:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return ()
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return tuple(np.sign((a, 0, 0, d) if abs(a) >= abs(b) else (0, b, c, 0)).tolist())


class _Converter:
    def __init__(
        self, first: av.VideoFrame, layout: _Layout, pixel_aspect: Fraction, size: Size | None
    ) -> None:
        self.layout = layout
        self._times: deque[float] = deque()
        self._count = 0
        turns = _TURNS.get(layout.turn, [])
        sideways = bool(turns) and turns[0][0] == "transpose"
        shape = max(1, round(first.width * pixel_aspect)), first.height
        self.size = size or (shape[::-1] if sideways else shape)
        check_size("the video", *self.size)
        box = self.size[::-1] if sideways else self.size
        zoom = min(box[0] / shape[0], box[1] / shape[1])
        fitted = max(1, round(shape[0] * zoom)), max(1, round(shape[1] * zoom))

        self._matrix = layout.matrix if layout.matrix in ENCODINGS else "bt709"
        transparent = first.format.has_palette or any(c.is_alpha for c in first.format.components)
        pixels, matrix = ("bgra" if transparent else "yuv420p"), self._matrix
        if layout.wide is not None:
            pixels, matrix, self._matrix = "yuv420p10le", "bt2020", "bt709"
        filters = [("bwdif", "mode=send_frame:deint=interlaced")] if layout.interlaced else []
        stored = layout.matrix
        if stored == "ycgco":  # Only this filter knows it.
            filters += [("colorspace", "all=bt709:ispace=ycgco:itrc=bt709:iprimaries=bt709")]
            stored = "bt709"
        if (pixels, matrix, fitted) != (
            layout.format,
            layout.matrix,
            layout.size,
        ) or layout.full_range:
            colours = f"in_color_matrix={stored}"
            colours += "" if transparent else f":out_color_matrix={matrix}:out_range=tv"
            if (
                matrix != stored and layout.wide is None
            ):  # It goes by way of RGB, where the quick rounding darkens it.
                colours += ":flags=bicubic+accurate_rnd+full_chroma_int"
            filters += [("scale", f"{fitted[0]}:{fitted[1]}:{colours}"), ("format", pixels)]
        if fitted != box:
            filters += [("pad", f"{box[0] + box[0] % 2}:{box[1] + box[1] % 2}:-1:-1")]
            filters += [("crop", f"{box[0]}:{box[1]}:0:0:exact=1")]
        self._graph = _graph(first, filters + turns) if filters or turns else None

    def convert(self, decoded: av.VideoFrame, time: float, index: int) -> list[Frame]:
        if self._graph is None:
            return [self._frame(decoded, time, index)]
        self._times.append(time)  # The deinterlacer holds a frame back.
        decoded.pts, self._count = self._count, self._count + 1
        return self._filtered(self._graph, decoded, index)

    def flush(self, index: int) -> list[Frame]:
        return self._filtered(self._graph, None, index) if self._graph else []

    def _filtered(self, graph: Any, decoded: av.VideoFrame | None, index: int) -> list[Frame]:
        graph.push(decoded)
        ready: list[Frame] = []
        while True:
            try:
                ready.append(self._frame(graph.pull(), self._times.popleft(), index + len(ready)))
            except (BlockingIOError, EOFError):
                return ready

    def _frame(self, shown: av.VideoFrame, time: float, index: int) -> Frame:
        if shown.format.name == "bgra":
            return Frame(
                colour.flatten(shown.to_ndarray().astype(np.uint8, copy=False)), time, index
            )
        if self.layout.wide is not None:
            deep, shown = shown, av.VideoFrame(shown.width, shown.height, "yuv420p")
            hdr.to_sdr(planes_of(deep), self.layout.wide, planes_of(shown))
        return Frame(picture=yuv_picture(shown, self._matrix), time=time, index=index)


def _graph(first: av.VideoFrame, filters: list[tuple[str, str]]) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = (
        f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base=1/30"
        f":colorspace={first.colorspace}:range={first.color_range}"
    )
    steps = [("buffer", source), *filters, ("buffersink", "")]
    graph.link_nodes(*(graph.add(name, args or None) for name, args in steps)).configure()
    return graph
