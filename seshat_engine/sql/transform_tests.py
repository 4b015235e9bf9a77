"""A transform test: rows for bronze, and the rows that silver should then hold."""

from collections.abc import Collection

from pydantic import Field, field_validator

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.types import Constant, format_value, parse_constant
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.values import clean

MAX_ROWS = 200

Cells = dict[str, str | None]  # a cell that is absent is NULL


class TransformTest(Record):
    name: str
    given: list[Cells] = Field(min_length=1, max_length=MAX_ROWS)  # by source name, exactly as landed
    expected: list[Cells] = Field(max_length=MAX_ROWS)  # by silver name, spelled plainly and not yet hashed

    @field_validator("given", "expected")
    @classmethod
    def _can_be_stored(cls, rows: list[Cells]) -> list[Cells]:
        if any("\0" in (cell or "") for row in rows for cell in row.values()):
            raise ValueError("PostgreSQL cannot hold the character NUL. Take it out")
        return rows

    @property
    def fingerprint(self) -> str:
        return fingerprint([self.given, self.expected])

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
        rows = [
            {name: parse_constant(row.get(name), types[name]) for name in self.compared(blueprint)}
            for row in self.expected
        ]
        for number, (row, written) in enumerate(zip(rows, self.expected, strict=True), 1):
            for name, value in row.items():
                if value is None and clean(written.get(name)):
                    raise InputError(
                        f"In expected row {number}, {name} is not a {types[name]}. "
                        "Write a plain number, an ISO date, true or false."
                    )
        return rows


def cell_text(value: object) -> str | None:
    """Formats a value as an expected cell."""
    return None if value is None else format_value(value)


def _require_known(rows: list[Cells], known: Collection[str], holder: str) -> None:
    if unknown := {name for row in rows for name in row} - set(known):
        raise InputError(f"{holder} has no column {quoted(min(unknown))}. Bring the test in step with the map.")
