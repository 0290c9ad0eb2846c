"""The folder in which a training run keeps what is slow to make, and finds it again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core import Floats, Image, PathLike
from ..errors import writing
from ..models.dino import Describe, load_backbone
from .examples import Stimuli, examples_of


class Cache:
    def __init__(self, folder: Path, backbone: PathLike | None) -> None:
        self._folder, self._backbone = folder, backbone
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def features(self, image: Image, patches: int) -> Floats:
        """DINOv2's, mapped from disk: a thousand pictures have a gigabyte of them."""
        path = self._folder / f"{hashlib.sha1(image.tobytes()).hexdigest()}-{patches}.npy"
        if not path.exists():
            features = self._describe(image, patches).astype(np.float16)
            with writing(path):
                np.save(partial := path.with_suffix(".partial.npy"), features)
                partial.replace(path)
        return np.load(path, mmap_mode="r")

    def checkpoint(self, sets: Sequence[Stimuli], *settings: object) -> Path:
        """A name that only a run on the same examples with the same settings will share."""
        digest = hashlib.sha1(repr((settings, [len(each) for each in sets])).encode())
        for example in examples_of(sets):
            digest.update(example.view.image[::8, ::8].tobytes() + example.fixations.tobytes())
        return self._folder / f"{digest.hexdigest()}.pt"

    @cached_property
    def _describe(self) -> Describe:
        return load_backbone(self._backbone)


def discard(folder: Path) -> None:
    """Remove a cache's own files, and its folder if nothing else is there."""
    for path in folder.glob("[0-9a-f]" * 40 + "[-.]*"):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
