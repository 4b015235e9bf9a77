"""Regroups a reader's batches into batches of even size, and enforces the limits on rows and cells."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import limits

_MOST_ROWS = 65_536
_MOST_CELLS = 4_000_000
_MOST_BYTES = 32 * 2**20


def text_batch(arrays: Sequence[pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(list(arrays), names=[str(position) for position in range(len(arrays))])


def batch_rows(width: int) -> int:
    return min(_MOST_ROWS, _MOST_CELLS // max(width, 1))


def even_batches(pieces: Iterable[pa.RecordBatch], label: str) -> Iterator[pa.RecordBatch]:
    waiting: list[pa.RecordBatch] = []
    total = rows = size = 0
    for piece in pieces:
        total += piece.num_rows
        limits.ROWS.check(total, label)
        waiting.append(piece)
        rows, size = rows + piece.num_rows, size + piece.get_total_buffer_size()
        if rows >= batch_rows(piece.num_columns) * 0.75 or size >= _MOST_BYTES:
            yield from _joined(waiting, label)
            waiting, rows, size = [], 0, 0
    if rows:
        yield from _joined(waiting, label)


def _joined(pieces: list[pa.RecordBatch], label: str) -> Iterator[pa.RecordBatch]:
    whole = pieces[0] if len(pieces) == 1 else pa.concat_batches(pieces)
    _check_cells(whole, label)
    parts = max(1, round(whole.num_rows / batch_rows(whole.num_columns)))
    step = max(1, -(-whole.num_rows // parts))
    for start in range(0, whole.num_rows, step):
        yield whole.slice(start, step)


def _check_cells(batch: pa.RecordBatch, label: str) -> None:
    limit = limits.CELL_BYTES.value
    for position, column in enumerate(batch.columns, 1):
        if column.nbytes > limit and (pc.max(pc.binary_length(column)).as_py() or 0) > limit:
            raise limits.CELL_BYTES.refusal(f"A cell in column {position} of {label}")
