"""Rendering crops that a person has edited or typed."""

from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.opencv import cv2

import media
import scenes

HEADER = "time,x,y,width,height\n"


def rendered(text, source="clip.mp4", **options):
    Path("typed.csv").write_text(text, encoding="utf-8")
    return rs.reframe(source, use_crops="typed.csv", overwrite=True, **options)


@pytest.fixture
def clip():
    return media.write_video("clip.mp4", [scenes.texture(0)] * 11, rate=10)


def test_written_crops_render_the_same_video_with_no_model(monkeypatch):
    images = [scenes.square(at=(0.2 + index / 50, 0.5)) for index in range(30)]
    media.write_video("in.mp4", images, rate=10)
    planned = rs.reframe("in.mp4", "a.mp4", "pct", crops="crops.csv")
    monkeypatch.delattr(rs.Predictor, "__init__")
    monkeypatch.delattr(rs.Predictor, "__call__")
    again = rs.reframe("in.mp4", use_crops="crops.csv", crops="again.csv")
    assert np.ptp(planned.boxes[:, 0]) > 80 and again.output == Path("in.9x16.mp4")
    assert Path("again.csv").read_text() == Path("crops.csv").read_text()
    assert np.array_equal(media.read_video("a.mp4")[1], media.read_video(again.output)[1])


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0.2,0,10,120,120\n0.6,100,30,120,120\n",
        HEADER + "0.6,100,30,120,120\n0.2,0,10,120,120",
        "Mine\n\nX;Y;Width (px);Height;Time;Note\n0;10;120;120;0,2;a\n\n100;30;120;120;0:00,6;\n",
        "frame,time,shot,x,y,width,height\n2,0.2,1,0,10,120,120\n,0.6,,100,30,120,120\n",
    ],
)
def test_a_typed_box_moves_between_rows_and_holds_outside_them(clip, text):
    result = rendered(text)
    assert result.output == Path("clip.1x1.mp4")
    assert result.boxes[:, 0].tolist() == [0, 0, 0, 25, 50, 75, 100, 100, 100, 100, 100]
    whole, images = media.read_lumas(clip)[0], media.read_lumas(result.output)
    for image, (x, y, _, _) in zip(images, result.boxes.astype(int), strict=True):
        assert cv2.PSNR(image, whole[y : y + 120, x : x + 120]) > 42


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0,0,0,120,120\n0.3,0,0,120,120\n0.3,100,0,120,120\n",
        "shot," + HEADER + "1,0,0,0,120,120\n2,0.3,100,0,120,120\n",
        "frame," + HEADER + "0,0,0,0,120,120\n2,0.25,0,0,120,120\n,0.25,100,0,120,120\n",
        "frame," + HEADER + "0,0,0,0,120,120\n9,0.3,0,0,120,120\n5,0.3,100,0,120,120\n",
    ],
)
def test_a_repeated_time_or_a_new_shot_is_a_cut(clip, text):
    assert rendered(text).boxes[:, 0].tolist() == [0] * 3 + [100] * 8


def test_numbered_rows_outlast_a_spreadsheet_that_rounds_their_times():
    media.write_video("clip.mp4", [scenes.square()] * 12)
    rows = [f"{index},{index / 30:.1f},{10 * index},0,120,120\n" for index in range(12)]
    assert rendered("frame," + HEADER + "".join(rows)).boxes[:, 0].tolist() == [*range(0, 120, 10)]


@pytest.mark.parametrize(("time", "frame"), [("0.166667", 5), ("0.233333", 7), ("0.23", 7)])
def test_a_cut_moves_by_one_frame_when_its_time_is_edited(time, frame):
    media.write_video("clip.mp4", [scenes.square()] * 12)
    result = rendered(f"frame,shot,{HEADER}0,1,0,0,0,120,120\n6,2,{time},100,0,120,120\n")
    assert result.boxes[:, 0].tolist() == [0] * frame + [100] * (12 - frame)


def test_rows_numbered_from_one_apply_at_their_times():
    media.write_video("clip.mp4", [scenes.square()] * 12)
    rows = [f"{index + 1},{index / 30:.6f},{10 * index},0,120,120\n" for index in range(12)]
    assert rendered("frame," + HEADER + "".join(rows)).boxes[:, 0].tolist() == [*range(0, 120, 10)]


def middle_of_stripe(row):
    weights = np.abs(row - np.median(row)).clip(4) - 4
    return weights @ (np.arange(len(row)) + 0.5) / weights.sum()


