"""Small video files as devices save them, and ways to read ours back."""

import csv
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np

from realtime_saliency.libraries.ffmpeg import av

import scenes

BEEP_AT = 0.5  # seconds; the sound is silent until then


def write_video(
    path,
    images=None,
    *,
    codec="libx264",
    pixels="yuv420p",
    rate=30,
    times=None,
    audio=(),
    audio_seconds=None,
    matrix="itu601",
    options=None,
    container_options=None,
    prepare=lambda stream: None,
    container_format=None,
):
    images = [scenes.square()] * 30 if images is None else images
    times = times or [Fraction(index) / rate for index in range(len(images))]
    options = (
        {"crf": "14", "preset": "veryfast", **(options or {})} if codec == "libx264" else options
    )
    name = f"file:{Path(path).absolute()}"
    with av.open(name, "w", container_format, container_options=container_options) as file:
        video = file.add_stream(codec, rate, options)
        first = images[0]
        size = first.shape[1::-1] if isinstance(first, np.ndarray) else (first.width, first.height)
        encoder = video.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = *size, pixels
        prepare(video)
        tracks = [file.add_stream(each, 48_000, layout="stereo") for each in audio]
        for track, language in zip(tracks, ("eng", "fra"), strict=False):
            track.metadata["language"] = language
        file.start_encoding()
        packets = []
        for image, when in zip(images, times, strict=True):
            frame = image
            if isinstance(image, np.ndarray):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
                frame = frame.reformat(format=pixels, dst_colorspace=matrix)
            frame.pts, frame.time_base = round(when * rate), 1 / Fraction(rate)
            packets += video.encode(frame)
        packets += video.encode()
        for track in tracks:
            packets += beep(track, times[0], audio_seconds or times[-1] - times[0] + 1 / rate)
        file.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return Path(path)


def beep(track, start, seconds):
    clock = np.arange(round(seconds * 48_000)) / 48_000
    wave = (0.5 * np.sin(2 * np.pi * 880 * clock) * (clock >= BEEP_AT)).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]), "fltp", "stereo")
    frame.rate, frame.pts, frame.time_base = 48_000, round(start * 48_000), Fraction(1, 48_000)
    return track.encode(frame) + track.encode()


def read_video(path):
    """The frames' times and pictures."""
    with av.open(f"file:{Path(path).absolute()}") as file:
        frames = list(file.decode(video=0))
        return [frame.time for frame in frames], [f.to_ndarray(format="bgr24") for f in frames]


def read_lumas(path):
    with av.open(str(path)) as file:
        return [frame.to_ndarray()[: frame.height] for frame in file.decode(video=0)]


def read_sound(path):
    """For each track, when its beep starts and when it ends, counted from the first picture."""
    zero, results = read_video(path)[0][0], []
    with av.open(str(path)) as file:
        count = len(file.streams.audio)
    for index in range(count):
        with av.open(str(path)) as file:
            frames = list(file.decode(audio=index))
        mono = av.AudioResampler("fltp", "mono")
        wave = np.hstack([out.to_ndarray()[0] for frame in frames for out in mono.resample(frame)])
        start, rate = frames[0].time - zero, frames[0].rate
        results.append((start + np.argmax(np.abs(wave) > 0.1) / rate, start + len(wave) / rate))
    return results


def read_points(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def packet_starts(path):
    with av.open(str(path)) as file:
        return [packet.pos for packet in file.demux(video=0) if packet.size]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def frames_that_play(path):
    """Up to the first packet that is cut short."""
    count = 0
    with av.open(str(path)) as file, suppress(av.InvalidDataError):
        for _ in file.decode(video=0):
            count += 1
    return count
