"""Reads tables, columns and privileges from a warehouse's catalog. Nothing here reads a row."""

import difflib
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psycopg

from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.readers.connection import Session, as_bytes, read_only_session
from seshat_engine.record import Record
from seshat_engine.source import DeclaredKey, SourceColumn

TableKind = Literal["table", "partitioned table", "view", "materialized view", "foreign table"]

_KINDS: dict[str, TableKind] = {
    "r": "table",
    "p": "partitioned table",
    "v": "view",
    "m": "materialized view",
    "f": "foreign table",
}
_RELATIONS = """
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
"""
_NAMES = f"{as_bytes('n.nspname')}, {as_bytes('c.relname')}"
_CAN_WRITE = """(
    has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(c.oid, 'INSERT, UPDATE')
)"""
# Sizes come from statistics: pg_relation_size and pg_partition_tree would wait for a table that is being loaded.
_SIZES = """
    WITH RECURSIVE family (root, member) AS (
        SELECT oid, oid FROM pg_class WHERE relkind IN ('r', 'p', 'm') AND (%(oid)s::oid IS NULL OR oid = %(oid)s::oid)
        UNION SELECT root, inhrelid FROM family JOIN pg_inherits ON inhparent = member
    )
    SELECT root, sum(greatest(reltuples, 0)::bigint)::bigint,
        (sum(relpages) * current_setting('block_size')::int)::bigint
    FROM family JOIN pg_class ON oid = member WHERE relkind <> 'p' GROUP BY root HAVING max(reltuples) >= 0
"""
# information_schema.columns leaves out materialized views and forbidden columns, so its spelling is worked out here.
_COLUMNS = f"""
    SELECT {as_bytes("a.attname")},
        CASE WHEN t.typelem <> 0 AND t.typlen = -1 THEN 'ARRAY'
            WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN format_type(t.oid, NULL)
            ELSE 'USER-DEFINED' END,
        has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
        greatest(a.atttypmod, declared.typtypmod) >= 0
    FROM pg_attribute a
    JOIN pg_type declared ON declared.oid = a.atttypid
    JOIN pg_type t ON t.oid = CASE declared.typtype WHEN 'd' THEN declared.typbasetype ELSE declared.oid END
    WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
"""
_KEY_COLUMNS = f"""ARRAY(
    SELECT {as_bytes("a.attname")} FROM unnest(k.{{numbers}}) WITH ORDINALITY AS part (number, place)
    JOIN pg_attribute a ON a.attrelid = k.{{table}} AND a.attnum = part.number ORDER BY part.place
)"""
# information_schema hides a constraint from a role that may only SELECT. A partition's copy of one has a parent.
_FOREIGN_KEYS = f"""
    SELECT {as_bytes("c.relname")}, {_KEY_COLUMNS.format(numbers="conkey", table="conrelid")},
        {as_bytes("p.relname")}, {_KEY_COLUMNS.format(numbers="confkey", table="confrelid")}
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_class p ON p.oid = k.confrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace AND n.oid = p.relnamespace
    WHERE k.contype = 'f' AND k.conparentid = 0 AND n.nspname = %s GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
"""
_RENAME = "Ask the table's owner for another name, or for a view that gives one."
_NAME = r'"(?:[^"]|"")+"'


class TableEntry(Record):
    schema_name: str
    name: str
    kind: TableKind
    estimated_rows: int | None  # None for a view, or until the server has analyzed the table
    estimated_bytes: int | None
    readable: bool  # at least one column is readable
    is_misencoded: bool = False  # its name or its schema's is not UTF-8, so it is not readable


class ConnectionCheck(Record):
    role: str
    database: str
    server_version: str
    uses_tls: bool
    cluster: str = ""  # the server's identifier, which tells it from a sandbox; empty if the role may not read it
    warnings: list[str]


@dataclass(frozen=True)
class Relation:
    schema: str
    name: str
    columns: list[SourceColumn]
    free_scale: set[str]  # numeric columns in which 1.5 and 1.50 can both be stored
    estimated_rows: int | None
    warnings: list[str]


