"""Files and playlists behind URLs: what is late is waited for, and what is lost is reported."""

import signal
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from socketserver import BaseRequestHandler

import numpy as np
import pytest
import trustme

import realtime_saliency as rs
from realtime_saliency.sources import demuxer, download, hls

import media
import scenes
from servers import Files

COUNT, RATE = 40, 10
FRAMES = [scenes.noisy(scenes.square((160, 120)), 9, seed) for seed in range(COUNT)]


def film(name, **options):
    Path(name).parent.mkdir(exist_ok=True)
    keys = {"g": str(RATE), "sc_threshold": "0"}
    return media.write_video(name, FRAMES, rate=RATE, audio=["aac"], options=keys, **options)


def playlist(name="p.m3u8", **options):
    """Four segments of a second, p0.ts to p3.ts."""
    return film(name, container_options={"hls_time": "1", "hls_list_size": "0", **options})


def faststart():
    return film("a.mp4", container_options={"movflags": "faststart"})


@pytest.fixture
def impatient(monkeypatch):
    for module in (download, hls):
        monkeypatch.setattr(module, "PATIENCE", 1.5)
    monkeypatch.setattr(demuxer, "STALL", 0.25)


@pytest.fixture
def annotate(cli):
    def run(source, *flags):
        status, _, err = cli("annotate", source, "-o", "out.mp4", "--model", "pct", *flags)
        is_written = Path("out.mp4").exists()
        return status, len(media.read_video("out.mp4")[0]) if is_written else 0, err

    return run


def assert_whole(result):
    assert result[:2] == (0, COUNT), result
    assert media.read_sound("out.mp4") == [pytest.approx((media.BEEP_AT, COUNT / RATE), abs=0.1)]


@pytest.mark.parametrize("ranges", [False, True])
@pytest.mark.parametrize("name", ["index at the end é.mp4", "a.mkv", "a.ts"])
def test_a_file_is_whole(name, ranges, annotate):
    film(name)
    with Files(ranges=ranges) as server:
        assert_whole(annotate(f"{server.url}/{name}"))


def test_a_file_of_no_stated_length_is_whole(annotate):
    film("a.ts")
    with Files(lengths=False) as server:
        assert_whole(annotate(f"{server.url}/a.ts"))


@pytest.mark.parametrize("ranges", [False, True])
@pytest.mark.parametrize("fault", ["drop", "stall", "busy"])
def test_a_reading_that_breaks_is_resumed(fault, ranges, annotate, impatient):
    faststart()
    with Files(lambda _, count: fault * (count == 3), ranges) as server:
        assert_whole(result := annotate(f"{server.url}/a.mp4"))
    assert fault != "stall" or "has stalled; retrying" in result[2]


def test_a_pause_in_every_reply_is_waited_for(annotate, impatient):
    faststart()
    with Files(lambda *_: "pause") as server:
        assert_whole(annotate(f"{server.url}/a.mp4"))


@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_a_half_that_never_comes_is_exit_3(fault, annotate, impatient):
    faststart()
    with Files(lambda *_: fault) as server:
        status, count, err = annotate(f"{server.url}/a.mp4")
    assert status == 3 and 10 < count < 25 and "cut off" in err


def test_sound_that_alone_is_lost_is_exit_3(annotate, impatient):
    faststart()  # It is opened to see what it is, for its header, its frames and then its sound.
    with Files(lambda _, count: "drop" * (count > 3)) as server:
        status, count, err = annotate(f"{server.url}/a.mp4")
    assert (status, count) == (3, COUNT) and "lost a part of its sound" in err


@pytest.mark.parametrize(
    "options",
    [{}, {"hls_flags": "single_file"}, {"hls_segment_type": "fmp4"}],
    ids=["plain", "byte ranges", "fragmented MP4"],
)
@pytest.mark.parametrize("is_local", [False, True])
def test_each_kind_of_playlist_is_whole(options, is_local, annotate):
    path = playlist(**options)
    with Files(ranges=True) as server:
        assert_whole(annotate(path if is_local else f"{server.url}/{path}"))


def test_an_encrypted_playlist(annotate):
    playlist(hls_enc="1", hls_enc_key="sixteen letters!", hls_enc_key_url="p.m3u8.key")
    with Files() as server:
        assert_whole(annotate(f"{server.url}/p.m3u8"))


def test_a_playlist_behind_a_redirect_and_a_password(annotate):
    playlist("moved/p.m3u8")
    with Files(lambda name, _: "/moved/p.m3u8" * (name == "watch")) as server:
        server.password = "me:hunter@2"
        assert_whole(annotate(server.url.replace("//", "//me:hunter%402@") + "/watch"))


@pytest.mark.parametrize("fault", ["late", "drop", "busy"])
def test_a_segment_that_is_late_is_waited_for(fault, annotate):
    playlist()
    with Files(lambda name, count: fault * ((name, count) == ("p2.ts", 1))) as server:
        assert_whole(annotate(f"{server.url}/p.m3u8"))


@pytest.mark.parametrize("lost", [[0], [1], [2, 3]])
@pytest.mark.parametrize("is_local", [False, True])
def test_a_segment_that_is_lost_is_exit_3(lost, is_local, annotate):
    playlist()
    for number in lost:
        Path(f"p{number}.ts").unlink()
    with Files() as server:
        status, count, err = annotate("p.m3u8" if is_local else f"{server.url}/p.m3u8")
    assert (status, count) == (3, COUNT - RATE * len(lost)) and f"p{lost[0]}.ts" in err


