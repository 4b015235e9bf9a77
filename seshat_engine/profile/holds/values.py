"""Finds the columns that share values with a personal one. Values are compared in memory, and none is stored."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from seshat_engine.profile.coded import encode, mask, matching, read_coded
from seshat_engine.profile.model import MEASURES, ColumnProfile, ColumnValues
from seshat_engine.snapshot import SnapshotFile

# Flags, short codes, small numbers, amounts and dates recur in unrelated columns, so sharing them says nothing.
_DISTINCTIVE = r"\pL.{3}|.{3}\pL|[^\x00-\x{2E7F}]{2}|^\+?([0-9][ ()-]*){9,}$"
_FEW, _MANY, _SHARE = 5, 20, 0.2

_Key = TypeVar("_Key")


@dataclass(frozen=True, eq=False)
class PersonalColumn:
    """A personal column of some snapshot, of this table or another."""

    snapshot: SnapshotFile
    name: str
    table: str = ""  # empty for the table that is being profiled

    @cached_property
    def values(self) -> pa.Array:
        return _distinctive_values(self.snapshot, self.name)

    def found_among(self, hints: Mapping[_Key, Sequence[str]]) -> set[_Key]:
        """The keys of which the column has a value."""
        return _keys_with_any(hints, self.values)


class ValueIndex:
    """The distinctive values of some of a snapshot's columns. Each column is read once, when first needed."""

    def __init__(self, snapshot: SnapshotFile, columns: Iterable[ColumnProfile]) -> None:
        self._snapshot = snapshot
        self._names = [one.name for one in columns if can_be_traced(one) and one.name in snapshot.positions]

    @cached_property
    def _columns(self) -> dict[str, pa.Array]:
        positions = [self._snapshot.positions[name] for name in self._names]
        with self._snapshot.open(as_dictionary=positions) as file:
            return {name: _distinctive_values(self._snapshot, name, file) for name in self._names}

    def found_among(self, hints: Mapping[_Key, Sequence[str]]) -> set[_Key]:
        """The keys of which any of the columns has a value."""
        return _keys_with_any(hints, _joined(self._columns.values())) if hints else set()

    def as_sources(self, names: Collection[str]) -> list[PersonalColumn]:
        return [PersonalColumn(self._snapshot, name) for name in self._names if name in names]

    def sharing(
        self, sources: Sequence[PersonalColumn], *, is_excerpt: bool = False
    ) -> Iterator[tuple[str, PersonalColumn]]:
        """Each column that holds many values of a source. An excerpt has few rows, so a few values are many."""
        if not sources or not self._columns:
            return
        # One pass gives every value a number, after which each pair is compared without reading text again.
        parts = [*self._columns.values(), *(source.values for source in sources)]
        distinct, codes = encode(_joined(parts))
        sizes = np.array([len(part) for part in parts])
        own_sizes = sizes[: len(self._columns)]
        own_codes, *source_codes = np.split(codes, np.cumsum(sizes)[len(own_sizes) - 1 : -1])
        owners = np.repeat(np.arange(len(own_sizes)), own_sizes)
        is_shared = np.bincount(codes, minlength=len(distinct))[own_codes] > 1
        own_codes, owners = own_codes[is_shared], owners[is_shared]
        for source, theirs in zip(sources, source_codes, strict=True):
            shared = np.bincount(owners[np.isin(own_codes, theirs)], minlength=len(own_sizes))
            is_much_of_source = shared >= max(_FEW, _SHARE * len(theirs))
            is_much_of_column = shared >= np.maximum(_FEW if is_excerpt else _MANY, _SHARE * own_sizes)
            for position in np.flatnonzero(is_much_of_source | is_much_of_column):
                yield self._names[position], source


def can_be_traced(column: ColumnProfile) -> bool:
    return bool(column.distinct_values) and column.role not in (*MEASURES, "date", "flag")


def hints_from(values: ColumnValues) -> list[str]:
    """The values that a profile keeps of a column. If none turns up elsewhere, its rows are not worth reading."""
    return [*(one.value for one in values.top), *filter(None, (values.minimum, values.maximum))]


def _distinctive_values(snapshot: SnapshotFile, name: str, file: pq.ParquetFile | None = None) -> pa.Array:
    coded = read_coded(snapshot, snapshot.positions[name], file)
    return pc.unique(pc.utf8_lower(coded.values.filter(coded.is_real & matching(coded.values, _DISTINCTIVE))))


def _keys_with_any(hints: Mapping[_Key, Sequence[str]], values: pa.Array) -> set[_Key]:
    keys = [key for key, texts in hints.items() for _ in texts]
    wanted = pc.utf8_lower(pa.array([text for texts in hints.values() for text in texts], pa.large_string()))
    present = values.filter(pc.is_in(values, wanted))  # so that only the short side is hashed
    return set(compress(keys, mask(pc.is_in(wanted, present))))


def _joined(parts: Iterable[pa.Array]) -> pa.Array:
    return pa.concat_arrays([pa.array([], pa.large_string()), *parts])
