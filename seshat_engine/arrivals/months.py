"""Each month's silver rows and headline total, before and after."""

from decimal import Decimal

import numpy as np

from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, as_date, first_day_of
from seshat_engine.arrivals.verdict import MonthFigures

_Totals = dict[int, tuple[int, Decimal | None]]


def month_figures(arrival: Arrival) -> list[MonthFigures]:
    before, after = (_by_month(side, arrival.headline) for side in (arrival.before, arrival.after))
    none_before, none_after = (_empty_month(side, arrival.headline) for side in (arrival.before, arrival.after))
    return [
        MonthFigures(
            month=as_date(first_day_of(month)),
            rows_before=before.get(month, none_before)[0],
            rows_after=after.get(month, none_after)[0],
            total_before=before.get(month, none_before)[1],
            total_after=after.get(month, none_after)[1],
        )
        for month in sorted(before | after)
    ]


def _empty_month(data: MappedData | None, headline: str) -> tuple[int, Decimal | None]:
    column = data.measures.get(headline) if data and data.days is not None else None
    return 0, Decimal(f"0e-{column.rule.type.scale}") if column else None


def _by_month(data: MappedData | None, headline: str) -> _Totals:
    if data is None or not data.dated.any():
        return {}
    months = data.months[data.dated]
    first = int(months.min())
    rows = np.bincount(months - first)
    if (column := data.measures.get(headline)) is None:
        return {first + int(at): (int(rows[at]), None) for at in np.flatnonzero(rows)}
    totals, scale = data.units_by(headline, months - first, data.dated, len(rows)), column.rule.type.scale
    return {first + int(at): (int(rows[at]), Decimal(f"{totals[at]}e-{scale}")) for at in np.flatnonzero(rows)}
