"""The figures of `--plot`. matplotlib is an extra, and loads only when one is drawn."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import check_choice
from .libraries.extras import require_extra
from .outputs.atomic import OutputFile
from .overlay.palette import heat_colours

if TYPE_CHECKING:
    from .evaluation.results import Evaluation


def plot_file(path: str) -> OutputFile:
    require_extra("plot", "matplotlib")
    check_choice("plot format", Path(path).suffix.lower(), (".png", ".svg", ".pdf", ".jpg"))
    return OutputFile(Path(path))


def plot_timing(report: dict[str, Any], file: OutputFile) -> None:
    results = report["results"]
    figure = _figure(8, 1.4 + 0.35 * len(results))
    axes = figure.subplots()
    labels, left = [f"{each['model']} {each['size']}" for each in results], np.zeros(len(results))
    for stage in results[0]["stages"]:
        widths = [each["stages"][stage]["p50_ms"] for each in results]
        axes.barh(labels, widths, left=left, label=stage)
        left += widths
    axes.invert_yaxis()
    axes.set(xlabel="median time per frame (ms)", title=report["machine"]["cpu"])
    figure.legend(loc="outside right upper")
    _save(figure, file)


def plot_evaluation(result: "Evaluation", file: OutputFile) -> None:
    """Scores with their intervals, above a sheet of maps with the human fixations on top."""
    names = list(result.models)
    heights = 1.6 + 0.5 * len(names), 1.5 * (len(names) + 1)
    figure = _figure(12, sum(heights))
    scores, sheet = figure.subfigures(2, 1, height_ratios=heights)

    panels = scores.subplots(2, 5, sharey=True).ravel()
    for axes, metric in zip(panels, result.models["center"], strict=False):
        for row, name in enumerate(names):
            axes.plot(result.intervals[name][metric], (row, row), color=f"C{row}")
            axes.plot(result.models[name][metric], row, "o", color=f"C{row}")
        axes.set_title("kl (lower is better)" if metric == "kl" else metric, fontsize=10)
        axes.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    panels[-1].axis("off")

    from matplotlib.colors import ListedColormap

    heat = ListedColormap(heat_colours(1)[:, 2::-1] / 255)
    grid = sheet.subplots(len(names) + 1, len(result.samples), squeeze=False)
    for column, (image, places, maps) in zip(grid.T, result.samples, strict=True):
        height, width = image.shape[:2]
        for axes, shown in zip(column, [image[..., ::-1], *maps.values()], strict=True):
            axes.imshow(shown, heat, extent=(0, width, height, 0), interpolation="bilinear")
            axes.scatter(*(places * (width, height)).T, s=7, c="white", ec="black", lw=0.3)
            axes.set(xticks=(), yticks=())
    for axes, label in zip(grid[:, 0], ["human gaze", *names], strict=True):
        axes.set_ylabel(label)
    _save(figure, file)


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def _save(figure: Any, file: OutputFile) -> None:
    figure.savefig(data := io.BytesIO(), format=file.path.suffix[1:], dpi=110)
    file.write_bytes(data.getvalue())
