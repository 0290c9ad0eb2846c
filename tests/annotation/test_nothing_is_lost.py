import errno
import io
import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.ffmpeg import av
from realtime_saliency.outputs.atomic import OutputFolder, atomic_outputs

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


@pytest.mark.parametrize("cause", ["another drive", "a parent that is not ours"])
def test_maps_need_nothing_outside_their_own_folder(monkeypatch, cause):
    folder = Path("mounted/out").resolve()
    folder.mkdir(parents=True)
    if cause == "another drive":
        monkeypatch.setattr(os.path, "ismount", lambda path: Path(path) == folder)
    else:
        monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != folder.parent)
    output = OutputFolder(folder)
    with atomic_outputs([output], overwrite=False):
        (output.begin() / "000000.png").write_text("a map")
        assert list(folder.parent.iterdir()) == [folder]
    assert [path.name for path in folder.iterdir()] == ["000000.png"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_leaves_whole_partial_files(spawn, name):
    process = spawn(
        "annotate", "demo", "--fps", 2000, "-o", "out.mp4", "--points", "p.csv", "--maps", "m.npy"
    )
    media.wait_for(
        lambda: Path("p.partial.csv").exists() and Path("p.partial.csv").stat().st_size > 500
    )
    process.send_signal(signal.Signals[name])
    _, err = process.communicate(timeout=60)
    assert process.returncode == 130 and "out.partial.mp4" in err and "Traceback" not in err
    assert names() == ["m.partial.npy", "out.partial.mp4", "p.partial.csv"]
    frames = len(media.read_video("out.partial.mp4")[0])
    assert frames == len(media.read_points("p.partial.csv")) == len(np.load("m.partial.npy")) > 5


def test_a_full_disk_ends_with_its_cause(spawn):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    rs.annotate("demo", "warm.mp4", end=0.1)  # so that the limit meets no compiler

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    process = spawn("annotate", "demo", "-o", "out.mp4", preexec_fn=limit)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 1 and "cannot write out.mp4: File too large" in err
    assert "Traceback" not in err and not Path("out.mp4").exists()
    assert media.frames_that_play("out.partial.mp4") > 5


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


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm"])
def test_a_second_run_is_refused_and_after_kill_9_the_partial_file_plays(cli, spawn, suffix):
    source = media.write_video("in.mp4", [scenes.square((64, 48))] * 3000, audio=["aac"])
    command = "annotate", source, "-o", f"out.{suffix}", "--model", "pct"
    process = spawn(*command, "--points", "-")  # It waits once the pipe is full.
    for _ in range(90):
        process.stdout.readline()
    status, _, err = cli(*command, "--overwrite")
    assert status == 1 and f"another run is writing out.{suffix}" in err
    process.kill()
    process.wait()
    assert media.frames_that_play(f"out.partial.{suffix}") > 30
    assert cli(*command, "--end", 0.1)[0] == 0 and names() == ["in.mp4", f"out.{suffix}"]


def test_the_first_of_two_runs_is_whole(cli, clip):
    class SecondRun(nullcontext):
        def write(self, frame, saliency):
            if frame.index == 10:
                self.outcomes = rs.annotate_batch([clip], model="pct")

    rs.annotate(clip, model="pct", sinks=[second := SecondRun()])
    assert "another run" in second.outcomes[0].message
    assert len(media.read_video("clip.saliency.mp4")[0]) == 30


def test_a_closed_pipe_does_not_stop_the_video(spawn, clip):
    process = spawn("annotate", clip, "-o", "out.mp4", "--model", "pct", "--points", "-")
    process.stdout.close()
    assert process.wait(60) == 0 and len(media.read_video("out.mp4")[0]) == 30


def test_a_closed_pipe_as_windows_reports_it(cli, clip, monkeypatch):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Closed(Path("pipe").open("wb")) as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert cli("predict", clip, "--model", "pct")[0] == 0
        assert cli("annotate", clip, "--model", "pct", "--points", "-")[0] == 0
    assert len(media.read_video("clip.saliency.mp4")[0]) == 30


def test_an_output_that_a_player_holds_leaves_the_finished_file_named(cli, clip, monkeypatch):
    def replace(path, target):
        if Path(target).name == "out.mkv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return os.replace(path, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    status, _, err = cli("annotate", clip, "-o", "out.mkv", "--model", "pct")
    assert status == 1 and "The finished work is in out.partial.mkv" in err
    assert len(media.read_video("out.partial.mkv")[0]) == 30


def test_files_are_told_apart_on_a_drive_that_numbers_them_all_0(cli, clip, monkeypatch):
    def unnumbered(stat):
        def call(*arguments, **options):
            mode, _, *rest = stat(*arguments, **options)
            return os.stat_result((mode, 0, *rest))

        return call

    Path("out.mp4").touch()
    rs.annotate(clip, "warm.mp4", "pct")
    monkeypatch.setattr(os, "stat", unnumbered(os.stat))
    monkeypatch.setattr(os, "fstat", unnumbered(os.fstat))
    statuses = [
        cli("annotate", clip, "-o", name, "--model", "pct", "--overwrite")[0]
        for name in ("out.mp4", clip)
    ]
    assert statuses == [0, 1]


@pytest.mark.parametrize(
    ("name", "cause"), [("l.mp4", "it is text"), ("l.ffconcat", "an input"), ("l.txt", "an input")]
)
def test_a_file_that_a_list_names_is_never_replaced(cli, clip, name, cause):
    before = clip.read_bytes()
    Path(name).write_text(f"ffconcat version 1.0\nfile '{clip}'\n")
    status, _, err = cli("annotate", name, "-o", clip, "--overwrite")
    assert status == 1 and cause in err and clip.read_bytes() == before


def test_a_playlists_pieces_are_inputs_and_it_still_plays(cli):
    media.write_video("a.ts")
    Path("p.m3u8").write_text(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n"
    )
    Path("top.m3u8").write_text("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\np.m3u8\n")
    os.link("a.ts", "same.mp4")
    assert "an input" in cli("annotate", "top.m3u8", "-o", "same.mp4", "--overwrite")[2]
    assert rs.annotate("top.m3u8", model="pct").frames == 30
