"""Start-up, one photograph and a thousand: photographs.py FOLDER_OF_JPEGS"""

import itertools
import os
import shutil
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

    (many := folder / "many").mkdir()
    for number, path in zip(range(1000), itertools.cycle(photographs)):
        shutil.copyfile(path, many / f"{number}.jpg")
    batch = [*COMMAND, "annotate", many, "-o", folder / "out", "--overwrite", "--jobs"]
    for jobs, time in race_commands({jobs: [*batch, jobs] for jobs in "12"}).items():
        print(f"1,000 photographs, --jobs {jobs}: {time:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sorted(Path(sys.argv[1]).glob("*.jpg")), Path(scratch))
