import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.outputs.naming import distinct_stems

import media
import scenes


@pytest.fixture
def folder():
    Path("in").mkdir()
    media.write_video("in/a.mp4")
    media.write_video("in/a.mov")
    cv2.imwrite("in/b.jpg", scenes.square())
    Path("in/notes.txt").write_text("not a picture")
    return Path("in")


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_one_bad_file_does_not_stop_the_rest_and_a_second_run_skips(cli, folder):
    Path("in/bad.mp4").touch()
    status, out, err = cli("annotate", folder, "-o", folder, "--jobs", 2)
    assert status == 1 and "bad.mp4: the file is empty" in err and "3 done, 1 failed" in err
    assert out.split() == ["in/a.mov.saliency.mp4", "in/a.mp4.saliency.mp4", "in/b.saliency.jpg"]

    Path("in/bad.mp4").unlink()
    Path("in/a.mp4.saliency.mp4").rename("in/a.mp4.saliency.partial.mp4")
    status, out, err = cli("annotate", folder, "-o", folder)
    assert (status, out.split()) == (0, ["in/a.mp4.saliency.mp4"]) and "1 done, 2 skipped" in err


def test_points_and_maps_are_named_likewise(folder):
    rs.annotate_batch(["in/a.mp4", "in/b.jpg"], "out", "pct", points="points.jsonl", maps="maps")
    assert names("out") == [
        "a.saliency.jsonl",
        "a.saliency.mp4",
        "b.saliency.jpg",
        "b.saliency.jsonl",
    ]
    assert names("maps") == ["a.saliency", "b.saliency.png"] and len(names("maps/a.saliency")) == 30


def test_two_inputs_never_share_an_output():
    paths = ["x/a.jpg", "y/a.jpg", "y/a.png", "y/b.jpg", "y/B.jpg", "y/c.jpg"]
    stems = distinct_stems(list(map(Path, paths)))
    assert len({stem.casefold() for stem in stems}) == len(paths)
    assert stems[:3] + stems[5:] == ["x_a.jpg", "y_a.jpg", "a.png", "c"]


def test_a_wrong_option_is_one_error(cli, folder):
    assert cli("annotate", folder, "-o", "one.mp4")[0] == 2
    assert cli("annotate", folder, "--opacity", 7)[0] == 2
    assert names(".") == ["in"]


@contextmanager
def dask():
    from distributed import Client

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with Client(**options) as client:
        yield client.get_executor(pure=False)


@pytest.mark.parametrize(
    "pool", [lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")), dask]
)
def test_any_executor_runs_the_batch(folder, pool):
    with pool() as executor:
        outcomes = rs.annotate_batch(folder, "out", "pct", executor=executor)
    assert [outcome.status for outcome in outcomes] == ["done"] * 3
    assert len(media.read_video(outcomes[0].output)[0]) == 30


def test_the_tree_is_kept_and_outputs_inside_it_are_no_inputs(cli):
    Path("in/x/y").mkdir(parents=True)
    for name in ("a.jpg", "x/a.jpg", "x/y/a.png"):
        cv2.imwrite(f"in/{name}", scenes.square())
    Path("in/x/y/back").symlink_to(Path("in").absolute())
    status, _, err = cli("annotate", "in", "-o", "flat", "--model", "pct")
    assert (status, names("flat")) == (0, ["a.saliency.jpg"]) and "--recursive" in err
    command = "annotate", "in", "-o", "in/out", "--model", "pct", "--recursive", "--points", "p.csv"
    status, out, _ = cli(*command)
    stems = ["in/out/a.saliency.jpg", "in/out/x/a.saliency.jpg", "in/out/x/y/a.saliency.png"]
    assert (status, out.split()) == (0, stems) and Path("in/out/x/y/a.saliency.csv").exists()
    assert cli(*command)[2].endswith("3 skipped\n")


def test_every_file_is_done_or_named(cli, folder):
    long = "x" * 250 + ".jpg"
    for name in ("photo.mpo", "bare", long):
        shutil.copy("in/b.jpg", folder / name)
    Path("in/a.mov").rename("in/video.dat")
    Path("in/loop.jpg").symlink_to("loop.jpg")
    Path("in/gone.png").symlink_to("nowhere")
    status, out, err = cli("annotate", folder, "y" * 300, "-o", "out", "--model", "pct")
    assert status == 1 and "5 done, 4 failed" in err and len(names("out")) == 5
    assert [Path(name).name.split(".")[0] for name in out.split()] == [
        "a",
        "b",
        "bare",
        "photo",
        "video",
    ]
    assert all(name in err for name in ("notes.txt", "loop.jpg", "gone.png", long, "y" * 300))


def test_a_pattern_is_expanded_where_the_shell_does_not(cli, folder):
    Path("in").rename("in [1]")
    status, out, _ = cli("annotate", "in [1]/*.m??", "--model", "pct")
    assert (status, out.split()) == (0, ["a.mov.saliency.mp4", "a.mp4.saliency.mp4"])


def test_fps_applies_to_the_folders_of_a_batch(cli, folder):
    assert cli("annotate", folder, "in/a.mp4", "--fps", 5, "--model", "pct")[0] == 0
    assert [len(media.read_video(f"{n}.saliency.mp4")[0]) for n in ("in", "a")] == [1, 30]
