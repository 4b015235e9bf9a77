"""Dates that would stretch a calendar, which has a row for every day between the first and the last."""

from collections.abc import Sequence

import numpy as np

from seshat_engine.profile.coded import Ints, Mask
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.dates import DAY
from seshat_engine.profile.model import FarDates
from seshat_engine.profile.parsed import ParsedColumn

_EMPTY_YEARS = 5  # more years than these with no row set a date apart from the rest
POSSIBLE_YEARS = range(1901, 2200)  # systems write 1900-01-01 for "never" and 9999-12-31 for "no end"
MOST_YEARS = 50


def find_far_dates(columns: Sequence[MeasuredColumn]) -> list[FarDates]:
    return [found for column in columns if column.dates and (found := _far_dates(column, column.dates))]


def stray_values(dates: ParsedColumn) -> Mask:
    """Per value: it is a date outside the usual run of years."""
    years = _years(_days(dates))
    strays = dates.fits.copy()
    strays[dates.fits] = ~np.isin(years, _usual_years(years))
    return strays


def _far_dates(column: MeasuredColumn, dates: ParsedColumn) -> FarDates | None:
    days = _days(dates)
    years = _years(days)
    usual = _usual_years(years)
    if np.isin(years, usual).all() and np.ptp(years) <= MOST_YEARS:
        return None
    early, late = (years[years < usual[0]], years[years > usual[-1]]) if len(usual) else (usual, usual)
    return FarDates(
        column=column.name,
        days=int(np.ptp(days)) + 1,
        stray_rows=column.coded.rows_with(stray_values(dates)),
        early_until=int(early.max()) if len(early) else None,
        late_from=int(late.min()) if len(late) else None,
    )


def _usual_years(years: Ints) -> Ints:
    """The run of years with the most distinct dates. Rows would mislead, since one placeholder may fill most."""
    possible, dates = np.unique(years[np.isin(years, POSSIBLE_YEARS)], return_counts=True)
    runs = np.split(np.arange(len(possible)), np.flatnonzero(np.diff(possible) > _EMPTY_YEARS + 1) + 1)
    usual: Ints = possible[max(reversed(runs), key=lambda run: int(dates[run].sum()))]
    return usual


def _days(dates: ParsedColumn) -> Ints:
    return (dates.points[dates.fits] // DAY).astype(np.int64)


def _years(days: Ints) -> Ints:
    years: Ints = days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970
    return np.minimum(years, 9999)  # as a float, the last instant of 9999 is the first of 10000
