"""How recent each column of dates is."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from seshat_engine.profile import vocabulary
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.dates import DAY, to_datetime
from seshat_engine.profile.model import Freshness
from seshat_engine.values import date_formats

# Systems write 1900-01-01 for "never" and 9999-12-31 for "no end".
_FIRST, _LAST = ((day - date(1970, 1, 1)).days * DAY for day in (date(1900, 1, 2), date(2999, 1, 1)))


def find_freshness(columns: Sequence[MeasuredColumn]) -> list[Freshness]:
    found = []
    for column in sorted(columns, key=business_date_rank):
        if column.parsed and column.parsed.has_dates and not column.heading.says(vocabulary.BIRTH):
            points = column.parsed.points
            points = points[(points >= _FIRST) & (points < _LAST)]
            if len(points):
                earliest, latest = (to_datetime(point).date() for point in (np.min(points), np.max(points)))
                is_monthly = date_formats.is_monthly(column.parsed.reading.date_format or "")
                found.append(_freshness(column.name, earliest, latest, is_monthly))
    return found


def _freshness(column: str, earliest: date, latest: date, is_monthly: bool) -> Freshness:
    """A month with no day is read as its first, and stands for the whole month."""
    end_of_last_complete = (latest + timedelta(days=31 if is_monthly else 1)).replace(day=1) - timedelta(days=1)
    return Freshness(
        column=column,
        earliest=earliest,
        latest=latest,
        last_complete_month=end_of_last_complete.replace(day=1) if end_of_last_complete >= earliest else None,
        last_month_is_partial=end_of_last_complete < latest,
    )


def business_date_rank(column: MeasuredColumn) -> tuple[bool, ...]:
    is_sparse = column.coded.real_rows < 0.9 * len(column.coded.codes)
    is_later = column.heading.says(vocabulary.LATER_DATE)
    return column.role == "loader", is_later, is_sparse, not column.heading.says(vocabulary.DOCUMENT)
