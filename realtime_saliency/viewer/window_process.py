"""The window itself, run as a script in a process of its own.

There, it cannot be hung by another library's copy of the X libraries, it has the main thread that
macOS demands, and a missing display aborts only this process. Pickled (picture, capture time)
pairs arrive on standard input, and events leave on standard output as JSON lines.
"""

import json
import os
import pickle
import queue
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import cv2

TITLE = "realtime-saliency"
CODES = {  # as X11, Windows and macOS report them
    "left": (0xFF51, 0x250000, 0xF702),
    "right": (0xFF53, 0x270000, 0xF703),
    "full screen": (10, 13, 0xFF8D, 0xFFC8, 0x7A0000, 0xF70E),  # Enter and F11
    "escape": (27,),
}


def name_of(code: int) -> str:
    code = code & 0xFFFF or code  # GTK puts the modifiers above these bits.
    named = (name for name, codes in CODES.items() if code in codes)
    return next(named, chr(code).lower() if code < 128 else "")


def tell(*event: object) -> None:
    print(json.dumps(event), flush=True)


def receive(pictures: queue.SimpleQueue[Any]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            pictures.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


class Drag:
    def __init__(self) -> None:
        self.corners: list[tuple[int, int]] = []

    def __call__(self, event: int, x: int, y: int, *_: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            self.corners = [(x, y), (x, y)]
        elif self.corners:
            self.corners[1] = x, y
            if event == cv2.EVENT_LBUTTONUP:
                tell("box", *self.corners)
                self.corners = []


def is_open() -> bool:
    # On macOS the window has no close button, and one that is minimised counts as not visible.
    return sys.platform == "darwin" or cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) >= 1


def keep_middle(width: int, height: int) -> None:
    """X11's managers place the window while it is small, and some let it grow off the screen."""
    x, y, old_width, old_height = cv2.getWindowImageRect(TITLE)
    left, top = x - (width - old_width) // 2, y - (height - old_height) // 2
    cv2.moveWindow(TITLE, max(left, 0), max(top, 0))


def main() -> None:
    try:
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
    except cv2.error:
        return tell("headless")
    cv2.setMouseCallback(TITLE, drag := Drag())
    pictures: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=receive, args=(pictures,), daemon=True).start()
    tell("ready")
    shape, was_visible, is_full, is_placed = None, False, False, sys.platform != "linux"
    while True:
        captured_at = None
        with suppress(queue.Empty):
            picture, captured_at = pictures.get(timeout=0.01)
            if drag.corners:
                cv2.rectangle(picture, *drag.corners, (255, 255, 255), 2)
            if not is_placed:
                keep_middle(picture.shape[1], picture.shape[0])
                is_placed = True
            cv2.imshow(TITLE, picture)
            if picture.shape != shape and not is_full:
                shape = picture.shape
                cv2.resizeWindow(TITLE, shape[1], shape[0])
        key = name_of(code) if (code := cv2.waitKeyEx(1)) >= 0 else ""
        if key == "full screen" or (key == "escape" and is_full):
            shape, is_full = None, not is_full
            mode = cv2.WINDOW_FULLSCREEN if is_full else cv2.WINDOW_NORMAL
            cv2.setWindowProperty(TITLE, cv2.WND_PROP_FULLSCREEN, mode)
        elif key:
            tell("key", key)
        if captured_at is not None:
            tell("shown", time.monotonic() - captured_at)
        is_visible = is_open()
        if was_visible and not is_visible:
            return None
        was_visible = is_visible


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # The reading thread holds standard input, which a normal exit waits for.
