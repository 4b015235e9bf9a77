"""Parquet files, with every type written as text."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.progress import Progress
from seshat_engine.readers.batching import batch_rows, text_batch
from seshat_engine.readers.header import column_names, renaming_notices
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.line_counts import LineNumbers
from seshat_engine.readers.parquet_text import as_text
from seshat_engine.source import SourceKind

_MOST_ROWS_AT_ONCE = 8192
_MOST_BYTES_AT_ONCE = 32 * 2**20


class ParquetTable:
    kind: SourceKind = "parquet"

    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self._file, self.options = file, options
        self.sheets: list[str] = []
        self.warnings: list[str] = []
        self.ragged = LineNumbers()
        with self._open() as parquet:
            written, kinds, metadata = parquet.schema_arrow.names, parquet.schema_arrow.types, parquet.metadata
            limits.COLUMNS.check(len(written), file.name)
            limits.ROWS.check(metadata.num_rows, file.name)
            for group in range(metadata.num_row_groups):
                limits.UNZIPPED_BYTES.check(metadata.row_group(group).total_byte_size, f"A row group of {file.name}")
        if not written:
            raise InputError(f"{file.name} is empty: it has no columns.")
        self.names = column_names([name.replace("\0", "") for name in written])
        self.number_names = {name for name, kind in zip(self.names, kinds, strict=True) if _has_fractions(kind)}
        self.notices = renaming_notices(self.names, written)

    def scan_columns(self, progress: Progress) -> None:
        """Does nothing: the schema gives the names."""

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        # INT96 holds any day to the nanosecond, and no one unit of Arrow's does. So such a file is read in two units.
        with self._open(coerce_int96_timestamp_unit="ms") as parquet, self._open() as in_nanoseconds:
            has_int96 = parquet.schema_arrow != in_nanoseconds.schema_arrow
            for group in range(parquet.num_row_groups):
                fitting = 1 + _MOST_BYTES_AT_ONCE // (1 + self._longest_repeated_row(parquet, group))
                rows = min(_MOST_ROWS_AT_ONCE, batch_rows(len(self.names)), fitting)
                finer = in_nanoseconds.iter_batches(rows, row_groups=[group], use_threads=False) if has_int96 else None
                for batch in parquet.iter_batches(rows, row_groups=[group], use_threads=False):
                    batch.validate(full=True)
                    pairs = zip(batch.columns, (next(finer) if finer else batch).columns, strict=True)
                    yield text_batch([self._without_nul(as_text(column, fine)) for column, fine in pairs])

    def _longest_repeated_row(self, parquet: pq.ParquetFile, group: int) -> int:
        """The most bytes that a row takes from dictionaries, through which a tiny file can unpack to gigabytes."""
        # On a damaged column's metadata, reading a row raises an error, but `chunks.column` aborts the process.
        if next(parquet.iter_batches(1, row_groups=[group], use_threads=False), None) is None:
            return 0
        chunks = parquet.metadata.row_group(group)
        small_enough = _MOST_BYTES_AT_ONCE // _MOST_ROWS_AT_ONCE // len(self.names)
        texts = [
            chunk.path_in_schema
            for chunk in map(chunks.column, range(parquet.metadata.num_columns))
            if chunk.physical_type == "BYTE_ARRAY" and chunk.total_uncompressed_size > small_enough
            if any("DICTIONARY" in encoding for encoding in chunk.encodings)
        ]
        if not texts:
            return 0
        with self._open(read_dictionary=texts, metadata=parquet.metadata) as packed:
            first = next(packed.iter_batches(1, row_groups=[group], columns=texts, use_threads=False), None)
        dictionaries = [one.dictionary for one in (first.columns if first else ()) if pa.types.is_dictionary(one.type)]
        return sum(pc.max(pc.binary_length(one)).as_py() or 0 for one in dictionaries)

    def _without_nul(self, column: pa.StringArray) -> pa.StringArray:
        if not pc.match_substring(column, "\0").true_count:
            return column
        if (notice := "Removed NUL characters, which PostgreSQL cannot store.") not in self.notices:
            self.notices.append(notice)
        return pc.replace_substring(column, "\0", "")

    @contextmanager
    def _open(self, **options: object) -> Iterator[pq.ParquetFile]:
        with self._file.opened() as stream:
            try:
                with pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**16, **options) as parquet:
                    yield parquet
            except MemoryError:  # Arrow's own is an ArrowException too
                raise
            except (pa.ArrowException, OSError, ValueError, OverflowError):
                raise InputError(
                    f"{self._file.name} is damaged, cut short or encrypted Parquet. Export it again."
                ) from None


def _has_fractions(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_decimal(kind))
