"""The migrations for silver and gold. Each is one transaction that deploys in place, and can be run again."""

import re
from collections.abc import Iterable

from seshat_engine.sql import bronze, in_place, ownership
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint, WarehouseTable
from seshat_engine.sql.calendar_days import days_to_keep
from seshat_engine.sql.dialects import HASH_KEY, SqlDialect
from seshat_engine.sql.quoting import comment, ident, idents, listed
from seshat_engine.sql.table_query import table_query

LAYERS = ("silver", "gold")

DO_NOT_EDIT = "Change the map and export again. An edit here makes `seshat-web verify` fail."
# Exported migrations are put in order by these two lines, so their wording must not change.
_NEEDS = re.compile(r"^-- Run it after the map that builds(?: |\r?\n-- )(\S+)\.\r?$", re.MULTILINE)
_HEADING = re.compile(r"^-- (\w+\.\w+)\r?\n-- Grain:", re.MULTILINE)
# The kit takes `receipt_no integer` for a cast that loses an id's leading zeros, and warns.
_ID_ENDINGS = ("_id", "_no", "_code", "_ref")
_CATALOG_NAMES = {"integer": "pg_catalog.int4", "bigint": "pg_catalog.int8"}


def silver(blueprint: Blueprint) -> str:
    dialect, table = SqlDialect(), blueprint.silver
    rows = build(blueprint, table, dialect)
    about = [f"Builds {table.label} from {blueprint.bronze.label}.", DO_NOT_EDIT]
    about += _run_after(blueprint.looked_up.values())
    opening = [*(f"{setting};" for setting in bronze.settings(blueprint)), in_place.create_schema(table.schema)]
    if blueprint.hashed:
        about.append(f"Hashing needs a key in the setting {HASH_KEY}, which deploy.sh takes from SESHAT_HASH_KEY.")
        opening.append("CREATE EXTENSION IF NOT EXISTS pgcrypto;")
    preparation = [
        *ownership.require_looked_up(blueprint),
        *ownership.claim_names(blueprint, [table]),
        *dialect.definitions,
    ]
    return script(blueprint, about, opening, [*preparation, *_in_place(blueprint, [table], [rows])])


def gold(blueprint: Blueprint) -> str:
    dialect = SqlDialect()
    about = [f"Builds the star from {blueprint.silver.label}.", DO_NOT_EDIT]
    about += _run_after(table for table in blueprint.gold if table.is_shared)
    builds = [build(blueprint, one, dialect) for one in blueprint.gold if one.role == "calendar" or not one.is_shared]
    schemas = [in_place.create_schema(schema) for schema in sorted({table.schema for table in blueprint.gold})]
    preparation = [
        *ownership.require_shared(blueprint),
        ownership.require_silver(blueprint),
        ownership.keep_row_security(blueprint),
        *ownership.claim_names(blueprint, [table for table in blueprint.gold if not table.is_shared]),
        *dialect.definitions,
    ]
    blocks = [*preparation, *_in_place(blueprint, blueprint.gold, builds)]
    return script(blueprint, about, ["SET LOCAL jit = off;", *schemas], blocks)


def landing(blueprint: Blueprint) -> str:
    table = blueprint.bronze
    about = [
        f"Loads {table.label} with {blueprint.profile.table} as Seshat Web read it, in place of the rows that it has.",
        "Download the bronze CSV from the table's build page, then run: psql -f THIS_FILE < BRONZE_CSV",
    ]
    columns = listed(
        ("" if source == landed else f"{comment(source)}\n") + f"{ident(landed)} text"
        for source, landed in blueprint.landed.items()
    )
    names = idents(blueprint.landed.values())
    load = [
        f"{in_place.CREATE_NEW_ROWS} (\n{columns}\n);",
        f"\\copy {in_place.NEW_ROWS} ({names}) FROM pstdin (FORMAT csv, HEADER, ENCODING 'UTF8')",
        f"CREATE TABLE IF NOT EXISTS {SqlDialect().table(table)} (LIKE {in_place.NEW_ROWS});",
        in_place.refill(blueprint, table),
    ]
    blocks = [*ownership.claim_names(blueprint, [table]), *_in_place(blueprint, [table], ["\n".join(load)])]
    return script(blueprint, about, ["\\set ON_ERROR_STOP on", in_place.create_schema(table.schema)], blocks)


