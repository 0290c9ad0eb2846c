"""A picture at its place in a stream."""

from dataclasses import dataclass, field
from typing import Any

from ..core import Image
from .planes import Picture, wrap


@dataclass(frozen=True, eq=False, init=False)
class Frame:
    """An upright picture, its time in seconds from the first frame, and its number from 0.

    Make one from a BGR array: `Frame(image, time, index)`. Decoders give a `picture` instead.
    """

    picture: Picture = field(repr=False)
    time: float
    index: int

    def __init__(
        self,
        image: Image | None = None,
        time: float = 0.0,
        index: int = 0,
        *,
        picture: Picture | None = None,
    ) -> None:
        if image is not None or picture is None:
            picture = wrap(image)  # type: ignore[arg-type]  # It names what is missing.
        vars(self).update(picture=picture, time=time, index=index)

    @property
    def image(self) -> Image:
        """The array. Decoded video is converted to BGR when this is first read."""
        return self.picture.image

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, (self.image, self.time, self.index)  # A decoder's buffers do not pickle.
