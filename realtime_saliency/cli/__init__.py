"""The `realtime-saliency` command."""

from .program import main

__all__ = ["main"]
