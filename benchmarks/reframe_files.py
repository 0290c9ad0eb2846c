"""`reframe` as a whole process: its speed, fidelity and memory. reframe_files.py CLIP [PYTHON]

CLIP is upright, with square pixels. PYTHON is that of an environment with pyautoflip 0.2.1, which
is left out without it. Needs the ffmpeg program, and Linux for the peak memory.
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from realtime_saliency.reframing.job import COMPRESSION
from realtime_saliency.reframing.shapes import Aspect, Box
from realtime_saliency.sources.opening import open_source

from files import peak_megabytes
from shared import COMMAND, against, race_commands

# Its detectors' weights are downloads, so stand-ins find no faces. That only makes it faster.
PYAUTOFLIP = """
import sys
from unittest.mock import MagicMock
for name in "insightface insightface.app mediapipe mediapipe.tasks mediapipe.tasks.python".split():
    sys.modules[name] = MagicMock()
sys.modules["insightface.app"].FaceAnalysis().get.return_value = []
import pyautoflip
pyautoflip.reframe_video(*sys.argv[1:], "9:16", detection_method="saliency")
"""
FFMPEG = ("ffmpeg", "-y")


def fixed_crop(clip: Path, box: Box, options: dict[str, str], output: Path) -> list[object]:
    flags = [word for name, value in options.items() for word in (f"-{name}", value)]
    video = "-vf", crop_filter(box), "-fps_mode", "passthrough", "-c:v", "libx264"
    return [*FFMPEG, "-i", clip, *video, *flags, output]


def crop_filter(box: Box) -> str:
    return f"crop={box.width}:{box.height}:{box.x}:{box.y}"


def luma_psnr(encoded: Path, clip: Path, box: Box) -> float:
    graph = f"[0]settb=1,setpts=N[a];[1]{crop_filter(box)},settb=1,setpts=N[b];[a][b]psnr"
    command = [*FFMPEG, "-i", encoded, "-i", clip, "-lavfi", graph, "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"PSNR y:([\d.]+)", log)[-1])


def speed(clip: Path, box: Box, folder: Path, peer: str | None) -> None:
    commands = {
        "reframe": [*COMMAND, "reframe", clip, "--overwrite", "-o", folder / "ours.mp4"],
        "ffmpeg": fixed_crop(clip, box, COMPRESSION["normal"].x264, folder / "ffmpeg.mp4"),
    }
    if peer:
        commands["pyautoflip"] = [peer, "-c", PYAUTOFLIP, clip, folder / "peer.mp4"]
    for name, command in commands.items():  # and warm-up
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        megabytes = peak_megabytes(command)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{name}: {used:.1f} s of CPU, {megabytes:.0f} MB", flush=True)
    seconds = race_commands(commands)
    print(", ".join(f"{name} {time:.2f} s" for name, time in seconds.items()))
    print("Times ffmpeg's time:", against(seconds["reframe"] / seconds["ffmpeg"], 1.3, True))
    if peer:
        print("Times pyautoflip's speed:", against(seconds["pyautoflip"] / seconds["reframe"], 2))


def fidelity(clip: Path, box: Box, folder: Path) -> None:
    """Against x264's veryfast, whose size at our PSNR is interpolated between three qualities."""
    crops, output = folder / "crops.csv", folder / "fixed.mp4"
    crops.write_text(f"time,x,y,width,height\n0,{','.join(map(str, box))}\n")
    commands = [[*COMMAND, "reframe", clip, "--use-crops", crops, "-o", output]]
    for crf in ("21", "15", "9"):
        commands.append(fixed_crop(clip, box, {"preset": "veryfast", "crf": crf}, output))
    results = []
    for command in commands:
        race_commands({"once": command}, rounds=1)
        results.append((luma_psnr(output, clip, box), np.log(output.stat().st_size)))
    (psnr, log_size), *theirs = results
    ratio = np.exp(log_size - np.interp(psnr, *np.transpose(theirs)))
    print(f"Luma PSNR: {against(psnr, 42)}; times veryfast's size: {against(ratio, 1.3, True)}")


def memory(folder: Path) -> None:
    """One shot of an hour at 30 frames a second. It is small, since no frame is ever kept."""
    minute, hour = folder / "minute.mp4", folder / "hour.mp4"
    scene = "color=gray:320x180:30:60[a];color=red:30x30:30:60[b];[a][b]overlay=145+120*sin(t*PI/6)"
    for command in (
        ["-lavfi", scene, minute],
        ["-stream_loop", 59, "-i", minute, "-c", "copy", hour],
    ):
        race_commands({"once": [*FFMPEG, *command]}, rounds=1)
    megabytes = peak_megabytes([*COMMAND, "reframe", hour, "-o", folder / "hour.9x16.mp4"])
    assert (folder / "hour.9x16.mp4").exists()
    print("Peak MB in an hour:", against(megabytes, 500, at_most=True))


def main(clip: Path, folder: Path, peer: str | None = None) -> None:
    whole = Box(0, 0, *open_source(clip).size())
    width, height = Aspect(9, 16).largest_in(whole, 2)
    box = Box((whole.width - width) // 4 * 2, 0, width, height)
    speed(clip, box, folder, peer)
    fidelity(clip, box, folder)
    memory(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch), *sys.argv[2:])
