"""The cache of compiled kernels, and the width of their vectors, each in a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = """
from realtime_saliency.kernels.jit import kernel
from .helpers import (
    step,
)

@kernel
def advance(value):
    return value + step()
"""
HELPER = """
from realtime_saliency.kernels.jit import helper
from . import constants

@helper
def step():
    return constants.STEP
"""


def run(code, **variables):
    settings = {name: value for name, value in os.environ.items() if "LANES" not in name}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, env=settings | variables, text=True).split()


def advance(**variables):
    """The kernel's result, and whether it came from the cache."""
    code = "from app.main import advance; print(advance(1), len(advance.stats.cache_hits))"
    result, hits = run(code, NUMBA_CACHE_DIR="cache", **variables)
    return int(result), hits == "1"


@pytest.fixture
def compiled():
    Path("app").mkdir()
    for name, text in {"main": KERNEL, "helpers": HELPER, "constants": "STEP = 1"}.items():
        Path(f"app/{name}.py").write_text(text)
    assert advance() == (2, False)


def test_a_change_in_any_file_that_a_kernel_is_built_from_is_noticed(compiled):
    assert advance() == (2, True)
    Path("app/constants.py").write_text("STEP = 5")
    assert advance() == (6, False)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_emptied_cache_file_is_made_again(compiled, pattern):
    next(Path("cache").rglob(pattern)).write_bytes(b"")
    assert [advance(), advance()] == [(2, False), (2, True)]


def test_builds_with_and_without_bounds_checks_are_kept_apart(compiled):
    other = str(1 - int(os.environ["NUMBA_BOUNDSCHECK"]))
    assert [advance(NUMBA_BOUNDSCHECK=other), advance()] == [(2, False), (2, True)]


@pytest.mark.parametrize(
    ("variables", "lanes"),
    [
        ({"NUMBA_CPU_FEATURES": "+avx2,+avx512f"}, "16"),
        ({"NUMBA_CPU_FEATURES": "+avx2,-avx512f"}, "8"),
        ({"NUMBA_CPU_NAME": "generic"}, "8"),
    ],
)
def test_vectors_fit_the_processor_that_numba_compiles_for(variables, lanes):
    code = "from realtime_saliency.kernels.simd import LANES; print(LANES)"
    assert run(code, **variables) == [lanes]
