"""Counts, on all rows, how the columns of one table match those of another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from seshat_engine.errors import InputError
from seshat_engine.plurals import counted
from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import BLANK, Ints, Mask, mask, read_coded
from seshat_engine.profile.keys import combine_codes, repeated
from seshat_engine.profile.names import ColumnName
from seshat_engine.relationships.model import Cardinality, NearMiss, ProfiledTable, Relationship, RelationshipEnd
from seshat_engine.relationships.spellings import CommonSpelling, KeyColumn, common_spellings, date_readings

ColumnReader = Callable[[ProfiledTable, str], KeyColumn]


def read_column(table: ProfiledTable, name: str) -> KeyColumn:
    if name not in table.snapshot.positions:
        raise InputError(f"{table.name} has no column {name!r}. Choose one of its columns.")
    if not table.profile.by_name[name].readable:
        raise InputError(f"The column {name!r} of {table.name} cannot be read. Ask for SELECT on it.")
    return KeyColumn(table.profile.by_name[name], read_coded(table.snapshot, table.snapshot.positions[name]))


def prove(
    child: ProfiledTable,
    child_columns: Sequence[str],
    parent: ProfiledTable,
    parent_columns: Sequence[str],
    *,
    read: ColumnReader = read_column,
) -> Relationship:
    """Measures one relationship, however poorly it holds. The columns are paired by position."""
    pairs = column_pairs(child, child_columns, parent, parent_columns, read)
    written = RowMatches([as_written(*pair) for pair in pairs])
    best = with_remedies(written)
    remedies = [one.spelling.remedy for one in best.pairs if one.spelling.remedy]
    near_miss = NearMiss(remedies=remedies, matched=int(best.matched.sum()), orphans=int(best.orphans.sum()))
    return Relationship(
        child=RelationshipEnd(table=child.name, columns=list(child_columns)),
        parent=RelationshipEnd(table=parent.name, columns=list(parent_columns)),
        rows=child.snapshot.row_count,
        matched=int(written.matched.sum()),
        orphans=int(written.orphans.sum()),
        blank=int(written.blank.sum()),
        cardinality=best.cardinality,
        parent_rows=parent.snapshot.row_count,
        parent_rows_matched=int(best.parents_matched.sum()),
        parent_rows_repeated=int(best.parents_repeated.sum()),
        as_of=_as_of(parent, parent_columns, best, read),
        near_miss=near_miss if remedies else None,
    )


def column_pairs(
    child: ProfiledTable,
    child_columns: Sequence[str],
    parent: ProfiledTable,
    parent_columns: Sequence[str],
    read: ColumnReader = read_column,
) -> list[tuple[KeyColumn, KeyColumn]]:
    if not child_columns or len(child_columns) != len(parent_columns):
        raise InputError(
            f"The relationship names {counted(len(child_columns), 'column')} of {child.name} and "
            f"{len(parent_columns)} of {parent.name}. Choose as many of each, and at least one."
        )
    if any(len(set(names)) < len(names) for names in (child_columns, parent_columns)):
        raise InputError("The relationship names a column twice. Choose each column once.")
    if child.name == parent.name and list(child_columns) == list(parent_columns):
        raise InputError("Every row would match itself. Choose another column, or another table.")
    names = zip(child_columns, parent_columns, strict=True)
    return [(read(child, ours), read(parent, theirs)) for ours, theirs in names]


@dataclass(frozen=True)
class ValueMatches:
    """Two columns, with one number for each value that the parent holds. Any other value, and a blank, has 0."""

    child: KeyColumn
    parent: KeyColumn
    spelling: CommonSpelling

    @cached_property
    def child_numbers(self) -> Ints:
        found = pc.index_in(self.spelling.child, self.spelling.parent, skip_nulls=True)
        numbers: Ints = found.fill_null(BLANK).to_numpy()
        return numbers

    @property
    def parent_numbers(self) -> Ints:
        return np.where(mask(self.spelling.parent.is_valid()), np.arange(len(self.spelling.parent)), BLANK)

    @property
    def matched_rows(self) -> int:
        return self.child.coded.rows_with(self.child_numbers != BLANK)


def as_written(child: KeyColumn, parent: KeyColumn) -> ValueMatches:
    return ValueMatches(child, parent, CommonSpelling(child.coded.values, parent.coded.values))


class RowMatches:
    """Which rows match, as masks over the child's rows and over the parent's."""

    def __init__(self, pairs: Sequence[ValueMatches]) -> None:
        self.pairs = pairs
        ours = [one.child_numbers[one.child.coded.codes] for one in pairs]
        theirs = [one.parent_numbers[one.parent.coded.codes] for one in pairs]
        self.blank: Mask = np.logical_or.reduce(
            [((one.child_numbers == BLANK) & ~one.child.coded.is_real)[one.child.coded.codes] for one in pairs]
        )
        self._has_key: Mask = np.logical_and.reduce([codes != BLANK for codes in theirs])
        keys = combine_codes([np.concatenate(both) for both in zip(ours, theirs, strict=True)])
        if keys.max(initial=0) > 4 * len(keys):  # too sparse to count in an array
            keys = np.unique(keys, return_inverse=True)[1]
        self._child_keys, self.parent_keys = np.split(keys, [len(self.blank)])
        size = int(keys.max(initial=0)) + 1
        self._parents_per_key = np.bincount(self.parent_keys[self._has_key], minlength=size)
        self.matched: Mask = (self._parents_per_key > 0)[self._child_keys]
        self.orphans: Mask = ~self.matched & ~self.blank
        self._children_per_key = np.bincount(self._child_keys[self.matched], minlength=size)

    @property
    def parents_matched(self) -> Mask:
        return (self._children_per_key > 0)[self.parent_keys]

    @property
    def parents_repeated(self) -> Mask:
        return (self._parents_per_key > 1)[self.parent_keys]

    @property
    def cardinality(self) -> Cardinality:
        if self._parents_per_key.max() > 1:
            return "key_repeats"
        return "one_to_one" if self._children_per_key.max() == 1 else "many_to_one"


def with_remedies(written: RowMatches) -> RowMatches:
    """The matches after cleaning both sides alike, if that matches more rows."""
    if not written.orphans.any():
        return written
    respelled = RowMatches([_best_spelling(one) for one in written.pairs])
    return respelled if respelled.matched.sum() > written.matched.sum() else written


def _best_spelling(written: ValueMatches) -> ValueMatches:
    best = written
    for spelling in common_spellings(written.child, written.parent):
        tried = ValueMatches(written.child, written.parent, spelling)
        # A remedy that made two keys one, such as `a` and `A`, would multiply rows.
        if tried.matched_rows > best.matched_rows and _keeps_keys_apart(spelling):
            best = tried
    return best


def _keeps_keys_apart(spelling: CommonSpelling) -> bool:
    keys = spelling.parent.drop_null()
    return len(pc.unique(keys)) == len(keys)


def _as_of(parent: ProfiledTable, key: Sequence[str], matches: RowMatches, read: ColumnReader) -> str | None:
    """The date from which each row of a key holds, in a table such as a price list."""
    rows = np.flatnonzero(matches.parents_repeated)
    if not len(rows):
        return None
    dates = [one for one in parent.profile.columns if date_readings(one) and one.name not in key]
    for column in sorted(dates, key=lambda one: ColumnName(one.name).says(vocabulary.LATER_DATE - {"valid"}, {"to"})):
        codes = read(parent, column.name).coded.real_codes(rows)
        if codes.all() and not repeated(combine_codes([matches.parent_keys[rows], codes])).any():
            return column.name
    return None
