"""`predict --model pct` on a minute of video, against just decoding it: predict.py CLIP

The clip is repeated to a minute without being encoded again. Needs the ffmpeg program.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from realtime_saliency.sources.opening import open_source

from shared import COMMAND, against, race_commands

FFMPEG = "ffmpeg", "-v", "error", "-nostdin"


def main(clip: Path, minute: Path) -> None:
    # A count, since a copy of a stream with no timestamps would never reach a time limit.
    again = max(round(60 / open_source(clip).info.duration) - 1, 0)
    repeat = "-stream_loop", str(again), "-i", clip, "-an", "-c", "copy", minute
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
        main(clip := Path(sys.argv[1]), Path(scratch, f"minute{clip.suffix}"))
