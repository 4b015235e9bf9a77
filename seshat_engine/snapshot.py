"""A snapshot is a copy of a source at one time: an encrypted Parquet file of text, with columns named by position."""

import hashlib
import itertools
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.progress import SILENT, Progress
from seshat_engine.source import Source, SourceColumn, SourceInfo

_INFO, _FINGERPRINT = "seshat.info", "seshat.fingerprint"
_BATCH_ROWS = 65_536
_GROUP_BYTES = 64 * 2**20


def new_key() -> bytes:
    return secrets.token_bytes(32)


def field(position: int) -> str:
    """A column's name in queries. Real names could collide (`Qty`, `qty`) and would put users' text in SQL."""
    return f"c{position}"


class SnapshotFile:
    def __init__(self, path: Path, key: bytes) -> None:
        self.path, self._key = path, key
        with self.open() as file:
            self.row_count: int = file.metadata.num_rows
            footer = file.metadata.metadata
        self.info = SourceInfo.model_validate_json(footer[_INFO.encode()])
        self.fingerprint: str = footer[_FINGERPRINT.encode()].decode()
        self.positions = {column.name: position for position, column in enumerate(self.info.columns)}

    def open(self, *, as_dictionary: Iterable[int] = ()) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(
                self.path,
                decryption_properties=encryption.create_decryption_properties(self._key),
                read_dictionary=[field(position) for position in as_dictionary],
            )
        except MemoryError:  # Arrow's own is an ArrowException too
            raise
        except (OSError, pa.ArrowException) as error:
            raise InputError("The snapshot is missing or damaged. Profile the table again.") from error

    def reader(self, positions: Iterable[int]) -> pa.RecordBatchReader:
        """A single pass over some columns, in source order. DuckDB cannot open the encrypted file itself."""
        wanted = list(positions)

        def batches() -> Iterator[pa.RecordBatch]:
            with self.open() as file:
                yield from self.batches(file, wanted, _BATCH_ROWS)

        return pa.RecordBatchReader.from_batches(_schema(map(field, wanted)), batches())

    def batches(self, file: pq.ParquetFile, positions: Sequence[int], size: int) -> Iterator[pa.RecordBatch]:
        """Some columns of the opened file, in source order."""
        yield from file.iter_batches(size, columns=[field(position) for position in positions])

    def dictionaries(self, file: pq.ParquetFile, position: int) -> list[pa.DictionaryArray]:
        """One column, in pieces. The file must have been opened with it `as_dictionary`."""
        groups = (file.reader.read_row_group(at, [position], use_threads=False) for at in range(file.num_row_groups))
        return [chunk for group in groups for chunk in group[field(position)].chunks]

    def rows(self, numbers: Sequence[int], positions: Sequence[int]) -> list[list[str | None]]:
        """A few rows, counted from 0, in the order asked. Only the row groups that hold them are read."""
        found: dict[int, list[str | None]] = {number: [] for number in numbers}
        with self.open(as_dictionary=positions) as file:
            start = 0
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if positions and (wanted := [number for number in found if start <= number < end]):
                    table = file.read_row_group(group, [field(position) for position in positions])
                    rows = table.take([number - start for number in wanted]).to_pylist()
                    found |= {number: list(row.values()) for number, row in zip(wanted, rows, strict=True)}
                start = end
        return [found[number] for number in numbers]


def partial_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.partial")


def write_snapshot(source: Source, path: Path, key: bytes, progress: Progress = SILENT) -> SnapshotFile:
    """Writes to a temporary name and renames it, so `path` never holds a partial file."""
    partial = partial_path(path)
    try:
        with closing(batch for batch in source.batches(progress)) as batches:
            _write(source, batches, partial, key)
        with partial.open("r+b") as file:  # Windows flushes only a file that is open for writing
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Could not write the snapshot: {error.strerror or error}. Check the free space.") from error
    finally:
        partial.unlink(missing_ok=True)
    return SnapshotFile(path, key)


@contextmanager
def temporary_snapshot(source: Source, progress: Progress = SILENT) -> Iterator[SnapshotFile]:
    """The key is kept in memory only, so a file left behind by a crash cannot be read."""
    with tempfile.TemporaryDirectory(prefix="seshat-web-") as folder:
        yield write_snapshot(source, Path(folder) / "snapshot.parquet", new_key(), progress)


def _schema(names: Iterable[str]) -> pa.Schema:
    return pa.schema([(name, pa.string()) for name in names])


def _write(source: Source, batches: Iterator[pa.RecordBatch], path: Path, key: bytes) -> None:
    first = next(batches, None)
    width = len(source.info.columns) if first is None else first.num_columns
    schema = _schema(map(field, range(width)))
    hashes = [_ColumnHash() for _ in range(width)]
    writer = pq.ParquetWriter(
        path,
        schema,
        encryption_properties=encryption.create_encryption_properties(key),
        write_statistics=False,
        dictionary_pagesize_limit=_GROUP_BYTES,  # a column stays dictionary-encoded however many values it has
    )

    def write(group: pa.Table) -> None:
        writer.write_table(group, row_group_size=len(group))
        for column_hash, column in zip(hashes, group.columns, strict=True):
            for array in column.chunks:
                column_hash.update(array)

    with writer, ThreadPoolExecutor(1) as thread:  # one group is written while the next is read
        writing: Future[None] | None = None
        for group in _row_groups(itertools.chain([] if first is None else [first], batches), schema):
            if writing:
                writing.result()
            writing = thread.submit(write, group)
        if writing:
            writing.result()
        info = source.info
        writer.add_key_value_metadata({_INFO: info.model_dump_json(), _FINGERPRINT: _combined(info.columns, hashes)})


def rows_fingerprint(columns: Sequence[SourceColumn], batches: Iterable[pa.RecordBatch]) -> str:
    """The fingerprint that a snapshot of these rows would have."""
    hashes = [_ColumnHash() for _ in columns]
    for batch in batches:
        for column_hash, array in zip(hashes, batch.columns, strict=True):
            column_hash.update(array)
    return _combined(columns, hashes)


def _combined(columns: Sequence[SourceColumn], hashes: Sequence["_ColumnHash"]) -> str:
    return fingerprint([[column.to_plain(), seen.result()] for column, seen in zip(columns, hashes, strict=True)])


def _row_groups(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    """Each row group has a dictionary of its own, so fewer groups leave less to merge when a column is read."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        if batch.num_rows:
            waiting.append(pa.RecordBatch.from_arrays(batch.columns, schema=schema))
            size += waiting[-1].nbytes
        if size >= _GROUP_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)


class _ColumnHash:
    """Hashes lengths and bytes separately, so the result does not depend on where batches end."""

    def __init__(self) -> None:
        self._lengths, self._text = hashlib.sha256(), hashlib.sha256()

    def update(self, array: pa.StringArray) -> None:
        if not len(array):
            return
        self._lengths.update(pc.binary_length(array).fill_null(-1).to_numpy().astype("<i4", copy=False))
        present = array.drop_null() if array.null_count else array
        _, offsets, text = present.buffers()
        if len(present) and text is not None:
            bounds = memoryview(offsets).cast("i")
            self._text.update(memoryview(text)[bounds[present.offset] : bounds[present.offset + len(present)]])

    def result(self) -> list[str]:
        return [self._lengths.hexdigest(), self._text.hexdigest()]
