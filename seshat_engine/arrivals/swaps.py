"""Two columns that have changed places, and dates whose day and month have."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.amounts import AmountCheck, amount_columns
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.labels import held_values, text_columns
from seshat_engine.arrivals.mapped import NO_DAY, MappedData, count, months_of
from seshat_engine.arrivals.scope import Measure, Measured, find_odd
from seshat_engine.arrivals.usual import LEAST_ROWS, UsualShare
from seshat_engine.arrivals.verdict import DataFinding
from seshat_engine.dryrun.vectors import Integers, Mask, as_mask
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import counted

NEIGHBOURS = 12  # numbers and dates are compared with the next so many of their kind
SAMPLED_ROWS = 1000
MEDIAN_MOVES = 1.3
FOREIGN_SHARE, SHARED_VALUES = 1 / 3, 0.2


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    if arrival.before is None or not arrival.before.survivors.any():
        return
    yield from _swapped_texts(arrival, arrival.before)
    yield from _swapped_amounts(arrival)
    kept = (one for one in arrival.after.shown.values() if not one.is_derived and one.rule.type.has_day)
    dates = arrival.in_both(kept)
    for column in dates:
        yield from _day_and_month(arrival, arrival.before, column)
    for a, b in _neighbours(len(dates)):
        yield from _reversed_order(arrival, (dates[a], dates[b]), (_days(dates[a]), _days(dates[b])), "after")


def _neighbours(columns: int) -> list[tuple[int, int]]:
    return [(a, b) for a in range(columns) for b in range(a + 1, min(a + 1 + NEIGHBOURS, columns))]


def _days(column: SilverColumn) -> Measure:
    def days(data: MappedData, positions: Integers) -> Measured:
        found = data.days_in(column, positions)
        return np.where(found == NO_DAY, np.nan, found)

    return days


def _swapped_texts(arrival: Arrival, before: MappedData) -> Iterator[DataFinding]:
    """New values of one column that another has held, although the two share few."""
    columns, after = text_columns(arrival), arrival.after
    if len(columns) < 2:
        return
    held = [held_values(before, column) for column in columns]
    new = [_without(held_values(after, one, arrival.arrived(one)), own) for one, own in zip(columns, held, strict=True)]
    all_new = pa.concat_arrays(new)
    wanted = [values.filter(pc.is_in(values, all_new)) for values in held] if len(all_new) else []
    said = set()
    for b in (place for place, values in enumerate(wanted) if len(values)):
        for a, column in enumerate(columns):
            foreign = new[a].filter(pc.is_in(new[a], wanted[b]))
            if (
                (b, a) in said
                or not len(foreign)
                or len(_without(held[a], held[b])) < (1 - SHARED_VALUES) * len(held[a])
            ):
                continue
            if odd := find_odd(arrival, arrival.arrived(column), _is_one_of(column, foreign), _is_mostly_foreign):
                said.add((a, b))
                message = (
                    f"{wording.name_of(column)} has values that only {wording.name_of(columns[b])} had, on "
                    f"{count(odd.measured):,} of {odd.words}. Have the columns changed places?"
                )
                subject, sources = f"{column.name} {columns[b].name}", column.rule.sources | columns[b].rule.sources
                yield odd.finding("columns_swapped", message, odd.measured, subject=subject, columns=sources)


def _without(values: pa.Array, others: pa.Array) -> pa.Array:
    """The shorter list is the one that is hashed."""
    shared = others.filter(pc.is_in(others, values)) if len(values) < len(others) else others
    return values.filter(pc.invert(pc.is_in(values, shared)))


def _is_one_of(column: SilverColumn, values: pa.Array) -> Measure:
    def is_one_of(data: MappedData, positions: Integers) -> Mask:
        vector = data.data.vector(column.rule)
        return as_mask(pc.is_in(vector.values, values))[vector.codes[positions]]

    return is_one_of


def _is_mostly_foreign(is_foreign: Mask) -> bool:
    return count(is_foreign) >= max(LEAST_ROWS, FOREIGN_SHARE * len(is_foreign))


def _swapped_amounts(arrival: Arrival) -> Iterator[DataFinding]:
    columns = [one for one in amount_columns(arrival) if not one.is_derived]
    checks = [AmountCheck(arrival, column) for column in columns]
    for a, b in _neighbours(len(columns)):

        def have_both_moved(pairs: Measured, one: AmountCheck = checks[a], other: AmountCheck = checks[b]) -> bool:
            """Another unit in one column may reverse the order too."""
            less, more = sorted([one.times_usual(pairs[:, 0]), other.times_usual(pairs[:, 1])])
            return more >= MEDIAN_MOVES and less <= 1 / MEDIAN_MOVES

        measures = checks[a].numbers, checks[b].numbers
        yield from _reversed_order(arrival, (columns[a], columns[b]), measures, "above", have_both_moved)


def _reversed_order(
    arrival: Arrival,
    columns: Sequence[SilverColumn],
    measures: Sequence[Measure],
    above: str,
    confirms: Callable[[Measured], bool] = lambda _: True,
) -> Iterator[DataFinding]:
    """One column was never above the other, as a price is never above its total, and in the new rows it is."""
    before = arrival.before
    assert before

    def pairs_of(data: MappedData, positions: Integers) -> Measured:
        return np.column_stack([measure(data, positions) for measure in measures])

    def order_of(pairs: Measured) -> int:
        rises, falls = count(pairs[:, 0] < pairs[:, 1]), count(pairs[:, 0] > pairs[:, 1])
        complete = count(~np.isnan(pairs[:, 0] + pairs[:, 1]))
        is_ordered = max(rises, falls) >= max(LEAST_ROWS, complete / 2) and min(rises, falls) <= complete / 20
        return int(np.sign(rises - falls)) if is_ordered else 0

    usual = order_of(pairs_of(before, before.spread_rows(SAMPLED_ROWS)))
    if not usual:
        return
    odd = find_odd(arrival, arrival.arrived(*columns), pairs_of, lambda new: order_of(new) == -usual and confirms(new))
    if odd:
        low, high = (0, 1) if usual > 0 else (1, 0)
        held, rows = pairs_of(before, np.flatnonzero(before.survivors)), odd.measured[:, low] > odd.measured[:, high]
        message = (
            f"{wording.name_of(columns[low])} is {above} {wording.name_of(columns[high])} on {count(rows):,} of "
            f"{odd.words}, against {UsualShare(count(held[:, low] > held[:, high]), len(held))}. "
            "Have the columns changed places?"
        )
        subject, sources = " ".join(one.name for one in columns), {name for one in columns for name in one.rule.sources}
        yield odd.finding("columns_swapped", message, rows, subject=subject, columns=sources)


def _day_and_month(arrival: Arrival, before: MappedData, column: SilverColumn) -> Iterator[DataFinding]:
    """Read the wrong way round, the first twelve days of one month fall on one day of twelve months."""
    days_of = _days(column)
    if len(np.unique(_parts(days_of(before, before.spread_rows(SAMPLED_ROWS)))[1])) < LEAST_ROWS:
        return  # such as the first of each month

    def is_odd(days: Measured) -> bool:
        months, days_in_month, could_swap = _parts(days)
        as_read = len(np.unique(months[could_swap]))
        turned = len(np.unique(months[could_swap] // 12 * 12 + days_in_month[could_swap]))
        return count(could_swap) >= LEAST_ROWS and as_read >= 3 * turned

    # Any other date fails its cast, and a filter may drop it for that.
    if odd := find_odd(arrival, arrival.added | arrival.differs(column), days_of, is_odd):
        has_day = ~np.isnan(odd.measured)
        months, days_in_month, could_swap = _parts(odd.measured)
        rows = has_day.copy()
        rows[has_day] = could_swap
        message = (
            f"{wording.name_of(column)} falls in {counted(len(np.unique(months[could_swap])), 'month')} but on only "
            f"{counted(len(np.unique(days_in_month[could_swap])), 'day')} of the month, on {count(rows):,} of "
            f"{odd.words}. Have day and month changed places?"
        )
        yield odd.finding("day_month_swapped", message, rows, subject=column.name, columns=column.rule.sources)


def _parts(days: Measured) -> tuple[Integers, Integers, Mask]:
    """For each that is a day: its month, its day of the month, and whether turning them round gives another day."""
    known = days[~np.isnan(days)].astype(np.int64)
    months = months_of(known)
    days_in_month = known - months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) + 1
    return months, days_in_month, (days_in_month <= 12) & (days_in_month != months % 12 + 1)
