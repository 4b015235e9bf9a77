"""Finds the readings of a column as dates or times, each proved on all its values."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import CodedColumn, Floats, Ints, matching
from seshat_engine.profile.date_guesses import DateGuess, month_formats, single_formats, wider_formats
from seshat_engine.profile.model import Reading
from seshat_engine.profile.names import ColumnName
from seshat_engine.profile.parsed import NEARLY_ALL, ParsedColumn, best_readings
from seshat_engine.profile.text_patterns import TextPatterns
from seshat_engine.values import date_formats, date_pattern, datetime_sql, zones

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

DAY = 86_400
_EPOCH = datetime.fromisoformat("1970-01-01")
_EARLIEST, _LATEST = -62_135_596_800, 253_402_300_799  # the years 1 to 9999
_COMPACT_DATE = "^(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]$"
_SERIAL_DAYS, _SERIAL_BIRTHDAYS = (20_000, 75_000), (3_000, 75_000)  # from 1954, or from 1908, to 2105
_EPOCH_SECONDS = 315_532_800, 4_102_444_800  # from 1980 to 2099
_RECENT_YEARS = range(2000, 2030)  # spreadsheets and databases all read 00 to 29 so, and part ways at 30


def date_readings(texts: TextPatterns, name: ColumnName, database: "DuckDBPyConnection") -> list[ParsedColumn]:
    """The readings that fit the most rows. Where there are several, the values cannot say which is right."""
    column, examples = texts.column, texts.examples

    def tried(guesses: Iterable[DateGuess]) -> list[ParsedColumn]:
        parsed = (_parse(column, one, database) for guess in guesses for one in _in_each_zone(column, guess))
        return list(filter(None, parsed))

    guesses = single_formats(examples, is_named_date=_may_be_compact_date(column, name))
    readings = best_readings(column, tried(guesses))
    if not readings or column.rows_with(readings[0].fits) < column.real_rows:
        wider = best_readings(column, tried(one for one in wider_formats(examples) if one not in guesses))
        if wider and (not readings or column.rows_with(wider[0].fits) > column.rows_with(readings[0].fits)):
            readings = wider
    if not readings and not name.says(vocabulary.NO_MONTH):
        is_named = name.says(vocabulary.MONTH) or name.role == "date"
        months = best_readings(column, tried(month_formats(examples, is_named_date=is_named)))
        readings = [one for one in months if name.says(vocabulary.MONTH) or _looks_monthly(one)]
    if not readings:
        counts = [(one, span) for one, span in _time_counts(name) if _may_count(examples, one, span)]
        return [one for guess, span in counts for one in tried([guess]) if _is_within(column, one, span)]
    readings = _without_unlikely_years(readings)
    return best_readings(column, (one for each in readings for one in [each, *tried(_other_centuries(each, name))]))


def to_datetime(point: float) -> datetime:
    return _EPOCH + timedelta(seconds=min(max(float(point), _EARLIEST), _LATEST))


def _parse(column: CodedColumn, guess: DateGuess, database: "DuckDBPyConnection") -> ParsedColumn | None:
    kind, pattern, zone = guess
    with database.cursor() as cursor:
        cursor.execute("SET TimeZone = 'UTC'")
        cursor.register("distinct_values", pa.table({"value": column.values}))
        # In this session, a time with no zone is in UTC already.
        parsed = datetime_sql("value", kind, pattern, None if zone == "UTC" else zone)
        query = f"SELECT epoch({parsed})::double AS point FROM distinct_values"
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

    reading = Reading(proposed_type=kind, date_format=pattern, time_zone=zone)
    extremes = format_point(known.min()), format_point(known.max())
    return ParsedColumn(reading, points, format_point, extremes, DAY if kind == "date" else 1)


def _may_be_compact_date(column: CodedColumn, name: ColumnName) -> bool:
    """Whether 20240325 may be a date. Without a hint in the name, it takes over a month's worth of such values."""
    if name.says(vocabulary.DATE, vocabulary.BIRTH):
        return True
    return name.role == "other" and column.real_count > 40 and matching(column.values[1:41], _COMPACT_DATE).all().item()


