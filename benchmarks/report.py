"""`report` against `annotate`, and on an hour and on 200 photographs: report.py CLIP PHOTOGRAPHS

CLIP is 1080p, and is repeated for a minute. Needs the ffmpeg program, and Linux for the memory.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from shared import COMMAND, against, race_commands

REGIONS = ("--region", "corner=0,0,80,60", "--region", "middle=120,60,80,60")


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def measured(label: str, source: Path) -> float:
    """Print one run's costs, and return the page's megabytes."""
    page = source.with_suffix(".html")
    command = map(str, [*COMMAND, "report", source, "-o", page, *REGIONS])
    quiet, start = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}, perf_counter()
    usage = os.wait4(subprocess.Popen(list(command), **quiet).pid, 0)[2]
    size = page.stat().st_size / 1e6
    print(f"| {label} | {perf_counter() - start:.1f} | {size:.1f} | {usage.ru_maxrss / 1024:.0f} |")
    return size


def main(clip: Path, photographs: list[Path], folder: Path) -> None:
    whole, small, minute = (folder / f"{name}.mp4" for name in ("whole", "small", "minute"))
    ffmpeg("-i", clip, "-r", 30, "-preset", "veryfast", whole)
    ffmpeg("-i", whole, "-r", 5, "-s", "640x360", "-preset", "veryfast", small)
    ffmpeg("-stream_loop", -1, "-i", whole, "-t", 60, "-c", "copy", minute)
    (many := folder / "photographs").mkdir()
    for number, path in zip(range(200), itertools.cycle(photographs)):
        shutil.copyfile(path, many / f"{number}.jpg")

    print("| Input | s | MB written | Peak MB |\n|---|---|---|---|")
    size = measured("A minute of 1080p", minute)
    for minutes in (10, 60):
        long = folder / f"{minutes}.mp4"
        ffmpeg("-stream_loop", -1, "-i", small, "-t", 60 * minutes, "-c", "copy", long)
        measured(f"{minutes} minutes of 360p, 5 frames a second", long)
    measured("200 photographs", many)

    common = minute, "--overwrite", "-o", folder / "out"
    seconds = race_commands({name: [*COMMAND, name, *common] for name in ("annotate", "report")})
    ratio = against(seconds["report"] / seconds["annotate"], 1, at_most=True)
    print(f"\nThe minute: {against(size, 15, at_most=True)} MB, in {ratio} of annotate's time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sorted(Path(sys.argv[2]).glob("*.jpg")), Path(scratch))
