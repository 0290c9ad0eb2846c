"""Moving an MP4's index to the front, so that it plays while it downloads.

FFmpeg does this only to files that have no index until they are closed, which a crash would lose.
"""

from contextlib import suppress
from pathlib import Path

from .. import interrupts
from ..libraries.ffmpeg import av


def put_index_first(path: Path, container: str) -> None:
    """Copy the packets to a new file. Without room for that, the file is whole as it is."""
    copy = path.with_name(f".{path.stem}")
    name, options = f"file:{copy.absolute()}", {"movflags": "faststart"}
    try:
        with suppress(OSError):
            with (
                av.open(f"file:{path.absolute()}") as old,
                av.open(name, "w", container, container_options=options) as new,
            ):
                for stream in old.streams:
                    twin = new.add_stream_from_template(stream)
                    twin.time_base, twin.disposition = stream.time_base, stream.disposition
                    twin.metadata.update(stream.metadata)
                for packet in old.demux():
                    interrupts.check()
                    if packet.size:
                        packet.stream = new.streams[packet.stream.index]
                        new.mux(packet)
            copy.replace(path)
    finally:
        copy.unlink(missing_ok=True)
