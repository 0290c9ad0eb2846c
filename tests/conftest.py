import os
import subprocess
import sys
import threading
from pathlib import Path

# Every kernel runs with bounds checks, unless the build that users get is asked for.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".numba_cache")

import hypothesis
import pytest

from realtime_saliency.cli import main

import media

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_thread_is_left_hanging():
    yield
    ours = ("decode", "encode", "feed", "window", "batch", "model")
    assert [each.name for each in threading.enumerate() if each.name.startswith(ours)] == []


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its status, output and messages."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def spawn():
    """Start the command as a process of its own."""
    processes = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "realtime_saliency", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def clip():
    """One second of the red square, with sound."""
    return media.write_video("clip.mp4", audio=["aac"])