def test_a_playlist_on_disk_with_no_end_is_read_as_far_as_it_goes(annotate):
    playlist(hls_flags="omit_endlist")
    assert_whole(result := annotate("p.m3u8"))
    assert "no end mark" in result[2]


def test_a_live_playlist_is_followed_to_its_end(annotate):
    whole = (path := playlist()).read_text()
    path.write_text(whole.split("p1.ts")[0] + "p1.ts\n")

    def grow(name, count):
        if (name, count) == ("p1.ts", 1):
            path.write_text(whole)
        return ""

    with Files(grow) as server:
        assert_whole(annotate(f"{server.url}/p.m3u8"))


def test_a_live_playlist_that_stops_growing_is_exit_3(annotate, impatient):
    playlist(hls_flags="omit_endlist")
    with Files() as server:
        status, count, err = annotate(f"{server.url}/p.m3u8")
    assert (status, count) == (3, COUNT) and "stopped growing" in err


def test_a_playlist_behind_a_url_reads_no_local_file(annotate):
    path = playlist()
    path.write_text(path.read_text().replace("p1.ts", Path("p1.ts").absolute().as_uri()))
    with Files() as server:
        assert annotate(f"{server.url}/p.m3u8")[1] <= COUNT - RATE


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows cannot send these")
@pytest.mark.parametrize(
    ("name", "fault"), [("a.mp4", "silent"), ("a.mp4", "stall"), ("p.m3u8", "")]
)
def test_a_signal_ends_any_wait(name, fault, cli):
    faststart()
    path = playlist(hls_flags="omit_endlist")
    path.write_text(path.read_text().replace("DURATION:1", "DURATION:60"))
    rs.annotate("a.mp4", "warm.mp4", "pct")  # Compile before the clock runs.
    sent = []

    def interrupt():
        media.wait_for(lambda: server.requests, 30)
        seen = 0
        while seen < (seen := len(server.requests)):  # Once it asks for nothing, it is waiting.
            time.sleep(1.5)
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGTERM)

    with Files(lambda *_: fault) as server:
        threading.Thread(target=interrupt).start()
        status = cli("annotate", f"{server.url}/{name}", "--model", "pct")[0]
        assert status == 130 and time.monotonic() - sent[0] < 2


@pytest.fixture
def authority(monkeypatch):
    (ours := trustme.CA()).cert_pem.write_to_path("ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("ca.pem").absolute()))
    monkeypatch.setattr(download, "_tls", cache(download._tls.__wrapped__))
    return ours


@pytest.mark.parametrize("make", [faststart, playlist])
def test_https_needs_a_trusted_certificate(make, authority, annotate):
    path = make()
    with Files(authority=trustme.CA()) as stranger:
        status, _, err = annotate(f"{stranger.url}/{path}")
        assert status == 1 and "certificate is not trusted" in err and not stranger.requests
    with Files(authority=authority) as server:
        misnamed = f"{server.url}/{path}".replace("127.0.0.1", "localhost")
        assert "not trusted" in annotate(misnamed)[2]
        assert_whole(annotate(f"{server.url}/{path}"))


def test_a_segments_certificate_is_verified_too(authority, annotate):
    path = playlist()
    with Files(authority=authority) as server, Files(authority=trustme.CA()) as stranger:
        path.write_text(path.read_text().replace("p2.ts", f"{stranger.url}/p2.ts"))
        status, count, err = annotate(f"{server.url}/{path}")
    assert (status, count, stranger.requests) == (3, COUNT - RATE, []) and "not trusted" in err


def test_ffmpegs_own_protocols_verify_too(authority):
    """RTSPS and RTMPS go through FFmpeg's tls protocol, which here is simply sent a film."""

    class Sender(BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.sendall(Path("a.ts").read_bytes())
                self.request.unwrap()

    def format_from(issuer):
        with Files(authority=issuer) as server:
            server.RequestHandlerClass = Sender
            url = server.url.replace("https", "tls")
            with demuxer.Demuxer(url, {"analyzeduration": "500000"}) as opened:
                return opened.format

    film("a.ts")
    assert format_from(authority) == "mpegts"
    with pytest.raises(rs.InputError):
        format_from(trustme.CA())


def test_an_excerpt_of_a_url_is_the_files_own():
    film("a.mp4")
    with Files(ranges=True) as server:
        there, here = (
            [frame.image for frame, _ in rs.stream(source, "pct", start=2.5)]
            for source in (f"{server.url}/a.mp4", "a.mp4")
        )
    np.testing.assert_array_equal(there, here)


@pytest.mark.parametrize(
    "arguments",
    [
        [" http://me:hunter2@{}/v"],
        ["me:hunter2@{}/v"],
        ["http:/me:hunter2@{}/v"],
        ["{}/v?user=me&password=hunter2"],
        ["demo", "--prior", "http://me:hunter2@{}/p.png"],
        ["demo", "--weights", "http://me:hunter2@{}/w.npz"],
        ["demo", "--view", "http://me:hunter2@{}/v"],
        ["me:hunter2@{}/a", "me:hunter2@{}/b"],
    ],
)
def test_a_password_in_a_mistyped_or_misplaced_url_is_never_shown(arguments, cli):
    with Files() as server:
        address = server.url.removeprefix("http://")
        status, out, err = cli("annotate", *(each.format(address) for each in arguments))
    assert status and err and "hunter2" not in out + err
