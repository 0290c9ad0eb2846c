"""A loss is reported even where FFmpeg passes over it, and a whole file is never called damaged."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.sources.opening import open_file

import media
import scenes

COUNT = 50
FRAMES = [scenes.noisy(scenes.square((96, 64)), 20, seed) for seed in range(COUNT)]
X264 = {"options": {"g": "5", "bf": "0"}}
LIVE = {"live": "1", "cluster_time_limit": "200"}
KINDS = {
    "a.ts": X264,
    "a.m2ts": X264,
    "a.flv": X264,
    "a.gif": {"codec": "gif", "pixels": "rgb8"},
    "a.ogv": {"codec": "libvpx", "container_options": {"page_duration": "100000"}},
    "a.wmv": {"codec": "wmv2", "options": {"qmax": "2"}},
    "a.y4m": {"codec": "wrapped_avframe"},
    "a.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "intra.mkv": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "browser.webm": {"codec": "libvpx", "container_options": LIVE},
    "fragments.mp4": X264 | {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
}


def count(name, change=lambda data: data, **options):
    path = media.write_video(name, FRAMES, rate=25, **KINDS[name], **options)
    path.write_bytes(change(path.read_bytes()))
    return len(list(open_file(path)))


@pytest.mark.parametrize("name", KINDS)
def test_a_whole_file_is_whole(name):
    assert count(name) == COUNT


@pytest.mark.parametrize("name", ["a.ts", "a.m2ts", "a.gif", "browser.webm", "fragments.mp4"])
@pytest.mark.parametrize("padding", [64, 100_000])
def test_padding_is_no_damage(name, padding):
    assert count(name, lambda data: data + bytes(padding)) == COUNT


@pytest.mark.parametrize("name", ["a.ts", "a.flv", "intra.mkv", "browser.webm"])
def test_a_variable_rate_is_no_damage(name):
    times = np.cumsum([Fraction(1 + 20 * (index % 7 == 6), 25) for index in range(COUNT)])
    assert count(name, times=list(times)) == COUNT


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_is_reported(name):
    with pytest.raises(rs.InputEndedEarly):
        count(name, lambda data: data[: len(data) * 55 // 100 | 1])


@pytest.mark.parametrize("name", [name for name in KINDS if name not in ("a.mjpeg", "a.y4m")])
def test_a_hole_is_reported(name):
    def with_a_hole(data):
        start, length = len(data) // 2, len(data) // 8
        return data[:start] + bytes(length) + data[start + length :]

    with pytest.raises(rs.InputEndedEarly):
        count(name, with_a_hole)


def test_a_cut_dv_tape_is_reported():
    path = media.write_video("a.dv", [scenes.square((720, 576))] * 3, codec="dvvideo", rate=25)
    assert len(list(open_file(path))) == 3
    Path("a.dv").write_bytes(path.read_bytes()[:-9000])
    with pytest.raises(rs.InputEndedEarly):
        list(open_file(path))
