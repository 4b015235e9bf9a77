"""The migrations for silver and gold. Each is one transaction, and can be run again."""

import re

from seshat_engine.sql import bronze, star
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import comment, ident, idents, indented, listed, literal
from seshat_engine.sql.silver import HASH_KEY, silver_query

LAYERS = ("silver", "gold")

_DO_NOT_EDIT = "Change the map and export again. An edit here makes `seshat-web verify` fail."
_MARK = "Built by Seshat Web from the map"
_BUILT_FROM = re.compile(rf"{_MARK} (\w+), digest ([0-9a-f]{{64}})")


def silver(blueprint: Blueprint) -> str:
    dialect, table = SqlDialect(), blueprint.silver
    query = silver_query(blueprint, dialect)
    about = [f"Builds {table.label} from {blueprint.bronze.label}.", _DO_NOT_EDIT]
    opening = [f"{setting};" for setting in bronze.settings(blueprint)] + [_schema(table.schema)]
    if blueprint.hashed:
        about.append(f"Hashing needs a key. Give it in the environment: PGOPTIONS='-c {HASH_KEY}=KEY' psql -f FILE")
        opening.append("CREATE EXTENSION IF NOT EXISTS pgcrypto;")
    return _script(blueprint, about, opening, [*dialect.definitions, _rebuild_sql(blueprint, table, query, dialect)])


def gold(blueprint: Blueprint) -> str:
    dialect, calendar, fact = SqlDialect(), blueprint.calendar, blueprint.fact
    about = [f"Builds the star from {blueprint.silver.label}.", _DO_NOT_EDIT]
    about += [f"Run it after the map that builds {table.label}." for table in blueprint.gold if table.is_shared]
    tables = [dimension(blueprint, table, dialect) for table in blueprint.dimensions if not table.is_shared]
    if calendar:
        tables.append(
            _extend_sql(blueprint, calendar, dialect) if calendar.is_shared else dimension(blueprint, calendar, dialect)
        )
    if fact:
        tables.append(_rebuild_sql(blueprint, fact, star.fact_query(blueprint, fact, dialect), dialect))
    schemas = [_schema(schema) for schema in sorted({table.schema for table in blueprint.gold})]
    return _script(blueprint, about, ["SET LOCAL jit = off;", *schemas], dialect.definitions + tables)


def landing(blueprint: Blueprint) -> str:
    table = SqlDialect().table(blueprint.bronze)
    about = [
        f"Loads {blueprint.bronze.label} with {blueprint.profile.table} as Seshat Web read it, afresh each time.",
        "Download the bronze CSV from the table's build page, then run: psql -f THIS_FILE < BRONZE_CSV",
    ]
    columns = listed(
        ("" if source == landed else f"{comment(source)}\n") + f"{ident(landed)} text"
        for source, landed in blueprint.landed.items()
    )
    load = f"\\copy {table} ({idents(blueprint.landed.values())}) FROM pstdin (FORMAT csv, HEADER, ENCODING 'UTF8')"
    create = [*_drop_sql(blueprint, blueprint.bronze, table), f"CREATE TABLE {table} (\n{columns}\n);"]
    statements = ["\n".join([*create, _comment_sql(blueprint, table)]), load]
    return _script(blueprint, about, ["\\set ON_ERROR_STOP on", _schema(blueprint.bronze.schema)], statements)


def dimension(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    if table.role == "calendar":
        return _rebuild_sql(blueprint, table, star.calendar_query(blueprint, table, dialect), dialect)
    unknown = f"INSERT INTO {dialect.table(table)} ({idents(table.key)}) VALUES ({UNKNOWN_MEMBER});"
    return f"{_rebuild_sql(blueprint, table, star.members_query(blueprint, table, dialect), dialect)}\n{unknown}"


def heading(table: WarehouseTable) -> str:
    lines = [table.label, f"Grain: {table.grain}", f"Key: {', '.join(table.key)}"]
    if table.role == "dimension":
        lines[-1] += ", a hash of the natural key, so that a member keeps it from build to build"
    return comment(*lines)


def origin_comment(blueprint: Blueprint) -> str:
    """A built table's comment. It tells this map's tables from those that were there before."""
    return f"{_MARK} {blueprint.table_id}, digest {blueprint.digest}"


def built_from(table_comment: str | None) -> tuple[str, str] | None:
    found = _BUILT_FROM.match(table_comment or "")
    return (found[1], found[2]) if found else None


def supersede(blueprint: Blueprint, table: WarehouseTable) -> str:
    target, aside = SqlDialect().table(table), f"{table.schema}_superseded"
    is_ours = f"starts_with(obj_description(to_regclass('{target}'), 'pg_class'), '{_MARK} {blueprint.table_id},')"
    moves = f"{_schema(aside)}\nALTER TABLE {target} SET SCHEMA {aside};"
    body = f"IF to_regclass('{target}') IS NOT NULL\nAND {is_ours} IS NOT TRUE THEN\n{indented(moves)}\nEND IF;"
    return (
        f"-- A table of this name that this map did not build moves to {aside}.\nDO $$ BEGIN\n{indented(body)}\nEND $$;"
    )


def _script(blueprint: Blueprint, about: list[str], opening: list[str], blocks: list[str]) -> str:
    head = f"-- {blueprint.stamp}\n{comment(*about)}"
    begin = "\n".join(["BEGIN;", "SET LOCAL client_encoding = 'UTF8';", *opening])
    return "\n\n".join([head, begin, *blocks, "COMMIT;"]) + "\n"


def _schema(schema: str) -> str:
    return f"CREATE SCHEMA IF NOT EXISTS {ident(schema)};"


def _drop_sql(blueprint: Blueprint, table: WarehouseTable, target: str) -> list[str]:
    drop = f"DROP TABLE IF EXISTS {target};"
    return [supersede(blueprint, table), drop] if blueprint.options.collision == "supersede" else [drop]


def _comment_sql(blueprint: Blueprint, target: str) -> str:
    return f"COMMENT ON TABLE {target} IS\n    {literal(origin_comment(blueprint))};"


def _rebuild_sql(blueprint: Blueprint, table: WarehouseTable, query: str, dialect: SqlDialect) -> str:
    target = dialect.table(table)
    create, alter = "CREATE TABLE", "ALTER TABLE"
    if table.schema not in LAYERS:  # elsewhere the kit takes only guarded statements
        create, alter = f"{create} IF NOT EXISTS", f"{alter} IF EXISTS"
    constraints = [f"ADD PRIMARY KEY ({idents(table.key)})"]
    if table.role == "fact" and blueprint.calendar:
        constraints.append(f"ALTER {idents(blueprint.calendar.key)} SET NOT NULL")
    return "\n".join(
        [
            heading(table),
            *_drop_sql(blueprint, table, target),
            f"{create} {target} AS\n{query};",
            f"{alter} {target} {', '.join(constraints)};",
            _comment_sql(blueprint, target),
            f"ANALYZE {target};",  # without it, each join is planned for many times the rows that it gives
        ]
    )


def _extend_sql(blueprint: Blueprint, calendar: WarehouseTable, dialect: SqlDialect) -> str:
    target = dialect.table(calendar)
    query = star.calendar_query(blueprint, calendar, dialect, extends=target)
    return (
        f"{heading(calendar)}\n-- Another map builds it. This one adds the days that it lacks.\n"
        f"INSERT INTO {target} ({idents(calendar.columns)})\n{query}\nON CONFLICT ({idents(calendar.key)}) DO NOTHING;"
    )
