"""Snapshots from rows typed into a test."""

import pyarrow as pa

from seshat_engine.snapshot import new_key, write_snapshot
from seshat_engine.source import SourceColumn, SourceInfo


class Rows:
    def __init__(self, header, rows, batch_rows=1000):
        self.info = SourceInfo(label="sample", kind="csv", columns=[SourceColumn(name=name) for name in header])
        self.rows, self.batch_rows = list(rows), batch_rows

    def batches(self, progress):
        for start in range(0, len(self.rows), self.batch_rows):
            columns = zip(*self.rows[start : start + self.batch_rows], strict=True)
            arrays = [pa.array(column, pa.string()) for column in columns]
            yield pa.RecordBatch.from_arrays(arrays, names=[str(n) for n in range(len(arrays))])


def snapshot_of(folder, header, rows, **options):
    key = new_key()
    return write_snapshot(Rows(header, rows, **options), folder / f"{key[:6].hex()}.parquet", key)
