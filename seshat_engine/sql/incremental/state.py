"""The tables in which one incremental run tells the next what it has built. They hold hashes, and no value."""

from seshat_engine.fingerprints import sha256
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.quoting import ident


def state_prefix(blueprint: Blueprint) -> str:
    """They stand in silver's schema, which the deploying role owns, under names that no map's table can have."""
    table_id = blueprint.table_id
    return f"{ident(blueprint.silver.schema)}._seshat_{table_id[:24]}_{sha256(table_id)[:6]}_"


def last_run_query(blueprint: Blueprint) -> str:
    """A row for silver, each dimension of its own and the fact. `why_full` is NULL if only changes were built."""
    return f"SELECT target, why_full, rows_read FROM {state_prefix(blueprint)}builds ORDER BY target"