def split_table_name(text: str) -> tuple[str, str]:
    """Splits `bronze.sales` or `"my.schema"."Sales 2024"` into schema and table. A bare name is in `public`."""
    parts = re.fullmatch(rf'(?:({_NAME}|[^."][^.]*)\.)?({_NAME}|[^".].*)', text.strip(), re.DOTALL)
    if not parts:
        raise InputError(
            "Name the table as SCHEMA.TABLE, such as bronze.sales. Put a name with a dot in double quotes."
        )
    schema, table = (
        part[1:-1].replace('""', '"') if re.fullmatch(_NAME, part) else part for part in parts.groups("public")
    )
    return schema, table


def list_tables(dsn: str) -> list[TableEntry]:
    """The tables, sorted by schema and name. A partitioned table is listed without its partitions."""
    with read_only_session(dsn, "the list of tables") as session:
        sizes = _sizes(session)
        rows = session.execute(
            f"""SELECT c.oid, {_NAMES}, c.relkind,
                has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
            {_RELATIONS} AND NOT c.relispartition ORDER BY 2, 3"""
        ).fetchall()
    return [
        TableEntry(
            schema_name=_shown(schema),
            name=_shown(name),
            kind=_KINDS[kind],
            estimated_rows=sizes[oid][0] if oid in sizes else None,
            estimated_bytes=sizes[oid][1] if oid in sizes else None,
            readable=bool(readable) and _is_utf8(schema, name),
            is_misencoded=not _is_utf8(schema, name),
        )
        for oid, schema, name, kind, readable in rows
    ]


def schema_tables(dsn: str, schema: str) -> list[TableEntry]:
    """The tables of the schema with this name, or else of the only one that differs in letter case alone."""
    entries = list_tables(dsn)
    known = sorted({entry.schema_name for entry in entries})
    alike = [name for name in known if name.lower() == schema.lower()]
    chosen = alike[0] if len(alike) == 1 else schema
    found = [entry for entry in entries if entry.schema_name == chosen]
    if not found:
        advice = f"These have some: {join_names(known, limit=12)}." if known else "Check the database in the URL."
        raise InputError(f"The schema {schema} has no tables, or does not exist in this database. {advice}")
    if not any(entry.readable for entry in found):
        raise InputError(f"The role may read no table of {chosen}. Ask for USAGE on it, and SELECT on its tables.")
    return found


def declared_keys(dsn: str, schema: str) -> list[DeclaredKey]:
    """The foreign keys between the tables of one schema, whether or not the database has validated them."""
    with read_only_session(dsn, f"the foreign keys of {schema}") as session:
        rows = session.execute(_FOREIGN_KEYS, [schema]).fetchall()
    return [
        DeclaredKey(
            table=_shown(table),
            columns=[*map(_shown, columns)],
            to_table=_shown(to_table),
            to_columns=[*map(_shown, to_columns)],
        )
        for table, columns, to_table, to_columns in rows
    ]


def check_connection(dsn: str) -> ConnectionCheck:
    with read_only_session(dsn, "the list of tables") as session:
        [(role, database, version, is_superuser, writable)] = session.execute(
            f"""SELECT current_user, current_database(), current_setting('server_version'),
                current_setting('is_superuser') = 'on', (SELECT count(*) {_RELATIONS} AND {_CAN_WRITE})"""
        )
        uses_tls, cluster = session.pgconn.ssl_in_use, ""
        with suppress(psycopg.Error):  # last, since a refusal ends the transaction
            [(cluster,)] = session.execute("SELECT system_identifier::text FROM pg_control_system()")
    target = "everything, as a superuser" if is_superuser else f"{writable:,} of the tables"
    warnings = [_write_warning(role, target)] if is_superuser or writable else []
    return ConnectionCheck(
        role=role,
        database=database,
        server_version=version.split()[0],
        uses_tls=uses_tls,
        cluster=cluster,
        warnings=warnings,
    )


