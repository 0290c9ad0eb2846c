"""`reframe` as people run it."""

import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import realtime_saliency as rs
from realtime_saliency import interrupts
from realtime_saliency.libraries.ffmpeg import av
from realtime_saliency.libraries.opencv import cv2

import media
import scenes


def names():
    return sorted(path.name for path in Path().iterdir())


def red_middle(image):
    """Where the red square is, as shares of the width and the height."""
    rows, columns = np.nonzero((image[..., 2] > 170) & (image[..., 1] < 70))
    return columns.mean() / image.shape[1], rows.mean() / image.shape[0]


def test_a_video_is_cropped_around_its_subject_and_keeps_its_sound(cli, clip):
    status, out, _ = cli("reframe", clip, "--crops", "crops.csv")
    times, images = media.read_video("clip.9x16.mp4")
    assert (status, out) == (0, "clip.9x16.mp4\n")
    assert times == pytest.approx(np.arange(30) / 30) and images[0].shape == (240, 136, 3)
    assert red_middle(images[0]) == pytest.approx((0.5, 0.25), abs=0.1)
    assert media.read_sound("clip.9x16.mp4")[0] == pytest.approx((media.BEEP_AT, 1), abs=0.03)
    rows = media.read_points("crops.csv")
    assert list(rows[0]) == ["frame", "time", "shot", "x", "y", "width", "height"]
    assert list(rows[29].values()) == ["29", "0.966667", "1", rows[0]["x"], "0", "136", "240"]


@pytest.mark.parametrize(
    "ticks", [[0, 1, 2, 3, 4, 5, 6, 7, 20, 21, 50], [0, 30, 45, 46, 47, 48, 49, 50]]
)
@pytest.mark.parametrize("output", ["out.mp4", "out.mkv"])
def test_uneven_timing_is_kept(ticks, output):
    times = [Fraction(tick, 30) for tick in ticks]
    media.write_video("in.mkv", [scenes.square()] * len(times), times=times, options={"bf": "0"})
    rs.reframe("in.mkv", output, "pct")
    assert media.read_video(output)[0] == pytest.approx(times, abs=2e-3)
    with av.open(output) as file:
        assert file.duration / av.time_base == pytest.approx(51 / 30, abs=3e-3)


@pytest.mark.parametrize(
    "ticks",
    [[0, 1, 2, 90, 91], [0, 30, 31, 32, 33], [0, 1, 3, 4], [0, 1, 2, 60], [0, 1, 2, 3, 60], [0, 9]],
)
def test_the_last_frame_of_an_uneven_mp4_ends_when_it_did(ticks):
    """The last tick is the end. What reads the file next takes its length from the last frame."""
    durations = dict(zip(ticks, np.diff(ticks).tolist(), strict=False))
    with av.open("in.mp4", "w") as file:
        stream = file.add_stream("libx264", 30, {"tune": "zerolatency"}, width=320, height=240)
        for tick, duration in durations.items():
            frame = av.VideoFrame.from_ndarray(scenes.square(), "bgr24")
            frame.pts = tick
            [packet] = stream.encode(frame)
            packet.duration = duration
            file.mux(packet)
    rs.reframe("in.mp4", "out.mp4", "pct")
    with av.open("out.mp4") as file:
        frames = list(file.decode(video=0))
        stamps = [*(frame.pts for frame in frames), frames[-1].pts + frames[-1].duration]
        assert stamps == [3000 * tick for tick in ticks]
        assert file.duration / av.time_base == pytest.approx(ticks[-1] / 30, abs=1e-3)


def test_an_excerpt_counts_from_its_first_frame(clip):
    result = rs.reframe(clip, "out.mp4", "pct", start=0.4, end=0.8)
    assert result.frames == len(media.read_video("out.mp4")[0]) == 12
    assert media.read_sound("out.mp4")[0] == pytest.approx((0.1, 0.4), abs=0.03)


