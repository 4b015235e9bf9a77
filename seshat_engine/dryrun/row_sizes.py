"""The bytes that PostgreSQL needs for each row of a table, and for its entry in an index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.vectors import Integers, Mark, Vector
from seshat_engine.maps.types import SilverType

_FIXED = {
    "boolean": 1,
    "smallint": 2,
    "integer": 4,
    "date": 4,
    "bigint": 8,
    "time": 8,
    "timestamp": 8,
    "timestamptz": 8,
}
_WORD = 8
_ROW_HEADER, _INDEX_HEADER = 23, 8
_LARGEST_INLINE, _POINTER = 24, 18  # a larger value moves out of a full row, and leaves a pointer
_LARGEST_SHORT = 127  # a larger value has a header of four bytes instead of one, and is aligned
_HASH_BYTES = 64


@dataclass(frozen=True)
class StoredColumn:
    type: SilverType
    values: Callable[[], Vector] | None = None  # None for a generated number, which is never NULL
    is_hashed: bool = False

    def sizes(self, rows: Integers) -> Integers:
        """Each row's value with a short header, or 0 for NULL."""
        if self.values is None:
            return np.full(len(rows), _FIXED[self.type.kind])
        vector = self.values()
        if self.type.kind == "text":
            sizes = 1 + pc.binary_length(vector.values).fill_null(0).to_numpy()
            sizes = np.where(self.is_hashed & ~vector.entries(Mark.SENTINEL), 1 + _HASH_BYTES, sizes)
        else:
            sizes = _FIXED.get(self.type.kind) or _numeric_sizes(vector.values, self.type.scale)
        found: Integers = np.where(vector.entries(Mark.NULL), 0, sizes)[vector.codes[rows]]
        return found


def rows_over(limit: int, columns: Sequence[StoredColumn], rows: Callable[[], Integers]) -> Integers:
    """The sizes of the table's rows that exceed the limit even with every long value moved out."""
    with_nulls = _aligned(_ROW_HEADER + -(-len(columns) // 8), _WORD)
    most = sum(2 * _FIXED[one.type.kind] - 1 if one.type.kind in _FIXED else _LARGEST_INLINE for one in columns)
    if with_nulls + most <= limit:  # nearly every table, and no row has to be read
        return np.empty(0, np.int64)
    chosen = rows()
    total, has_null = np.zeros(len(chosen), np.int64), np.zeros(len(chosen), np.bool_)
    for column in columns:
        sizes = column.sizes(chosen)
        has_null |= sizes == 0
        start = np.where(sizes > 0, _aligned(total, _FIXED.get(column.type.kind, 1)), total)
        total = start + np.where(sizes > _LARGEST_INLINE, _POINTER, sizes)
    total = _aligned(total + np.where(has_null, with_nulls, _aligned(_ROW_HEADER, _WORD)), _WORD)
    over: Integers = total[total > limit]
    return over


def index_entries_over(limit: int, key: Sequence[StoredColumn], rows: Integers) -> Integers:
    """The sizes of the entries that exceed the limit. PostgreSQL may compress a long text, which is not counted on."""
    total = np.full(len(rows), _INDEX_HEADER)
    for column in key:
        sizes = column.sizes(rows)
        is_long = sizes > _LARGEST_SHORT
        total = _aligned(total, np.where(is_long, 4, _FIXED.get(column.type.kind, 1))) + sizes + 3 * is_long
    total = _aligned(total, _WORD)
    over: Integers = total[total > limit]
    return over


def _aligned(offset: Integers | int, to: Integers | int) -> Integers:
    return np.asarray(-(-offset // to) * to)


def _numeric_sizes(values: pa.Array, scale: int) -> Integers:
    """Three bytes, and two for each group of four digits around the point, less the groups of zeros at the ends."""

    def groups(units: int) -> int:
        digits = str(abs(units) * 10 ** (-scale % 4))
        return -(-len(digits) // 4) - (len(digits) - len(digits.rstrip("0"))) // 4 if units else 0

    numbers = (0 if value is None else int(f"{value:f}".replace(".", "")) for value in values.to_pylist())
    return np.array([3 + 2 * groups(units) for units in numbers], np.int64)
