"""Fitting a model and writing its weights."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core import PathLike
from ..errors import OptionError, check_choice, check_count, check_number
from ..libraries.extras import require_extra
from ..models.registry import LEARNED, MODELS
from ..models.weights import encode_weights
from ..outputs.atomic import OutputFile, atomic_outputs
from .cache import discard
from .job import Job


def train(
    model: str,
    data: Sequence[PathLike],
    output: PathLike,
    *,
    seed: int = 0,
    steps: int | None = None,
    leave_out: Sequence[str] = (),
    validate: Sequence[str] = (),
    unlabelled: Sequence[PathLike] = (),
    cache: PathLike | None = None,
    backbone: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **table_options: Any,
) -> None:
    """Fit a model and write its weights.

    Args:
        data: Folders of pictures, or for `fused` and `dino` eye-tracking data sets. The options
            from `steps` to `backbone` are for those two.
        leave_out: Patterns such as "osie/15*", of stimuli that are kept for testing.
        validate: Patterns of stimuli to which only the calibration is fitted. By default, a tenth.
        unlabelled: Folders of pictures and videos with no gaze, on which `dino` teaches `fused`.
        cache: A folder that keeps DINOv2's features and the checkpoints for later runs. By default
            they lie beside the output until it is written, so that a stopped run resumes.
        backbone: A folder that holds DINOv2, in place of the download.
        table_options: `evaluate`'s `columns`, `units` and `time_units`.
    """
    trainer = MODELS[check_choice("model to train", model, LEARNED)].trainer
    module, function = str(trainer).split(".")
    check_number("seed", seed, 0, 2**32)
    if module == "statistics":
        if steps is not None or any(
            (leave_out, validate, unlabelled, cache, backbone, table_options)
        ):
            raise OptionError(f"{model} takes only --seed; the other flags are for fused and dino")
    elif unlabelled and model != "fused":
        raise OptionError("--unlabelled applies to fused only")
    else:
        check_count("steps", 1 if steps is None else steps, 10**7)
        require_extra("train", "torch", "transformers", "huggingface_hub", "safetensors")
    folder = Path(f"{output}.cache" if cache is None else cache)
    job = Job(
        model,
        [Path(each) for each in data],
        folder,
        seed,
        steps,
        leave_out,
        validate,
        [Path(each) for each in unlabelled],
        backbone,
        progress,
        table_options,
    )
    inputs = [path for each in (*job.data, *job.unlabelled) for path in each.rglob("*.*")]
    inputs = [path for path in inputs if path.suffix != ".npz"]  # Weights may lie beside the data.
    file = OutputFile(Path(output))
    with atomic_outputs([file], inputs, overwrite=overwrite):
        fit = getattr(import_module(f".{module}", __package__), function)
        file.write_bytes(encode_weights(model, fit(job)))
    if cache is None:
        discard(folder)
