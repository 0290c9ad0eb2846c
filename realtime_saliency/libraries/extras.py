"""Libraries that come with an extra, and how to get one that is missing."""

import importlib.util

from ..errors import SaliencyError

MODEL_EXTRAS = {"dino": ("torch", "transformers", "huggingface_hub")}  # and their modules


def has_extra(extra: str) -> bool:
    return all(map(importlib.util.find_spec, MODEL_EXTRAS[extra]))


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise SaliencyError(
                f"{module} is not installed; it comes with the {extra} extra: "
                f"in a clone of the project, run pip install '.[{extra}]'"
            )
