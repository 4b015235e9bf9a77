"""Compares two layers row by row inside the warehouse, so that only counts and totals leave it."""

from collections.abc import Iterable
from dataclasses import dataclass

from seshat_engine.sql import checks, star
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint, WarehouseTable
from seshat_engine.sql.dialects import ReadOnlyDialect
from seshat_engine.sql.quoting import ident, idents
from seshat_engine.sql.reconciliation.looked_up import KeylessDialect
from seshat_engine.sql.reconciliation.model import CheckCode
from seshat_engine.sql.silver import silver_parts

_DIALECT = ReadOnlyDialect()


@dataclass(frozen=True)
class _Side:
    rows: str  # a FROM clause, whose rows are called `r`
    day: str
    key: list[str]
    others: list[str]
    is_kept: str = "true"  # false for a rejected row, and NULL for one that does not fit


def source_with_silver(blueprint: Blueprint, dialect: KeylessDialect) -> str:
    parts, hashed = silver_parts(blueprint, dialect, hashes=False), dialect.unhashed(blueprint)
    columns = ", ".join(f"{sql} AS {ident(name)}" for name, sql in parts.columns.items())
    source = f"(SELECT {columns}, {parts.is_kept} AS _is_kept FROM {parts.relations} OFFSET 0) AS r"
    # Without the hashing key, a hash can only be compared for being NULL.
    seen = {name: f"r.{ident(name)}" + (" IS NULL" if name in hashed else "") for name in parts.columns}
    key = [name for name in blueprint.silver.key if name in seen and name not in hashed]
    others = [sql for name, sql in seen.items() if name not in key and name not in blueprint.measures]
    others += _blanks(blueprint)
    if len(key) < len(blueprint.silver.key):
        # Rows cannot be paired by such a key, so a row is known by all of its values, and no tolerance applies.
        identity, others = list(seen.values()), []
    else:
        identity = [seen[name] for name in key]
    day = star.fact_day(blueprint, "r")
    silver = _Side(f"{_DIALECT.table(blueprint.silver)} AS r", day, identity, others)
    return _comparison(blueprint, _Side(source, day, identity, others, "r._is_kept"), silver)


def silver_with_gold(blueprint: Blueprint, fact: WarehouseTable) -> str:
    """Compares the fact with silver, through its dimensions, so that a key to the wrong member is caught."""
    carried = [name for name in fact.columns if name in blueprint.silver.columns and name not in blueprint.measures]
    in_silver = [f"r.{ident(name)}" for name in carried] + _blanks(blueprint)
    in_gold, rows, day = list(in_silver), f"{_DIALECT.table(fact)} AS r", "NULL::date"
    silver_rows = f"{_DIALECT.table(blueprint.silver)} AS r"
    for table in blueprint.gold[:-1]:
        key = idents(table.key)
        rows += f" LEFT JOIN {_DIALECT.table(table)} AS {table.name} ON {table.name}.{key} = r.{key}"
        if table.role == "calendar":
            day = f"{table.name}.full_date"
            continue
        if table.owner:  # silver may have a key of its own that matched nothing, so only the dimension can tell
            silver_rows += f" {star.member_join(blueprint, table, _DIALECT, 'r')}"
            in_silver.append(f"coalesce({table.name}.{key}, {UNKNOWN_MEMBER})")
            in_gold.append(f"r.{key}")
            continue
        natural = [ident(column.name) for column in blueprint.dimensions[table].key]
        in_silver += [f"CASE WHEN r.{natural[0]} IS NOT NULL THEN r.{name} END" for name in natural]
        in_gold += [f"{table.name}.{name}" for name in natural]
    identity, silver_day = [f"r.{ident(name)}" for name in fact.key], star.fact_day(blueprint, "r")
    silver = _Side(silver_rows, silver_day, identity, in_silver)
    return _comparison(blueprint, silver, _Side(rows, day, identity, in_gold))