@pytest.mark.parametrize("output", ["out.mp4", "out.webm"])
def test_the_default_quality_is_visually_lossless_even_on_grain(output):
    media.write_video("in.mp4", [scenes.noisy(scenes.texture(0), 10, n) for n in range(12)])
    x, y, width, height = rs.reframe("in.mp4", output, "pct").boxes[0].astype(int)
    same = np.array(media.read_lumas("in.mp4"))[:, y : y + height, x : x + width]
    assert cv2.PSNR(np.vstack(same), np.vstack(media.read_lumas(output))) >= 42


@pytest.mark.parametrize(
    ("flags", "name", "size"),
    [
        ([], "photo.9x16.png", (135, 240)),
        (["--aspect", "1:1"], "photo.1x1.png", (240, 240)),
        (["--aspect", "4X3"], "photo.4x3.png", (320, 240)),
        (["--aspect", "4\u00d73"], "photo.4x3.png", (320, 240)),
        (["--aspect", "3,2:1"], "photo.3.2x1.png", (320, 100)),
        (["--size", "90x160"], "photo.9x16.png", (90, 160)),
        (["--size", "600x200"], "photo.3x1.png", (600, 200)),
    ],
)
def test_a_photograph_takes_any_shape_unstretched(cli, flags, name, size):
    cv2.imwrite("photo.png", scenes.square())
    assert cli("reframe", "photo.png", "--model", "pct", *flags)[:2] == (0, f"{name}\n")
    image = cv2.imread(name)
    *_, width, height = cv2.boundingRect((image[..., 1] < 80).astype(np.uint8))
    assert image.shape[1::-1] == size and abs(width - height) <= 1 and width >= 19


def test_a_photograph_keeps_its_own_pixels():
    cv2.imwrite("photo.png", image := scenes.texture(3, (321, 241)))
    [(x, y, width, height)] = rs.reframe("photo.png", "out.png", aspect=(1, 1)).boxes.astype(int)
    assert np.array_equal(cv2.imread("out.png"), image[y : y + height, x : x + width])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--aspect", "tall"], "such as 9:16"),
        (["--aspect", "9,16"], "such as 9:16"),
        (["--aspect", "9:0"], "such as 9:16"),
        (["--aspect", "1:1", "--size", "90x160"], "nothing is stretched"),
        (["--crops", "crops.txt"], ".csv"),
    ],
)
def test_wrong_options_are_refused(cli, clip, flags, cause):
    status, _, err = cli("reframe", clip, *flags)
    assert status == 2 and cause in err and names() == ["clip.mp4"]


@pytest.fixture
def cutout():
    """A white disc, where what is unseen is black."""
    image = cv2.circle(np.zeros((240, 320, 4), np.uint8), (220, 120), 40, (255,) * 4, -1)
    cv2.imwrite("cutout.png", image)
    return image


@pytest.mark.parametrize("output", ["out.png", "out.tiff", "out.webp"])
def test_a_photograph_keeps_its_transparency(cutout, output):
    [(x, _, width, _)] = rs.reframe("cutout.png", output, "pct").boxes.astype(int)
    alpha = cv2.imread(output, cv2.IMREAD_UNCHANGED)[..., 3]
    assert np.array_equal(alpha, cutout[:, x : x + width, 3]) and alpha.sum() == cutout.sum() / 4


@pytest.mark.parametrize("suffix", [".avif", ".jp2"])
def test_a_transparent_photograph_that_would_become_a_jpeg_becomes_a_png(cutout, suffix):
    Image.open("cutout.png").save(f"clear{suffix}")
    Image.open("cutout.png").convert("RGB").save(f"solid{suffix}")
    Path(f"broken{suffix}").write_bytes(Path(f"clear{suffix}").read_bytes()[:60])
    paths = [name + suffix for name in ("clear", "solid", "broken")]
    clear, solid, broken = rs.reframe(paths, "out", "pct", jobs=1)
    assert (clear.output.name, solid.output.name) == ("clear.9x16.png", "solid.9x16.jpg")
    assert Image.open(clear.output).getextrema()[3] == (0, 255) and broken.status == "failed"
    assert rs.reframe(paths[0], "named.jpg", "pct").output == Path("named.jpg")


