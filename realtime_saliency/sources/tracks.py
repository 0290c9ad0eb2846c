"""Choosing a file's main video track, and the decoder for it."""

from ..errors import InputError, check_size
from ..libraries.ffmpeg import av

# WebM keeps transparency beside the picture, where FFmpeg's own decoders do not look.
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


def main_track(container: av.container.InputContainer, name: str) -> av.VideoStream:
    """The track that a player shows."""
    cover = av.stream.Disposition.attached_pic
    tracks = [track for track in container.streams.video if not track.disposition & cover]
    if not tracks or container.format.name == "tty":  # FFmpeg can render a text file as video.
        held = "only audio" if container.streams.audio else "nothing that can be shown"
        held += " and cover art" if container.streams.audio and container.streams.video else ""
        raise InputError(f"{name} has no video: it holds {held}")
    if not (tracks := [track for track in tracks if track.codec_context]):
        raise InputError(f"{name} uses a codec that FFmpeg cannot decode; convert it to H.264")
    # A motion photo's still may be its default track, and FFmpeg would then prefer it.
    tracks = [track for track in tracks if track.frames != 1] or tracks
    best = container.streams.best("video")
    # A playlist's tracks are one film at several sizes.
    is_ladder = container.format.name == "hls"
    track = max(
        tracks,
        key=lambda each: (
            not is_ladder and best is not None and each.index == best.index,
            each.codec_context.width * each.codec_context.height,
        ),
    )
    check_size(name, track.codec_context.width or 1, track.codec_context.height or 1)
    return track


def decoder_for(track: av.VideoStream) -> av.VideoCodecContext:
    has_alpha = any(key.lower() == "alpha_mode" and on == "1" for key, on in track.metadata.items())
    if not (has_alpha and (name := _WITH_ALPHA.get(track.codec_context.name))):
        return track.codec_context
    decoder = av.CodecContext.create(name, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    return decoder
