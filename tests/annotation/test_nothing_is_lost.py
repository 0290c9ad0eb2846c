import os
import resource
import signal
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.ffmpeg import av

import media
import scenes


def names():
    return sorted(path.name for path in Path().iterdir())


def moving(count):
    return [np.roll(scenes.texture(0), step, 1) for step in range(count)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
@pytest.mark.parametrize("into_the_packet", [0, 40])
def test_a_cut_off_file_keeps_what_was_read(cli, suffix, into_the_packet):
    faststart = {"movflags": "faststart"} if suffix == "mp4" else None
    whole = media.write_video(
        f"whole.{suffix}", moving(40), options={"bf": "0"}, container_options=faststart
    )
    Path(f"half.{suffix}").write_bytes(
        whole.read_bytes()[: media.packet_starts(whole)[20] + into_the_packet]
    )
    status, _, err = cli("annotate", f"half.{suffix}", "-o", "out.mp4", "--points", "p.csv")
    kept = len(media.read_video("out.mp4")[0])
    assert status == 3 and f"of 1.33 s ({kept} frames)" in err
    assert kept in (20, 21) and len(media.read_points("p.csv")) == kept


def test_damage_in_the_middle_is_reported_and_the_rest_is_read(cli):
    path = media.write_video("in.mp4", moving(40), options={"g": "10", "bf": "0"})
    data, starts = bytearray(path.read_bytes()), media.packet_starts(path)
    data[starts[14] : starts[16]] = bytes(starts[16] - starts[14])
    path.write_bytes(data)
    status, _, err = cli("annotate", path, "-o", "out.mp4")
    assert status == 3 and "damaged" in err
    assert media.read_video("out.mp4")[0][-1] == pytest.approx(39 / 30)


def without_index():
    data = media.write_video("whole.mp4").read_bytes()
    Path("whole.mp4").unlink()
    return data[: data.rindex(b"moov") - 4]


def sound_only():
    with av.open("song.m4a", "w") as file:
        file.mux(media.beep(file.add_stream("aac", 48_000, layout="stereo"), 0, 1))
    data = Path("song.m4a").read_bytes()
    Path("song.m4a").unlink()
    return data


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"These are notes.\n", "text"),
        (lambda: bytes(range(256)) * 9, "not a video"),
        (without_index, "no index"),
        (sound_only, "only audio"),
    ],
)
def test_an_unusable_file_names_its_cause_and_leaves_nothing(cli, content, cause):
    Path("bad.mp4").write_bytes(content())
    status, out, err = cli("annotate", "bad.mp4", "--points", "p.csv", "--maps", "maps")
    assert (status, out, names()) == (1, "", ["bad.mp4"])
    assert cause in err and len(err.splitlines()) == 1


@pytest.mark.parametrize("taken", ["out.mp4", "p.csv", "m.npy"])
def test_nothing_is_replaced_without_overwrite(cli, clip, taken):
    Path(taken).write_text("mine")
    command = "annotate", clip, "-o", "out.mp4", "--points", "p.csv", "--maps", "m.npy"
    status, _, err = cli(*command)
    assert status == 1 and "--overwrite" in err and Path(taken).read_text() == "mine"
    assert cli(*command, "--overwrite")[0] == 0
    assert names() == ["clip.mp4", "m.npy", "out.mp4", "p.csv"] and Path(taken).stat().st_size > 100


@pytest.mark.parametrize(
    "output", ["in.partial.mp4", "./in.partial.mp4", "soft.mp4", "hard.mp4", "in.mp4"]
)
def test_the_input_is_never_replaced(cli, output):
    path = media.write_video("in.partial.mp4")
    before = path.read_bytes()
    Path("soft.mp4").symlink_to(path)
    os.link(path, "hard.mp4")
    status, _, err = cli("annotate", path, "-o", output, "--overwrite")
    assert status == 1 and "also an input" in err and path.read_bytes() == before


def test_overwriting_maps_drops_old_maps_and_keeps_other_files(clip):
    rs.annotate(clip, "out.mp4", "pct", maps="maps")
    Path("maps/notes.png").write_text("mine")
    rs.annotate(clip, "out.mp4", "pct", maps="maps", end=0.05, overwrite=True)
    assert sorted(path.name for path in Path("maps").iterdir()) == [
        "000000.png",
        "000001.png",
        "notes.png",
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_whole_partial_files(spawn, number):
    process = spawn(
        "annotate", "demo", "--fps", 2000, "-o", "out.mp4", "--points", "p.csv", "--maps", "m.npy"
    )
    media.wait_for(
        lambda: Path("p.partial.csv").exists() and Path("p.partial.csv").stat().st_size > 500
    )
    process.send_signal(number)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 130 and "out.partial.mp4" in err and "Traceback" not in err
    assert names() == ["m.partial.npy", "out.partial.mp4", "p.partial.csv"]
    frames = len(media.read_video("out.partial.mp4")[0])
    assert frames == len(media.read_points("p.partial.csv")) == len(np.load("m.partial.npy")) > 5


def test_a_full_disk_ends_with_its_cause(spawn):
    rs.annotate("demo", "warm.mp4", end=0.1)  # so that the limit meets no compiler

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    process = spawn("annotate", "demo", "-o", "out.mp4", preexec_fn=limit)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1 and "cannot write out.mp4: File too large" in err
    assert "Traceback" not in err and not Path("out.mp4").exists()


def test_an_unwritable_place_is_refused(cli, clip):
    status, _, err = cli("annotate", clip, "-o", f"{clip}/out.mp4")
    assert status == 1 and "cannot write" in err


class FailingModel(rs.SaliencyModel):
    size = 16

    def __call__(self, image, time):
        return image[..., 0] * float(1 // int(time < 0.3))


class FailingSink(nullcontext):
    def write(self, frame, saliency):
        return 1 // (frame.index < 8)


@pytest.mark.parametrize("options", [{"model": FailingModel()}, {"sinks": [FailingSink()]}])
def test_a_users_exception_comes_through_and_the_work_is_kept(clip, options):
    with pytest.raises(ZeroDivisionError):
        rs.annotate(clip, "out.mp4", **options)
    assert names() == ["clip.mp4", "out.partial.mp4"]
    assert len(media.read_video("out.partial.mp4")[0]) == 9


@pytest.mark.parametrize("name", ["a.ts", "a.flv"])
def test_other_containers_are_called_cut_off_only_when_they_are(cli, name):
    sound = {"audio": ["aac"], "audio_seconds": 2}
    data = media.write_video(name, moving(40), **sound).read_bytes()
    assert cli("annotate", name, "-o", "whole.mp4", "--model", "pct")[0] == 0
    Path(name).write_bytes(data[: media.packet_starts(name)[25] + 101])
    assert cli("annotate", name, "-o", "half.mp4", "--model", "pct")[0] == 3
    assert len(media.read_video("half.mp4")[0]) >= 20
