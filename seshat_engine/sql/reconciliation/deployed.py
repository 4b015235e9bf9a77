"""Checks that a warehouse has the tables and columns that a reconciliation reads, and says what it lacks."""

import re
from collections.abc import Collection

from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.readers.connection import Session
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.bronze import LOADER_COLUMN
from seshat_engine.sql.checkpoint import ExistingTable, find_tables

_COLUMNS = """
    SELECT attname, pg_catalog.format_type(atttypid, NULL)
    FROM pg_catalog.pg_attribute
    JOIN pg_catalog.pg_class c ON c.oid = attrelid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE (nspname, relname) = (%s, %s) AND attnum > 0"""
_FULL_NAMES = {
    "time": "time without time zone",
    "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
}
_REMEDY = "Deploy the drafts, then reconcile."


def deployed_tables(session: Session, blueprint: Blueprint) -> list[ExistingTable]:
    found = {table.label: table for table in find_tables(session, blueprint)}
    built = [blueprint.silver, *blueprint.gold, *blueprint.looked_up.values()]
    if absent := sorted({table.label for table in (*blueprint.claimed, *built)} - found.keys()):
        raise InputError(f"The warehouse has no {', '.join(absent)}. {_REMEDY}")
    for table in built:
        is_own = not (table.is_shared or table.is_joint)
        is_older = is_own and found[table.label].digest not in (None, blueprint.digest)
        fault = _fault(session, table, _columns_read(blueprint, table), compares_types=is_older)
        if fault and is_older:
            raise InputError(
                f"Revision {blueprint.revision} has not been deployed: {table.label} was built from another "
                f"approval, and {fault}. {_REMEDY}"
            )
        if fault:
            raise InputError(f"{table.label} {fault}. {_REMEDY}")
    rules = [*(column.rule for column in blueprint.plan.columns), *(one for _, one in blueprint.plan.filters if one)]
    sources = (source for rule in (*rules, *blueprint.matches.values()) for source in rule.sources)
    unpivot = blueprint.source_map.unpivot
    read = sorted({blueprint.landed[name] for name in (blueprint.landed if unpivot else sources)})
    fault = _fault(session, blueprint.bronze, read, compares_types=False)
    if fault := fault or (_new_columns(session, blueprint.bronze) if unpivot else ""):
        remedy = "Load the upload again." if blueprint.is_upload else "Profile it again, and revise the map."
        raise InputError(f"The source, {blueprint.bronze.label}, {fault}. {remedy}")
    return list(found.values())


def _columns_read(blueprint: Blueprint, table: WarehouseTable) -> Collection[str]:
    """What a shared table holds besides its keys is for its own map to say."""
    if not table.is_shared or table.role == "silver":
        return table.columns
    natural = ["full_date"] if table.role == "calendar" else [one.name for one in blueprint.dimensions[table].key]
    return [*table.key, *natural]


def _new_columns(session: Session, bronze: WarehouseTable) -> str:
    names = (name for name, _ in session.execute(f"{_COLUMNS} AND NOT attisdropped", [bronze.schema, bronze.name]))
    new = [name for name in names if name not in bronze.columns and not re.match(LOADER_COLUMN, name)]
    return f"has gained {join_names(new)}, which the map may need to unpivot" if new else ""


def _fault(session: Session, table: WarehouseTable, columns: Collection[str], *, compares_types: bool) -> str:
    types: dict[str, str] = dict(session.execute(_COLUMNS, [table.schema, table.name]).fetchall())
    if not types:
        return "is missing"
    for name in columns:
        if name not in types:
            return f"has no column {name}"
        kind = table.columns[name].kind
        if compares_types and types[name] != _FULL_NAMES.get(kind, kind):
            return f"has {name} as {types[name]}"
    return ""
