"""Casts to dates and times by the grammar in `values`. PostgreSQL's own accept `today` and raise on 30 February."""

import json
import re

from seshat_engine import months, values
from seshat_engine.maps.rules import Cast
from seshat_engine.sql.casts import matches
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import case, indented, literal

_REAL_DAY = SqlFunction(
    "real_day",
    "That day, or NULL if the calendar has none.",
    "date",
    case(
        [
            ("y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1", "NULL"),
            ("d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m", "make_date(y, m, d)"),
        ]
    ),
    ("y integer", "m integer", "d integer"),
)
_IN_ERA = SqlFunction(
    "in_era",
    "NULL where an offset carries a moment out of the years 1 to 9999.",
    "timestamptz",
    "CASE WHEN value >= '0001-01-01 00:00Z' AND value < '10000-01-01 00:00Z' THEN value END",
    ("value timestamptz",),
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
# PostgreSQL reads these names as fixed offsets, but the zones have summer time.
_ZONES = {"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}
_PATTERNS = {
    "H": "[01]?[0-9]|2[0-3]",
    "I": "0?[1-9]|1[0-2]",
    "M": "[0-5][0-9]",
    "S": "[0-5][0-9]",
    "z": "[+-][0-9]{2}(?::?[0-9]{2})?",
}
# With no separator after them, these need exactly two digits to be unambiguous.
_BEFORE_A_DIGIT = {"m": "[0-9]{2}", "d": "[0-9]{2}", "H": "[01][0-9]|2[0-3]", "I": "0[1-9]|1[0-2]"}


def at_zone(moment: str, zone: str) -> str:
    return f"{moment} AT TIME ZONE {literal(_ZONES.get(zone, zone))}"


def cast_temporal(dialect: SqlDialect, value: str, cast: Cast, function_name: str) -> str:
    """`function_name` is for the function that reads a `date_format`."""
    kind, zone = cast.type.kind, cast.time_zone
    if cast.date_format is not None:
        read = dialect.call(_formatted(dialect, cast, cast.date_format, function_name), value)
    elif zone is None:
        read = _iso(dialect, value, kind)
    else:
        read = f"coalesce({_iso(dialect, value, kind)}, {at_zone(_iso(dialect, value, 'timestamp'), zone)})"
    return dialect.call(_IN_ERA, read) if kind == "timestamptz" else read


def _iso(dialect: SqlDialect, value: str, kind: str) -> str:
    result = "value::time"
    if kind != "time":
        parts = (f"substr(value, {start}, {length})::integer" for start, length in ((1, 4), (6, 2), (9, 2)))
        day = dialect.call(_REAL_DAY, *parts)
        result = day if kind == "date" else case([(f"{day} IS NOT NULL", f"value::{kind}")])
    body = f"CASE WHEN {matches(values.ISO_PATTERNS[kind])} THEN\n{indented(result)}\nEND"
    return dialect.call(SqlFunction(f"as_{kind}", f"A {kind} in ISO 8601, or NULL.", kind, body), value)


def _formatted(dialect: SqlDialect, cast: Cast, date_format: str, function_name: str) -> SqlFunction:
    pattern, parts = _captures(date_format)
    local = " + ".join([dialect.call(_REAL_DAY, *_day(parts)), *_clock(parts)])
    if "z" in parts:
        offset = f"substr({parts['z']}, 2, 2)::integer, coalesce(substring({parts['z']}, '....*(..)')::integer, 0)"
        shift = f"(left({parts['z']}, 1) || '1')::integer * make_interval(0, 0, 0, 0, {offset})"
        result = at_zone(f"({local} - {shift})", "UTC")
    elif cast.time_zone:
        result = at_zone(f"({local})::timestamp", cast.time_zone)
    else:
        result = f"({local})::timestamp::time" if cast.type.kind == "time" else f"({local})::{cast.type}"
    found = f"regexp_match(value, {literal(f'^{pattern}$', in_body=True)})"
    query = f"SELECT {result}\nFROM (SELECT {found} AS part OFFSET 0) AS found\nWHERE part IS NOT NULL"
    purpose = f"A {cast.type} written as {date_format}, or NULL."
    return SqlFunction(function_name, purpose, cast.type.kind, f"(\n{indented(query)}\n)")


def _captures(date_format: str) -> tuple[str, dict[str, str]]:
    """A pattern with a group for each directive, and each group's text by its letter."""
    patterns = _PATTERNS | {
        letter: "|".join("".join(f"[{one.upper()}{one}]" for one in word[:length]) for word in words)
        for letter, words, length in (("a", _WEEKDAYS, 3), ("A", _WEEKDAYS, None))
    }
    pattern, parts = "", dict[str, str]()
    for token, following in re.findall("(%.|[^%])(?=(%[YymdHIMSf]|[0-9])?)", date_format, re.DOTALL):
        if letter := token[1:]:
            group = (following and _BEFORE_A_DIGIT.get(letter)) or patterns.get(letter) or values.date_pattern(token)
            pattern += f"({group})"
            parts[letter] = f"part[{len(parts) + 1}]"
        else:
            pattern += values.date_pattern(token)
    return pattern, parts


def _day(parts: dict[str, str]) -> tuple[str, str, str]:
    year, month, day = (f"{parts[one]}::integer" if one in parts else "1" for one in "Ymd")
    if "y" in parts:
        year = f"1969 + ({parts['y']}::integer + 31) % 100"  # 69 is 1969, and 68 is 2068
    for letter in parts.keys() & months.NUMBERS.keys():
        name = f"translate(lower({parts[letter]} COLLATE ucs_basic), '{months.ACCENTED}', '{months.UNACCENTED}')"
        month = f"('{json.dumps(months.NUMBERS[letter])}'::jsonb ->> {name})::integer"
    return year if parts.keys() & {"Y", "y"} else "1900", month, day


def _clock(parts: dict[str, str]) -> list[str]:
    if parts.keys().isdisjoint("HIMSf"):
        return []
    hour = parts.get("H", "'0'")
    if "I" in parts:
        hour = f"{parts['I']}::integer % 12 + CASE WHEN {parts['p']} ~ '^[Pp]' THEN 12 ELSE 0 END"
    minute, second, fraction = (parts.get(letter, "'00'") for letter in "MSf")
    return [f"format('%s:%s:%s.%s', {hour}, {minute}, {second}, {fraction})::time"]
