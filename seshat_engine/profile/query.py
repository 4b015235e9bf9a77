"""Identifies a count in a profile, so that a link can ask for the rows behind it."""

from collections.abc import Mapping
from typing import Literal, Self
from urllib.parse import urlencode

from pydantic import Field, ValidationError

from seshat_engine.errors import InputError
from seshat_engine.record import Record

RowsKind = Literal[
    "all",  # no column
    "duplicates",  # no column; every row that has a duplicate, grouped with its duplicates
    "alike",  # no column; the same, with row counters and the loader's columns set aside
    "missing",
    "blank",
    "top_value",  # `rank` in `values.top`
    "shape",  # `rank` in `values.shapes`
    "bin",  # `rank` in `values.histogram`
    "placeholder",  # `rank` in `placeholders`, or all of them
    "whitespace",
    "case_variants",
    "mojibake",
    "leading_zeros",
    "negative",
    "outliers",
    "far_dates",
    "misfits",
    "key_repeats",  # the key's columns; every row whose cleaned key repeats, repeats together
    "key_missing",  # the key's columns
    "dependency",  # from, to; every row of a value that has several
    "near_copy",  # the column, its original; the rows that differ
    "identity",  # its columns; the rows that break it
    "returns",  # the candidate column
    "marked_not_negative",
    "negative_not_marked",
]


class RowsQuery(Record):
    """It holds positions and ranks, never a value, so it is safe in a URL and in a log."""

    kind: RowsKind
    columns: list[int] = []  # positions in `Profile.columns`
    rank: int | None = Field(default=None, ge=0)

    def to_query_string(self) -> str:
        parameters = {"kind": self.kind, "columns": "-".join(map(str, self.columns)), "rank": self.rank}
        return urlencode({name: value for name, value in parameters.items() if value not in (None, "")})

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, str]) -> Self:
        columns = parameters.get("columns")
        fields = {"kind": parameters.get("kind"), "rank": parameters.get("rank") or None}
        try:
            return cls.model_validate(fields | {"columns": columns.split("-") if columns else []})
        except ValidationError as error:
            raise InputError("This link does not name a count. Open it again from the profile.") from error
