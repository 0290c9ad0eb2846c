"""`predict --model pct` on a minute of video, against just decoding it: predict.py CLIP

The clip is repeated to a minute without being encoded again. Needs the ffmpeg program.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from shared import COMMAND, against, race_commands

FFMPEG = "ffmpeg", "-v", "error", "-nostdin"


def main(clip: Path, minute: Path) -> None:
    repeat = "-stream_loop", "-1", "-i", clip, "-t", "60", "-an", "-c", "copy", minute
    subprocess.run([*FFMPEG, *repeat], check=True)
    commands = {
        "ffmpeg": [*FFMPEG, "-i", minute, "-f", "null", "-"],
        "pct": [*COMMAND, "predict", minute, "--model", "pct"],
        "default": [*COMMAND, "predict", minute],
    }
    seconds = race_commands(commands)
    print(", ".join(f"{name} {time:.2f} s" for name, time in seconds.items()))
    print("pct, times ffmpeg:", against(seconds["pct"] / seconds["ffmpeg"], 1.3, at_most=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch, "minute.mp4"))
