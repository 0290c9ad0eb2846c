"""Memory and open files over 100,000 frames, with every output on. Linux only."""

import os
import tempfile
from contextlib import nullcontext
from pathlib import Path

import realtime_saliency as rs
from realtime_saliency.sources.demo import Demo

FRAMES = 100_000


class Gauge(nullcontext):
    def write(self, frame: rs.Frame, saliency: rs.Saliency) -> None:
        if (frame.index + 1) % (FRAMES // 10) == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            files = len(list(Path("/proc/self/fd").iterdir()))
            megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
            print(
                f"{frame.index + 1:>7} frames: {megabytes:.1f} MB, {files} open files", flush=True
            )


if __name__ == "__main__":
    demo = Demo((320, 180), seconds=FRAMES / 30)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        rs.annotate(demo, out / "a.mkv", points=out / "p.csv", maps=out / "m.npy", sinks=[Gauge()])
