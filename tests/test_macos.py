"""What differs on macOS, against stand-ins."""

import os
import sys

import pytest

from realtime_saliency.libraries.macos import without_duplicate_class_warnings
from realtime_saliency.viewer import window_process


def test_only_the_duplicate_class_warnings_are_held_back(monkeypatch, capfd):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        with without_duplicate_class_warnings():
            os.write(2, b"objc[7]: Class AVFFrameReceiver is implemented in both a and b.\nreal\n")
    os.write(2, b"later\n")
    assert capfd.readouterr().err.split() == ["real", "later"]


@pytest.mark.parametrize(("platform", "is_open"), [("darwin", True), ("linux", False)])
def test_a_minimised_window_is_still_open(platform, is_open, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(window_process.cv2, "getWindowProperty", lambda *_: 0)
        patch.setattr(sys, "platform", platform)
        assert window_process.is_open() == is_open
