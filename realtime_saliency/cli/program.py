"""From arguments to an exit status. Each subcommand imports what it needs when it runs."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, TextIO

from .. import __version__, console, interrupts
from ..errors import InputEndedEarly, OptionError, SaliencyError, without_passwords
from . import annotate, bench, evaluate, live, models, predict, reframe, report, train
from .shared import Status, StoreOnce

PROGRAM = "realtime-saliency"
_COMMANDS = (live, annotate, predict, reframe, report, bench, evaluate, train, models)


def main(arguments: Sequence[str] | None = None) -> int:
    console.use_utf_8()
    options = vars(_parser().parse_args(arguments))
    run = options.pop("run")
    # Searching the libraries' objects for garbage would delay the start and the exit.
    gc.set_threshold(700, 100, 100)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # We name each failure ourselves.
    try:
        with _messages_on_stderr(), interrupts.deferred():
            return run(**options)
    except KeyboardInterrupt as error:
        return _report("interrupted", error, Status.INTERRUPTED)
    except console.ReaderGone:  # Whoever was reading has seen enough.
        return Status.DONE
    except InputEndedEarly as error:
        return _report(str(error), error, Status.ENDED_EARLY)
    except OptionError as error:
        return _report(str(error), error, Status.WRONG_USAGE)
    except (SaliencyError, OSError) as error:
        return _report(str(error), error, Status.FAILED)
    except MemoryError as error:
        return _report("out of memory; try a smaller input or fewer --jobs", error, Status.FAILED)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        PROGRAM,
        description="Show, as video plays, where people will look.",
        epilog=f"To start: {PROGRAM} annotate demo, or {PROGRAM} live",
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        # Options that are not given are left out, so each default is written once, in Python.
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=module.HELP,
            description=module.HELP,
            argument_default=argparse.SUPPRESS,
        )
        command.register("action", None, StoreOnce)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _report(message: str, error: BaseException, status: Status) -> int:
    lines = [f"{PROGRAM}: {message}", *getattr(error, "__notes__", ())]
    console.say(without_passwords("\n".join(lines)), sys.stderr)
    return status


class _AboveTheBar(logging.StreamHandler[TextIO]):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode(self.stream, nolock=True):
            super().emit(record)


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    log, handler = logging.getLogger(__name__.partition(".")[0]), _AboveTheBar()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