def _in_each_zone(column: CodedColumn, guess: DateGuess) -> list[DateGuess]:
    """A guess for each meaning of the ambiguous abbreviations that the values hold."""
    if "%Z" not in (guess.date_format or ""):
        return [guess]
    held = (places for name, places in zones.AMBIGUOUS.items() if matching(column.values, rf"\b{name}\b").any())
    return [guess._replace(time_zone=zone) for places in held for zone in places] or [guess]


def _looks_monthly(parsed: ParsedColumn) -> bool:
    """Tells months from financial years (2010-11, 2011-12) and from days with no year (Mar-01, Mar-02)."""
    years, months = np.divmod(_months(parsed), 12)
    if "%y" in (parsed.reading.date_format or ""):
        return len(set(years)) <= len(set(months)) or bool((years % 100 > 31).any())
    return bool(((years + 1) % 100 != months + 1).any())


def _months(parsed: ParsedColumn) -> Ints:
    """Each date's month, counted from the year 0."""
    days = (parsed.points[parsed.fits] // DAY).astype(np.int64).astype("datetime64[D]")
    months: Ints = days.astype("datetime64[M]").astype(np.int64) + 1970 * 12
    return months


def _time_counts(name: ColumnName) -> list[tuple[DateGuess, tuple[int, int]]]:
    """The counts of days or seconds that a column of this name may hold, each with the numbers that are likely."""
    counts = []
    if name.is_moment:
        first, last = _EPOCH_SECONDS
        counts.append((DateGuess("timestamptz", date_formats.EPOCH_SECONDS), (first, last)))
        counts.append((DateGuess("timestamptz", date_formats.EPOCH_MILLISECONDS), (first * 1000, last * 1000)))
    if name.is_day:
        days = _SERIAL_BIRTHDAYS if name.says(vocabulary.BIRTH) else _SERIAL_DAYS
        counts.append((DateGuess("timestamp", date_formats.EXCEL_SERIAL), days))
    return counts


def _may_count(examples: Iterable[str], guess: DateGuess, span: tuple[int, int]) -> bool:
    """Whether an example has as many digits as such a count, which spares most numbers a pass over all values."""
    fitting = (one for one in examples if re.fullmatch(date_pattern(guess.date_format or ""), one))
    return any(len(str(span[0])) <= len(re.split("[.,]", one)[0]) <= len(str(span[1])) for one in fitting)


def _is_within(column: CodedColumn, parsed: ParsedColumn, span: tuple[int, int]) -> bool:
    date_format = parsed.reading.date_format or ""
    count = date_formats.TIME_COUNTS[date_format]
    numbers = (parsed.points - (count.zero - _EPOCH.date()).total_seconds()) * 1e6 / count.unit
    return column.rows_with((numbers >= span[0]) & (numbers <= span[1])) >= NEARLY_ALL * column.real_rows


def _without_unlikely_years(readings: list[ParsedColumn]) -> list[ParsedColumn]:
    """Drops a `%y`-first reading (`25/04/24` as 2025), which is rare, unless it gives the shortest span of dates."""

    def span(one: ParsedColumn) -> float:
        return float(np.nanmax(one.points) - np.nanmin(one.points))

    usual = [one for one in readings if not (one.reading.date_format or "").startswith("%y")]
    return [
        one
        for one in readings
        if any(one is other for other in usual) or all(span(one) < span(other) for other in usual)
    ]


def _other_centuries(parsed: ParsedColumn, name: ColumnName) -> list[DateGuess]:
    """What else a two-digit year may mean, unless all are recent years and none is a year of birth."""
    reading, is_birth = parsed.reading, name.says(vocabulary.BIRTH)
    if "%y" not in (pattern := reading.date_format or ""):
        return []
    if not is_birth and all(int(extreme[:4]) in _RECENT_YEARS for extreme in parsed.extremes):
        return []
    kind: date_formats.TemporalType = "timestamptz" if reading.proposed_type == "timestamptz" else "timestamp"
    first_years = (1930, 1900) if is_birth else (1930, 2000)
    return [DateGuess(kind, pattern.replace("%y", f"%{first}y"), reading.time_zone) for first in first_years]
