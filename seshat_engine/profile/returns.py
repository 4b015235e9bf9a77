"""Columns that may mark returns, and how far each agrees with the sign of the amount. A person picks one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import CodedColumn, Mask, mask
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import ReturnsCandidate
from seshat_engine.profile.names import ColumnName

Test = Literal["one_of", "starts_with"]

_MOST_KINDS = 40
_PREFIXES = ("C", "R")  # cancelled or credit, and return


def find_returns_candidates(columns: Sequence[MeasuredColumn]) -> list[ReturnsCandidate]:
    sign = _sign_column(columns)
    found = []
    for column in columns:
        test, markers = _markers(column)
        if not markers:
            continue
        marked = marked_rows(column.coded, test, markers)
        disagreement = {}
        if sign:
            negative = negative_rows(sign)
            disagreement = {
                "marked_not_negative": int(np.count_nonzero(marked & ~negative)),
                "negative_not_marked": int(np.count_nonzero(negative & ~marked)),
            }
        found.append(
            ReturnsCandidate(
                column=column.name,
                test=test,
                markers=markers,
                rows=int(np.count_nonzero(marked)),
                sign_column=sign.name if sign else None,
                **disagreement,
            )
        )
    return sorted(found, key=lambda one: one.marked_not_negative + one.negative_not_marked)


def marked_rows(column: CodedColumn, test: Test, markers: list[str]) -> Mask:
    if test == "starts_with":
        return mask(pc.starts_with(column.values, markers[0]))[column.codes]
    return mask(pc.is_in(column.values, pa.array(markers, column.values.type)))[column.codes]


def negative_rows(column: MeasuredColumn) -> Mask:
    assert column.parsed
    return (column.parsed.points < 0)[column.coded.codes]


def _sign_column(columns: Sequence[MeasuredColumn]) -> MeasuredColumn | None:
    """The column whose negative values suggest returns. Not a profit, which a loss makes negative too."""
    signed = [
        column
        for column in columns
        if column.role in ("money", "quantity")
        and column.profile.negative_rows
        and not column.heading.says(vocabulary.SIDE_AMOUNT)
    ]
    return min(signed, key=lambda column: column.role != "money", default=None)


def _markers(column: MeasuredColumn) -> tuple[Test, list[str]]:
    coded = column.coded
    if column.role in ("label", "flag") and coded.real_count <= _MOST_KINDS:
        values: list[str] = coded.values.filter(coded.is_real).to_pylist()
        if column.heading.says(vocabulary.RETURN) and (
            yes := [v for v in values if v.lower() in vocabulary.YES | {"1"}]
        ):
            return "one_of", sorted(yes)
        if markers := [value for value in values if _means_return(value)]:
            return "one_of", sorted(markers)
    if column.role == "identifier" and column.heading.says(vocabulary.DOCUMENT):
        for prefix in _PREFIXES:
            rows = coded.rows_with(mask(pc.starts_with(coded.values, prefix)))
            if 0 < rows < coded.real_rows / 2 and _has_few_prefixes(coded):
                return "starts_with", [prefix]
    return "one_of", []


def _means_return(value: str) -> bool:
    """Only known words qualify, because markers are stored and exported with the counts."""
    name = ColumnName(value) if len(value) <= 30 and not any(map(str.isdigit, value)) else None
    known = vocabulary.RETURN | vocabulary.DOCUMENT | {"sales", "credit", "note", "memo", "customer", "partial", "full"}
    return name is not None and name.says(vocabulary.RETURN) and (set(name.words) <= known or name.is_only(known))


def _has_few_prefixes(column: CodedColumn) -> bool:
    """Rules out random ids, which also start with C now and then."""
    firsts: list[str] = pc.unique(pc.utf8_slice_codeunits(column.values, 0, 1)).to_pylist()
    return sum(first.isalpha() for first in firsts) <= 4