def stand_ins_for_shared(blueprint: Blueprint) -> list[str]:
    """SQL that builds the shared dimensions from this table's rows, for a sandbox, where their own maps are not.

    Those that a lookup shares are left to their owners, which the sandbox has built.
    """
    dialect = SqlDialect()
    tables = [
        f"CREATE TABLE {dialect.table(table)} AS {table_query(blueprint, table, dialect)};\n"
        f"ALTER TABLE {dialect.table(table)} ADD PRIMARY KEY ({idents(table.key)}); ANALYZE {dialect.table(table)}"
        for table in blueprint.gold
        if table.is_shared and not table.owner
    ]
    return [in_place.create_schema("gold"), *dialect.definitions, *tables] if tables else []


def heading(table: WarehouseTable) -> str:
    lines = [table.label, f"Grain: {table.grain}", f"Key: {', '.join(table.key)}"]
    if table.role == "dimension":
        lines[-1] += ", a hash of the natural key, so that a member keeps it from build to build"
    if table.is_shared:
        lines.append("Another map builds it. This one adds the days that it lacks.")
    if table.is_joint:
        lines.append("Other maps may use it too. Each adds the days that it lacks, and none takes any away.")
    return comment(*lines)


def create_table(blueprint: Blueprint, table: WarehouseTable) -> list[str]:
    """The statements that make a table if it is missing."""
    target = SqlDialect().table(table)
    create = f"CREATE TABLE IF NOT EXISTS {target} (\n{_definition(blueprint, table)}\n);"
    # Or the days that another map adds meanwhile would be lost.
    return [create, f"LOCK {target} IN SHARE ROW EXCLUSIVE MODE;"] if table.is_joint else [create]


def tables_needed(migration: str) -> set[str]:
    """The tables that another map's migration must have built before this one runs."""
    return set(_NEEDS.findall(migration))


def tables_built(migration: str) -> set[str]:
    return set(_HEADING.findall(migration)) - tables_needed(migration)


def _run_after(tables: Iterable[WarehouseTable]) -> list[str]:
    return [f"Run it after the map that builds {table.label}." for table in tables]


def script(blueprint: Blueprint, about: list[str], opening: list[str], blocks: list[str]) -> str:
    head = f"-- {blueprint.stamp}\n{comment(*about)}"
    begin = "\n".join(["BEGIN;", "SET LOCAL client_encoding = 'UTF8';", in_place.QUIET, *opening])
    return "\n\n".join([head, begin, *blocks, "COMMIT;"]) + "\n"


def _in_place(blueprint: Blueprint, tables: list[WarehouseTable], builds: list[str]) -> list[str]:
    before = "\n".join(in_place.opening(blueprint, tables))
    return [in_place.PROCEDURES, before, *builds, in_place.RESTORE_ROW_SECURITY]


def build(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    extends = days_to_keep(blueprint, table, dialect)
    statements = [
        heading(table),
        *([] if table.is_shared else create_table(blueprint, table)),
        f"{in_place.CREATE_NEW_ROWS} AS\n{table_query(blueprint, table, dialect, extends)};",
        in_place.refill(blueprint, table),
        *unknown_member(table),
    ]
    return "\n".join(statements)


def unknown_member(table: WarehouseTable) -> list[str]:
    insert = f"INSERT INTO {SqlDialect().table(table)} ({idents(table.key)}) VALUES ({UNKNOWN_MEMBER})"
    why = "-- The unknown member is there by now. The kit looks for this statement."
    return [why, f"{insert} ON CONFLICT DO NOTHING;"] if table.role == "dimension" else []


def _definition(blueprint: Blueprint, table: WarehouseTable) -> str:
    required, lines = in_place.required_columns(blueprint, table), []
    for name, silver_type in table.columns.items():
        spelled = _CATALOG_NAMES.get(silver_type.kind, silver_type) if name.endswith(_ID_ENDINGS) else silver_type
        lines.append(f"{ident(name)} {spelled}" + (" NOT NULL" if name in required else ""))
    return listed([*lines, f"PRIMARY KEY ({idents(table.key)})"])
