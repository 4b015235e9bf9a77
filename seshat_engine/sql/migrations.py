"""The migrations for silver and gold. Each is one transaction, and can be run again."""

from seshat_engine.sql import bronze, star
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.ownership import claim_names, origin_comment
from seshat_engine.sql.quoting import comment, ident, idents, listed, literal
from seshat_engine.sql.silver import HASH_KEY, silver_query

LAYERS = ("silver", "gold")

_DO_NOT_EDIT = "Change the map and export again. An edit here makes `seshat-web verify` fail."


def silver(blueprint: Blueprint) -> str:
    dialect, table = SqlDialect(), blueprint.silver
    query = silver_query(blueprint, dialect)
    about = [f"Builds {table.label} from {blueprint.bronze.label}.", _DO_NOT_EDIT]
    opening = [f"{setting};" for setting in bronze.settings(blueprint)] + [_schema(table.schema)]
    if blueprint.hashed:
        about.append(f"Hashing needs a key. Give it in the environment: PGOPTIONS='-c {HASH_KEY}=KEY' psql -f FILE")
        opening.append("CREATE EXTENSION IF NOT EXISTS pgcrypto;")
    blocks = [*claim_names(blueprint, [table]), *dialect.definitions, _rebuild_sql(blueprint, table, query, dialect)]
    return _script(blueprint, about, opening, blocks)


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
    claims = claim_names(blueprint, [table for table in blueprint.gold if not table.is_shared])
    return _script(blueprint, about, ["SET LOCAL jit = off;", *schemas], claims + dialect.definitions + tables)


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
    create = [f"DROP TABLE IF EXISTS {table};", f"CREATE TABLE {table} (\n{columns}\n);"]
    statements = [
        *claim_names(blueprint, [blueprint.bronze]),
        "\n".join([*create, _comment_sql(blueprint, table)]),
        load,
    ]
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


def _script(blueprint: Blueprint, about: list[str], opening: list[str], blocks: list[str]) -> str:
    head = f"-- {blueprint.stamp}\n{comment(*about)}"
    begin = "\n".join(["BEGIN;", "SET LOCAL client_encoding = 'UTF8';", *opening])
    return "\n\n".join([head, begin, *blocks, "COMMIT;"]) + "\n"


def _schema(schema: str) -> str:
    return f"CREATE SCHEMA IF NOT EXISTS {ident(schema)};"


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
            f"DROP TABLE IF EXISTS {target};",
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
