"""Formats arrays of numbers as text columns, and plants faults in them."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.samples.rows import DAYS, Ints, Mask, RowBatch

Text: TypeAlias = pa.StringArray
Columns: TypeAlias = dict[str, Text]


def pick(values: Iterable[str | None], positions: Ints) -> Text:
    return pa.array(values, pa.string()).take(positions)


def choose(rows: RowBatch, topic: str, weights: Mapping[str, int]) -> Text:
    return pick(weights, rows.weighted(topic, list(weights.values())))


def constant(rows: RowBatch, value: str | None) -> Text:
    return pa.repeat(pa.scalar(value, pa.string()), len(rows.numbers))


def join(*parts: Text | str) -> Text:
    return pc.binary_join_element_wise(*parts, "")


def integers(numbers: Ints) -> Text:
    return pa.array(numbers).cast(pa.string())


def code(prefix: str, numbers: Ints, digits: int) -> Text:
    return join(prefix, pc.ascii_lpad(integers(numbers), digits, "0"))


def money(cents: Ints) -> Text:
    return pa.array(cents).view(pa.decimal64(18, 2)).cast(pa.string())


def dates(days: Ints, pattern: str = "{0:%Y-%m-%d}") -> Text:
    return _calendar(pattern).take(days)


def timestamps(days: Ints, seconds: Ints) -> Text:
    return join(dates(days), " ", pa.array(seconds, pa.int32()).view(pa.time32("s")).cast(pa.string()))


def swap(column: Text, where: Mask, value: Text | str | None) -> Text:
    return pc.if_else(where, value, column)


def blank(column: Text, where: Mask) -> Text:
    return swap(column, where, None)


@cache
def _calendar(pattern: str) -> Text:
    """Every day, formatted. It runs a month past the last sale, for delivery dates."""
    return pa.array([pattern.format(day) for day in [*DAYS.tolist(), *(DAYS[-30:] + 30).tolist()]])
