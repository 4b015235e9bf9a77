"""Lays a grid out as a table: one axis across the top, the others down the side, and totals for each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator

from apps.core.column_window import ColumnWindow
from seshat_engine.metrics.results import BreakdownMember, GridCell, MetricGrid, Result

_LINES_AT_A_TIME, _ORPHANS = 500, 100


@dataclass(frozen=True)
class PivotHeading:
    place: int
    member: BreakdownMember
    is_incomplete: bool
    is_reconciled: bool

    def __str__(self) -> str:
        return self.member.label


@dataclass(frozen=True)
class PivotLine:
    heading: PivotHeading | None  # the grand total has none
    cells: list[GridCell | None]  # for each column shown; None where there are no rows
    total: GridCell | None


@dataclass(frozen=True)
class PivotSection:
    subtotal: PivotLine | None  # only if two axes run down the side
    lines: list[PivotLine]


class Pivot:
    """The part of a grid that a request asks for: axis `top` across, page `page` of the lines, and a column window."""

    def __init__(
        self, grid: MetricGrid, result: Result, reconciled: Collection[date], asked: Mapping[str, Any]
    ) -> None:
        self.grid, self._periods, self._reconciled = grid, result.periods, reconciled
        self._cells = {cell.at: cell for cell in grid.cells}
        axes = range(len(grid.axes))
        narrowest = min(reversed(axes), key=lambda axis: len(grid.axes[axis].members))
        self.top = next((axis for axis in axes if str(axis) == asked.get("top")), narrowest)
        self._side = [axis for axis in axes if axis != self.top]
        self.top_name, self.side_names = grid.axes[self.top].name, [grid.axes[axis].name for axis in self._side]
        columns = [self._heading(self.top, place) for place in range(len(grid.axes[self.top].members))]
        self.window = ColumnWindow(columns, asked)
        lines = sorted({tuple(cell.at[axis] or 0 for axis in self._side) for cell in grid.innermost})
        self.page = Paginator(lines, _LINES_AT_A_TIME, orphans=_ORPHANS).get_page(asked.get("page"))
        self.sections = [
            PivotSection(self._line(outer) if outer else None, [self._line(places) for places in inner])
            for outer, inner in groupby(self.page, key=lambda places: places[:-1])
        ]
        self.totals = self._line(())

    def _line(self, places: tuple[int, ...]) -> PivotLine:
        """`places` are on the axes down the side, the outer first. The line is a total over any that it omits."""
        on_the_side = dict(zip(self._side, places, strict=False))

        def cell(column: int | None) -> GridCell | None:
            axes = range(len(self.grid.axes))
            return self._cells.get(tuple(column if axis == self.top else on_the_side.get(axis) for axis in axes))

        heading = self._heading(self._side[len(places) - 1], places[-1]) if places else None
        return PivotLine(heading, [cell(column.place) for column in self.window.columns], cell(None))

    def _heading(self, axis: int, place: int) -> PivotHeading:
        member = self.grid.axes[axis].members[place]
        if not (self.grid.axes[axis].is_time and member.kind == "value"):
            return PivotHeading(place, member, is_incomplete=False, is_reconciled=False)
        period = self._periods[place]
        return PivotHeading(place, member, not period.complete, period.start in self._reconciled)
