"""Text files that FFmpeg follows to other files."""

import os
import re
from pathlib import Path

LIST_FORMATS = frozenset({"concat", "dash", "hls", "imf", "sdp"})  # FFmpeg's names
LIST_SUFFIXES = frozenset({".ffcat", ".ffconcat", ".m3u", ".m3u8", ".mpd"})

# A whole line, a concat list's entry, an attribute's value, or an XML element's text.
_NAMES = (r"^\s*(.+?)\s*$", r"^\s*file\s+'?(.+?)'?\s*$", r'"([^"]+)"', r">([^<]+)<")


def with_listed_files(playlist: Path) -> list[Path]:
    """The list and every file that it may name, through further lists too."""
    found = {playlist.resolve(): playlist}
    lists = [playlist]
    for each in lists:
        text = os.fsdecode(each.read_bytes()).replace("'\\''", "'").replace("\\ ", " ")
        for name in (name for form in _NAMES for name in re.findall(form, text, re.M)):
            path = each.parent / name.removeprefix("file:")
            if os.path.isfile(path) and path.resolve() not in found:  # noqa: PTH113
                found[path.resolve()] = path
                lists += [path] * (path.suffix.lower() in LIST_SUFFIXES)
    return list(found.values())
