import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import realtime_saliency as rs
from realtime_saliency.libraries.ffmpeg import av
from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.sources.excerpt import excerpt
from realtime_saliency.sources.opening import open_source

import media
import scenes


def test_default_names(cli):
    Path("in").mkdir()
    media.write_video("in/clip.mov")
    cv2.imwrite("in/photo.jpg", scenes.square())
    assert cli("annotate", "in/clip.mov")[:2] == (0, "clip.saliency.mp4\n")
    assert cli("annotate", "in/photo.jpg")[:2] == (0, "photo.saliency.jpg\n")
    assert cli("annotate", "in/photo.jpg", "-o", "out")[0] == 0
    assert cv2.imread("out/photo.saliency.jpg").shape == (240, 320, 3)


def test_video_is_drawn_as_arrays_are(clip):
    rs.annotate(clip, "out.mp4", "pct", quality="high")
    frame, saliency = next(rs.stream(clip, "pct"))
    difference = np.abs(
        media.read_video("out.mp4")[1][0] - rs.Overlay().draw(frame.image, saliency).astype(int)
    )
    assert difference.mean() < 1 and np.percentile(difference[20:100, 200:280], 90) < 12


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mp4", "h264"), ("MOV", "h264"), ("mkv", "h264"), ("webm", "vp9")]
)
@pytest.mark.parametrize("audio", [["aac", "ac3"], ["pcm_s16le"], ["libopus"]])
def test_every_audio_track_survives_in_sync(suffix, codec, audio):
    times = [7 + Fraction(index, 30) for index in range(30)]
    source = media.write_video("in.mkv", audio=audio, times=times)
    rs.annotate(source, f"out.{suffix}", "pct")
    found, expected = media.read_sound(f"out.{suffix}"), media.read_sound(source)
    assert len(found) == len(audio)
    for (beep, end), (true_beep, true_end) in zip(found, expected, strict=True):
        assert beep == pytest.approx(true_beep, abs=0.005) and end == pytest.approx(
            true_end, abs=0.04
        )
    with av.open(f"out.{suffix}") as file:
        assert file.streams.video[0].codec_context.codec.canonical_name == codec
        assert file.streams.audio[0].metadata["language"] == "eng"


def test_start_and_end_cut_the_sound_to_match(clip):
    rs.annotate(clip, "out.mp4", "pct", start=0.3, end=0.8)
    assert media.read_video("out.mp4")[0] == pytest.approx(np.arange(15) / 30)
    ((beep, end),) = media.read_sound("out.mp4")
    assert beep == pytest.approx(media.BEEP_AT - 0.3, abs=0.003) and end == pytest.approx(
        0.5, abs=0.03
    )


def test_sound_that_outlasts_the_picture_is_kept():
    rs.annotate(media.write_video("in.mkv", audio=["aac"], audio_seconds=2), "out.mp4", "pct")
    assert media.read_sound("out.mp4")[0][1] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("rate", [30, Fraction(30000, 1001)])
def test_an_uneven_rate_is_kept(rate):
    times = [Fraction(tick) / rate for tick in (0, 1, 2, 5, 6, 20, 21, 59)]
    rs.annotate(
        media.write_video(
            "in.mp4", [scenes.square()] * 8, rate=rate, times=times, options={"bf": "0"}
        ),
        "out.mp4",
    )
    assert media.read_video("out.mp4")[0] == pytest.approx(list(map(float, times)), abs=1e-6)
    with av.open("out.mp4") as file:
        assert file.duration / av.time_base == pytest.approx(60 / float(rate), abs=1e-3)


def test_location_is_not_copied_and_left_out_streams_are_named(cli):
    with av.open(str(media.write_video("plain.mkv"))) as source, av.open("in.mkv", "w") as file:
        file.metadata["location"] = "+48.8577+002.2950/"
        video = file.add_stream_from_template(source.streams.video[0])
        video.metadata["location"] = "+48.8577+002.2950/"
        file.add_attachment("notes.txt", "text/plain", b"notes")
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = video
            file.mux(packet)
    status, _, err = cli("annotate", "in.mkv", "-o", "out.mkv")
    assert status == 0 and "left out attachment" in err
    assert (
        b"48.8577" in Path("in.mkv").read_bytes() and b"48.8577" not in Path("out.mkv").read_bytes()
    )


def test_quality_buys_fidelity():
    images = [np.roll(scenes.texture(0), step, 1) for step in range(10)]
    source, errors = media.write_video("in.mp4", images), []
    images = media.read_video(source)[1]
    for quality in ("low", "normal", "high"):
        rs.annotate(source, f"{quality}.mp4", "pct", quality=quality, opacity=0)
        errors.append(
            np.abs(np.subtract(media.read_video(f"{quality}.mp4")[1], images, dtype=int)).mean()
        )
    assert errors[0] > errors[1] > errors[2]


