"""Queries that count what is wrong with built tables. The rehearsal, dbt's tests and reconciliation share them."""

from apps.engine.drafts.blueprint import Blueprint, Table
from apps.engine.drafts.dialects import Dialect
from apps.engine.drafts.spelling import in_code_order, name, names


def repeated_keys(table: Table, dialect: Dialect) -> str:
    key = ", ".join(in_code_order(name(word), table.columns[word]) for word in table.key)
    return f"SELECT count(*) AS copies\nFROM {dialect.table(table)}\nGROUP BY {key}\nHAVING count(*) > 1"


def orphans(fact: Table, dimension: Table, dialect: Dialect) -> str:
    key = names(dimension.key)
    return (
        f"SELECT fact.{key}\nFROM {dialect.table(fact)} AS fact\n"
        f"WHERE NOT EXISTS (SELECT FROM {dialect.table(dimension)} AS member WHERE member.{key} = fact.{key})"
    )


def missing_days(calendar: Table, dialect: Dialect) -> str:
    """One row, which counts the holes between its first day and its last."""
    holes = "coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0)"
    return f"SELECT {holes} AS missing_days\nFROM {dialect.table(calendar)}"


def totals(blueprint: Blueprint, table: Table, dialect: Dialect) -> str:
    """One row: the count, then the sum of each measure."""
    sums = (f"coalesce(sum({name(measure)}), 0)" for measure in blueprint.measures)
    return f"SELECT {', '.join(['count(*)', *sums])} FROM {dialect.table(table)}"


def counted(query: str) -> str:
    return f"SELECT count(*) FROM ({query}) AS found"