def whole_tables(blueprint: Blueprint) -> Iterable[tuple[CheckCode, str, str]]:
    """Each check's code, its label, and a query for a count that should be zero."""
    for table in (blueprint.silver, *blueprint.gold):
        yield "keys", f"Keys that repeat in {table.label}", checks.counted(checks.repeated_keys(table, _DIALECT))
    for table in blueprint.dimensions:
        target, key = _DIALECT.table(table), idents(table.key)
        unknown = f"SELECT 1 - least(count(*), 1) FROM {target} WHERE {key} = {UNKNOWN_MEMBER}"
        yield "orphans", f"Unknown members missing from {table.label}", unknown
        if not table.is_shared:
            expected = f"({star.members_query(blueprint, table, _DIALECT)})"
            actual = f"(SELECT {idents(table.columns)} FROM {target} WHERE {key} <> {UNKNOWN_MEMBER})"
            either = f"({expected} EXCEPT {actual}) UNION ({actual} EXCEPT {expected})"
            differing = f"SELECT {key} FROM ({either}) AS either GROUP BY 1"
            yield "checksums", f"Members of {table.label} that differ from silver", checks.counted(differing)
    if fact := blueprint.fact:
        for table in blueprint.gold[:-1]:
            code: CheckCode = "calendar" if table.role == "calendar" else "orphans"
            orphans = checks.counted(checks.orphans(fact, table, _DIALECT))
            yield code, f"Fact rows with no match in {table.label}", orphans
    if calendar := blueprint.calendar:
        yield "calendar", f"Days missing from {calendar.label}", checks.missing_days(calendar, _DIALECT)


def _blanks(blueprint: Blueprint) -> list[str]:
    """Tests each measure for NULL, since a total cannot tell NULL from zero."""
    return [f"r.{ident(measure)} IS NULL" for measure in blueprint.measures]


def _hash(values: list[str]) -> str:
    return f"md5(ROW({', '.join(values)})::text)"


def _comparison(blueprint: Blueprint, expected: _Side, actual: _Side) -> str:
    """A row for each month: four counts of rows, three of differences, and three amounts for each measure."""
    places = range(len(blueprint.measures))

    def rows(side: _Side, sign: int) -> str:
        amounts = "".join(f", r.{ident(name)}::numeric AS m{place}" for place, name in enumerate(blueprint.measures))
        return (
            f"SELECT to_char(({side.day})::timestamp, 'YYYY-MM') AS month, {_hash(side.key)}::uuid AS key, "
            f"{sign} AS sign, {side.is_kept} AS is_kept, "
            f"('x' || left({_hash([side.day, *side.others])}, 15))::bit(60)::bigint AS checksum{amounts} "
            f"FROM {side.rows}"
        )

    sums = "".join(
        f", coalesce(sum(m{place}) FILTER (WHERE is_kept AND sign = {sign}), 0) AS {side}{place}"
        for place in places
        for side, sign in (("due", 1), ("held", -1))
    )
    by_key = f"""
        SELECT month, count(*) FILTER (WHERE sign = 1) AS read, count(*) FILTER (WHERE NOT is_kept) AS rejected,
            count(*) FILTER (WHERE is_kept AND sign = 1) AS due, count(*) FILTER (WHERE sign = -1) AS held,
            sum(sign * checksum) FILTER (WHERE is_kept) AS checksum{sums}
        FROM ({rows(expected, 1)} UNION ALL {rows(actual, -1)}) AS both_sides
        GROUP BY month, key"""
    totals = "".join(f", sum(due{place}), sum(held{place}), sum(abs(due{place} - held{place}))" for place in places)
    return f"""
        SELECT month, sum(read)::bigint, sum(rejected)::bigint, sum(due)::bigint, sum(held)::bigint,
            sum(greatest(due - held, 0))::bigint, sum(greatest(held - due, 0))::bigint,
            count(*) FILTER (WHERE due = held AND checksum <> 0){totals}
        FROM ({by_key}) AS by_key
        GROUP BY month"""