def test_points_and_maps_match_the_stream():
    path = media.write_video(
        "in.mp4", [scenes.square(colour=scenes.GREY)] + [scenes.texture(0)] * 2
    )
    expected = [saliency for _, saliency in rs.stream(path, "pct", top=2)]
    rs.annotate(path, "a.mp4", "pct", top=2, points="p.csv", maps="m.npy")
    rs.annotate(path, "b.mp4", "pct", top=2, points="p.jsonl", maps="maps")

    assert (
        Path("p.csv")
        .read_text()
        .startswith("frame,time,rank,x,y,strength\n0,0.0,,,,\n1,0.033333,1,")
    )
    rows = [json.loads(line) for line in Path("p.jsonl").read_text().splitlines()]
    assert [(row["frame"], row["rank"]) for row in rows] == [
        (0, None),
        (1, 1),
        (1, 2),
        (2, 1),
        (2, 2),
    ]
    assert rows[-1]["x"] == pytest.approx(expected[2].points[1].x, abs=0.01)
    np.testing.assert_array_equal(np.load("m.npy"), [saliency.map for saliency in expected])
    assert sorted(path.name for path in Path("maps").iterdir()) == [
        f"00000{n}.png" for n in range(3)
    ]
    picture = cv2.imread("maps/000001.png", cv2.IMREAD_UNCHANGED)
    assert picture.shape == (240, 320) and picture.max() > 250


def test_a_sequence_whose_size_changes_becomes_one_video():
    frames = [
        rs.Frame(scenes.square(size), n / 10, n) for n, size in enumerate([(320, 240), (640, 360)])
    ]
    rs.annotate(frames, "out.mp4", "pct", maps="m.npy")
    assert [image.shape for image in media.read_video("out.mp4")[1]] == [(240, 320, 3)] * 2
    assert np.load("m.npy").sum(axis=(1, 2)) == pytest.approx([1, 1])


def test_a_picture_takes_one_frame_of_a_video(cli, clip):
    status, _, err = cli("annotate", clip, "-o", "frame.png")
    assert status == 1 and "one frame" in err and list(Path().iterdir()) == [clip]
    assert cli("annotate", clip, "-o", "frame.png", "--start", 0.5, "--end", 0.51)[0] == 0
    assert cv2.imread("frame.png").shape == (240, 320, 3)


def test_joined_recordings_keep_their_sync_and_can_be_sought(monkeypatch):
    images = [scenes.square((64, 48))] * 90
    with monkeypatch.context() as silent:
        silent.setattr(media, "BEEP_AT", 9)
        first = media.write_video("a.ts", images, audio=["aac"], audio_seconds=2)
    second = media.write_video("b.ts", images, audio=["aac"])
    Path("in.ts").write_bytes(first.read_bytes() + second.read_bytes())
    rs.annotate("in.ts", "out.mp4", "pct")
    assert media.read_sound("out.mp4")[0][0] == pytest.approx(3 + media.BEEP_AT, abs=0.01)
    assert rs.annotate("in.ts", "part.mp4", "pct", start=3.2, end=5).frames == 54
    assert media.read_sound("part.mp4")[0][0] == pytest.approx(media.BEEP_AT - 0.2, abs=0.01)


@pytest.mark.parametrize(("start", "end"), [(1, 2.5), (0, 2), (0, 3.5)])
def test_an_excerpt_of_held_frames_lasts_as_long_as_asked(start, end):
    options = {"times": [0, 3], "audio": ["aac"], "audio_seconds": 5, "options": {"bf": "0"}}
    source = media.write_video("slides.mp4", [scenes.square()] * 2, **options)
    rs.annotate(source, "out.mp4", "pct", start=start, end=end)
    with av.open("out.mp4") as file:
        video, audio = (float(each.duration * each.time_base) for each in file.streams)
    assert (video, audio) == pytest.approx((min(end, 3.033) - start, end - start), abs=0.03)


def test_a_finished_mp4_is_an_ordinary_one_with_its_index_first(clip):
    data = rs.annotate(clip, model="pct").output.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat") and b"moof" not in data


def test_an_excerpt_of_an_excerpt_keeps_its_place_and_its_sound(clip):
    part = excerpt(open_source(clip), 0.2, 0.9)
    assert len(list(rs.stream(part, "pct"))) == 21
    assert rs.annotate(part, "out.mp4", "pct", start=0.1).frames == 18
    ((beep, end),) = media.read_sound("out.mp4")
    assert (beep, end) == pytest.approx((media.BEEP_AT - 0.3, 0.6), abs=0.025)
