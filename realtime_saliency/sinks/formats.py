"""The formats that can be written, and their encoders' settings."""

from collections.abc import Mapping
from typing import NamedTuple

from ..options import Quality


class Format(NamedTuple):
    container: str
    video_codec: str
    audio_codec: str  # for sound that cannot be copied as it is
    copied_audio: frozenset[str]


_MP4_AUDIO = frozenset({"aac", "mp3", "ac3", "eac3"})
_PCM = frozenset({"pcm_s16le", "pcm_s24le"})
_WEBM_AUDIO = frozenset({"opus", "vorbis"})

FORMATS = {
    ".mp4": Format("mp4", "libx264", "aac", _MP4_AUDIO),
    ".m4v": Format("mp4", "libx264", "aac", _MP4_AUDIO),
    ".mov": Format("mov", "libx264", "aac", _MP4_AUDIO | _PCM | {"alac"}),
    ".mkv": Format("matroska", "libx264", "aac", _MP4_AUDIO | _PCM | _WEBM_AUDIO | {"flac"}),
    ".webm": Format("webm", "libvpx-vp9", "libopus", _WEBM_AUDIO),
}


class Compression(NamedTuple):
    """One quality, in each encoder's own terms."""

    x264: Mapping[str, str]
    vp9: Mapping[str, str]
    jpeg: int  # and WebP


# Half-pixel motion search makes ultrafast's files less than half the size, for little time.
# A fixed quantiser needs no look-ahead, which is a sixth of the encoder's work.
_FASTEST = {"preset": "ultrafast", "x264-params": "subme=1"}
COMPRESSION: dict[Quality, Compression] = {
    "low": Compression({**_FASTEST, "qp": "34"}, {"crf": "42", "cpu-used": "8"}, 75),
    "normal": Compression({**_FASTEST, "qp": "28"}, {"crf": "33", "cpu-used": "8"}, 92),
    "high": Compression(
        {"preset": "veryfast", "crf": "16", "bf": "0"}, {"crf": "22", "cpu-used": "5"}, 98
    ),
}
_VP9 = {"deadline": "realtime", "row-mt": "1", "b": "0", "lag-in-frames": "0"}


def encoder_options(codec: str, compression: Compression, live: bool = False) -> dict[str, str]:
    if codec == "libvpx-vp9":
        return {**_VP9, **compression.vp9}
    # Frames that the encoder holds back would be lost with the process.
    return {**compression.x264, **({"tune": "zerolatency"} if live else {})}


def muxer_options(container: str, live: bool) -> dict[str, str]:
    """Write in short pieces, so that the file plays whenever the process dies or the disk fills."""
    if container in ("matroska", "webm"):
        return {"flush_packets": "1", "cluster_time_limit": "400"}
    # A hybrid MP4 becomes an ordinary one when it is closed.
    flags = "empty_moov+default_base_moof" if live else "hybrid_fragmented+delay_moov"
    return {"flush_packets": "1", "frag_duration": "400000", "movflags": flags}
