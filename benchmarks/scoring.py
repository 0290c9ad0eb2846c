"""Evaluating a plain video data set against only streaming it: scoring.py DATASET"""

import csv
import resource
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import realtime_saliency as rs

from shared import against


def repeated(dataset: Path, folder: Path, times: int) -> Path:
    """The same stimuli and gaze under new names."""
    (folder / "stimuli").mkdir()
    with (dataset / "fixations.csv").open() as table, (folder / "fixations.csv").open("w") as out:
        rows = list(csv.DictReader(table))
        writer = csv.DictWriter(out, list(rows[0]))
        writer.writeheader()
        for copy in range(times):
            writer.writerows(row | {"stimulus": f"{copy}-{row['stimulus']}"} for row in rows)
            for path in (dataset / "stimuli").iterdir():
                (folder / "stimuli" / f"{copy}-{path.name}").symlink_to(path.resolve())
    return folder


def main(dataset: Path) -> None:
    streaming = scoring = 0.0
    for is_warm in (False, True, True):
        start = perf_counter()
        for path in (dataset / "stimuli").iterdir():
            for _ in rs.stream(path, "pct"):
                pass
        middle = perf_counter()
        rs.evaluate(dataset, ["pct"])
        streaming += is_warm * (middle - start) / 2
        scoring += is_warm * (perf_counter() - middle) / 2
    ratio = against(scoring / streaming, 2, at_most=True)
    print(f"Streaming {streaming:.1f} s, evaluating {scoring:.1f} s: ratio {ratio}")

    with tempfile.TemporaryDirectory() as scratch:
        frames = rs.evaluate(repeated(dataset, Path(scratch), 10), ["pct"]).frames
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Ten times the set, {frames} frames: peak MB {against(peak, 1000, at_most=True)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
