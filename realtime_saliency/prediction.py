"""`predict`: points and maps, with no pictures."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from .core import PathLike
from .jobs.inputs import Input
from .jobs.job import Job, Outcome, Task
from .outputs.atomic import OutputFile, atomic_outputs
from .outputs.naming import means_folder
from .pipeline import Pairs, run
from .sinks.maps import maps_output, maps_sink
from .sinks.points import COLUMNS, PointsSink, Row, points_output, rows_of


@dataclass(frozen=True)
class Predict(Job[list[Row]]):
    """In a batch, the result is the input's rows, for `gather`."""

    command = "predict"

    points: PathLike | None = field(default=None, compare=False)
    maps: PathLike | None = field(default=None, compare=False)

    @property
    def needs_result(self) -> bool:
        return self.points is not None

    def outputs(self, item: Input) -> dict[str, OutputFile]:
        files = {}
        if self.maps is not None:
            # A photograph's map is named after it even when it is the only input.
            named = replace(item, in_batch=True) if item.still and means_folder(self.maps) else item
            path = named.side_path(self.maps, "", [".npy"], ".png" if item.still else "/")
            files["maps"] = maps_output(path, item.still)
        if not item.in_batch and (file := points_output(self.points)):
            files["points"] = file
        return files

    def work(self, task: Task) -> list[Row]:
        rows: list[Row] = []
        pairs, files = task.pairs(), task.outputs
        sinks = [maps_sink(files["maps"])] if "maps" in files else []
        if self.points is not None and task.input.in_batch:
            pairs = _noted(pairs, rows)
        elif self.points is not None:
            sinks.append(PointsSink(files.get("points"), is_alone=not files))
        run(pairs, sinks)
        return rows

    def gather(self, outcomes: Iterable[Outcome[list[Row]]], read: list[Path]) -> Path | None:
        """Write a batch's points as one table."""
        file = points_output(self.points)
        table = PointsSink(file, self.maps is None, ("input", *COLUMNS))
        with atomic_outputs([file] if file else [], read, overwrite=self.settings.overwrite), table:
            for outcome in outcomes:
                if outcome.result:
                    table.write_rows((str(outcome.input), *row) for row in outcome.result)
        return file.path if file and file.has_content else None


def _noted(pairs: Pairs, rows: list[Row]) -> Pairs:
    with closing(pairs):
        for pair in pairs:
            rows += rows_of(*pair)
            yield pair
