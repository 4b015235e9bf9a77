"""The queries that make the star from silver."""

from seshat_engine.maps.plan import PlannedDimension, SilverColumn
from seshat_engine.maps.rules import Filled, Taken
from seshat_engine.maps.star.calendar_span import pinned_ends
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint, WarehouseTable
from seshat_engine.sql.dates import at_zone
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import case, constant, ident, idents, in_code_order, indented, listed

_CALENDAR = {
    "full_date": "day::date",
    "year": "extract(year FROM day)::smallint",
    "quarter": "extract(quarter FROM day)::smallint",
    "month": "extract(month FROM day)::smallint",
    "month_name": "to_char(day, 'FMMonth')",
    "day": "extract(day FROM day)::smallint",
    "day_name": "to_char(day, 'FMDay')",
    "iso_week": "extract(week FROM day)::smallint",
    "is_weekend": "extract(isodow FROM day) >= 6",
}


def fact_day(blueprint: Blueprint, rows: str) -> str:
    """The day in the calendar of a row with silver's columns."""
    column = blueprint.plan.fact_date
    if column is None:
        return "NULL::date"
    value, kind = f"{rows}.{ident(column.name)}", column.rule.type.kind
    if kind == "timestamptz":
        return f"({at_zone(value, blueprint.plan.calendar_zone)})::date"
    return value if kind == "date" else f"{value}::date"


