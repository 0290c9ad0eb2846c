import threading
import time
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.sources.excerpt import excerpt
from realtime_saliency.sources.opening import open_source

import media
import scenes
import servers


@pytest.fixture
def camera():
    rs.predict(scenes.square(), "pct")  # Compile before any clock runs.
    with servers.Camera() as server:
        yield server


def test_a_slow_loop_gets_the_newest_frame_and_drops_are_counted(camera):
    source, numbers, ages = open_source(camera.url), [], []
    for frame in excerpt(source, 0, 2):
        numbers.append(servers.number_in(frame.image))
        ages.append(camera.sent - numbers[-1])
        time.sleep(0.15)
    assert max(ages[1:]) <= 2
    assert source.dropped >= numbers[-1] - numbers[0] + 1 - len(numbers) > 10


@pytest.mark.parametrize(
    ("fault", "report"), [("stall", "has stalled"), ("drop", "lost its connection")]
)
def test_a_fault_is_reported_and_retried(camera, caplog, fault, report):
    def break_then_mend():
        camera.mode = fault
        media.wait_for(lambda: report in caplog.text, 15)
        camera.mode = "send"

    times, breaker = [], threading.Thread(target=break_then_mend)
    for frame, _ in rs.stream(camera.url, "pct"):
        times.append(frame.time)
        if frame.index == 3:
            breaker.start()
        if "is back" in caplog.text:
            break
    breaker.join()
    assert report in caplog.text and (np.diff(times) > 0).all()


def test_a_stream_that_stays_away_ends_early(camera):
    source = open_source(camera.url)
    source.patience = 1
    with pytest.raises(rs.InputEndedEarly, match="sent nothing"):
        for _ in source:
            camera.mode = "drop"


def test_a_recording_keeps_real_time_when_frames_drop(camera):
    class Slow(rs.SaliencyModel):
        size = 32

        def __call__(self, image, time_):
            time.sleep(0.2)
            return image[..., 2] * 1.0

    watched = rs.live(camera.url, Slow(), window=False, seconds=2.5, record="r.mp4", points="p.csv")
    times, _ = media.read_video("r.mp4")
    assert watched.dropped > watched.frames == len(times)
    assert times == pytest.approx(
        [float(row["time"]) for row in media.read_points("p.csv")], abs=1e-3
    )
    assert min(np.diff(times)) > 0.1


@pytest.mark.parametrize("mode", ["send", "refuse"])
def test_a_password_reaches_no_message_and_no_file(camera, cli, mode):
    camera.mode = mode
    url = f"http://admin:hunter2@{camera.address}/video?key=hunter2"
    status, out, err = cli("annotate", url, "--model", "pct", "--end", 0.3, "--points", "p.csv")
    assert status == (0 if mode == "send" else 1) and (mode == "send" or "401" in err)
    written = b"".join(path.name.encode() + path.read_bytes() for path in Path().iterdir())
    assert b"hunter2" not in written + (out + err).encode()
