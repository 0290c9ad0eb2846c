"""`annotate` as a whole process, against OpenCV's script and a plain transcode: files.py CLIP

Needs the ffmpeg program, and Linux for the peak memory.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from realtime_saliency.sinks.formats import COMPRESSION, encoder_options

from shared import COMMAND, against, race_commands


def ffmpeg(clip: Path, output: Path, quality: str) -> list[object]:
    options = encoder_options("libx264", COMPRESSION[quality])
    flags = [word for name, value in options.items() for word in (f"-{name}", value)]
    return [
        "ffmpeg",
        "-y",
        "-i",
        clip,
        "-fps_mode",
        "passthrough",
        "-c:v",
        "libx264",
        *flags,
        output,
    ]


def luma_psnr(encoded: Path, clip: Path) -> float:
    graph = "[0]setpts=N/TB[a];[1]setpts=N/TB[b];[a][b]psnr"
    command = ["ffmpeg", "-i", encoded, "-i", clip, "-lavfi", graph, "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"PSNR y:([\d.]+)", log)[-1])


def peak_megabytes(command: list[object]) -> float:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return os.wait4(subprocess.Popen(list(map(str, command)), **quiet).pid, 0)[2].ru_maxrss / 1024


def main(clip: Path, folder: Path) -> None:
    def annotate(name: str, *flags: str) -> list[object]:
        return [*COMMAND, "annotate", clip, "--overwrite", "-o", folder / f"{name}.mp4", *flags]

    script = Path(__file__).with_name("opencv_loops.py")
    commands = {
        "opencv": [sys.executable, script, clip, folder / "opencv.mp4"],
        "ffmpeg": ffmpeg(clip, folder / "ffmpeg.mp4", "normal"),
        "pct": annotate("pct", "--model", "pct"),
        "fused": annotate("fused"),
        "low": annotate("low", "--quality", "low"),
        "high": annotate("high", "--quality", "high"),
    }
    memory = {name: peak_megabytes(command) for name, command in commands.items()}  # and warm-up
    seconds = race_commands(commands)
    print("| Run | s | Times OpenCV's speed | Share of ffmpeg's | MB written | Peak MB |")
    print("|---|---|---|---|---|---|")
    for name, time in seconds.items():
        speed, share = seconds["opencv"] / time, seconds["ffmpeg"] / time
        ratios = f"{speed:.2f} | {share:.2f}"
        if name in ("pct", "fused"):
            ratios = f"{against(speed, 2)} | {against(share, 0.85 if name == 'fused' else 0.8)}"
        size = (folder / f"{name}.mp4").stat().st_size / 1e6
        print(f"| {name} | {time:.2f} | {ratios} | {size:.1f} | {memory[name]:.0f} |")
    for quality in ("low", "normal", "high"):
        race_commands({quality: ffmpeg(clip, folder / "plain.mp4", quality)}, rounds=1)
        print(f"{quality}: luma PSNR {luma_psnr(folder / 'plain.mp4', clip):.1f} dB, undrawn")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
