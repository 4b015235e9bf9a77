"""Casts to dates and times by the grammar in `values`. PostgreSQL's own accept `today` and raise on 30 February."""

import json
import textwrap

from seshat_engine import months, values
from seshat_engine.maps.rules import Cast
from seshat_engine.sql.casts import matches
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import case, indented, literal
from seshat_engine.values import date_formats, zones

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
_PLACES = " ||\n".join(
    literal(f"{line} ") for line in textwrap.wrap(" ".join(zones.PLACES), 100, break_on_hyphens=False)
)
_KNOWN_ZONE = SqlFunction(
    "known_zone",
    "The name of a time zone, or NULL if there is none of that name.",
    "text",
    f"CASE WHEN strpos(' ' ||\n{indented(_PLACES)},\n' ' || value || ' ') > 0 THEN value END",
)
# PostgreSQL reads these names as fixed offsets, but the zones have summer time.
_ZONES = {"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}


def at_zone(moment: str, zone: str) -> str:
    return f"{moment} AT TIME ZONE {literal(_ZONES.get(zone, zone))}"


def cast_temporal(dialect: SqlDialect, value: str, cast: Cast, function_name: str) -> str:
    """`function_name` is for the function that reads a `date_format`."""
    kind, zone = cast.type.kind, cast.time_zone
    if cast.date_format is not None:
        read = dialect.call(_reader(dialect, cast, cast.date_format, function_name), value)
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


def _reader(dialect: SqlDialect, cast: Cast, date_format: str, function_name: str) -> SqlFunction:
    read = _counted if date_format in date_formats.TIME_COUNTS else _formatted
    queries = [f"(\n{indented(read(dialect, cast, one))}\n)" for one in date_formats.alternatives(date_format)]
    body = f"coalesce({', '.join(queries)})" if len(queries) > 1 else queries[0]
    return SqlFunction(function_name, f"A {cast.type} written as {date_format}, or NULL.", cast.type.kind, body)


def _counted(dialect: SqlDialect, cast: Cast, date_format: str) -> str:
    count, day = date_formats.TIME_COUNTS[date_format], date_formats.DAY_MICROSECONDS
    exact = f"round(round(replace(value, ',', '.')::numeric, 15) * {count.unit // count.precision}) * {count.precision}"
    counted = f"SELECT {case([(matches(count.pattern), exact)])} AS counted OFFSET 0"
    since_1970 = date_formats.since_1970_sql("counted", date_format, cast.type.kind)
    # An interval is multiplied as a float, which holds a day's microseconds but not a millennium's.
    local = f"DATE '1970-01-01' + div(since, {day})::integer + mod(since, {day}) * INTERVAL '1 microsecond'"
    result = at_zone(f"({local})", "UTC") if _is_in_utc(cast, date_format) else _as_type(local, cast)
    query = f"SELECT {since_1970} AS since\nFROM (\n{indented(counted)}\n) AS exact OFFSET 0"
    return f"SELECT {result}\nFROM (\n{indented(query)}\n) AS found"


def _is_in_utc(cast: Cast, date_format: str) -> bool:
    return cast.type.kind == "timestamptz" and date_formats.has_zone(date_format)


def _formatted(dialect: SqlDialect, cast: Cast, date_format: str) -> str:
    directives = date_formats.directives(date_format)
    parts = {one[-1]: f"part[{number}]" for number, one in enumerate(directives, 1)}
    if "y" in parts:
        parts["y"] = date_formats.year_sql(parts["y"], next(one for one in directives if one[-1] == "y"))
    if "N" in parts:
        parts["f"] = f"left({parts['N']}, 6)"
    local = " + ".join([dialect.call(_REAL_DAY, *_day(parts)), *_clock(parts)])
    if "z" in parts:
        offset = f"substr({parts['z']}, 2, 2)::integer, coalesce(substring({parts['z']}, '....*(..)')::integer, 0)"
        shift = f"(left({parts['z']}, 1) || '1')::integer * make_interval(0, 0, 0, 0, {offset})"
        result = at_zone(f"({local} - {shift})", "UTC")
    elif "Z" in parts:
        shift = f"('{json.dumps(zones.offsets(cast.time_zone))}'::jsonb ->> {parts['Z']})::interval"
        result = at_zone(f"({local} - {shift})", "UTC")
    elif "Q" in parts:
        result = f"({local})::timestamp AT TIME ZONE {dialect.call(_KNOWN_ZONE, parts['Q'])}"
    else:
        result = _as_type(local, cast)
    found = f"regexp_match(value, {literal(f'^{date_formats.capturing_pattern(date_format)}$', in_body=True)})"
    return f"SELECT {result}\nFROM (SELECT {found} AS part OFFSET 0) AS found\nWHERE part IS NOT NULL"


def _as_type(local: str, cast: Cast) -> str:
    if cast.time_zone:
        return at_zone(f"({local})::timestamp", cast.time_zone)
    return f"({local})::timestamp::time" if cast.type.kind == "time" else f"({local})::{cast.type}"


def _day(parts: dict[str, str]) -> tuple[str, str, str]:
    year, month, day = (f"{parts[one]}::integer" if one in parts else "1" for one in "Ymd")
    for letter in parts.keys() & months.NUMBERS.keys():
        name = f"translate(lower({parts[letter]} COLLATE ucs_basic), '{months.ACCENTED}', '{months.UNACCENTED}')"
        month = f"('{json.dumps(months.NUMBERS[letter])}'::jsonb ->> {name})::integer"
    return year if "Y" in parts else parts.get("y", "1900"), month, day


def _clock(parts: dict[str, str]) -> list[str]:
    if parts.keys().isdisjoint("HIMSf"):
        return []
    hour = parts.get("H", "'0'")
    if "I" in parts:
        hour = f"{parts['I']}::integer % 12 + CASE WHEN {parts['p']} ~ '^[Pp]' THEN 12 ELSE 0 END"
    minute, second, fraction = (parts.get(letter, "'00'") for letter in "MSf")
    return [f"format('%s:%s:%s.%s', {hour}, {minute}, {second}, {fraction})::time"]
