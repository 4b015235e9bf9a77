"""A made-up table that can be read as a source or written as a CSV file."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from seshat_engine.progress import SILENT, Progress
from seshat_engine.samples.cells import Columns
from seshat_engine.samples.rows import RowBatch
from seshat_engine.source import SourceColumn, SourceInfo

_BATCH_CELLS = 1_500_000
# Arrow quotes all text or none. No made-up value needs quotes, and Arrow refuses one that would.
_UNQUOTED = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")


class Sample:
    """Generates the same rows on each read, and stores none. A blank is NULL, or an empty field in CSV."""

    def __init__(self, name: str, columns: Callable[[RowBatch], Columns], rows: int, seed: int) -> None:
        if rows < 0:
            raise ValueError(f"A sample cannot have {rows} rows. Ask for 0 or more.")
        self.name, self.row_count = name, rows
        self._columns, self._seed = columns, seed
        self.header = list(self._between(0, 0))
        self.info = SourceInfo(label=f"{name}.csv", kind="csv", columns=[SourceColumn(name=n) for n in self.header])

    def batches(self, progress: Progress = SILENT) -> Iterator[pa.RecordBatch]:
        size = max(_BATCH_CELLS // len(self.header), 1)
        for start in range(0, self.row_count, size):
            progress.report("Making rows", start, self.row_count)
            yield pa.record_batch(self._between(start, min(start + size, self.row_count)))

    def csv_bytes(self) -> bytes:
        file = io.BytesIO()
        self._write(file)
        return file.getvalue()

    def write_csv(self, path: Path | str) -> Path:
        with Path(path).open("wb") as file:
            self._write(file)
        return Path(path)

    def _between(self, start: int, stop: int) -> Columns:
        return self._columns(RowBatch(np.arange(start, stop), self.row_count, self._seed))

    def _write(self, file: BinaryIO) -> None:
        schema = pa.schema([(name, pa.string()) for name in self.header])
        with pyarrow.csv.CSVWriter(file, schema, write_options=_UNQUOTED) as writer:
            for batch in self.batches():
                writer.write_batch(batch)
