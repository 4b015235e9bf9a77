"""A snapshot's rows under other column names, and the rows that some of its files gave."""

import copy
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

import pyarrow as pa

from seshat_engine.fingerprints import fingerprint
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.source import SourceInfo


def renamed_rows(rows: SnapshotFile, names: Mapping[str, str]) -> SnapshotFile:
    """`names` gives the new name for each old one. As when files are folded, a name that the rows have is not taken."""
    names = {old: new for old, new in names.items() if old in rows.positions and new not in rows.positions}
    if not names:
        return rows
    # The file has its columns by position, so no row is copied.
    info, view = rows.info, copy.copy(rows)
    view.info = info.model_copy(
        update={
            "columns": [one.model_copy(update={"name": names.get(one.name, one.name)}) for one in info.columns],
            "number_columns": [names.get(name, name) for name in info.number_columns],
            "parts": [
                part.model_copy(update={"absent_columns": [names.get(name, name) for name in part.absent_columns]})
                for part in info.parts
            ],
        }
    )
    view.positions = {names.get(name, name): position for name, position in rows.positions.items()}
    view.fingerprint = fingerprint([rows.fingerprint, names])  # what is cached for the rows may hold their names
    return view


@dataclass(frozen=True)
class SomeParts:
    """A source of the rows that some of a snapshot's files gave."""

    rows: SnapshotFile
    places: Collection[int]  # among its parts

    @property
    def info(self) -> SourceInfo:
        return self.rows.info.model_copy(update={"parts": [self.rows.info.parts[at] for at in sorted(self.places)]})

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        bounds = list(accumulate((part.row_count for part in self.rows.info.parts), initial=0))
        spans, start = [(bounds[at], bounds[at + 1]) for at in sorted(self.places)], 0
        for batch in self.rows.reader(self.rows.positions.values()):
            progress.report("Reading the newer rows", start, self.rows.row_count)
            end = start + len(batch)
            for first, last in spans:
                if first < end and start < last:
                    yield batch.slice(max(first - start, 0), min(last, end) - max(first, start))
            start = end
