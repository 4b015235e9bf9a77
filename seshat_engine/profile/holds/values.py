"""Finds the columns that share values with a personal one. Values are compared in memory, and none is stored."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile.coded import Ints, encode, mask, matching
from seshat_engine.profile.model import MEASURES, ColumnProfile, ColumnValues
from seshat_engine.profile.vocabulary import PLACEHOLDERS
from seshat_engine.snapshot import SnapshotFile, field
from seshat_engine.values import WHITESPACE

# Flags, short codes, small numbers, amounts and dates recur in unrelated columns, so sharing them says nothing.
_DISTINCTIVE = r"\pL.{3}|.{3}\pL|[^\x00-\x{2E7F}]{2}|^\+?([0-9][ ()-]*){9,}$"
_PLACEHOLDERS = pa.array(sorted(PLACEHOLDERS), pa.large_string())
_FEW, _MANY, _SHARE = 5, 20, 0.2

_Key = TypeVar("_Key")


@dataclass(frozen=True, eq=False)
class PersonalColumn:
    """A personal column of some snapshot, of this table or another."""

    snapshot: SnapshotFile
    name: str
    values: pa.Array  # the distinctive ones, in lower case
    table: str = ""  # empty for the table that is being searched

    def found_among(self, hints: Mapping[_Key, Sequence[str]]) -> set[_Key]:
        """The keys of which the column has a value."""
        return _keys_with_any(hints, [self.values])


def personal_columns(snapshot: SnapshotFile, names: Sequence[str], table: str = "") -> list[PersonalColumn]:
    return [PersonalColumn(snapshot, name, _distinctive(one), table) for name, one in _read(snapshot, names).items()]


def values_of(snapshot: SnapshotFile, name: str) -> set[str]:
    """The column's distinct values, trimmed and in lower case."""
    return set(filter(None, pc.unique(_read(snapshot, [name])[name]).to_pylist()))


class ValueIndex:
    """The values of some of a snapshot's columns. They are read once, when first needed."""

    def __init__(self, snapshot: SnapshotFile, columns: Iterable[ColumnProfile]) -> None:
        self._snapshot = snapshot
        self._names = [one.name for one in columns if can_be_traced(one) and one.name in snapshot.positions]

    @cached_property
    def _columns(self) -> dict[str, pa.Array]:
        return _read(self._snapshot, self._names)

    def found_among(self, hints: Mapping[_Key, Sequence[str]]) -> set[_Key]:
        """The keys of which any of the columns has a value."""
        return _keys_with_any(hints, self._columns.values()) if hints else set()

    def as_sources(self, names: Collection[str]) -> list[PersonalColumn]:
        present = (name for name in self._names if name in names)
        return [PersonalColumn(self._snapshot, name, _distinctive(self._columns[name])) for name in present]

    def sharing(
        self, sources: Sequence[PersonalColumn], *, is_excerpt: bool = False
    ) -> Iterator[tuple[str, PersonalColumn]]:
        """Each column that holds many values of a source. An excerpt has few rows, so a few values are many."""
        if not sources or not self._names:
            return
        # Each personal value gets a number. Text is then read once, however many pairs there are.
        personal, codes = encode(_joined(source.values for source in sources))
        source_codes = _split(codes, (source.values for source in sources))
        found = pc.index_in(_joined(self._columns.values()), personal).fill_null(-1).to_numpy()
        for name, own in zip(self._names, _split(found, self._columns.values()), strict=True):
            if np.count_nonzero(own >= 0) < _FEW:
                continue
            is_own = np.zeros(len(personal), bool)
            is_own[own[own >= 0]] = True
            for source, theirs in zip(sources, source_codes, strict=True):
                shared = np.count_nonzero(is_own[theirs])
                if shared >= max(_FEW, _SHARE * len(theirs)) or (
                    shared >= (_FEW if is_excerpt else _MANY)
                    and shared >= _SHARE * len(_distinctive(self._columns[name]))
                ):
                    yield name, source


def can_be_traced(column: ColumnProfile) -> bool:
    is_plain = column.role in (*MEASURES, "date", "flag") and column.proposed_type != "text"
    return bool(column.distinct_values) and not is_plain


def hints_from(values: ColumnValues) -> list[str]:
    """The values that a profile keeps of a column. If none turns up elsewhere, its rows are not worth reading."""
    return [*(one.value for one in values.top), *filter(None, (values.minimum, values.maximum))]


def _read(snapshot: SnapshotFile, names: Sequence[str]) -> dict[str, pa.Array]:
    """Each column's values, trimmed and in lower case. Only the dictionaries are used, so a value may repeat."""
    positions, columns = [snapshot.positions[name] for name in names], {}
    with snapshot.open(as_dictionary=positions) as file:
        for name, position in zip(names, positions, strict=True):
            groups = (file.reader.read_row_group(n, [position], use_threads=False) for n in range(file.num_row_groups))
            chunks = (chunk for group in groups for chunk in group[field(position)].chunks)
            values = _joined(chunk.dictionary.cast(pa.large_string()) for chunk in chunks)
            columns[name] = pc.utf8_lower(pc.utf8_trim(values, WHITESPACE))
    return columns


def _distinctive(values: pa.Array) -> pa.Array:
    distinct = pc.unique(values)
    return distinct.filter(matching(distinct, _DISTINCTIVE) & ~mask(pc.is_in(distinct, _PLACEHOLDERS)))


def _keys_with_any(hints: Mapping[_Key, Sequence[str]], columns: Iterable[pa.Array]) -> set[_Key]:
    keys = [key for key, texts in hints.items() for _ in texts]
    wanted = pc.utf8_lower(pa.array([text for texts in hints.values() for text in texts], pa.large_string()))
    values = _joined(columns)
    present = _distinctive(values.filter(pc.is_in(values, wanted)))  # so that only the short side is hashed
    return set(compress(keys, mask(pc.is_in(wanted, present))))


def _joined(parts: Iterable[pa.Array]) -> pa.Array:
    return pa.concat_arrays([pa.array([], pa.large_string()), *parts])


def _split(numbers: Ints, like: Iterable[pa.Array]) -> list[Ints]:
    return np.split(numbers, np.cumsum([len(part) for part in like])[:-1])
