"""Members of a dimension whose attributes change, which moves their past rows in every report."""

from collections.abc import Iterator

import numpy as np

from seshat_engine.arrivals import pairing, wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.usual import LEAST_ROWS
from seshat_engine.arrivals.verdict import DataFinding, FindingLevel
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.dimensions import member_values
from seshat_engine.dryrun.vectors import Mark, Mask, Vector
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.plan import PlannedDimension, SilverColumn
from seshat_engine.plurals import counted, join_names
from seshat_engine.source import ADDED_COLUMNS

MANY_MEMBERS = 0.2
_NONE = -1


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    before = arrival.before
    for dimension in arrival.after.plan.dimensions:
        if before and len(arrival.in_both(dimension.key)) == len(dimension.key):
            yield from _changed_members(arrival, before, dimension)


def _changed_members(arrival: Arrival, before: MappedData, dimension: PlannedDimension) -> Iterator[DataFinding]:
    after, key = arrival.after, counts.rules_of(dimension.key)
    # Where rows were only added and no value is chosen, a second value is a fan-out.
    attributes = [one for one in arrival.in_both(dimension.others) if dimension.remedy or arrival.may_differ(one)]
    attributes = [one for one in attributes if one.source not in ADDED_COLUMNS]
    if not attributes:
        return
    members = pairing.grouped_together(before, after, key)
    ids = np.split(members.ids, [before.row_count])
    is_changed, changed = np.zeros(members.size, np.bool_), []
    for column in attributes:
        (old, old_rows), (new, new_rows) = (_values(data, dimension, column) for data in (before, after))
        values = np.split(pairing.numbered_together(old, new).ids, [before.row_count])
        was, now = np.full(members.size, _NONE), np.full(members.size, _NONE)
        old_rows &= ~old.rows(Mark.NULL)  # a first value changes nothing that a report showed
        was[ids[0][old_rows]], now[ids[1][new_rows]] = values[0][old_rows], values[1][new_rows]
        if (differs := (was != now) & (was != _NONE) & (now != _NONE)).any():
            is_changed |= differs
            changed.append(column)
    if changed:
        held = len(np.unique(ids[0][counts.member_rows(before.data, key, before.filters)]))
        rows = counts.member_rows(after.data, key, after.filters) & is_changed[ids[1]]
        level: FindingLevel = "unusual" if count(is_changed) >= max(LEAST_ROWS, MANY_MEMBERS * held) else "note"
        message = (
            f"In {quoted(dimension.name)}, {join_names(map(wording.name_of, changed))} changed for "
            f"{count(is_changed):,} of {counted(held, 'member')}. Reports show the new value for their "
            f"{counted(count(rows))}, past ones included."
        )
        columns = {name for column in changed for name in column.rule.sources}
        yield arrival.finding("members_changed", level, message, rows, subject=dimension.name, columns=columns)


def _values(data: MappedData, dimension: PlannedDimension, column: SilverColumn) -> tuple[Vector, Mask]:
    """Each row's member's value, and the rows whose member has one answer."""
    key, day = counts.rules_of(dimension.key), data.plan.fact_date
    rows = counts.member_rows(data.data, key, data.filters)
    if dimension.remedy is None:
        rows &= ~counts.fanned_out(data.data, key, column.rule, data.filters)[data.data.groups(key).ids]
    return member_values(data.data, column.rule, dimension, day.rule if day else None, data.filters), rows
