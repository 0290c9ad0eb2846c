"""The video formats that can be written, and their encoders' settings."""

from typing import NamedTuple

from ..options import Quality


class Format(NamedTuple):
    container: str
    video_codec: str
    audio_codec: str  # for sound that cannot be copied as it is
    copied_audio: frozenset[str]
    live_options: dict[str, str]  # keep the file playable whenever the process dies


_MP4_AUDIO = frozenset({"aac", "mp3", "ac3", "eac3"})
_PCM = frozenset({"pcm_s16le", "pcm_s24le"})
_WEBM_AUDIO = frozenset({"opus", "vorbis"})
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "400000"}
_CLUSTERS = {"cluster_time_limit": "400"}

FORMATS = {
    ".mp4": Format("mp4", "libx264", "aac", _MP4_AUDIO, _FRAGMENTS),
    ".m4v": Format("mp4", "libx264", "aac", _MP4_AUDIO, _FRAGMENTS),
    ".mov": Format("mov", "libx264", "aac", _MP4_AUDIO | _PCM | {"alac"}, _FRAGMENTS),
    ".mkv": Format(
        "matroska", "libx264", "aac", _MP4_AUDIO | _PCM | _WEBM_AUDIO | {"flac"}, _CLUSTERS
    ),
    ".webm": Format("webm", "libvpx-vp9", "libopus", _WEBM_AUDIO, _CLUSTERS),
}

# Half-pixel motion search makes ultrafast's files less than half the size, for little time.
# A fixed quantiser needs no look-ahead, which is a sixth of the encoder's work.
# B-frames are off: with them, an MP4 of uneven frame rate states a wrong duration.
_X264 = {
    "low": {"preset": "ultrafast", "qp": "34", "x264-params": "subme=1"},
    "normal": {"preset": "ultrafast", "qp": "28", "x264-params": "subme=1"},
    "high": {"preset": "veryfast", "crf": "16", "bf": "0"},
}
_VP9 = {
    "low": {"crf": "42", "cpu-used": "8"},
    "normal": {"crf": "33", "cpu-used": "8"},
    "high": {"crf": "22", "cpu-used": "5"},
}


def encoder_options(codec: str, quality: Quality, live: bool = False) -> dict[str, str]:
    if codec == "libvpx-vp9":
        return {
            "deadline": "realtime",
            "row-mt": "1",
            "b": "0",
            "lag-in-frames": "0",
            **_VP9[quality],
        }
    if live:  # Frames that the encoder holds back would be lost with the process.
        return {**_X264[quality], "tune": "zerolatency"}
    return dict(_X264[quality])
