"""A new per-file command, and the workers that run it."""

import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest

from realtime_saliency import annotation, interrupts
from realtime_saliency.core import Size
from realtime_saliency.jobs.job import Job, run_one
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.sinks.renderers import Plain

import media
import scenes

PROGRAM = """
import os, sys, threading, time
from dataclasses import dataclass
from realtime_saliency.jobs.batch import Batch
from realtime_saliency.jobs.job import Job
from realtime_saliency.libraries.opencv import cv2

@dataclass(frozen=True)
class Where(Job):
    command = "where"

    def work(self, task):
        time.sleep(0.02)
        if str(task.input.name) in sys.argv:
            os._exit(1)
        task.predictor.uses = getattr(task.predictor, "uses", 0) + 1
        return os.getpid(), task.predictor.uses, cv2.getNumThreads()

if __name__ == "__main__":
    if "spawn" in sys.argv:
        threading.Thread(target=time.sleep, args=(99,), daemon=True).start()
    for outcome in Batch(Where.from_options(model="pct"), "in").run(2, may_spawn=True):
        print(outcome.input.stem, outcome.status, os.getpid(), *outcome.result or ())
"""


def photographs(count):
    Path("in").mkdir()
    for number in range(count):
        cv2.imwrite(f"in/{number}.png", scenes.square((64, 48)))


def run_program(*arguments):
    Path("where.py").write_text(PROGRAM)
    out = subprocess.check_output([sys.executable, "where.py", *arguments], text=True)
    return [line.split() for line in out.splitlines()]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_photographs_run_on_processes_that_load_the_model_once(start):
    photographs(32)
    rows = run_program(start)
    assert [row[:2] for row in rows] == [[str(number), "done"] for number in range(32)]
    assert all(worker != parent and threads == "1" for _, _, parent, worker, _, threads in rows)
    for worker in {row[3] for row in rows}:
        uses = [int(row[4]) for row in rows if row[3] == worker]
        assert uses == list(range(1, len(uses) + 1))


def test_a_worker_that_dies_fails_its_own_file_and_no_other():
    photographs(12)
    statuses = [row[1] for row in run_program("3")]
    assert statuses == ["done"] * 3 + ["failed"] + ["done"] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("number", [signal.SIGTERM, 9])
def test_the_workers_end_with_the_command(spawn, number):
    photographs(400)
    process = spawn("annotate", "in", "-o", "out", "--model", "sun-ica", "--jobs", 2)
    media.wait_for(lambda: list(Path("out").glob("*.saliency.png")))
    workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    process.send_signal(number)
    _, err = process.communicate(timeout=60)  # The workers hold these pipes too.
    assert len(workers) == 2 and "Traceback" not in err and len(list(Path("out").iterdir())) < 400
    assert process.returncode == (130 if number == signal.SIGTERM else -9)


def test_a_wait_for_a_future_heeds_a_deferred_signal():
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    with interrupts.deferred(), pytest.raises(KeyboardInterrupt):
        timer.start()
        interrupts.result_of(Future())


def test_the_manuals_example_is_a_whole_command(clip):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    names = vars(annotation) | {"Plain": Plain, "Size": Size}
    exec(re.findall(r"```py\n(.*?)```", page, re.S)[0], names)
    job = names["Shrink"].from_options(model="pct", size=(160, 120), start=0.3)
    outcome = run_one(job, clip)
    image = media.read_video("clip.small.mp4")[1][0]
    assert outcome.frames == 21 and np.abs(image - scenes.square((160, 120)).astype(int)).mean() < 4
    assert media.read_sound(outcome.output)[0][0] == pytest.approx(media.BEEP_AT - 0.3, abs=0.003)


def test_a_stage_that_looks_ahead_gets_every_frame_of_a_cut_off_file():
    class Backwards(Job):
        command = "backwards"

        def work(self, task):
            return [frame.index for frame, _ in reversed(list(task.pairs()))]

    path = media.write_video("in.mkv", options={"bf": "0"})
    os.truncate(path, media.packet_starts(path)[20])
    outcome = run_one(Backwards.from_options(model="pct"), path)
    assert (outcome.status, outcome.result) == ("ended early", list(range(19, -1, -1)))
