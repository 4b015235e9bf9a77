"""Queries that count what is wrong with built tables. The rehearsal, dbt's tests and reconciliation share them."""

from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import ident, idents, in_code_order


def repeated_keys(table: WarehouseTable, dialect: SqlDialect) -> str:
    key = ", ".join(in_code_order(ident(name), table.columns[name]) for name in table.key)
    return f"SELECT count(*) AS copies\nFROM {dialect.table(table)}\nGROUP BY {key}\nHAVING count(*) > 1"


def orphans(fact: WarehouseTable, dimension: WarehouseTable, dialect: SqlDialect) -> str:
    key = idents(dimension.key)
    return (
        f"SELECT fact.{key}\nFROM {dialect.table(fact)} AS fact\n"
        f"WHERE NOT EXISTS (SELECT FROM {dialect.table(dimension)} AS member WHERE member.{key} = fact.{key})"
    )


def missing_days(calendar: WarehouseTable, dialect: SqlDialect) -> str:
    """A query for the number of days missing between the calendar's first and last."""
    holes = "coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0)"
    return f"SELECT {holes} AS missing_days\nFROM {dialect.table(calendar)}"


def totals(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    """A query for the row count, then the sum of each measure."""
    sums = (f"coalesce(sum({ident(measure)}), 0)" for measure in blueprint.measures)
    return f"SELECT {', '.join(['count(*)', *sums])} FROM {dialect.table(table)}"


def counted(query: str) -> str:
    return f"SELECT count(*) FROM ({query}) AS found"
