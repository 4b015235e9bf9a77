"""A dashboard's numbers as CSV: exact, and each with its label and where it came from."""

import csv
import io
from collections.abc import Iterator
from datetime import date

from apps.dashboards.board import Dates, Tile
from apps.engine.metrics.results import Figure, PeriodFigure
from apps.metrics.basis import Basis

_HEADER = ("card", "part", "first_day", "last_day", "complete", "value", "rows", "label", "snapshot", "revision")
_STARTS_A_FORMULA = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")  # some spreadsheets take the full-width signs too


def as_csv(tiles: list[Tile], dates: Dates, basis: Basis) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(_HEADER)
    origin = basis.snapshot.fingerprint, basis.submission.revision.number
    for tile in tiles:
        label = tile.number.label.value if tile.number else ""
        for part, periods, figure in _lines(tile):
            first, last = _span(periods, dates)
            is_complete = bool(periods) and all(one.complete for one in periods)
            value = "" if figure is None or figure.value is None else f"{figure.value:f}"
            measured = first, last, "yes" if is_complete else "no", value, figure.rows if figure else ""
            writer.writerow([_as_text(tile.title), _as_text(part), *measured, label, *origin])
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it in the local code page


def _lines(tile: Tile) -> Iterator[tuple[str, list[PeriodFigure], Figure | None]]:
    if (result := tile.answer.result) is None:
        yield f"Not worked out. {tile.answer.error}", [], None
        return
    if tile.card.kind == "trend":
        yield from ((period.name, [period], period) for period in result.periods)
        if result.undated:
            yield "No date", [], result.undated
    yield from ((part.label, tile.counted, part) for part in result.parts)
    yield "Total", tile.counted, tile.total


def _span(periods: list[PeriodFigure], dates: Dates) -> tuple[date | None, date | None]:
    if not periods:
        return None, None
    return max(periods[0].start, dates.start or date.min), min(periods[-1].end, dates.end or date.max)


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.lstrip(" ").startswith(_STARTS_A_FORMULA) else cell
