"""Runs the files on PostgreSQL as Metabase's specification says they read. It is no Metabase."""

import os
import shutil
import subprocess
from graphlib import TopologicalSorter

import pytest
from psycopg import sql

_SHAPES = {
    "is-null": "({} IS NULL)",
    "not-null": "({} IS NOT NULL)",
    "count": "count(*)",
    "count-where": "count(*) FILTER (WHERE {})",
    "distinct": "count(DISTINCT {})",
    "distinct-where": "count(DISTINCT {}) FILTER (WHERE {})",
    "sum-where": "coalesce(sum({}) FILTER (WHERE {}), 0)",
    "/": "({}::numeric / nullif({}, 0))",
} | {name: name + "({})" for name in ("sum", "avg", "min", "max")}


def run_transforms(database, transforms):
    """Each after the tables that its SQL names."""
    queries = {"{schema}.{name}".format(**one["target"]): one["source"]["query"]["stages"][0] for one in transforms}
    needs = {
        table: [one for one in queries if f"{one} " in stage["native"].replace("\n", " ")]
        for table, stage in queries.items()
    }
    for table in TopologicalSorter(needs).static_order():
        schema = table.partition(".")[0]
        database.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}; DROP TABLE IF EXISTS {table}")
        database.sql(f"CREATE TABLE {table} AS {queries[table]['native']}")


def total_of(database, metric, by_id):
    def spelled(clause):
        if not isinstance(clause, list):
            return sql.Literal(clause).as_string()
        operator, _, *given = clause
        if operator == "field":
            return sql.Identifier(given[0][-1]).as_string()
        if operator in ("segment", "measure"):
            stage = by_id[given[0]]["definition"]["stages"][0]
            return f"({' AND '.join(map(spelled, stage.get('filters') or stage['aggregation']))})"
        if operator == "case":
            return "CASE WHEN {} THEN {} END".format(*map(spelled, given[0][0]))
        parts = [spelled(one) for one in given]
        if operator in ("=", "!="):
            return f"({parts[0]} {'NOT IN' if operator == '!=' else 'IN'} ({', '.join(parts[1:])}))"
        return _SHAPES[operator].format(*parts) if operator in _SHAPES else f"({f' {operator} '.join(parts)})"

    (stage,) = metric["dataset_query"]["stages"]
    where = " AND ".join(map(spelled, stage.get("filters", [True])))
    table = ".".join(stage["source-table"][1:])
    return database.sql(f"SELECT {spelled(stage['aggregation'][0])} FROM {table} WHERE {where}")[0][0]


def validate(folder):
    """Metabase's own validator. It is AGPL, so it is only ever run, and only from here."""
    if not shutil.which("npx"):
        missing = "NODE IS MISSING, SO METABASE'S SCHEMA VALIDATOR WAS NOT RUN. Install Node.js."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    command = ["npx", "--yes", "@metabase/representations@1.2.0", "validate-schema", "--folder", folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)
