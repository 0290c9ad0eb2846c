"""The real window, on a virtual screen."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

pytestmark = pytest.mark.skipif(
    sys.platform != "linux"
    or not (os.environ.get("CI") or (shutil.which("Xvfb") and shutil.which("xdotool"))),
    reason="needs Xvfb and xdotool",
)


class Screen:
    def __init__(self, display):
        self.display, self.env = display, os.environ | {"DISPLAY": display}

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def attach(self):
        search = "search", "--onlyvisible", "--name", "^realtime-saliency$"
        self.window = media.wait_for(lambda: self.do(*search)).split()[0]
        self.wait_until(lambda picture: picture.std() > 5 and picture.shape[1] >= 640)
        self.do("windowfocus", self.window)

    def picture(self):
        lines = self.do("getwindowgeometry", "--shell", self.window).split()
        x, y, width, height = (int(line.split("=")[1]) for line in lines[1:5])
        whole = np.array(ImageGrab.grab(xdisplay=self.display))[..., ::-1]
        return whole[y : y + height, x : x + width].astype(int)

    def wait_until(self, condition):
        media.wait_for(lambda: condition(self.picture()))

    def press(self, key, until=lambda picture: True):
        self.do("key", key)
        self.wait_until(until)


@pytest.fixture
def screen():
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1600x1000x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield Screen(f":{server.stdout.readline().strip()}")
        server.terminate()


def is_drawn_near(picture, place):
    """Whether the marker's white is within 40 px."""
    x, y = map(int, place)
    return (picture[y - 40 : y + 40, x - 40 : x + 40] > 245).all(axis=2).any()


def test_the_keys(screen, spawn):
    cv2.imwrite("photo.png", scenes.square((640, 480)))
    process = spawn("live", "photo.png", "--model", "pct", env=screen.env)
    screen.attach()
    screen.wait_until(lambda picture: is_drawn_near(picture, (480, 120)))
    screen.press("f", lambda picture: is_drawn_near(picture, (160, 120)))
    name = screen.picture()[480:504, :80]
    screen.press("m", lambda picture: (picture[480:504, :80] != name).any())
    screen.press("v", lambda picture: picture[400, 400].max() < 10)
    screen.press("v", lambda picture: picture.shape[1] == 1280)
    screen.press("s", lambda _: Path("snapshot-001.saliency.png").exists())
    screen.do("key", "q")
    assert process.wait(30) == 0
    snapshot = cv2.imread("snapshot-001.saliency.png")
    np.testing.assert_array_equal(snapshot[:, :640], scenes.square((640, 480))[:, ::-1])


def test_the_grid_the_previous_model_and_full_screen(screen, spawn):
    cv2.imwrite("photo.png", scenes.square((640, 480)))
    process = spawn("live", "photo.png", "--model", "pct", env=screen.env)
    screen.attach()
    name = screen.picture()[480:504, :28]
    screen.press("Left", lambda picture: (picture[480:504, :28] != name).any())
    screen.press("m", lambda picture: (picture[480:504, :28] == name).all())
    squares = [(360, 90), (840, 90), (360, 450)]
    screen.press("g", lambda p: p.shape[1] == 960 and all(is_drawn_near(p, at) for at in squares))
    assert not is_drawn_near(screen.picture(), (840, 450))
    screen.press("g", lambda picture: picture.shape[1] == 640)
    # Only a window manager would resize it, but Esc must now leave full screen and not quit.
    screen.do("key", "Return", "sleep", 0.5, "key", "Escape", "sleep", 0.5)
    screen.press("v", lambda picture: picture[400, 400].max() < 10)
    screen.do("key", "Escape")
    assert process.wait(30) == 0


def test_a_slow_model_does_not_hold_up_the_picture(screen, monkeypatch):
    monkeypatch.setenv("DISPLAY", screen.display)
    began, played = threading.Event(), threading.Event()

    class Sleepy(rs.SaliencyModel):
        size = 64

        def __call__(self, image, time):
            began.set()
            assert played.wait(90), "the picture waited"
            return image[..., 2] * 1.0

    def frames():
        yield rs.Frame(scenes.square(), 0, 0)
        assert began.wait(90)
        yield from (rs.Frame(scenes.square(), index / 10, index) for index in range(1, 10))
        played.set()

    watched = rs.live(frames(), Sleepy())
    assert watched.frames + watched.dropped == 10


def test_pausing_holds_a_file(screen, spawn):
    process = spawn("live", "demo", "--points", "p.csv", env=screen.env)
    screen.attach()
    screen.do("key", "space")

    def frames_during_a_moment():
        before = len(media.read_points("p.csv"))
        screen.do("sleep", 0.5)
        return len(media.read_points("p.csv")) - before

    media.wait_for(lambda: frames_during_a_moment() == 0, 20)
    screen.do("key", "space")
    media.wait_for(lambda: frames_during_a_moment() > 0, 20)
    screen.do("key", "Escape")
    assert process.wait(30) == 0


def test_dragging_a_box_sets_the_target(screen, spawn):
    places = [(120, 120), (320, 120), (520, 120), (120, 360), (320, 360), (520, 360)]
    colours = [scenes.RED, scenes.GREEN, scenes.GREEN, scenes.GREEN, scenes.GREEN, (150, 110, 110)]
    cv2.imwrite("photo.png", scenes.discs(places, colours))
    spawn("live", "photo.png", "--model", "pct", env=screen.env)
    screen.attach()
    screen.wait_until(lambda picture: is_drawn_near(picture, places[0]))
    at = "mousemove", "--window", screen.window
    screen.do(*at, 495, 335, "mousedown", 1, *at, 545, 385, "sleep", 0.1, "mouseup", 1)
    screen.wait_until(  # The box itself is drawn there first.
        lambda picture: is_drawn_near(picture, places[5]) and not is_drawn_near(picture, places[0])
    )


@pytest.mark.parametrize(
    "code",
    [
        "import av, realtime_saliency as rs; assert rs.live('demo', seconds=0.5).frames",
        "import realtime_saliency as rs; frame, _ = next(rs.stream('clip.mp4'))\n"
        "import cv2; cv2.imshow('mine', frame.image); cv2.waitKey(50)",
    ],
    ids=["av imported first", "the user's own imshow"],
)
def test_the_order_of_imports_hangs_no_window(screen, clip, code):
    assert subprocess.run([sys.executable, "-c", code], env=screen.env, timeout=90).returncode == 0
