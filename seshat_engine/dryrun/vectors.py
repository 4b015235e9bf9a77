"""Dictionary-encoded columns (entries, and a code for each row), so that a rule runs once per distinct value."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from seshat_engine.maps.types import SilverType

Mask = NDArray[np.bool_]
Integers = NDArray[Any]

TEXTS = pa.large_string()
_ARROW_TYPES = {
    "text": TEXTS,
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
}


class Mark(IntFlag):
    """What happened to an entry on its way to silver."""

    NULL = 1
    FAILED = 2  # it did not cast, so it is NULL as well
    LOSSY = 4
    REMAPPED = 8
    UNMAPPED = 16
    FILLED = 32
    SENTINEL = 64
    COLLIDES = 128  # a real value equals the sentinel, or an amount to spread differs between its rows


@dataclass(frozen=True)
class Vector:
    codes: Integers  # for each row, its entry
    values: pa.Array  # for each entry; cleaning may make two of them equal
    marks: NDArray[np.uint8]  # for each entry

    @classmethod
    def of(cls, codes: Integers, values: pa.Array, marks: NDArray[np.uint8] | None = None) -> "Vector":
        others = np.zeros(len(values), np.uint8) if marks is None else marks & ~np.uint8(Mark.NULL)
        return cls(codes, values, others | marked(as_mask(values.is_null()), Mark.NULL))

    @property
    def nbytes(self) -> int:
        return int(self.codes.nbytes + self.values.nbytes + self.marks.nbytes)

    def entries(self, mark: Mark) -> Mask:
        return (self.marks & np.uint8(mark)).astype(np.bool_)

    def rows(self, mark: Mark) -> Mask:
        entries = self.entries(mark)
        return entries[self.codes] if entries.any() else np.zeros(len(self.codes), np.bool_)

    def ranks(self) -> Integers:
        """For each row, its value's place in order, from 1, with NULL last."""
        ranks: Integers = pc.rank(self.values, tiebreaker="dense").to_numpy().astype(np.int64)[self.codes]
        return ranks

    def take(self, rows: Integers) -> pa.Array:
        return self.values.take(self.codes[rows])


@dataclass(frozen=True)
class Groups:
    """Rows that are equal in some columns share an id. NULL equals NULL, and an id may have no rows."""

    ids: Integers
    size: int

    @property
    def nbytes(self) -> int:
        return int(self.ids.nbytes)

    def counts(self, among: Mask | None = None) -> Integers:
        return np.bincount(self.ids if among is None else self.ids[among], minlength=self.size)

    def present(self, among: Mask) -> Mask:
        seen = np.zeros(self.size, np.bool_)
        seen[self.ids[among]] = True
        return seen

    def split_by(self, other: "Groups") -> "Groups":
        pairs, size = self.ids.astype(np.int64) * other.size + other.ids, self.size * other.size
        if size > 8 * len(pairs):
            distinct, ids = np.unique(pairs, return_inverse=True)
            return Groups(narrow(ids, len(distinct)), len(distinct))
        seen = np.zeros(size, np.bool_)
        seen[pairs] = True
        used = np.flatnonzero(seen)
        renumbered = np.zeros(size, np.min_scalar_type(len(used)))
        renumbered[used] = np.arange(len(used))
        return Groups(renumbered[pairs], len(used))


def arrow_type(silver_type: SilverType) -> pa.DataType:
    if silver_type.kind == "numeric":
        return pa.decimal128(silver_type.precision, silver_type.scale)
    return _ARROW_TYPES[silver_type.kind]


def as_mask(booleans: pa.Array) -> Mask:
    mask: Mask = booleans.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def marked(where: Mask, mark: Mark) -> NDArray[np.uint8]:
    return np.where(where, np.uint8(mark), np.uint8(0))


def narrow(codes: Integers, size: int) -> Integers:
    return codes.astype(np.min_scalar_type(size), copy=False)


def distinct(values: pa.Array) -> tuple[Integers, pa.Array]:
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    return narrow(encoded.indices.to_numpy(), len(encoded.dictionary)), encoded.dictionary


def encode(batches: Iterable[pa.Array], value_type: pa.DataType) -> Vector:
    """Dictionary-encodes a column, holding only one batch of rows and the distinct values of earlier ones."""
    # Arrow leaves an empty chunk out of what it merges.
    parts = [distinct(batch.cast(value_type)) for batch in batches if len(batch)]
    if len(parts) < 2:
        return Vector.of(*(parts[0] if parts else distinct(pa.array([], value_type))))
    merged = pc.dictionary_encode(pa.chunked_array([values for _, values in parts]), null_encoding="encode")
    values = merged.chunks[-1].dictionary
    pieces = zip(merged.chunks, parts, strict=True)
    codes = [narrow(chunk.indices.to_numpy(), len(values))[local] for chunk, (local, _) in pieces]
    return Vector.of(np.concatenate(codes), values)
