"""A batch skips a file only if this input was finished with these options."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest

import realtime_saliency as rs
from realtime_saliency.jobs.settings import Settings, digest_of_options
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.outputs.marks import read_mark

import media
import scenes


def again(**options):
    (outcome,) = rs.annotate_batch("in", "out", **{"model": "pct", **options})
    return outcome.status, outcome.message


@pytest.fixture(autouse=True)
def folder():
    Path("in").mkdir()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp", "ppm", "mp4"])
def test_another_file_of_the_same_name_is_not_taken_as_finished(suffix):
    statuses = []
    for seed in (0, 0, 1):  # They differ only in the middle.
        image = np.pad(scenes.texture(seed), ((100, 100), (0, 0), (0, 0)))
        path = f"in/a.{suffix}"
        media.write_video(path, [image]) if suffix == "mp4" else cv2.imwrite(path, image)
        statuses.append(again())
    assert [status for status, _ in statuses] == ["done", "skipped", "failed"]
    assert "another file" in statuses[-1][1]


@pytest.mark.parametrize(
    "other",
    [
        {"end": 0.05},
        {"model": "sr"},
        {"view": "heatmap"},
        {"quality": "low"},
        {"top": 2},
        {"prior": np.uint8([[0, 255]])},
    ],
    ids=lambda other: min(other),
)
def test_work_with_other_options_is_named_and_kept(other):
    media.write_video("in/a.mp4", [scenes.square()] * 4)
    assert [again(**other)[0] for _ in range(2)] == ["done", "skipped"]
    before = Path("out/a.saliency.mp4").read_bytes()
    status, message = again()
    assert status == "failed" and "other options" in message
    assert Path("out/a.saliency.mp4").read_bytes() == before
    assert [again(overwrite=True)[0], again()[0]] == ["done", "skipped"]


def test_options_count_by_meaning_and_files_by_content():
    cv2.imwrite("in/a.png", scenes.square())
    cv2.imwrite("prior.png", np.uint8([[0, 255]]))
    assert again(model=None, prior="prior.png")[0] == "done"
    shutil.copy("prior.png", "copy.png")
    same = {"model": "fused", "prior": Path("copy.png"), "start": 0, "center_bias": 0}
    assert again(**same)[0] == "skipped"
    cv2.imwrite("copy.png", np.uint8([[255, 0]]))
    assert again(**same)[0] == "failed"


def test_a_model_object_counts_by_its_attributes():
    class Channel(rs.SaliencyModel):
        size = 32

        def __init__(self, number):
            self.number = number

        def __call__(self, image, time):
            self.last = image
            return image[..., self.number] * 1.0

    cv2.imwrite("in/a.png", scenes.square())
    red = Channel(2)
    statuses = [again(model=model)[0] for model in (red, red, Channel(2), Channel(0))]
    assert statuses == ["done", "skipped", "skipped", "failed"]


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_model_object_counts_by_weights_deep_inside_it(library):
    def model(weight):
        if library == "numpy":
            network = {"blocks": [{"layers": [{"weight": np.full(3, weight)}]}]}
        else:
            nn = pytest.importorskip("torch.nn")
            network = nn.Sequential(nn.Sequential(nn.Linear(1, 1, bias=False)))
            nn.init.constant_(network[0][0].weight, weight)
        owner = SimpleNamespace(network=network, dtype=np.float32)
        owner.itself = owner
        return digest_of_options(Settings(owner))

    assert model(1.0) == model(1.0) != model(2.0)


@pytest.mark.parametrize("share", [0, 0.5])
def test_an_empty_or_shortened_output_is_not_finished(share):
    media.write_video("in/a.mp4")
    again()
    output = Path("out/a.saliency.mp4")
    os.truncate(output, size := int(output.stat().st_size * share))
    assert again()[0] == "failed" and output.stat().st_size == size


def test_a_cut_off_input_never_counts_as_finished():
    path = media.write_video("in/a.mkv")
    os.truncate(path, media.packet_starts(path)[20])
    assert [again()[0] for _ in range(2)] == ["ended early"] * 2


def test_points_from_another_run_are_noticed_and_missing_ones_are_made():
    media.write_video("in/a.mp4")
    again(points="p.csv", end=0.1)
    again(overwrite=True)
    status, message = again(points="p.csv")
    assert status == "failed" and "a.saliency.csv was not made with" in message
    Path("out/a.saliency.csv").unlink()
    assert [again(points="p.csv")[0] for _ in range(2)] == ["done", "skipped"]
    assert len(media.read_points("out/a.saliency.csv")) == 30


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp", "mp4", "mkv", "webm"])
def test_a_marked_file_reads_as_any_other(suffix):
    cv2.imwrite("a.png", scenes.square())
    output = rs.annotate("a.png", f"out.{suffix}", "pct").output
    assert read_mark(output).is_whole
    assert [frame.image.shape for frame, _ in rs.stream(output, "pct")] == [(240, 320, 3)]
    if suffix == "png":
        with PIL.Image.open(output) as picture:
            assert picture.text["Comment"].startswith("realtime-saliency annotate")
