"""A column's values, parsed as numbers or dates in one format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seshat_engine.profile.coded import CodedColumn, Floats, Mask
from seshat_engine.profile.model import Reading

NEARLY_ALL = 0.8  # a format that fits a smaller share of the rows is ignored


@dataclass(frozen=True)
class ParsedColumn:
    reading: Reading
    points: Floats  # per value: the number, or seconds since 1970; NaN where the reading does not fit
    format_point: Callable[[float], str]  # a point as a plain number or in ISO 8601
    extremes: tuple[str, str]  # exact, which a float may not be
    step: float  # the smallest difference that the type can hold

    @cached_property
    def fits(self) -> Mask:
        return ~np.isnan(self.points)

    @property
    def is_number(self) -> bool:
        return self.reading.sum is not None

    @property
    def has_dates(self) -> bool:
        return self.reading.proposed_type in ("date", "timestamp", "timestamptz")


def best_readings(column: CodedColumn, tried: Iterable[ParsedColumn | None]) -> list[ParsedColumn]:
    """The readings that fit the most rows, without those that agree with an earlier one."""
    best: list[ParsedColumn] = []
    most = NEARLY_ALL * column.real_rows
    for parsed in filter(None, tried):
        rows = column.rows_with(parsed.fits)
        if rows > most:
            best, most = [parsed], rows
        elif rows == most and not any(np.array_equal(parsed.points, one.points, equal_nan=True) for one in best):
            best.append(parsed)
    return best
