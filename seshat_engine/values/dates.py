"""Reads dates and times in DuckDB."""

import re

from seshat_engine import months
from seshat_engine.duck import text
from seshat_engine.values import date_formats, zones
from seshat_engine.values.date_formats import ISO_PATTERNS, TIME_COUNTS, TemporalType, date_pattern
from seshat_engine.values.texts import full_match


def datetime_sql(value: str, kind: TemporalType, date_format: str | None = None, zone: str | None = None) -> str:
    """SQL that parses a date, time or timestamp, as ISO 8601 unless a format is given.

    `zone` is where a timestamptz with no zone of its own was written.
    """
    zone = zone if kind == "timestamptz" else None
    if date_format is None:
        read = [_checked(value, ISO_PATTERNS[kind], f"try_cast({value} AS {kind})", kind)]
        read += [f"timezone({text(zone)}, {datetime_sql(value, 'timestamp')})"] if zone else []
    else:
        read = [_formatted(value, kind, one, zone) for one in date_formats.alternatives(date_format)]
    return f"coalesce({', '.join(read)})" if len(read) > 1 else read[0]


def _formatted(value: str, kind: TemporalType, date_format: str, zone: str | None) -> str:
    if zone and not date_formats.has_zone(date_format):
        return f"timezone({text(zone)}, {_formatted(value, 'timestamp', date_format, None)})"
    if date_format in TIME_COUNTS:
        return _counted(value, kind, date_format)
    if any(len(one) > 2 or one[-1] in "NZQ" for one in date_formats.directives(date_format)):
        return _by_parts(value, kind, date_format, zone)
    return _checked(value, date_pattern(date_format), f"{_strptime(value, date_format)}::{kind}", kind)


def _checked(value: str, pattern: str, parsed: str, kind: TemporalType) -> str:
    in_era = "" if kind == "time" else f" AND year({parsed}) >= 1"
    return f"CASE WHEN {full_match(value, pattern)}{in_era} THEN {parsed} END"


def _counted(value: str, kind: TemporalType, date_format: str) -> str:
    count = TIME_COUNTS[date_format]
    number = f"try_cast(replace({value}, ',', '.') AS decimal(30,15))"
    exact = f"round({number} * {count.unit // count.precision})::hugeint * {count.precision}"
    counted = f"CASE WHEN {full_match(value, count.pattern)} THEN {exact} END"
    microseconds = _let("counted", counted, date_formats.since_1970_sql("counted", date_format, kind))
    moment = f"make_timestamp({microseconds}::bigint)"
    return f"timezone('UTC', {moment})" if kind == "timestamptz" else f"{moment}::{kind}"


def _by_parts(value: str, kind: TemporalType, date_format: str, zone: str | None) -> str:
    """Takes the text apart, and puts each part into a form that DuckDB's `strptime` knows."""
    directives = date_formats.directives(date_format)
    parts = {one[-1]: f"part.p{number}" for number, one in enumerate(directives)}
    if "y" in parts:
        parts["Y"] = f"({date_formats.year_sql(parts.pop('y'), next(one for one in directives if one[-1] == 'y'))})"
    if "N" in parts:
        parts["f"] = f"left({parts.pop('N')}, 6)"
    if "Z" in parts:
        parts["z"] = f"{_map(zones.offsets(zone))}[{parts.pop('Z')}]"
    place = parts.pop("Q", None)
    known, plain_format = " || '|' || ".join(parts.values()), "|".join(f"%{letter}" for letter in parts)
    read = _let("known", known, _formatted("known", "timestamp" if place else kind, plain_format, None))
    if place:
        read = f"timezone({_map({name: name for name in zones.PLACES})}[{place}], {read})"
    pattern = date_formats.capturing_pattern(date_format)
    names = ", ".join(f"'p{number}'" for number in range(len(directives)))
    found = f"regexp_extract({value}, {text(f'^{pattern}$')}, [{names}])"
    return f"CASE WHEN {full_match(value, pattern)} THEN {_let('part', found, read)} END"


def _strptime(value: str, date_format: str) -> str:
    """DuckDB knows only English months, so any other name is put into English first."""
    as_written = f"try_strptime({value}, {text(date_format)})"
    if not (found := re.fullmatch("(.*)%([bB])(.*)", date_format, re.DOTALL)):
        return as_written
    start, directive, end = found.groups()
    pattern = text(f"^({date_pattern(start)})({date_pattern(f'%{directive}')})({date_pattern(end)})$")
    name = f"translate(lower(regexp_extract({value}, {pattern}, 2)), '{months.ACCENTED}', '{months.UNACCENTED}')"
    names = _map({one: months.ENGLISH[month - 1] for one, month in months.NUMBERS[directive].items()})
    in_english = rf"regexp_replace({value}, {pattern}, '\1' || {names}[{name}] || '\3')"
    return f"coalesce({as_written}, try_strptime({in_english}, {text(f'{start}%b{end}')}))"


def _map(texts: dict[str, str]) -> str:
    return f"(MAP {{{', '.join(f'{text(key)}: {text(value)}' for key, value in texts.items())}}})"


def _let(name: str, value: str, result: str) -> str:
    """Computes `value` once, however often `result` names it."""
    return f"list_transform([{value}], lambda {name}: {result})[1]"
