"""A grid as CSV: a line for each cell, then the subtotals and the total, each exact and with its label."""

from collections.abc import Iterator
from functools import cache

from apps.core.csv_files import csv_bytes
from apps.metrics.labelled_result import LabelledResult
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.periods import Span
from seshat_engine.metrics.results import BreakdownMember, GridCell, MetricGrid


def grid_csv(grid: MetricGrid, labelled: LabelledResult, metrics: TableMetrics) -> bytes:
    return csv_bytes(_lines(grid, labelled, metrics))


def _lines(grid: MetricGrid, labelled: LabelledResult, metrics: TableMetrics) -> Iterator[list[object]]:
    figures = ("first_day", "last_day", "complete", "value", "rows", "label")
    yield ["line", *(axis.name for axis in grid.axes), *figures, "snapshot", "revision", "warning"]
    warning = f"{metrics.download_warning} {labelled.number.overcounting}".strip()
    origin = metrics.data.snapshot.fingerprint, metrics.data.submission.revision.number, warning

    @cache
    def label(days: Span | None, *by: str) -> str:
        return labelled.of([days] if days else [], *by).label.value

    for cell in sorted(grid.cells, key=lambda one: one.at.count(None)):
        members = grid.members_of(cell)
        line = "cell" if all(members) else "subtotal" if any(members) else "total"
        days, is_complete = _days(grid, cell, labelled)
        by = (axis.name for axis, member in zip(grid.axes, members, strict=True) if member and not axis.is_time)
        dates = (*(days or ("", "")), ("yes" if is_complete else "no") if labelled.query.period else "")
        yield [line, *map(_name, members), *dates, cell.value, cell.rows, label(days, *by), *origin]


def _days(grid: MetricGrid, cell: GridCell, labelled: LabelledResult) -> tuple[Span | None, bool]:
    """The days that the cell covers, and whether they are whole periods."""
    result = labelled.result
    if period := result.period_of(cell):
        return labelled.days_of(period).within(result.data_span), period.complete
    if grid.axes[0].is_time and cell.at[0] is not None:
        return None, False
    return result.total_days, bool(result.total_days) and not result.counted_incomplete


def _name(member: BreakdownMember | None) -> str:
    if member is None:
        return ""
    return member.label if member.kind == "value" else f"({member.label})"
