"""Fitting a model and writing its weights."""

from collections.abc import Sequence
from pathlib import Path

from ..core import PathLike
from ..errors import OptionError, check_choice, check_number
from ..libraries.extras import require_extra
from ..models.registry import LEARNED
from ..models.weights import encode_weights
from ..outputs.atomic import OutputFile, atomic_outputs


def train(
    model: str,
    data: Sequence[PathLike],
    output: PathLike,
    *,
    seed: int = 0,
    steps: int | None = None,
    leave_out: Sequence[str] = (),
    overwrite: bool = False,
    progress: bool = False,
) -> None:
    """Fit a model and write its weights.

    `data` is folders of pictures, or for `fused` eye-tracking data sets. `steps` and `leave_out`
    (patterns such as "osie/15*") apply to `fused`.
    """
    check_choice("model to train", model, LEARNED)
    check_number("seed", seed, 0, 2**32)
    if model != "fused" and (steps is not None or leave_out):
        raise OptionError("--steps and --leave-out apply to fused only")
    folders = [Path(folder) for folder in data]
    file = OutputFile(Path(output))
    with atomic_outputs([file], overwrite=overwrite):
        if model == "fused":
            require_extra("train", "torch", "transformers", "huggingface_hub", "safetensors")
            from .fused import fit_fused

            arrays = fit_fused(folders, seed, steps, leave_out, progress)
        else:
            from .statistics import fit_statistics

            arrays = fit_statistics(model, folders, seed, progress)
        file.write_bytes(encode_weights(model, arrays))
