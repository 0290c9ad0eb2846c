import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from realtime_saliency.libraries.opencv import cv2
from realtime_saliency.models.registry import CORE_MODELS, MODELS

import media
import scenes


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("arguments", [["--help"], ["annotate", "--help"], ["models"]])
def test_help_loads_nothing_heavy(arguments):
    result = python(f"""
import atexit, sys
atexit.register(lambda: print({{"numba", "cv2", "av"}} & set(sys.modules), file=sys.stderr))
from realtime_saliency.cli import main
main({arguments})
""")
    assert "fused" in result.stdout or "annotate" in result.stdout
    assert result.stderr == "set()\n"


def test_models_lists_each(cli):
    assert [line.split()[0] for line in cli("models")[1].splitlines()] == list(MODELS)


@pytest.mark.parametrize("model", CORE_MODELS)
def test_every_model_annotates(cli, clip, model):
    assert cli("annotate", clip, "--model", model, "--end", 0.1, "--points", "p.csv")[0] == 0
    assert [row["rank"] for row in media.read_points("p.csv")] == ["1"] * 3


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["annotate"],
        ["annotate", "demo", "--model", "nope"],
        ["annotate", "demo", "-o", "out.xyz"],
        ["annotate", "demo", "--points", "p.txt"],
        ["annotate", "demo", "--start", 2, "--end", 1],
        ["annotate", "demo", "--smoothing", "nan"],
        ["annotate", "demo", "--model", "pct", "--model", "PCT"],
        ["predict", "demo", "--model", "pct", "--model", "sr"],
        ["annotate", "demo", "-o", "a.mp4", "--output", "b.mp4"],
        ["annotate", "demo", "--view", "heatmap", "--opacity", 0.2],
        ["annotate", ".", "--fps", 5, "--recursive"],
        ["annotate", __file__, "--fps", 5],
        ["annotate", __file__, __file__, "--fps", 5],
        ["predict", "demo", "--start", 1, "--start", 2],
        ["predict", "demo", "--maps", "maps", "--top", 2],
        ["predict", "demo", "--maps", "one.png"],
        ["live", __file__, "--size", "64x48"],
        ["live", "demo", "--no-window", "--view", "heatmap"],
        ["live", "demo", "--size", "big"],
        ["train", "pct", ".", "-o", "w.npz"],
    ],
)
def test_wrong_usage_exits_2(cli, arguments):
    status, out, err = cli(*arguments)
    assert (status, out, list(Path().iterdir())) == (2, "", []) and err


def test_bench(cli, clip):
    flags = "--model", "pct", "--model", "sr", "--size", "64x48", "--size", "96x64"
    status, out, _ = cli("bench", clip, *flags, "--json", "--plot", "bench.png")
    report = json.loads(out)
    assert status == 0 and report["machine"]["cores"] == os.cpu_count()
    assert [(r["model"], r["size"]) for r in report["results"]] == [
        (model, size) for size in ("64x48", "96x64") for model in ("pct", "sr")
    ]
    stages = report["results"][0]["stages"]
    assert list(stages) == ["decode", "shrink", "model", "overlay"]
    assert all(0 < stage["p50_ms"] <= stage["p99_ms"] for stage in stages.values())
    assert cv2.imread("bench.png").std() > 10
    assert "320x240" in cli("bench", clip, "--model", "pct")[1]


def test_with_no_writable_cache_it_says_that_it_compiles_and_runs():
    cv2.imwrite("photo.png", scenes.square())
    result = python("""
import sys
from numba.core import caching
def refuse(self):
    raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
from realtime_saliency.cli import main
sys.exit(main(["annotate", "photo.png", "--model", "center"]))
""")
    assert result.returncode == 0 and result.stderr.count("Compiling") == 1
    assert Path("photo.saliency.png").exists()


def test_a_missing_libgl_gets_the_remedy():
    Path("cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    result = python(
        "import sys, realtime_saliency.cli as c; sys.exit(c.main(['annotate', 'demo']))"
    )
    assert result.returncode == 1 and "apt-get install libgl1" in result.stderr
    assert "Traceback" not in result.stderr


def test_redirected_output_holds_any_name_whatever_the_code_page(spawn):
    Path("猫.png").write_bytes(cv2.imencode(".png", scenes.square())[1])
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    process = spawn("annotate", "猫.png", "--model", "pct", env=windows, encoding="utf-8")
    assert (process.communicate(timeout=60)[0], process.returncode) == ("猫.saliency.png\n", 0)
