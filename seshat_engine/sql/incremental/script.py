"""The incremental build as one script, which a scheduler runs after each load. It is no migration."""

from seshat_engine.sql import bronze, in_place, migrations, ownership
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import HASH_KEY, SqlDialect
from seshat_engine.sql.incremental.steps import CHOSEN_ROWS, FULL_BUILD, PROCEDURES, IncrementalSteps, take_turns
from seshat_engine.sql.table_query import table_query


def incremental_script(blueprint: Blueprint) -> str:
    dialect = SqlDialect()
    column = blueprint.options.incremental_by
    steps = IncrementalSteps(blueprint, dialect)
    about = [
        f"Brings {blueprint.silver.label} and its star up to date with {blueprint.bronze.label}.",
        f"Run it after each load. It compares a count and a checksum of each batch of {column} with those of its last "
        "run, and works out again only the rows that a change can affect. So it finds late, updated and deleted rows, "
        "whatever their time says.",
        "It does not find a value that was edited by hand in silver or gold. Reconciliation does.",
        f"It builds in full on its first run, after the migrations, and when the setting {FULL_BUILD} is on.",
        migrations.DO_NOT_EDIT,
        *(f"Bring {table.label} up to date first." for table in blueprint.needed if table.role != "calendar"),
    ]
    opening = [take_turns(blueprint), *(f"{setting};" for setting in bronze.settings(blueprint))]
    opening += map(in_place.create_schema, sorted({table.schema for table in (blueprint.silver, *blueprint.gold)}))
    if blueprint.hashed:
        about.append(f"Hashing needs a key in the setting {HASH_KEY}.")
        opening.append("CREATE EXTENSION IF NOT EXISTS pgcrypto;")
    gold = [table for table in blueprint.gold if table.role == "calendar" or not table.is_shared]
    layers = [_layer(blueprint, tables, steps, dialect) for tables in ([blueprint.silver], gold)]
    preparation = [
        *ownership.require_looked_up(blueprint),
        *ownership.require_shared(blueprint),
        ownership.keep_row_security(blueprint),
        *ownership.claim_names(blueprint, blueprint.targets),
        *dialect.definitions,
    ]
    blocks = [*preparation, in_place.PROCEDURES, PROCEDURES, *layers[0], *layers[1]]
    return migrations.script(blueprint, about, opening, blocks)


def _layer(
    blueprint: Blueprint, tables: list[WarehouseTable], steps: IncrementalSteps, dialect: SqlDialect
) -> list[str]:
    before = "\n".join([*steps.locks(tables), *in_place.opening(blueprint, tables)])
    return [before, *(_build(blueprint, table, steps, dialect) for table in tables), in_place.RESTORE_ROW_SECURITY]


def _build(blueprint: Blueprint, table: WarehouseTable, steps: IncrementalSteps, dialect: SqlDialect) -> str:
    if table.role == "calendar":  # it needs only silver's first and last day
        return migrations.build(blueprint, table, dialect)
    whole = blueprint.bronze if table.role == "silver" else blueprint.silver
    query = table_query(blueprint, table, dialect.reading(whole, CHOSEN_ROWS))
    statements = [
        migrations.heading(table),
        *migrations.create_table(blueprint, table),
        *([ownership.keep_approval(blueprint)] if table.role == "silver" else []),
        *steps.before(table),
        f"{in_place.CREATE_NEW_ROWS} AS\n{query};",
        *steps.after(table),
        *migrations.unknown_member(table),
    ]
    return "\n".join(statements)
