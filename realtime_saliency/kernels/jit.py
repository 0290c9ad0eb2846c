"""How every kernel is compiled: cached, serial and without the GIL, so that threads are safe."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_PACKAGE = __name__.partition(".")[0]
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """Numba's cache, less the import of its whole compiler, which was a third of our start-up."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Cached code needs only the runtime.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = _QuickCache(function)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, as a part of each of them."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


@cache
def _announce_once() -> None:
    _log.info("Compiling kernels for this processor, which takes a few seconds the first time.")


class _Announcer(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(_PACKAGE):
            _announce_once()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
