"""A transform test: rows for bronze and for the tables that are looked up, and what silver should then hold."""

import hmac
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from pydantic import Field, field_validator

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.types import Constant, SilverType, format_value, parse_constant
from seshat_engine.record import Record, added_later
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.values import clean

MAX_ROWS = 200

Cells = dict[str, str | None]  # a cell that is absent is NULL
OtherRows = dict[str, list[Cells]]  # by table id


class TransformTest(Record):
    name: str
    given: list[Cells] = Field(min_length=1, max_length=MAX_ROWS)  # by source name, exactly as landed
    expected: list[Cells] = Field(max_length=MAX_ROWS)  # by silver name, spelled plainly and not yet hashed
    looked_up: OtherRows = added_later({})  # those tables' silver rows, written as `expected` is

    @field_validator("given", "expected")
    @classmethod
    def _can_be_stored(cls, rows: list[Cells]) -> list[Cells]:
        if any("\0" in (cell or "") for row in rows for cell in row.values()):
            raise ValueError("PostgreSQL cannot hold the character NUL. Take it out")
        return rows

    @field_validator("looked_up")
    @classmethod
    def _without_empty_tables(cls, tables: OtherRows) -> OtherRows:
        return {table: cls._can_be_stored(rows) for table, rows in tables.items() if rows}

    @property
    def fingerprint(self) -> str:
        return fingerprint([self.given, self.expected, *([self.looked_up] if self.looked_up else [])])

    @property
    def grids(self) -> list[list[Cells]]:
        return [self.given, self.expected, *self.looked_up.values()]

    def other_rows(self, blueprint: Blueprint, hash_key: str) -> dict[str, list[list[str | None]]]:
        """For each table that is looked up, its rows as silver would hold them, in the columns that are read."""
        if unknown := self.looked_up.keys() - blueprint.looked_up.keys():
            raise InputError(f"The map does not look up {min(unknown)}. Bring the test in step with the map.")

        def stored(table: str, name: str, value: Constant | None) -> str | None:
            text, kind = cell_text(value), blueprint.looked_up[table].columns[name]
            if isinstance(value, Decimal):
                if not kind.holds(value):
                    raise InputError(f"In a row of {table}, {name} does not fit {kind}. Write a number that does.")
                return f"{value:.{kind.scale}f}"
            return keyed_hash(text, hash_key) if text and (table, name) in blueprint.matched_hashes else text

        tables = {}
        for table, read in blueprint.looked_up.items():
            written = self.looked_up.get(table, [])
            _require_known(written, read.columns, f"What the map reads of {table}")
            rows = _parsed(written, read.columns, f"{table} row")
            tables[table] = [[stored(table, name, value) for name, value in row.items()] for row in rows]
        return tables

    def given_rows(self, blueprint: Blueprint) -> list[list[str | None]]:
        _require_known(self.given, blueprint.landed, "The source")
        return [[row.get(name) for name in blueprint.landed] for row in self.given]

    def compared(self, blueprint: Blueprint) -> list[str]:
        """The silver columns to compare: those that an expected row names, or all if none is named."""
        named = {name for row in self.expected for name in row}
        return [name for name in blueprint.silver.columns if name in named or not named]

    def expected_rows(self, blueprint: Blueprint) -> list[dict[str, Constant | None]]:
        types = blueprint.silver.columns
        _require_known(self.expected, types, "Silver")
        return _parsed(self.expected, {name: types[name] for name in self.compared(blueprint)}, "expected row")


def filled_cells(row: Cells) -> Cells:
    return {name: text for name, text in row.items() if text}


def keyed_hash(text: str, key: str) -> str:
    return hmac.digest(key.encode(), text.encode(), "sha256").hex()


def cell_text(value: object) -> str | None:
    """Formats a value as an expected cell."""
    return None if value is None else format_value(value)


def _parsed(written: Sequence[Cells], types: Mapping[str, SilverType], label: str) -> list[dict[str, Constant | None]]:
    rows = [{name: parse_constant(row.get(name), kind) for name, kind in types.items()} for row in written]
    for number, (row, cells) in enumerate(zip(rows, written, strict=True), 1):
        for name, value in row.items():
            if value is None and clean(cells.get(name)):
                raise InputError(
                    f"In {label} {number}, {name} is not a {types[name]}. "
                    "Write a plain number, an ISO date, true or false."
                )
    return rows


def _require_known(rows: list[Cells], known: Collection[str], holder: str) -> None:
    if unknown := {name for row in rows for name in row} - set(known):
        raise InputError(f"{holder} has no column {quoted(min(unknown))}. Bring the test in step with the map.")