@pytest.mark.parametrize("side", [100, 500])
def test_scaling_gives_a_transparent_photograph_no_dark_fringe(cutout, side):
    rs.reframe("cutout.png", "out.png", "pct", size=(side, side))
    image = cv2.imread("out.png", cv2.IMREAD_UNCHANGED)
    assert len(np.unique(image[..., 3])) > 9 and image[image[..., 3] > 0, :3].min() == 255


def test_a_jpeg_shows_grey_where_the_photograph_was_transparent(cutout):
    rs.reframe("cutout.png", "out.jpg", "pct")
    assert cv2.imread("out.jpg")[0, 0].tolist() == [128] * 3


def test_a_video_is_refused_as_a_photograph_before_it_is_surveyed(cli, clip, monkeypatch):
    assert cli("reframe", clip, "-o", "one.png", "--end", 0.02, "--model", "pct")[0] == 0
    monkeypatch.delattr(rs.Predictor, "__call__")
    status, _, err = cli("reframe", clip, "-o", "all.png")
    assert status == 1 and "can hold one frame" in err and not Path("all.png").exists()


def in_bars(image, rows=0, columns=0):
    return np.pad(image, ((rows, rows), (columns, columns), (0, 0)))


@pytest.mark.parametrize(
    ("bars", "aspect", "box"),
    [
        ({"rows": 46}, "9:16", (46, 136, 240)),
        ({"rows": 45}, "9:16", (46, 134, 238)),
        ({"columns": 54}, "2:1", (54, 320, 160)),
        ({"rows": 30, "columns": 40}, "4:3", (30, 320, 240)),
    ],
)
def test_the_crop_is_the_largest_inside_black_bars(bars, aspect, box):
    picture = in_bars(scenes.square(), **bars)
    media.write_video("in.mp4", [0 * picture] * 5 + [picture] * 10)
    boxes = rs.reframe("in.mp4", "out.mp4", "pct", aspect=aspect).boxes
    assert (boxes[:, [1 if "rows" in bars else 0, 2, 3]] == box).all()
    assert media.read_video("out.mp4")[1][-1].max(axis=2).min() > 90


