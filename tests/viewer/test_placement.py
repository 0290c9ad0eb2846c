"""Where the window goes when its first picture makes it grow."""

import pytest

from realtime_saliency.viewer import window_process


@pytest.mark.parametrize(
    ("placed", "moved"),
    [((600, 300), (160, 66)), ((2520, 390), (2080, 156)), ((20, 40), (0, 0))],
    ids=["in the middle", "on a second screen", "in a corner"],
)
def test_the_window_grows_about_its_middle(placed, moved, monkeypatch):
    moves = []
    monkeypatch.setattr(window_process.cv2, "getWindowImageRect", lambda _: (*placed, 400, 300))
    monkeypatch.setattr(window_process.cv2, "moveWindow", lambda _, *to: moves.append(to))
    window_process.keep_middle(1280, 768)
    assert moves == [moved]
