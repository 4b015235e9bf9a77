"""Lets rows be made up for a map with lookups, as if each taken value were one more cell of the row.

The rows of the other tables then follow from those cells.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np

from seshat_engine.dryrun.typed_rows import evaluating_rows
from seshat_engine.maps import rules
from seshat_engine.maps.types import Constant, SilverType, parse_constant
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.transform_tests import Cells, OtherRows, cell_text

_PREFIX = "\0lookup "  # no column's name


class TakenCells:
    def __init__(self, joined: Blueprint) -> None:
        self._joined, self._ids = joined, {match: name for name, match in reversed(joined.matches.items())}
        self._taken = [*dict.fromkeys(one for one in rules.parts_of(joined.plan) if isinstance(one, rules.Taken))]
        self.casts = {self.found_cell(match): rules.Cast() for match in self._ids}
        self.casts |= {self._cell(one.match, one.column): rules.Cast(one.type) for one in self._taken}
        self.blueprint = joined  # with the cells in place of the lookups
        if self.casts:
            plan = self._flat(replace(joined.plan, lookups=()))
            self.blueprint = replace(joined, plan=plan, landed=joined.landed | {name: name for name in self.casts})

    def found_cell(self, match: rules.Match) -> str:
        """The cell that is blank in a row with no match."""
        return self._cell(match, "")

    def is_blocked(self, row: Cells) -> bool:
        """Whether the row, if it stays, stops the build for lack of a match."""
        blocking = (one.match for one in self._joined.plan.lookups if one.unmatched == "block")
        return any(match and not row.get(self.found_cell(match)) for match in blocking)

    def repeat_a_key(self, tables: OtherRows) -> bool:
        """Whether these rows stop the build, as those that were made for two lookups of one table may."""
        for match in self._ids:
            keys = [self._their_key(match, row) for row in tables.get(match.table, [])]
            if any(None not in key and keys.count(key) > 1 for key in keys):
                return True
        return False

    def matched(self, rows: Sequence[Cells], tables: Sequence[OtherRows], *, add_rows: bool) -> list[Cells]:
        """The rows with the cells that they take from `tables`, of which there is one for each row.

        With `add_rows`, the tables first gain the rows that the cells ask for.
        """
        rows = [dict(row) for row in rows]
        for match in sorted(self._ids, key=lambda one: len(list(rules.parts_of(one)))):  # a chain's first link first
            taken = {one.column: self._cell(match, one.column) for one in self._taken if one.match == match}
            for row, ours, other_rows in zip(rows, self._keys(match, rows), tables, strict=True):
                theirs = other_rows.setdefault(match.table, [])
                if add_rows and row.get(self.found_cell(match)):
                    self._add(match, ours, {column: row.get(cell) for column, cell in taken.items()}, theirs)
                found = self._match_for(match, ours, theirs)
                row[self.found_cell(match)] = "found" if found else None
                row |= {cell: (found or {}).get(column) for column, cell in taken.items()}
        # A row that was added for one lookup may be a better match for an earlier one.
        is_read_twice = len(self._ids) > len(self._joined.looked_up)
        return self.matched(rows, tables, add_rows=False) if add_rows and is_read_twice else rows

    def match_of(self, match: rules.Match, row: Cells, tables: OtherRows) -> Cells | None:
        """The row that a lookup finds for one that has its taken cells."""
        return self._match_for(match, next(self._keys(match, [row])), tables.get(match.table, []))

    def _keys(self, match: rules.Match, rows: list[Cells]) -> Iterator[tuple[Constant | None, ...]]:
        ours = [self._flat(one) for one in (*match.ours, match.as_of) if one]
        with evaluating_rows(rows, ours, each_alone=True) as data:
            return zip(*(data.vector(one).take(np.arange(len(rows))).to_pylist() for one in ours), strict=True)

    def _match_for(self, match: rules.Match, ours: tuple[Constant | None, ...], theirs: list[Cells]) -> Cells | None:
        wanted, keyed = [*map(_comparable, ours)], [(self._their_key(match, row), row) for row in theirs]
        equal = len(match.theirs)
        found = [
            (key, row)
            for key, row in keyed
            if None not in (*key, *wanted) and key[:equal] == wanted[:equal] and key[equal:] <= wanted[equal:]
        ]
        return max(found, key=lambda one: one[0])[1] if found else None

    def _their_key(self, match: rules.Match, row: Cells) -> list[Any]:
        types = self._joined.looked_up[match.table].columns
        return [_comparable(parse_constant(row.get(name), types[name])) for name in match.their_key]

    def _add(self, match: rules.Match, ours: tuple[Constant | None, ...], values: Cells, theirs: list[Cells]) -> None:
        """Gives the other table a row that matches, unless its columns cannot hold our values."""
        types = self._joined.looked_up[match.table].columns
        key = {name: _as_text(value, types[name]) for name, value in zip(match.their_key, ours, strict=True)}
        if None in key.values():
            return
        same = next((row for row in theirs if self._their_key(match, row) == self._their_key(match, key)), None)
        if same is None:
            theirs.append(key | values | key)
        else:
            same |= values | same

    def _cell(self, match: rules.Match, column: str) -> str:
        return f"{_PREFIX}{self._ids[match]}.{column}"

    def _flat(self, held: Any) -> Any:
        if isinstance(held, rules.Taken):
            return rules.Cleaned(rules.Text(self._cell(held.match, held.column)), cast=rules.Cast(held.type))
        if isinstance(held, rules.Hashed):  # a test gives both sides as they are before hashing
            return self._flat(held.of)
        if isinstance(held, rules.Unmatched):
            return rules.Filter((rules.TextTest(rules.Text(self.found_cell(held.match)), "blank"),))
        if isinstance(held, tuple | frozenset):
            return type(held)(map(self._flat, held))
        if is_dataclass(held) and not isinstance(held, type):
            return replace(held, **{one.name: self._flat(getattr(held, one.name)) for one in fields(held)})
        return held


def own_cells(row: Cells) -> Cells:
    return {name: text for name, text in row.items() if not name.startswith(_PREFIX)}


def _as_text(value: Constant | None, their_type: SilverType) -> str | None:
    """Our value in their column, which may be of another type of number, or a date where ours is a timestamp."""
    if value is not None and their_type.is_number and not their_type.holds(Decimal(str(value))):
        return None
    if isinstance(value, date):
        value = _comparable(value).date() if their_type.kind == "date" else _comparable(value)
    return cell_text(value)


def _comparable(value: Constant | None) -> Any:
    """A date meets a timestamp as its midnight."""
    return datetime.combine(value, time()) if type(value) is date else value
