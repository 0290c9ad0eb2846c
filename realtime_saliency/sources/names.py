"""Telling what kind of source a name means, and showing it safely."""

import re

DEMO = "demo"


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(re.match(r"\s*[A-Za-z][A-Za-z0-9+.-]+://", source))


def is_http(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def camera_number(source: object) -> int | None:
    match = re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", str(source))
    return int(match[1]) if match and isinstance(source, int | str) else None


def without_secrets(source: object) -> str:
    """A URL's scheme, host and file name. Cameras take passwords in each of the other parts."""
    if not is_url(source):
        return str(source)
    scheme, rest = str(source).strip().split("://", 1)
    host_and_path = rest.rpartition("@")[2]
    if "@" in rest and re.match(r"[^@]*[?&/][^@]*=", rest):  # The @ is inside a query's value.
        return f"{scheme}://..."
    host, _, path = re.split(r"[?#]", host_and_path)[0].partition("/")
    is_file_name = re.fullmatch(r"[\w.-]+", path) and not re.search(r"pass|pwd|key", path, re.I)
    shown = path if is_file_name and not scheme.lower().startswith("rtmp") else path and "..."
    return f"{scheme}://{host}/{shown}"
