"""Start-up, one photograph and a whole folder: photographs.py FOLDER_OF_JPEGS"""

import os
import sys
import tempfile
from pathlib import Path

from shared import COMMAND, against, race_commands

FLOOR = """
import cv2, av, numba

@numba.njit(cache=True)
def double(x):
    return 2 * x

double(1)
"""


def main(photographs: list[Path], folder: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "cache")
    one = [*COMMAND, "annotate", photographs[0], "-o", folder / "one.jpg", "--overwrite"]
    print("First run ever, s:", against(race_commands({"": one}, 1)[""], 15, at_most=True))

    (folder / "floor.py").write_text(FLOOR)
    floor, help_ = [sys.executable, folder / "floor.py"], [*COMMAND, "--help"]
    seconds = race_commands({"floor": floor, "one": one, "help": help_}, 7)
    ratio = against(seconds["one"] / seconds["floor"], 2, at_most=True)
    print(f"One photograph: {seconds['one']:.2f} s; times the imports and one kernel: {ratio}")
    print(f"--help: {seconds['help']:.2f} s")

    batch = [*COMMAND, "annotate", photographs[0].parent, "-o", folder / "out", "--overwrite"]
    seconds = race_commands({"one job": [*batch, "--jobs", 1], "default": batch})
    for name, time in seconds.items():
        print(f"{len(photographs)} photographs, {name}: {time:.1f} s")
    print("The default on two cores gains", against(seconds["one job"] / seconds["default"], 1.7))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sorted(Path(sys.argv[1]).glob("*.jpg")), Path(scratch))
