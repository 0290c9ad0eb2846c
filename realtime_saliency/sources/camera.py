"""A local camera, through OpenCV."""

import logging
import sys
import threading
from dataclasses import replace
from time import monotonic, sleep

from .. import interrupts
from ..core import Size
from ..errors import InputError
from ..libraries.opencv import cv2
from ..pictures.frame import Frame
from .base import Frames, frame_rate
from .realtime import Feed

_log = logging.getLogger(__name__)

# Seconds of empty reads before the device is opened again, which restarts its warming up.
_WARM_UP, _DROPOUT = 8.0, 3.0
_PERMISSION_WAIT = 30.0  # seconds for an answer to macOS's prompt
_BETWEEN_READS, _BETWEEN_OPENS = 0.02, 0.5  # seconds
_PERMISSIONS = {
    "darwin": "Allow your terminal under System Settings > Privacy & Security > Camera.\n",
    "win32": "Allow desktop apps under Settings > Privacy & security > Camera.\n",
}


class Camera(Feed):
    def __init__(self, number: int, size: Size | None = None, fps: float | None = None) -> None:
        super().__init__(f"camera {number}")
        self._number = number
        self._wishes: dict[int, float] = {}
        if size:
            self._wishes = {cv2.CAP_PROP_FRAME_WIDTH: size[0], cv2.CAP_PROP_FRAME_HEIGHT: size[1]}
        if fps is not None:
            self._wishes[cv2.CAP_PROP_FPS] = float(frame_rate(fps))
        self._opened: cv2.VideoCapture | None = self._open(may_be_asking=sys.platform == "darwin")

    def connect(self, done: threading.Event) -> Frames:
        capture, self._opened = self._opened or self._open(), None
        try:
            deadline = monotonic() + _WARM_UP
            while monotonic() < deadline and not done.is_set():
                if (image := capture.read()[1]) is None:
                    done.wait(_BETWEEN_READS)
                    continue
                yield Frame(image, 0.0, 0)
                deadline = monotonic() + _DROPOUT
        finally:
            capture.release()

    def _open(self, may_be_asking: bool = False) -> cv2.VideoCapture:
        capture = self._configured()
        if may_be_asking and not capture.isOpened():  # It fails for as long as the prompt is up.
            _log.warning("Waiting for %s: if macOS asks, allow it", self.info.name)
            deadline = monotonic() + _PERMISSION_WAIT
            while not capture.isOpened() and monotonic() < deadline:
                sleep(_BETWEEN_OPENS)
                interrupts.check()
                capture = self._configured()
        if not capture.isOpened():
            raise InputError(
                f"no {self.info.name} was found, or another program is using it\n"
                f"{_PERMISSIONS.get(sys.platform, '')}"
                "Try `realtime-saliency live demo`, or give a video file."
            )
        self._describe(capture)
        return capture

    def _configured(self) -> cv2.VideoCapture:
        if sys.platform.startswith("win"):
            # There, each `set` restarts the camera for seconds, and Windows picks the format.
            wishes = [round(value) for wish in self._wishes.items() for value in wish]
            capture = cv2.VideoCapture(self._number, cv2.CAP_ANY, wishes)
            # A wish that is refused fails the whole opening.
            return capture if capture.isOpened() or not wishes else cv2.VideoCapture(self._number)
        capture = cv2.VideoCapture(self._number)
        # Uncompressed, USB carries few frames a second. The format must be set before the size.
        mjpg = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG")}
        for name, value in (mjpg | self._wishes).items() if capture.isOpened() else ():
            capture.set(name, value)
        return capture

    def _describe(self, capture: cv2.VideoCapture) -> None:
        size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        code = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
        stated = capture.get(cv2.CAP_PROP_FPS)
        if 1 <= stated <= 1000:
            self.info = replace(self.info, rate=frame_rate(stated))
        pixels = code.decode() if code.isalnum() else "its own format"
        name = self.info.name
        _log.info("%s gives %dx%d in %s, and states %.4g fps", name, *size, pixels, stated)
