"""Reads a reference from a typed figure or an uploaded sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Literal

from seshat_engine import values
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.types import format_value, parse_constant, parse_number
from seshat_engine.metrics.comparison import EXACT, Key, Reference, ReferenceFigure
from seshat_engine.metrics.definitions import MetricFormula
from seshat_engine.metrics.fields import Field, Fields
from seshat_engine.metrics.periods import Period, end_of, start_of
from seshat_engine.metrics.results import rounded
from seshat_engine.profile import vocabulary
from seshat_engine.profile.names import ColumnName
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import InputFile, ReadOptions

DecimalMark = Literal[".", ","]
_Columns = dict[str, list[str]]

_MOST_LINES = 20_000
_DATE_FORMATS: dict[str, Period] = {
    **dict.fromkeys(("%Y-%m-%d", "%Y-%m-%dT00:00:00", "%Y-%m-%d 00:00:00", "%Y/%m/%d"), "day"),
    **dict.fromkeys(("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"), "day"),
    **dict.fromkeys(("%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y"), "month"),
    **dict.fromkeys(("%Y-Q%m", "%Y Q%m", "%YQ%m", "Q%m %Y"), "quarter"),
    "%Y%m": "month",
    "%Y": "year",
}
_ONLY_DIGITS = ("%Y%m", "%Y")  # an amount would pass too, so the header must speak of time


def read_figure(text: str, mark: DecimalMark = ".") -> Decimal | None:
    """Parses a number that may have thousands separators, a currency sign, a percent sign or brackets."""
    text = "".join(letter for letter in text if letter != "%" and unicodedata.category(letter) != "Sc").strip()
    for thousands in ("," if mark == "." else ".", " ", "'"):
        spelling = values.NumberFormat.model_validate({"decimal": mark, "thousands": thousands, "accounting": True})
        signed = text
        for pattern, replacement in values.sign_rewrites(spelling):
            signed = re.sub(pattern, replacement, signed)
        if re.fullmatch(values.number_pattern(spelling), signed):
            return parse_number(signed.translate(str.maketrans(mark, ".", spelling.separators)))
    return None


def read_sheet(
    file: InputFile, formula: MetricFormula, fields: Fields, *, names: Collection[str] = (), mark: DecimalMark = "."
) -> Reference:
    """Keys each line by its date and the columns named like the map's. `names` may head the column of figures."""
    columns, is_workbook, notes = _columns_of(file)
    if formula.time_column:
        columns = _with_years_joined(columns)
    shared = _shared(columns, fields)
    dated_by, period, starts = _dates(columns, shared, formula) or (None, None, [])
    shared.pop(dated_by or "", None)
    rest = {header: cells for header, cells in columns.items() if header not in (*shared, dated_by)}
    figures_in, figures = _figures(rest, names, "." if is_workbook else mark)
    labels = [[_label(cell, field) for cell in columns[header]] for header, field in shared.items()]
    keys = [(starts[n] if starts else None, tuple(one[n] for one in labels)) for n in range(len(figures))]
    if len(set(keys)) < len(keys) and not formula.is_additive:
        raise InputError("Several lines share a period and labels, and this metric cannot be added up. Give one each.")
    notes.append(f"The figures are in {quoted(figures_in)}.")
    notes += [f"{quoted(dated_by)} gives each line's {period}."] if dated_by else []
    notes += [
        f"{quoted(header)} is added over, as the map has no such column." for header in rest if header != figures_in
    ]
    return Reference(
        entries=_entries(keys, figures, list(zip(*columns.values(), strict=True))),
        start=min(starts, default=None),
        end=end_of(max(starts), period) if period else None,
        period=period,
        columns=[field.name for field in shared.values()],
        notes=notes,
    )


def _columns_of(file: InputFile) -> tuple[_Columns, bool, list[str]]:
    source, rows = FileSource([(file, ReadOptions())]), list[tuple[str | None, ...]]()
    with closing(source.small_batches()) as batches:
        for batch in batches:
            if len(rows) + batch.num_rows > _MOST_LINES:
                raise InputError(f"A reference has at most {_MOST_LINES:,} lines. Add it up by day or by month first.")
            rows += zip(*(column.to_pylist() for column in batch.columns), strict=True)
    if not rows:
        raise InputError(f"{file.name} has a header and no figures.")
    info = source.info
    columns = {one.name: [values.clean(row[n]) or "" for row in rows] for n, one in enumerate(info.columns)}
    notices = [notice.partition(". If ")[0].removesuffix(".") + "." for notice in info.notices]  # no option to advise
    return columns, info.kind in ("excel", "parquet"), notices