@pytest.mark.parametrize(
    ("last", "size"), [("70,0,120,120", None), ("63,0,120,120", (480, 480)), ("80,0,80,80", None)]
)
def test_pans_and_zooms_place_light_and_colour_to_a_fraction_of_a_pixel(last, size):
    stripe = np.exp(-(((np.arange(320) + 0.5 - 130) / 5) ** 2))[:, None]
    image = np.tile(128 + stripe * (-100, -100, 100), (240, 1, 1)).astype(np.uint8)
    media.write_video("clip.mp4", [image] * 11, rate=10)
    result = rendered(f"{HEADER}0,60,0,120,120\n1,{last}\n", size=size, quality="high")
    with media.av.open(str(result.output)) as file:
        frames = [frame.to_ndarray(format="yuv444p") for frame in file.decode(video=0)]
    found = np.array([[middle_of_stripe(plane[40]) for plane in each[::2]] for each in frames])
    x, _, width, _ = result.boxes.T
    errors = found * (width / frames[0].shape[2])[:, None] - (130 - x)[:, None]
    assert np.ptp(errors, axis=0).max() < 0.3 and np.abs(errors[:, 0]).max() < 0.2
    assert len(set(x)) == 11


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,201,0,120,120", "line 3: the box 201,0,120,120 reaches outside the picture"),
        ("99,0,-1,120,120", "line 3: the box 0,-1,120,120 reaches outside the picture"),
        ("1,0,0,150,120", "line 3: the box 0,0,150,120 would be stretched"),
        ("1,0,0,0,0", "line 3: the box 0,0,0,0 is less than a pixel"),
        ("1,0,,120,120", "line 3: the box 0,,120,120 has no y"),
        ("-1,0,0,120,120", "line 3: the box 0,0,120,120 has a time before the start"),
        ("soon,0,0,120,120", "line 3: 'soon' is not a number"),
    ],
)
def test_a_bad_row_is_named_before_anything_is_written(cli, clip, row, cause):
    Path("typed.csv").write_text(f"{HEADER}0,0,0,120,120\n{row}\n")
    status, _, err = cli("reframe", clip, "--use-crops", "typed.csv")
    assert status == 1 and cause in err and len(list(Path().iterdir())) == 2


def test_boxes_must_have_the_shape_that_was_asked_for(clip):
    with pytest.raises(rs.InputError, match=r"line 2: .* shape is 9:16"):
        rendered(HEADER + "0,0,0,120,120\n", aspect="9:16")


@pytest.mark.parametrize(
    ("small", "large"), [((610, 260), (1920, 818)), ((1104, 460), (1920, 800))]
)
def test_an_unusual_shape_is_read_back_when_most_shots_are_inside_bars(small, large):
    """These are the crops that 2.35:1 and 2.4:1 give."""
    cv2.imwrite("wide.png", scenes.square((1920, 1080)))
    rows = [f"{time},0,0,{w},{h}\n" for time, (w, h) in enumerate([small, small, large])]
    output = rendered(HEADER + "".join(rows), "wide.png").output
    assert cv2.imread(str(output)).shape[1::-1] == large


def test_the_whole_inputs_crops_are_not_taken_for_an_excerpts(clip):
    text = HEADER + "0,0,0,120,120\n0.4,100,0,120,120\n"
    assert rendered(text, start=0.6).boxes[:, 0].tolist() == [0, 25, 50, 75, 100]
    with pytest.raises(rs.InputError, match="count from --start"):
        rendered(text + "1,0,0,120,120\n", start=0.6)


@pytest.mark.parametrize("start", [0.1, 0.2, 0.6])
@pytest.mark.parametrize("muxing", [{}, {"live": "1"}], ids=["stated length", "no stated length"])
def test_an_excerpt_takes_its_own_written_crops_and_not_the_whole_inputs(start, muxing):
    media.write_video("in.mkv", [scenes.square()] * 11, rate=10, container_options=muxing)
    rs.reframe("in.mkv", "whole.mp4", "pct", crops="whole.csv")
    part = rs.reframe("in.mkv", "part.mp4", "pct", crops="part.csv", start=start)
    assert np.array_equal(rs.reframe("in.mkv", use_crops="part.csv", start=start).boxes, part.boxes)
    with pytest.raises(rs.InputError, match="count from --start"):
        rs.reframe("in.mkv", "wrong.mp4", use_crops="whole.csv", start=start)
    assert not list(Path().glob("wrong*"))


def test_the_edited_file_is_never_replaced(clip):
    with pytest.raises(rs.OutputError, match="also an input"):
        rendered(text := HEADER + "0,0,0,120,120\n", crops="typed.csv")
    assert Path("typed.csv").read_text() == text


def test_a_frame_of_another_size_is_cropped_at_the_same_place_unstretched():
    images = scenes.square((320, 240)), scenes.square((640, 300))
    frames = (rs.Frame(image, index, index) for index, image in enumerate(images))
    boxes = rendered(HEADER + "0,180,0,120,120\n", frames).boxes
    assert boxes.tolist() == [[180, 0, 120, 120], [405, 0, 150, 150]]


@pytest.mark.parametrize(("rate", "time", "frame"), [(30, 0.07, 2), (30, 0.13, 4), (240, 0.05, 12)])
def test_a_cut_typed_to_a_hundredth_of_a_second_lands_on_its_frame(rate, time, frame):
    media.write_video("in.mp4", [scenes.square()] * 15, rate=rate)
    boxes = rendered(f"{HEADER}{time},0,0,120,120\n{time},100,0,120,120", "in.mp4").boxes
    assert boxes[:, 0].tolist() == [0] * frame + [100] * (15 - frame)