def test_each_shot_has_its_own_bars_and_the_largest_crop_sets_the_size():
    narrow = in_bars(scenes.square((320, 160), at=(0.25, 0.5)), rows=40)
    media.write_video("in.mp4", [narrow] * 7 + [scenes.square(ground=(200, 200, 200))] * 7)
    result = rs.reframe("in.mp4", "out.mp4", "pct")
    assert result.boxes[:, 3].tolist() == [160] * 7 + [240] * 7
    for image in media.read_video("out.mp4")[1]:
        assert image.shape == (240, 136, 3) and red_middle(image)[0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("frames", [1, 3])
def test_a_flash_is_no_cut(frames):
    before, after = (scenes.square(at=(x, 0.25)) for x in (0.6, 0.61))
    flash = 255 - scenes.texture(0) // 4
    media.write_video("in.mp4", [before] * 9 + [flash] * frames + [after] * 9 + [flash] * 2)
    result = rs.reframe("in.mp4", "out.mp4", "pct")
    assert [round(30 * shot.start) for shot in result.shots] == [0, 18 + frames]
    assert np.ptp(result.boxes[:-2, 0]) == 0


def test_the_summary_names_only_the_shots_that_lose_much(cli):
    places = [(40, 60), (160, 180), (280, 60)]
    spread = scenes.discs(places, [scenes.GREEN] * 3, (320, 240), (200, 200, 200))
    media.write_video("in.mp4", [scenes.square()] * 15 + [spread] * 15)
    err = cli("reframe", "in.mp4", "--model", "pct", "--aspect", "1:3")[2]
    assert "in.mp4, shot 2 (0:00.50 to 0:00.97): " in err and "shot 1" not in err


def test_a_batch_is_resumed_and_names_its_crops(cli, clip):
    Path("in").mkdir()
    cv2.imwrite("in/photo.jpg", scenes.square())
    Path("in/bad.mp4").write_text("notes")
    clip.rename("in/clip.mp4")
    command = "reframe", "in", "-o", "out", "--aspect", "1:1", "--crops", "c.csv", "--model", "pct"
    assert cli(*command)[0] == 1 and "1 failed, 2 skipped" in cli(*command)[2]
    written = sorted(path.name for path in Path("out").iterdir())
    assert written == ["clip.1x1.csv", "clip.1x1.mp4", "photo.1x1.csv", "photo.1x1.jpg"]


@pytest.mark.parametrize("kind", [list, iter])
def test_several_paths_are_a_batch_in_python_too(kind):
    for name in ("a.png", "b.png"):
        cv2.imwrite(name, scenes.square())
    outcomes = rs.reframe(kind(["a.png", "b.png"]), "out", "pct", jobs=2)
    assert [each.result.output.name for each in outcomes] == ["a.9x16.png", "b.9x16.png"]


def test_photographs_can_follow_a_video_in_one_process(clip):
    """Their workers are forks, which must not collect the video's decoders."""
    cv2.imwrite("a.png", scenes.square())
    cv2.imwrite("b.png", scenes.square())
    program = """if True:
        import gc, realtime_saliency as rs
        from realtime_saliency.reframing.job import Reframe
        gc.disable()
        rs.reframe("clip.mp4", model="pct", end=0.2)
        work = Reframe.work
        Reframe.work = lambda job, task: (gc.collect(), work(job, task))[1]
        print(*(each.status for each in rs.reframe(["a.png", "b.png"], "out", "pct", jobs=2)))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert done.stdout.split() == [b"done", b"done"]


def own_frames(count, then=lambda: None):
    buffer = np.empty((240, 320, 3), np.uint8)
    for index in range(count):
        buffer[:] = scenes.square(at=(0.25, 0.2 + index / 40))
        yield rs.Frame(buffer, 100 + index / 20, 7 * index)
    then()


def test_frames_that_pass_only_once_are_planned_whole_too():
    rs.reframe(own_frames(20), "out.mp4", "pct")
    times, images = media.read_video("out.mp4")
    assert names() == ["out.mp4"] and times == pytest.approx(np.arange(20) / 20)
    for index, image in enumerate(images):
        assert red_middle(image)[0] == pytest.approx(0.5, abs=0.1)
        assert red_middle(image)[1] == pytest.approx(0.2 + index / 40, abs=0.01)


def test_an_interrupted_live_input_is_not_lost():
    with pytest.raises(KeyboardInterrupt), interrupts.deferred():
        rs.reframe(own_frames(9, lambda: signal.raise_signal(signal.SIGINT)), "out.mp4", "pct")
    assert names() == ["out.partial.mp4"] and len(media.read_video("out.partial.mp4")[0]) == 9


def test_an_interruption_leaves_whole_partial_files(spawn):
    flags = "--fps", 200, "--model", "pct", "-o", "out.mp4", "--crops", "c.csv"
    process, partial = spawn("reframe", "demo", *flags), Path("c.partial.csv")
    media.wait_for(lambda: partial.exists() and partial.stat().st_size > 500)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 130 and "out.partial.mp4" in err and "Traceback" not in err
    assert names() == ["c.partial.csv", "out.partial.mp4"]
    assert len(media.read_video("out.partial.mp4")[0]) == len(media.read_points(partial)) > 5


def test_a_cut_off_file_keeps_what_was_read(cli):
    images = [np.roll(scenes.texture(0), step, 1) for step in range(30)]
    whole = media.write_video("whole.mkv", images, options={"bf": "0"})
    Path("half.mkv").write_bytes(whole.read_bytes()[: media.packet_starts(whole)[20]])
    status, _, err = cli("reframe", "half.mkv", "--crops", "c.csv", "--model", "pct")
    assert status == 3 and "(20 frames)" in err
    assert len(media.read_video("half.9x16.mp4")[0]) == len(media.read_points("c.csv")) == 20