def _with_years_joined(columns: _Columns) -> _Columns:
    """A year in one column and its month or quarter in another make one column of periods."""
    headers = {_normalized(header): header for header in columns}
    if (year := headers.get("year")) is None:
        return columns
    for word, spelling in (("month", "{1}/{0}"), ("month", "{1} {0}"), ("quarter", "{0}-Q{1}"), ("quarter", "{0}-{1}")):
        if part := headers.get(word):
            cells = list(map(spelling.format, columns[year], columns[part]))
            if _periods(part, cells):
                return {header: columns[header] for header in columns if header != year} | {part: cells}
    return columns


def _normalized(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _shared(columns: _Columns, fields: Fields) -> dict[str, Field]:
    offered = [fields[name] for name in fields.breakdowns]
    known = {_normalized(field.source): field for field in reversed(offered) if field.source}  # ours before taken ones
    known |= {_normalized(field.name): field for field in offered}
    return {header: known[_normalized(header)] for header in columns if _normalized(header) in known}


def _label(cell: str, field: Field) -> str | None:
    value = parse_constant(cell, field.type)
    if isinstance(value, Decimal) and field.type.holds(value):
        value = rounded(Fraction(value), field.type.scale)
    return format_value(value) if value is not None else cell or None


def _dates(columns: _Columns, shared: Collection[str], formula: MetricFormula) -> tuple[str, Period, list[date]] | None:
    """Finds the column of dates. A header such as "Month" qualifies even if the map has a column of that name."""
    if formula.time_column is None:
        return None
    headers = [header for header in columns if header not in shared or _is_about_time(header)]
    found = [(header, *read) for header in headers if (read := _periods(header, columns[header]))]
    if not found and (unread := next((one for one in headers if _is_about_time(one) and one not in shared), None)):
        raise InputError(f"Not every cell under {quoted(unread)} is a date. Write them as 2024-03 or 2024-03-01.")
    time_column = _normalized(formula.time_column)
    return max(found, key=lambda one: (_normalized(one[0]) == time_column, len(set(one[2]))), default=None)


def _is_about_time(header: str) -> bool:
    return ColumnName(header).is_only(vocabulary.DATE | vocabulary.CALENDAR | {"period"})


def _periods(header: str, cells: Sequence[str]) -> tuple[Period, list[date]] | None:
    parsed = {}
    for spelling, period in _DATE_FORMATS.items():
        if spelling in _ONLY_DIGITS and not _is_about_time(header):
            continue
        try:
            days = {cell: datetime.strptime(cell, spelling).date() for cell in set(cells)}  # noqa: DTZ007
            if period == "quarter":
                days = {cell: day.replace(month=3 * day.month) for cell, day in days.items()}
        except ValueError:
            continue
        parsed[tuple(days[cell] for cell in cells)] = period
    if len(parsed) > 1:
        raise InputError(f"The dates under {quoted(header)} could be day or month first. Write them as 2024-03-01.")
    for read, written in parsed.items():
        period = _period_marked_by(set(read)) if written == "day" else written
        return period, [start_of(day, period) for day in read]
    return None


def _period_marked_by(days: set[date]) -> Period:
    """Infers the period from dates that all start or all end one. A single date can only mean a month or a day."""
    candidates: list[Period] = ["year", "quarter", "month", "week"] if len(days) > 1 else ["month"]
    for period in candidates:
        if any(all(edge(day, period) == day for day in days) for edge in (start_of, end_of)):
            return period
    return "day"


def _figures(columns: _Columns, names: Collection[str], mark: DecimalMark) -> tuple[str, list[Decimal]]:
    wanted = set(map(_normalized, names))
    headers = [header for header in columns if _normalized(header) in wanted]
    headers = headers or [header for header, cells in columns.items() if read_figure(cells[0], mark) is not None]
    if len(headers) != 1:
        found = f"{' and '.join(map(quoted, headers))} all hold" if headers else "No column holds"
        raise InputError(f"{found} figures. Head the right one with the metric's name, and check the decimal mark.")
    figures = [read_figure(cell, mark) for cell in columns[headers[0]]]
    if None in figures:
        raise InputError(f"Figure {figures.index(None) + 1} under {quoted(headers[0])} is not a number. Mend it.")
    return headers[0], [figure for figure in figures if figure is not None]


def _entries(keys: Sequence[Key], figures: Sequence[Decimal], rows: Sequence[tuple[str, ...]]) -> list[ReferenceFigure]:
    totals: dict[Key, tuple[Decimal, Decimal]] = {}
    seen = Counter[tuple[str, ...]]()
    with localcontext(EXACT):
        for key, figure, row in zip(keys, figures, rows, strict=True):
            total, repeated = totals.get(key, (Decimal(0), Decimal(0)))
            totals[key] = total + figure, repeated + (figure if seen[row] else 0)
            seen[row] += 1
    return [
        ReferenceFigure(start=key[0], labels=key[1], value=pair[0], repeated=pair[1]) for key, pair in totals.items()
    ]
