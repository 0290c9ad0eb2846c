"""Filling in the page's template. The result is one file that asks the network for nothing."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from .. import __version__
from ..errors import writing
from ..outputs.atomic import OutputFile
from ..sources.names import is_url
from .regions import short_names
from .results import Report
from .stills import legend
from .survey import Surveyed

_PAGE = files(__package__) / "page"
# Each module comes after those that it imports.
_MODULES = "dom text attention measures csv state boxes regions timeline comparison saving main"
_IMPORT = re.compile(r"^import [^;]+;\n", re.MULTILINE)


def write_page(
    file: OutputFile, report: Report, surveyed: Sequence[Surveyed], start: float
) -> None:
    """`start` is where in the videos the excerpts begin."""
    given = [*(each.input for each in report.inputs), *report.failed]
    names = dict(zip(given, _public_names(given), strict=True))
    script = "".join(_IMPORT.sub("", _text(f"{module}.js")) for module in _MODULES.split())
    parts = _template().generate(
        report=report,
        inputs=[(names[each.numbers.input], each) for each in surveyed],
        names=names,
        boxes=[_boxes(each) for each in surveyed],
        start=start,
        legend=legend(),
        version=__version__,
        style=_text("style.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    # A file's name need not be valid text. Line ends stay, since the script is hashed.
    with (
        writing(file.path),
        file.begin().open("w", encoding="utf-8", errors="replace", newline="") as page,
    ):
        page.writelines(parts)


def _public_names(given: Sequence[str]) -> list[str]:
    """The page is for sending, so it has no more of a path or a URL than it needs."""
    return short_names(
        [Path(re.split("[?#]", name)[0] if is_url(name) else name) for name in given]
    )


def _boxes(surveyed: Surveyed) -> list[dict[str, object]]:
    keys = "name", "x", "y", "width", "height", "start", "end"
    return [{key: getattr(box, key) for key in keys} for box in surveyed.boxes]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"data_url": _data_url, "clock": _clock}
    return environment.from_string(_text("page.html.jinja"))


def _text(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _data_url(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
