import json
import os
import sys
import time
from pathlib import Path

import pytest

import realtime_saliency as rs

import media


def test_a_file_plays_at_its_own_speed(clip):
    rs.annotate(clip, "warm.mp4", "pct")
    start = time.monotonic()
    watched = rs.live(clip, "pct", window=False, points="p.csv")
    assert time.monotonic() - start > 29 / 30
    assert (
        watched.frames + watched.dropped == 30 and len(media.read_points("p.csv")) == watched.frames
    )


def test_points_stream_as_they_happen_and_a_closed_pipe_is_quiet(spawn):
    process = spawn("live", "demo", "--no-window", "--points", "-")
    assert [json.loads(process.stdout.readline())["rank"] for _ in range(3)] == [1, 1, 1]
    process.stdout.close()
    assert process.wait(30) == 0
    assert [line for line in process.stderr if "Compiling" not in line] == []


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
def test_a_recording_is_playable_after_kill_9(spawn, suffix):
    process = spawn(
        "live",
        "demo",
        "--size",
        "320x180",
        "--no-window",
        "--record",
        f"r.{suffix}",
        "--points",
        "-",
    )
    while json.loads(process.stdout.readline())["time"] < 2:
        pass
    process.kill()
    process.wait()
    assert media.read_video(f"r.{suffix}")[0][-1] > 1


def test_a_recording_replaces_nothing(cli):
    Path("r.mp4").write_text("mine")
    assert cli("live", "demo", "--no-window", "--record", "r.mp4")[0] == 1
    assert Path("r.mp4").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_no_display_names_what_to_run_instead(spawn):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    process = spawn("live", "demo", env=bare)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1 and "cannot open a window" in err and "--no-window" in err
