"""Cameras, against a stand-in for OpenCV's capture class that behaves as each system's does."""

import sys
import time
from types import SimpleNamespace

import pytest

from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.sources import camera

import scenes

WIDTH, HEIGHT, FPS = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS


@pytest.fixture
def device(monkeypatch):
    class Capture:
        """Grants MJPG, but only at 320x240."""

        opened, warm_up, fails = [], 0, staticmethod(lambda _: False)

        def __init__(self, number, backend=None, wishes=()):
            self.wishes, self.asked, self.released = list(wishes), {}, False
            self.began = time.monotonic()
            self.opened.append(self)

        def isOpened(self):
            return not self.fails(self)

        def set(self, name, value):
            self.asked[name] = value

        def get(self, name):
            return {**self.asked, WIDTH: 320, HEIGHT: 240}.get(name, 0)

        def read(self):
            time.sleep(0.02)
            is_warm = time.monotonic() - self.began > self.warm_up
            return is_warm, scenes.square() if is_warm else None

        def release(self):
            self.released = True

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return Capture


@pytest.fixture
def watch(cli, monkeypatch):
    def run(platform, *flags):
        monkeypatch.setattr(camera, "sys", SimpleNamespace(platform=platform))
        watching = "--no-window", "--seconds", 0.3, "--points", "-", "--model", "pct"
        status, out, err = cli("live", *watching, *flags)
        return status, '"frame": 0' in out, err

    return run


def test_a_camera_is_asked_and_what_it_gives_is_reported(device, watch):
    status, has_frames, err = watch("linux", "--size", "1280x720", "--fps", 60)
    assert status == 0 and has_frames and "320x240 in MJPG" in err and "fps" in err
    (capture,) = device.opened
    assert list(capture.asked.values())[1:] == [1280, 720, 60] and capture.released


def test_a_camera_that_warms_up_is_waited_for_and_not_reopened(device, watch):
    device.warm_up = 3
    assert watch("linux")[:2] == (0, True) and len(device.opened) == 1


def test_on_windows_the_camera_is_configured_once(device, watch):
    assert watch("win32", "--size", "1280x720", "--fps", 60)[:2] == (0, True)
    (capture,) = device.opened
    assert (capture.wishes, capture.asked) == ([WIDTH, 1280, HEIGHT, 720, FPS, 60], {})


def test_on_windows_a_refused_wish_does_not_lose_the_camera(device, watch):
    device.fails = staticmethod(lambda capture: bool(capture.wishes))
    assert watch("win32", "--fps", 240)[:2] == (0, True)


def test_on_macos_the_permission_prompt_is_waited_for(device, watch):
    device.fails = staticmethod(lambda capture: device.opened.index(capture) < 2)
    status, has_frames, err = watch("darwin")
    assert status == 0 and has_frames and "if macOS asks" in err


def test_on_macos_a_refusal_names_the_setting(device, watch, monkeypatch):
    monkeypatch.setattr(camera, "_PERMISSION_WAIT", 0)
    device.fails = staticmethod(lambda _: True)
    status, _, err = watch("darwin")
    assert status == 1 and "Privacy & Security" in err


@pytest.mark.skipif(sys.platform == "darwin", reason="it would wait for the permission prompt")
def test_no_camera_names_what_to_run_instead(cli):
    status, _, err = cli("live", 99)
    assert status == 1 and "no camera 99" in err and "live demo" in err
