"""A snapshot's rows as an unpivot makes them. They are worked out as they are read, and never stored."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seshat_engine.dryrun import cleaning
from seshat_engine.dryrun.cache import ARRAYS
from seshat_engine.dryrun.vectors import Integers, Mask, as_mask
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import Unpivot
from seshat_engine.maps.outcome import UnpivotEffect
from seshat_engine.maps.unpivot.checks import can_run
from seshat_engine.snapshot import SnapshotFile, field
from seshat_engine.source import SourceColumn, SourceInfo

_BATCH_CELLS = 2**20


def mapped_rows(snapshot: SnapshotFile, unpivot: Unpivot | None) -> SnapshotFile:
    """The rows that a map with this unpivot is about. `snapshot` may itself be unpivoted, by this or another."""
    landed = landed_rows(snapshot)
    return UnpivotedRows(landed, unpivot) if unpivot and can_run(unpivot, landed.positions) else landed


def landed_rows(snapshot: SnapshotFile) -> SnapshotFile:
    return snapshot.landed if isinstance(snapshot, UnpivotedRows) else snapshot


class UnpivotedRows(SnapshotFile):
    """A row for each listed cell that is not blank: by source row, and within one in the order of the list."""

    def __init__(self, landed: SnapshotFile, unpivot: Unpivot) -> None:
        self.landed, self.path, self._key = landed, landed.path, landed._key
        self.listed = [name for name in dict.fromkeys(unpivot.columns) if name in landed.positions]
        self.fingerprint = fingerprint([landed.fingerprint, self.listed, unpivot.makes])
        self._listed_at = [landed.positions[name] for name in self.listed]
        self._staying_at = sorted(set(landed.positions.values()).difference(self._listed_at))
        self._filled = _filled_cells(self)
        self._ends = _running_rows(self)
        self.row_count = int(self._ends[-1])
        self.info = self._info(unpivot)
        self.positions = {column.name: position for position, column in enumerate(self.info.columns)}

    @property
    def effect(self) -> UnpivotEffect:
        return UnpivotEffect.of(source_rows=self.landed.row_count, columns=len(self.listed), rows=self.row_count)

    @cached_property
    def source_rows(self) -> Integers:
        """For each row, the number of the source row that it is made from."""
        return np.nonzero(self._filled)[0]

    def batches(self, file: pq.ParquetFile, positions: Sequence[int], size: int) -> Iterator[pa.RecordBatch]:
        name_at, value_at = len(self._staying_at), len(self._staying_at) + 1
        read = [self._staying_at[position] for position in positions if position < name_at]
        read += self._listed_at if value_at in positions else self._listed_at[:1]
        headers, start = pa.array(self.listed, pa.string()), 0
        for batch in self.landed.batches(file, read, max(size // max(len(self.listed), 1), 1)):
            rows, cells = np.nonzero(self._filled[start : start + len(batch)])
            start += len(batch)
            columns = []
            for position in positions if len(rows) else ():
                if position == name_at:
                    columns.append(headers.take(cells))
                elif position == value_at:
                    stacked = pa.concat_arrays([batch[field(at)].cast(pa.string()) for at in self._listed_at])
                    columns.append(stacked.take(cells * len(batch) + rows))
                else:
                    columns.append(batch[field(self._staying_at[position])].take(rows).cast(pa.string()))
            if columns:
                yield pa.record_batch(columns, names=[field(position) for position in positions])

    def open(self, *, as_dictionary: object = ()) -> pq.ParquetFile:
        return self.landed.open()

    def dictionaries(self, file: pq.ParquetFile, position: int) -> list[pa.DictionaryArray]:
        return [pc.dictionary_encode(batch.column(0)) for batch in self.batches(file, [position], _BATCH_CELLS)]

    def rows(self, numbers: Sequence[int], positions: Sequence[int]) -> list[list[str | None]]:
        origins = (np.searchsorted(self._ends, numbers, side="right") - 1).tolist()
        staying, found = len(self._staying_at), []
        landed = self.landed.rows(origins, [*self._staying_at, *self._listed_at])
        for number, origin, row in zip(numbers, origins, landed, strict=True):
            cell = int(np.flatnonzero(self._filled[origin])[number - self._ends[origin]])
            made = [*row[:staying], self.listed[cell], row[staying + cell]]
            found.append([made[position] for position in positions])
        return found

    def _info(self, unpivot: Unpivot) -> SourceInfo:
        info = self.landed.info
        kinds = {info.columns[at].landed_type for at in self._listed_at}
        value = SourceColumn(name=unpivot.value_to, landed_type=min(kinds) if len(kinds) == 1 else "text")
        columns = [*(info.columns[at] for at in self._staying_at), SourceColumn(name=unpivot.name_to), value]
        listed, parts, start = set(self.listed), [], 0
        for part in info.parts:
            rows = int(self._ends[start + part.row_count] - self._ends[start])
            absent = [name for name in part.absent_columns if name not in listed]
            parts.append(part.model_copy(update={"row_count": rows, "absent_columns": absent}))
            start += part.row_count
        filled = {name for place, name in enumerate(self.listed) if self._filled[:, place].any()}
        numbers = [name for name in info.number_columns if name not in listed]
        numbers += [value.name] if filled and filled.issubset(info.number_columns) else []
        return info.model_copy(update={"columns": columns, "parts": parts, "number_columns": numbers})


@ARRAYS.cached
def _filled_cells(rows: UnpivotedRows) -> Mask:
    """Which cells are not blank, by source row and listed column."""
    filled = np.zeros((rows.landed.row_count, len(rows.listed)), np.bool_)
    start = 0
    for batch in rows.landed.reader(rows._listed_at) if rows.listed else ():
        for place, cells in enumerate(batch.columns):
            filled[start : start + len(batch), place] = as_mask(cleaning.trimmed(cells, False).is_valid())
        start += len(batch)
    return filled


@ARRAYS.cached
def _running_rows(rows: UnpivotedRows) -> Integers:
    """How many rows are made before each source row, and then in all."""
    return np.concatenate([[0], np.cumsum(rows._filled.sum(axis=1))])
