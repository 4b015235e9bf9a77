"""Computes a grid: a metric by period and up to two breakdowns. Every subtotal comes from rows, never from cells."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from seshat_engine.dryrun.vectors import Groups, Integers
from seshat_engine.metrics.aggregation import GroupValues, one_group
from seshat_engine.metrics.breakdowns import RankedValues
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.results import BreakdownMember, GridAxis, GridCell, MetricGrid, Query, Result
from seshat_engine.metrics.star import NO_DAY, StarRows

MOST_CELLS = 20_000
_MOST_VALUES = (500, 200, 100, 50, 20, 10, 5, 2, 1)  # that a breakdown names: the first with which the grid fits


def grid_of(star: StarRows, query: Query, result: Result, rows: Integers, in_total: Integers) -> MetricGrid:
    """`rows` are all that were asked for. `in_total` lacks those that a rate leaves out: they are only in a period."""
    formula = query.formula
    axes: list[GridAxis] = []
    splits: list[Groups] = []
    if query.period and formula.time_column:
        periods, members = _periods(star.days(formula.time_column)[rows], result)
        axes, splits = [GridAxis(name=query.period, is_time=True, members=members)], [periods]
    else:
        rows = in_total
    for name, (groups, members) in zip(query.by, _breakdowns(star, query, rows, splits), strict=True):
        axes.append(GridAxis(name=name, members=members))
        splits.append(groups)
    counted = np.isin(rows, in_total, kind="table") if len(in_total) < len(rows) else slice(None)
    cells = [GridCell(**dict(result.total), at=(None,) * len(axes))]
    for size in range(1, len(axes) + 1):
        for chosen in combinations(range(len(axes)), size):
            among = slice(None) if axes[chosen[0]].is_time else counted
            split_by = {axis: Groups(splits[axis].ids[among], splits[axis].size) for axis in chosen}
            cells += _cells(star, formula, rows[among], split_by, len(axes))
    return MetricGrid(axes=axes, cells=cells)


def _periods(days: Integers, result: Result) -> tuple[Groups, list[BreakdownMember]]:
    members = [BreakdownMember(kind="value", label=one.name) for one in result.periods]
    places = np.searchsorted([one.start.toordinal() for one in result.periods], days, side="right") - 1
    if result.undated:
        places[days == NO_DAY] = len(members)
        members.append(BreakdownMember(kind="unknown", label="No date"))
    return Groups(places, len(members)), members


def _breakdowns(
    star: StarRows, query: Query, rows: Integers, periods: Sequence[Groups]
) -> list[tuple[Groups, list[BreakdownMember]]]:
    ranked = {name: RankedValues(star, query.formula, rows, name) for name in query.by}
    for most in _MOST_VALUES:
        found = [one.split(most, by_value=star.fields[name].type.kind != "text") for name, one in ranked.items()]
        if reduce(Groups.split_by, [*periods, *(groups for groups, _ in found)]).size <= MOST_CELLS:
            break
    return found


def _cells(
    star: StarRows, formula: MetricFormula, rows: Integers, split_by: Mapping[int, Groups], axis_count: int
) -> Iterator[GridCell]:
    """A cell for each mix of members that has rows, taken over the whole of every axis that is not in `split_by`."""
    groups = reduce(Groups.split_by, split_by.values(), one_group(rows))
    values, any_row = GroupValues(star, formula, rows, groups), np.zeros(groups.size, np.int64)
    any_row[groups.ids] = np.arange(len(rows))
    places = [
        split_by[axis].ids[any_row].tolist() if axis in split_by else [None] * groups.size for axis in range(axis_count)
    ]
    for group, at in enumerate(zip(*places, strict=True)):
        yield GridCell(**dict(values.figure(group)), at=at)
