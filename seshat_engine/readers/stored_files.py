"""Folds files that were parsed before, each from its own snapshot, so that none is parsed again."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from seshat_engine.readers.batching import batch_rows
from seshat_engine.readers.folding import FileRows, FoldedFiles, after_renames, label_of
from seshat_engine.snapshot import SnapshotFile, rows_fingerprint
from seshat_engine.source import SourceInfo


@dataclass(frozen=True)
class StoredFile:
    """One uploaded file. An archive has a part for each file in it."""

    rows: SnapshotFile
    delivery: int


def fold_stored(
    files: Sequence[StoredFile], *, renames: Sequence[tuple[str, str]] = (), added: Sequence[str] = ()
) -> FoldedFiles:
    archives = [file.rows.info for file in files if len(file.rows.info.parts) > 1]
    return FoldedFiles(
        [part for file in files for part in _parts(file, renames)],
        label_of([file.rows.info.label for file in files]),
        added=added,
        notices=[notice for info in archives for notice in info.notices],
        warnings=[warning for info in archives for warning in info.warnings],
    )


def member_fingerprints(rows: SnapshotFile) -> dict[str, str]:
    """Of each file in an archive that has rows, as if it had come alone. Empty for any other file."""
    if len(rows.info.parts) < 2:
        return {}
    members = zip(_parts(StoredFile(rows, 1), ()), rows.info.parts, strict=True)
    return {one.name: rows_fingerprint(one.info().columns, one.batches()) for one, part in members if part.row_count}


def _parts(file: StoredFile, renames: Sequence[tuple[str, str]]) -> Iterator[FileRows]:
    info, in_order = file.rows.info, _RowsInOrder(file.rows)
    if len(info.parts) > 1:  # its notices name their files already
        info = info.model_copy(update={"notices": [], "warnings": []})
    for part in info.parts:
        places = [place for place, column in enumerate(info.columns) if column.name not in part.absent_columns]
        own = {
            "columns": [info.columns[place] for place in places],
            "rows_set_aside": info.rows_set_aside if part is info.parts[0] else 0,
        }
        header = after_renames([info.columns[place].name for place in places], renames)
        batches = partial(in_order.take, part.row_count, places)
        yield FileRows(part.name, header, batches, partial(SourceInfo.model_copy, info, update=own), file.delivery)


class _RowsInOrder:
    """Hands out a snapshot's rows, part after part. The file is open only from its first row to its last."""

    def __init__(self, rows: SnapshotFile) -> None:
        self._batches, self._left = self._read(rows), rows.row_count
        self._rest: pa.RecordBatch | None = None

    @staticmethod
    def _read(rows: SnapshotFile) -> Generator[pa.RecordBatch, None, None]:
        with rows.open() as file:
            yield from rows.batches(file, range(len(rows.positions)), batch_rows(len(rows.positions)))

    def take(self, count: int, places: list[int]) -> Generator[pa.RecordBatch, None, None]:
        while count:
            batch = self._rest or next(self._batches)
            taken, self._rest = batch.slice(0, count), batch.slice(count) if len(batch) > count else None
            count, self._left = count - len(taken), self._left - len(taken)
            yield taken.select(places)
        if not self._left:
            self._batches.close()
