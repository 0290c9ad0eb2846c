"""A local camera, through OpenCV."""

import logging
from dataclasses import replace

from ..core import Size
from ..errors import InputError
from ..libraries.opencv import cv2
from ..pictures.frame import Frame
from .base import Frames, frame_rate
from .realtime import Feed

_log = logging.getLogger(__name__)


class Camera(Feed):
    def __init__(self, number: int, size: Size | None = None, fps: float | None = None) -> None:
        super().__init__(f"camera {number}")
        self._number, self._size = number, size
        self._fps = None if fps is None else float(frame_rate(fps))
        self._opened: cv2.VideoCapture | None = self._open()

    def connect(self) -> Frames:
        capture, self._opened = self._opened or self._open(), None
        try:
            while (image := capture.read()[1]) is not None:
                yield Frame(image, 0.0, 0)
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(self._number)
        if not capture.isOpened():
            raise InputError(
                f"no {self.info.name} was found, or another program is using it\n"
                "Try `realtime-saliency live demo`, or give a video file."
            )
        # Uncompressed, USB carries few frames a second. The format must be set before the size.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        if self._size:
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        if self._fps:
            capture.set(cv2.CAP_PROP_FPS, self._fps)

        size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        code = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        stated = capture.get(cv2.CAP_PROP_FPS)
        if 1 <= stated <= 1000:
            self.info = replace(self.info, rate=frame_rate(stated))
        pixels = code.decode() if code.isalnum() else "its own format"
        name = self.info.name
        _log.info("%s gives %dx%d in %s, and states %.4g fps", name, *size, pixels, stated)
        return capture
