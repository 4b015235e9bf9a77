"""Finds the date and time formats that fit a column. They are guessed from examples and proved on all values."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from seshat_engine import months
from seshat_engine.profile.coded import CodedColumn, Floats
from seshat_engine.profile.model import Reading
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn
from seshat_engine.values import TemporalType, date_pattern, datetime_sql

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Format = tuple[TemporalType, str | None]

DAY = 86_400
_EPOCH = datetime.fromisoformat("1970-01-01")
_EARLIEST, _LATEST = -62_135_596_800, 253_402_300_799  # the years 1 to 9999
_TIME = re.compile(
    r"(?P<date>.*?)(?P<gap>^|T|,? +)[0-9]{1,2}(?P<mark>[:.])[0-9]{2}"
    r"(?P<seconds>(?P=mark)[0-9]{2}(?P<fraction>[.,][0-9]{1,6}(?P<padding>0{0,3}))?)?"
    r"((?P<half>[ \u00a0\u202f]?)[AaPp][Mm])?((?P<zone> ?)[+-][0-9]{2}(:?[0-9]{2})?|(?P<utc>Z| UTC| GMT))?"
)
_PART = f"([0-9]{{1,4}}(?![0-9])|{months.LETTER}{{3,10}}(?!{months.LETTER}))"
_GAP = "( de |[-/. ,年月]*)"
_DATE = re.compile(rf"(?:((?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(,? ))?{_PART}{_GAP}{_PART}{_GAP}{_PART}([.日]?)")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+(?P<zone>Z|[+-][0-9:]+)?)?|(?P<time>[0-9]{1,2}:[0-9:.]+)")


def likely_date_formats(examples: Mapping[str, int], *, is_named_date: bool) -> list[Format]:
    """Formats that may fit nearly all rows. ISO 8601 comes last: it also takes a mix that no one format does."""
    enough = NEARLY_ALL * sum(examples.values())
    guesses = dict.fromkeys(guess for example in list(examples)[:6] for guess in _guesses(example, is_named_date))
    formats: list[Format] = [
        (kind, pattern)
        for kind, pattern in guesses
        if sum(rows for example, rows in examples.items() if re.fullmatch(date_pattern(pattern), example)) >= enough
    ]
    iso = {found: rows for example, rows in examples.items() if (found := _ISO.fullmatch(example))}
    if iso and sum(iso.values()) >= enough and (len(iso) > 1 or not formats):
        first = next(iter(iso))
        formats.append(("time" if first["time"] else "timestamptz" if first["zone"] else "timestamp", None))
    return formats


def parse_dates(column: CodedColumn, guess: Format, database: "DuckDBPyConnection") -> ParsedColumn | None:
    kind, pattern = guess
    with database.cursor() as cursor:
        cursor.execute("SET TimeZone = 'UTC'")
        cursor.register("distinct_values", pa.table({"value": column.values}))
        query = f"SELECT epoch({datetime_sql('value', kind, pattern)})::double AS point FROM distinct_values"
        points: Floats = cursor.sql(query).to_arrow_table()["point"].to_numpy()
    points = np.where(column.is_real & (points >= _EARLIEST) & (points <= _LATEST + 1), points, np.nan)
    known = points[~np.isnan(points)]
    if not len(known):
        return None
    if kind == "timestamp" and pattern and not (known % DAY).any():
        kind = "date"  # every time is midnight

    def format_point(point: float) -> str:
        when = to_datetime(point)
        return (when.date() if kind == "date" else when.time() if kind == "time" else when).isoformat()

    reading = Reading(proposed_type=kind, date_format=pattern)
    extremes = format_point(known.min()), format_point(known.max())
    return ParsedColumn(reading, points, format_point, extremes, DAY if kind == "date" else 1)


def without_unlikely_years(readings: list[ParsedColumn]) -> list[ParsedColumn]:
    """Drops a `%y`-first reading (`25/04/24` as 2025), which is rare, unless it gives the shortest span of dates."""

    def span(one: ParsedColumn) -> float:
        return float(np.nanmax(one.points) - np.nanmin(one.points))

    usual = [one for one in readings if not (one.reading.date_format or "").startswith("%y")]
    return [
        one
        for one in readings
        if any(one is other for other in usual) or all(span(one) < span(other) for other in usual)
    ]


def to_datetime(point: float) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(float(point), _EARLIEST), _LATEST))


def _guesses(example: str, is_named_date: bool) -> Iterator[tuple[TemporalType, str]]:
    if len(example) > 60:
        return
    clock = _TIME.fullmatch(example)
    if not clock or (clock["mark"] == "." and not clock["date"]):  # alone, 10.30 is a number
        yield from (("date", pattern) for pattern in _date_formats(example, is_named_date))
        return
    time = clock["mark"].join(["%H" if clock["half"] is None else "%I", "%M", "%S"][: 3 if clock["seconds"] else 2])
    time += f"{clock['fraction'][0]}%f{clock['padding']}" if clock["fraction"] else ""  # SQL Server pads to 7 digits
    time += "" if clock["half"] is None else f"{clock['half']}%p"
    if not clock["date"]:
        yield "time", time
    time += clock["utc"] or ("" if clock["zone"] is None else f"{clock['zone']}%z")
    kind: TemporalType = "timestamptz" if clock["utc"] or clock["zone"] is not None else "timestamp"
    yield from ((kind, pattern + clock["gap"] + time) for pattern in _date_formats(clock["date"], True))


def _date_formats(example: str, is_named_date: bool) -> Iterator[str]:
    if is_named_date and re.fullmatch("[0-9]{8}", example):
        yield from ["%Y%m%d"] if example.startswith(("19", "20")) else ["%d%m%Y", "%m%d%Y"]
    if not (found := _DATE.fullmatch(example)):
        return
    weekday, comma, first, gap, second, next_gap, third, end = found.groups()
    if gap != next_gap and (first + second + third).isdigit() and not end:
        return
    start = f"{'%a' if len(weekday) == 3 else '%A'}{comma}" if weekday else ""
    for order in ("ymd", "dmy", "mdy"):
        one, two, three = map(_directives, order, (first, second, third))
        for pieces in product(one, _gaps(first, gap), two, _gaps(second, next_gap), three):
            yield start + "".join(pieces) + end


def _gaps(part: str, gap: str) -> list[str]:
    """A point after a month may belong to its name: `janv.` has one and `mars` does not."""
    return [gap, gap[1:]] if part.isalpha() and gap.startswith(".") else [gap]


def _directives(field: str, part: str) -> list[str]:
    if not part.isdigit():
        likeliest_first = ["%b", "%B"] if len(part) == 3 else ["%B", "%b"]
        return likeliest_first if field == "m" and months.is_month(part) else []
    if field == "y":
        return {4: ["%Y"], 2: ["%y"]}.get(len(part), [])
    return [f"%{field}"] if len(part) <= 2 else []
