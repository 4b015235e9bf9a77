"""A dashboard's numbers as CSV: exact, and each with its label and where it came from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apps.core.csv_files import csv_bytes
from apps.dashboards.board import Tile
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.periods import Span
from seshat_engine.metrics.results import MetricFigure, Result

_HEADER = (
    *("card", "part", "first_day", "last_day", "complete", "value", "rows", "label", "snapshot", "revision"),
    *("rows_left_out", "warning"),
)


class _CsvLine(NamedTuple):
    part: str
    figure: MetricFigure
    days: Span | None = None
    is_complete: bool = False
    by: str = ""
    rows_left_out: int | None = None  # only of a total


def as_csv(tiles: list[Tile], metrics: TableMetrics) -> bytes:
    lines: list[Sequence[object]] = [_HEADER]
    origin = metrics.data.snapshot.fingerprint, metrics.data.submission.revision.number
    for tile in tiles:
        warning = f"{metrics.download_warning} {tile.number.overcounting if tile.number else ''}".strip()
        lines += ([tile.title, *cells, *origin, left_out, warning] for *cells, left_out in _cells(tile))
    return csv_bytes(lines)


def _cells(tile: Tile) -> Iterator[list[object]]:
    if not (tile.number and tile.answer.result):
        yield [f"Not worked out. {tile.answer.error}", "", "", "no", "", "", "", ""]
        return
    for part, figure, days, is_complete, by, left_out in _lines(tile, tile.answer.result):
        label = tile.number.label_status_of([days] if days else [], by).label.value
        yield [part, *(days or ("", "")), "yes" if is_complete else "no", figure.value, figure.rows, label, left_out]


def _lines(tile: Tile, result: Result) -> Iterator[_CsvLine]:
    if tile.card.kind == "trend":
        yield from (
            _CsvLine(one.name, one, tile.days_of(one).within(result.data_span), one.complete) for one in result.periods
        )
        if result.undated:
            yield _CsvLine("No date", result.undated)
    days = result.total_days
    is_complete = bool(days) and not result.counted_incomplete
    yield from (_CsvLine(part.label, part, days, is_complete, tile.card.by) for part in result.parts)
    yield _CsvLine("Total", result.total, days, is_complete, rows_left_out=result.rows_left_out)
