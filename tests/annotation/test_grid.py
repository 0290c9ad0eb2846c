"""Several models at once."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.options import VIEWS
from realtime_saliency.overlay.ink import label_of
from realtime_saliency.sinks.grid import Grid

import media
import scenes

MODELS = ["pct", "center", "pft"]
FLAGS = [word for name in MODELS for word in ("--model", name)]


def test_each_panel_is_that_model_alone_under_its_name(cli):
    cv2.imwrite("a.png", image := scenes.square())
    assert cli("annotate", "a.png", *FLAGS)[0] == 0
    panels = [p for row in np.vsplit(cv2.imread("a.saliency.png"), 2) for p in np.hsplit(row, 2)]
    alone = [*(rs.Overlay().draw(image, rs.predict(image, name)) for name in MODELS), image]
    for panel, expected, name in zip(panels, alone, [*MODELS, "picture"], strict=True):
        np.testing.assert_array_equal(panel[24:, 2:], expected[24:, 2:])
        found = cv2.matchTemplate(
            panel[:24, :, 0], label_of(name, 14)[..., 1], cv2.TM_CCOEFF_NORMED
        )
        assert found.max() > 0.9


def test_no_model_loses_its_points_or_maps(clip):
    class Collector(nullcontext):
        def write(self, frame, saliency):
            self.last = saliency

    sink = Collector()
    rs.annotate(clip, "grid.mp4", MODELS, points="p.csv", maps="m.npy", sinks=[sink])
    rows = media.read_points("p.csv")
    for name in MODELS:
        rs.annotate(clip, f"{name}.mp4", name, points=f"{name}.csv", maps=f"{name}.npy")
        expected = [{"model": name, **row} for row in media.read_points(f"{name}.csv")]
        assert [row for row in rows if row["model"] == name] == expected
        np.testing.assert_array_equal(np.load(f"m.{name}.npy"), np.load(f"{name}.npy"))
        np.testing.assert_array_equal(sink.last.models[name].map, np.load(f"{name}.npy")[-1])
    assert sink.last.points == sink.last.models["pct"].points
    grid, alone = (media.read_video(name)[1][-1] for name in ("grid.mp4", "pft.mp4"))
    height, width = alone.shape[:2]
    assert np.abs(grid[height + 24 :, 4:width].astype(int) - alone[24:, 4:]).mean() < 2


def test_the_names_of_maps_and_what_a_batch_skips(cli):
    Path("in").mkdir()
    cv2.imwrite("in/a.png", scenes.square())
    assert cli("annotate", "in/a.png", "--maps", "one", *FLAGS)[0] == 0
    assert all(Path("one", name, "000000.png").exists() for name in MODELS)
    batch = "annotate", "in", "-o", "out", "--maps", "maps"
    assert cli(*batch, *FLAGS)[0] == 0
    assert set(Path("maps").iterdir()) == {Path(f"maps/a.{name}.saliency.png") for name in MODELS}
    assert "1 skipped" in cli(*batch, *FLAGS)[2]
    assert "other options" in cli(*batch, *FLAGS[:4])[2]


def test_live_records_the_grid_and_names_the_points(clip):
    rs.live(clip, MODELS[:2], window=False, seconds=0.3, points="p.csv", record="r.mp4")
    assert [row["model"] for row in media.read_points("p.csv")[:2]] == MODELS[:2]
    height, width = media.read_video(clip)[1][0].shape[:2]
    assert media.read_video("r.mp4")[1][0].shape[:2] == (height, 2 * width)


@pytest.mark.parametrize(
    ("picture", "count", "size"),
    [
        ((1920, 1080), 2, (1920, 540)),
        ((1920, 1080), 3, (1920, 1080)),
        ((3840, 2160), 4, (3840, 2160)),
        ((1080, 1920), 3, (1920, 1138)),
        ((1440, 9000), 3, (4320, 9000)),
    ],
)
def test_the_grid_suits_a_screen(picture, count, size):
    assert Grid(rs.Overlay(), count).size(picture) == size


@given(st.tuples(*[st.integers(1, 16384)] * 2), st.integers(2, 12), st.sampled_from(VIEWS))
def test_every_model_has_a_panel_inside_the_grid(picture, count, view):
    grid = Grid(rs.Overlay(view), count)
    boxes = np.array(grid.boxes(size := grid.size(picture), picture, count))
    assert len(boxes) >= count and boxes.min() >= 0 and not (boxes % 2).any()
    assert (boxes[:, :2] + boxes[:, 2:] <= size).all()


@pytest.mark.parametrize("models", [[], ["pct", "pct"], ["pct", "nope"]])
def test_a_wrong_list_is_refused(models):
    with pytest.raises(rs.OptionError):
        rs.annotate("demo", "out.mp4", models)