def describe_table(dsn: str, schema: str, table: str) -> Relation:
    label = f"{schema}.{table}"
    with read_only_session(dsn, label) as session:
        oid = _find_table(session, schema, table)
        [(role, schema, table, may_enter, is_populated, can_write, hides_rows)] = session.execute(
            f"""SELECT current_user, n.nspname, c.relname, has_schema_privilege(n.oid, 'USAGE'), c.relispopulated,
                {_CAN_WRITE}, row_security_active(c.oid) {_RELATIONS} AND c.oid = %s""",
            [oid],
        )
        rows = session.execute(_COLUMNS, [oid]).fetchall()
        estimated_rows, _ = _sizes(session, oid).get(oid, (None, None))
    if misencoded := [_shown(name) for name, *_ in rows if not _is_utf8(name)]:
        raise InputError(f"{label} has columns whose names are not UTF-8: {', '.join(misencoded)}. {_RENAME}")
    rows = [(name.decode(), *rest) for name, *rest in rows]
    columns = [SourceColumn(name=name, landed_type=kind, readable=readable) for name, kind, readable, _ in rows]
    if not may_enter:
        raise InputError(f'Role "{role}" has no permission on schema {schema}. Ask for the USAGE privilege on it.')
    if not columns:
        raise InputError(f"{label} has no columns, so there is nothing to read.")
    if not any(column.readable for column in columns):
        raise InputError(f'Role "{role}" has no permission to read {label}. Ask for the SELECT privilege on it.')
    if not is_populated:
        raise InputError(f"The materialized view {label} has not been filled. Ask its owner to refresh it.")
    warnings = [_write_warning(role, label)] if can_write else []
    if hides_rows:
        warnings.append(f'Row security is on for {label}: every count covers only the rows that role "{role}" may see.')
    free_scale = {name for name, kind, _, has_scale in rows if kind == "numeric" and not has_scale}
    return Relation(schema, table, columns, free_scale, estimated_rows, warnings)


def _find_table(session: Session, schema: str, table: str) -> int:
    """The oid of the table with this exact name, or else of the only one that differs in letter case alone."""
    stored = session.execute(f"SELECT {_NAMES}, c.oid {_RELATIONS}")
    rows = [(_shown(space), _shown(name), oid, _is_utf8(space, name)) for space, name, oid in stored]
    exact = [row for row in rows if row[:2] == (schema, table)]
    found = exact or [row for row in rows if (row[0].lower(), row[1].lower()) == (schema.lower(), table.lower())]
    if len(found) == 1:
        [(_, _, oid, is_utf8)] = found
        if not is_utf8:
            raise InputError(f"The name {schema}.{table} is not UTF-8. {_RENAME}")
        return int(oid)
    namesakes = found or [row for row in rows if row[1] == table]
    close = [f"{row[0]}.{row[1]}" for row in namesakes[:3]] or difflib.get_close_matches(
        f"{schema}.{table}", [f"{row[0]}.{row[1]}" for row in rows], n=1, cutoff=0.85
    )
    advice = f"Did you mean {' or '.join(close)}?" if close else "Check the schema and the name."
    raise InputError(f"The table {schema}.{table} does not exist in this database. {advice}")


def _shown(name: bytes) -> str:
    """Writes a byte that is not UTF-8 as `\\xe9`. Which letter it was meant for is not on record."""
    return name.decode(errors="backslashreplace")


def _is_utf8(*names: bytes) -> bool:
    return all(_shown(name).encode() == name for name in names)


def _sizes(session: Session, oid: int | None = None) -> dict[int, tuple[int, int]]:
    return {root: (rows, size) for root, rows, size in session.execute(_SIZES, {"oid": oid})}


def _write_warning(role: str, target: str) -> str:
    return f'Role "{role}" can write to {target}. Seshat Web only reads, but a read-only role is safer.'
