"""How every kernel is compiled: cached, serial and without the GIL, so that threads are safe.

Numba has no public way to change its cache, so `_Cache` extends a private class. That is why
pyproject.toml has an upper bound on Numba: raise it when the tests pass on a new release.
"""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from .simd import LANES

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_PACKAGE = __name__.partition(".")[0]
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_RELATIVE_IMPORT = re.compile(r"\nfrom (\.+)([\w.]*) import (\([^)]*|.*)")


class _Cache(FunctionCache):
    """Numba's cache, made to see every file that a kernel is built from, and to mend itself."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _fingerprint(function.__code__.co_filename)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), LANES, bool(numba.config.BOUNDSCHECK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would import its whole compiler here, which was a third of our start-up.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # A crash can leave a file empty, and a bad pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The kernel runs, though the disk be full or the index broken.
            self._save_overload(signature, compiled)


@cache
def _fingerprint(path: str) -> bytes:
    """A hash of a module and of all of ours that it imports, whose helpers it compiles in."""
    files, digest = [path], hashlib.sha256()
    for file in files:
        source, imported = _read_module(file)
        digest.update(source.encode())
        files += [each for each in imported if each not in files]
    return digest.digest()


@cache
def _read_module(file: str) -> tuple[str, list[str]]:
    """A module's source, and the files that it imports by relative names."""
    path, imported = Path(file), []
    source = path.read_text(encoding="utf-8")
    for dots, module, names in _RELATIVE_IMPORT.findall(source):
        base = path.parents[len(dots) - 1].joinpath(*module.split("."))
        modules = [base / name for name in re.findall(r"\w+", names)] if base.is_dir() else [base]
        imported += [f"{each}.py" for each in modules if Path(f"{each}.py").is_file()]
    return source, imported


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use."""
    compiled = numba.njit(**_OPTIONS)(function)
    # With no writable folder, or no source files, each process compiles for itself.
    with suppress(RuntimeError, OSError):
        compiled._cache = _Cache(function)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function as a part of each kernel that calls it. To Python, it stays as it is.

    Unlike `njit`, this does not compile it again for each constant that it is given.
    """
    return register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _announce_once() -> None:
    _log.info("Compiling kernels for this processor, which takes about 20 s the first time.")


class _Announcer(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(_PACKAGE):
            _announce_once()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
