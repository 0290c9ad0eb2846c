import argparse

from ..models.registry import MODELS
from .shared import Status, print_table

HELP = "list the models, and when to choose each"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run() -> Status:
    print_table([(name, entry.when) for name, entry in MODELS.items()], left_aligned=2)
    return Status.DONE
