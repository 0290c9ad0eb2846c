"""The errors that a user can cause, and the checks that raise them."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real

MAX_SIDE = 16384

# After "user:" and up to the last @, or a query's value. A drive's or a scheme's colon has a slash.
_PASSWORD = re.compile(
    r"(?<=[^\s/]:)[^\s/\\]\S*(?=@[\w\[])|(?i:([?&;]\w*(?:pass|pwd|key|token|secret)\w*=))[^\s&]+"
)


def without_passwords(message: str) -> str:
    """A mistyped URL is taken for a file's name or an option, and would be quoted as one."""
    return _PASSWORD.sub(r"\1***", message)


class SaliencyError(Exception):
    """The base of every error that a user can cause. The message names the cause."""

    def __str__(self) -> str:
        return without_passwords(super().__str__())


class OptionError(SaliencyError, ValueError):
    """An option has a value that makes no sense."""


class InputError(SaliencyError, ValueError):
    """A picture, video, camera, data set or weights file cannot be used."""


class OutputError(SaliencyError):
    """A result cannot be written or shown."""


class InputEndedEarly(SaliencyError):
    """The input is cut off or damaged. Every frame that could be read has been delivered."""


def check_number(name: str, value: float, low: float = 0, high: float = math.inf) -> float:
    if not (isinstance(value, Real) and math.isfinite(value) and low <= value <= high):
        span = f", {low:g} or more" if math.isinf(high) else f" from {low:g} to {high:g}"
        raise OptionError(f"{name} must be a number{span * math.isfinite(low)}; got {value!r}")
    return float(value)


def check_count(name: str, value: int, high: int) -> int:
    if not (isinstance(value, Integral) and 1 <= value <= high):
        raise OptionError(f"{name} must be a whole number from 1 to {high}; got {value!r}")
    return int(value)


def check_choice(name: str, value: str, choices: Collection[str]) -> str:
    if value not in list(choices):
        raise OptionError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
    return value


def check_size(name: str, width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(f"{name} is {width}x{height}; each side must be 1 to {MAX_SIDE} px")


@contextmanager
def writing(destination: object) -> Iterator[None]:
    """Turn a full disk or an unwritable folder into an error that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {destination}: {error.strerror or error}") from error
