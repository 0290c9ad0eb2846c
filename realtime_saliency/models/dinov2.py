"""DINOv2 with registers (Oquab et al. 2023; Darcet et al. 2024), frozen, for its features."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from torch.nn import functional

from ..core import Floats, Image
from ..errors import InputError
from ..libraries.opencv import cv2
from .readouts import DINO_FEATURES

_log = logging.getLogger(__name__)

NAME = "facebook/dinov2-with-registers-small"
_FILES = ("config.json", "model.safetensors")
_PATCH = 14  # pixels
_LAYERS = (6, 9, 12)
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_MIN_PATCHES = 4  # on a side, so that the cues have 16 pixels


class Dinov2:
    def __init__(self, network: Any) -> None:
        self._network = network

    @torch.no_grad()
    def __call__(self, image: Image, patches: int) -> Floats:
        """Three layers' features, each normalised, on a grid of about so many patches."""
        rows = max(round((patches * image.shape[0] / image.shape[1]) ** 0.5), _MIN_PATCHES)
        columns = max(round(patches / rows), _MIN_PATCHES)
        method = cv2.INTER_AREA if columns * _PATCH < image.shape[1] else cv2.INTER_CUBIC
        rgb = cv2.resize(image, (columns * _PATCH, rows * _PATCH), interpolation=method)[..., ::-1]
        pixels = torch.from_numpy((rgb / 255 - _MEAN) / _SPREAD).float().permute(2, 0, 1)[None]
        output = self._network(pixels.to(self._network.device), output_hidden_states=True)
        # The class token and the registers come before the patches.
        tokens = torch.stack([output.hidden_states[n][0, -rows * columns :] for n in _LAYERS], 1)
        return (
            functional.layer_norm(tokens, tokens.shape[-1:]).view(rows, columns, -1).cpu().numpy()
        )


def best_device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def load(folder: Path | None) -> Any:
    """The network, once for each process. It holds no state, so threads may share it."""
    found = folder or _downloaded()
    if missing := [name for name in _FILES if not (found / name).is_file()]:
        raise InputError(f"{found} has no {missing[0]}; it should be a copy of {NAME}")
    shows_progress = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()  # Reading it takes a moment, not a bar.
    try:
        config = transformers.AutoConfig.from_pretrained(found, trust_remote_code=False)
        shape = config.model_type, len(_LAYERS) * getattr(config, "hidden_size", 0)
        if shape != ("dinov2_with_registers", DINO_FEATURES):
            raise ValueError("it is another model")
        return transformers.AutoModel.from_pretrained(found).eval().to(best_device())
    except Exception as error:  # A damaged copy can fail in any of three libraries.
        raise InputError(f"cannot load {NAME} from {found}: {error}") from error
    finally:
        if shows_progress:
            transformers.logging.enable_progress_bar()


def _downloaded() -> Path:
    """Hugging Face's copy on this machine. Once it is there, the network is not asked again."""
    paths = [try_to_load_from_cache(NAME, name) for name in _FILES]
    if not all(isinstance(path, str) for path in paths):
        _log.info("Downloading %s (88 MB) from Hugging Face, once.", NAME)
        try:
            paths = [hf_hub_download(NAME, name) for name in _FILES]
        except Exception as error:  # Its HTTP library's errors share no base with its own.
            raise InputError(
                f"cannot download {NAME} from Hugging Face: {error}\n"
                f"Without a network, put its {' and '.join(_FILES)} in a folder, and name that "
                "with --backbone"
            ) from error
    return Path(paths[-1]).parent