def members_query(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    """The query for a dimension's members, without the unknown member."""
    dimension = blueprint.dimensions[table]
    key = idents(column.name for column in dimension.key)
    rows = f"FROM {dialect.table(blueprint.silver)}\nWHERE {ident(dimension.key[0].name)} IS NOT NULL"
    own = [f"{_stable_key(dimension)} AS {ident(table.key[0])}", key]
    if dimension.remedy == "latest" and dimension.others:
        latest = [f"{_latest(blueprint, key, column)} AS {ident(column.name)}" for column in dimension.others]
        return f"SELECT DISTINCT\n{listed(own + latest)}\n{rows}"
    picks = [f"{_pick(column, dimension.remedy)} AS {ident(column.name)}" for column in dimension.others]
    query = f"SELECT\n{listed(own + picks)}\n{rows}\nGROUP BY {key}"
    if dimension.remedy or not dimension.others:
        return query
    fan_outs = [
        (
            " <> ".join(_extreme(column, end) for end in ("min", "max")),
            dialect.refuse(f"In {table.name}, a member has several values of {column.name}."),
        )
        for column in dimension.others
    ]
    return f"{query}\nHAVING {case(fan_outs, 'true')}"


def calendar_query(
    blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect, *, extends: str | None = None
) -> str:
    """The query for the calendar's days. They join the days of the relation `extends` with no gap."""
    day = fact_day(blueprint, "cleaned")
    firsts, lasts = [f"min({day})"], [f"max({day})"]
    for end, bounds, pick in ("from", firsts, "min"), ("to", lasts, "max"):
        if pinned := pinned_ends(blueprint.source_map).get(end):
            bounds.append(constant(pinned))
        if extends:
            bounds.append(f"(SELECT {pick}(full_date) FROM {extends})")
    if blueprint.options.calendar == "today":
        lasts.append("current_date")
    first, last = (
        f"{pick}({', '.join(bounds)})" if len(bounds) > 1 else bounds[0]
        for pick, bounds in (("least", firsts), ("greatest", lasts))
    )
    span = f"SELECT\n{listed([f'{first} AS first_day', f'{last} AS last_day'])}\n"
    span += f"FROM {dialect.table(blueprint.silver)} AS cleaned"
    columns = [f"to_char(day, 'YYYYMMDD')::integer AS {ident(table.key[0])}"]
    columns += [f"{_CALENDAR[name]} AS {name}" for name in list(table.columns)[1:]]
    return (
        f"SELECT\n{listed(columns)}\nFROM (\n{indented(span)}\n) AS span,\n"
        "generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day"
    )


def fact_query(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    columns = {name: f"cleaned.{ident(name)}" for name in table.columns}
    joins, refusals = [], []
    for one in blueprint.dimensions:
        key = f"{one.name}.{ident(one.key[0])}"
        joins.append(member_join(blueprint, one, dialect, "cleaned"))
        columns[one.key[0]] = f"coalesce({key}, {UNKNOWN_MEMBER}) AS {ident(one.key[0])}"
        if one.owner and (shows_a_match := _shows_a_match(blueprint, one)):
            cause = f"A row has no member in {one.name}. Deploy all of {one.owner}, then all of {blueprint.table_id}."
            refusals.append((f"cleaned.{ident(shows_a_match)} IS NOT NULL AND {key} IS NULL", dialect.refuse(cause)))
    if calendar := blueprint.calendar:
        same_day = f"{calendar.name}.full_date = {fact_day(blueprint, 'cleaned')}"
        joins.append(f"LEFT JOIN {dialect.table(calendar)} AS {calendar.name} ON {same_day}")
        columns[calendar.key[0]] = f"{calendar.name}.{ident(calendar.key[0])}"
    rows = [f"FROM {dialect.table(blueprint.silver)} AS cleaned", *joins]
    where = [f"WHERE {case(refusals, 'true')}"] if refusals else []
    return "\n".join([f"SELECT\n{listed(columns.values())}", *rows, *where])


def member_join(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect, rows: str) -> str:
    """Joins each of silver's `rows` to its member of a dimension, if it has one."""
    key = [column.name for column in blueprint.dimensions[table].key]
    matched = _matched_key(blueprint, table)
    # A lookup matches neither a NULL nor a sentinel of ours.
    equal, others = (key, []) if matched else (key[:1], key[1:])
    tests = [f"{table.name}.{ident(name)} = {rows}.{ident(name)}" for name in equal]
    for column in matched:
        if isinstance(column.rule, Filled) and column.rule.is_sentinel:
            tests.append(f"{rows}.{ident(column.name)} <> {constant(column.rule.value)}")
    if others:
        # Two NULLs are equal here. IS NOT DISTINCT FROM says so too, but a join cannot hash on that.
        tests.append(" = ".join(f"jsonb_build_array({idents(others, side)})" for side in (table.name, rows)))
    return f"LEFT JOIN {dialect.table(table)} AS {table.name} ON " + "\n    AND ".join(tests)


def _matched_key(blueprint: Blueprint, table: WarehouseTable) -> list[SilverColumn]:
    """The columns in the key of a looked-up dimension that silver has of its own, and does not take."""
    key = {column.name: column.rule for column in blueprint.dimensions[table].key}
    return [one for one in blueprint.plan.columns if table.owner and one.name in key and one.rule != key[one.name]]


def _shows_a_match(blueprint: Blueprint, table: WarehouseTable) -> str | None:
    """A column that has a value only in rows which must have a member of this looked-up dimension."""
    first, own = blueprint.dimensions[table].key[0], [one.name for one in _matched_key(blueprint, table)]
    assert isinstance(first.rule, Taken)
    all_match = any(one.match == first.rule.match and one.unmatched != "keep" for one in blueprint.plan.lookups)
    return first.name if all_match or first.name not in own else None


def _stable_key(dimension: PlannedDimension) -> str:
    """The surrogate key: a hash of the natural key, so that a member keeps it when the dimension is rebuilt."""
    parts = (
        at_zone(ident(column.name), "UTC") if column.rule.type.kind == "timestamptz" else ident(column.name)
        for column in dimension.key
    )
    return f"('x' || left(md5(jsonb_build_array({', '.join(parts)})::text), 15))::bit(60)::bigint"


def _pick(column: SilverColumn, remedy: str | None) -> str:
    commonest = f"mode() WITHIN GROUP (ORDER BY {in_code_order(ident(column.name), column.rule.type)})"
    commonest += ' COLLATE "default"' if column.rule.type.kind == "text" else ""
    return _with_precision({None: _extreme(column, "min"), "commonest": commonest}[remedy], column)


def _with_precision(aggregate: str, column: SilverColumn) -> str:
    """An aggregate's result has no precision of its own."""
    return aggregate + (f"::{column.rule.type}" if column.rule.type.kind == "numeric" else "")


def _extreme(column: SilverColumn, end: str) -> str:
    aggregate = {"min": "bool_and", "max": "bool_or"}[end] if column.rule.type.kind == "boolean" else end
    return f"{aggregate}({ident(column.name)})"


def _latest(blueprint: Blueprint, key: str, column: SilverColumn) -> str:
    assert blueprint.plan.fact_date is not None
    value, day = ident(column.name), ident(blueprint.plan.fact_date.name)
    order = f"{value} IS NULL, {day} DESC NULLS LAST, {in_code_order(value, column.rule.type)}"
    return _with_precision(f"first_value({value}) OVER (\n    PARTITION BY {key} ORDER BY {order}\n)", column)
