"""Writes the SQL drafts as a dbt project. Each table has its own project, so no export rewrites another's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seshat_engine.exports.dbt.materialization import materialization
from seshat_engine.exports.dbt.properties import model_name, properties, reference
from seshat_engine.fingerprints import sha256
from seshat_engine.markup.yaml_text import to_yaml
from seshat_engine.sql import bronze, checks, in_place, migrations, ownership
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.calendar_days import days_to_keep
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.incremental.choice import is_incremental
from seshat_engine.sql.incremental.steps import IncrementalSteps
from seshat_engine.sql.quoting import comment, ident, indented, listed
from seshat_engine.sql.table_query import table_query
from seshat_engine.sql.transform_tests import TransformTest

_SCHEMA_NAMES = """\
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}"""
_HASH_KEY = f"""\
{{# A macro, so that unit tests can put a made-up key in its place. #}}
{{% macro hash_key() %}}{SqlDialect.hash_key}{{% endmacro %}}"""


@dataclass(frozen=True)
class YamlFile:
    """Written out only when its text is asked for, which takes seconds for a wide table."""

    stamp: str
    document: dict[str, Any]

    def __str__(self) -> str:
        return f"# {self.stamp}\n{to_yaml(self.document)}"


class _DbtDialect(SqlDialect):
    follows_kit_rules = False
    hash_key = "{{ hash_key() }}"

    def _name_of(self, table: WarehouseTable) -> str:
        return f"{{{{ {reference(table)} }}}}"


def project_files(blueprint: Blueprint, tests: Sequence[TransformTest]) -> dict[str, str | YamlFile]:
    dialect = _DbtDialect(_function_prefix(blueprint))
    steps = IncrementalSteps(blueprint, dialect) if is_incremental(blueprint) else None
    files = {
        f"models/{model_name(table)}.sql": _model(blueprint, table, dialect, steps)
        for table in (blueprint.silver, *blueprint.gold)
        if table.role == "calendar" or not table.is_shared
    }
    files |= {f"tests/{name}.sql": sql for name, sql in _tests(blueprint, dialect).items()}
    files["macros/prepare_build.sql"] = _prepare_macro(blueprint, dialect)
    files["macros/generate_schema_name.sql"] = _SCHEMA_NAMES
    files["macros/in_place.sql"] = materialization(blueprint)
    if blueprint.hashed:
        files["macros/hash_key.sql"] = _HASH_KEY
    return {
        **{path: f"-- {blueprint.stamp}\n{sql}\n" for path, sql in files.items()},
        **{path: YamlFile(blueprint.stamp, document) for path, document in properties(blueprint, tests).items()},
        ".gitignore": f"# {blueprint.stamp}\ntarget/\nlogs/\n.user.yml\n",
        **({"build_all.sh": _build_all(blueprint)} if blueprint.looked_up else {}),
    }


def _build_all(blueprint: Blueprint) -> str:
    """dbt orders only the models of one project, and knows the other tables as sources."""
    order = " ".join(dict.fromkeys([*blueprint.options.looked_up, *blueprint.looked_up, blueprint.table_id]))
    return f"""\
# {blueprint.stamp}
# Builds the projects of the tables that this one looks up, and then its own. Arguments go to `dbt build`.
set -eu
cd "$(dirname "$0")/.."
for table in {order}; do
    (cd "$table" && dbt build --select "tag:$table" "$@")
done
"""


def _function_prefix(blueprint: Blueprint) -> str:
    """dbt's unit tests run on other connections than its hooks, so the functions must last. They stand in silver's
    schema, under names that fit in 63 bytes and that no other map's have."""
    table_id = blueprint.table_id
    return f"{ident(blueprint.silver.schema)}.{table_id[:24]}_{sha256(table_id)[:6]}_"


def _model(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect, steps: IncrementalSteps | None) -> str:
    query = table_query(blueprint, table, dialect, days_to_keep(blueprint, table, dialect))
    before = [*(bronze.settings(blueprint) if table.role == "silver" else ()), *in_place.opening(blueprint, [table])]
    create = [] if table.is_shared else [f"CREATE TABLE IF NOT EXISTS {{{{ this }}}} (LIKE {in_place.NEW_ROWS})"]
    if table.is_joint:  # its query reads it
        before, create = [*before, *migrations.create_table(blueprint, table)], []
    fill = [in_place.refill(blueprint, table)]
    if steps and table.role != "calendar":
        before, fill = [*steps.locks([table]), *before, *steps.before(table)], steps.after(table)
    after = [*create, *fill, in_place.RESTORE_ROW_SECURITY]
    hooks = (f"{name}=[\n{listed(map(repr, sql))}\n]" for name, sql in (("pre_hook", before), ("post_hook", after)))
    settings = listed([f"schema={table.schema!r}", f"alias={table.name!r}", *hooks])
    return f"{migrations.heading(table)}\n{{{{ config(\n{settings}\n) }}}}\n\n{query}"


def _tests(blueprint: Blueprint, dialect: SqlDialect) -> dict[str, str]:
    """The checks that dbt has no generic test for. A test fails when it returns a row."""
    silver, fact, calendar = blueprint.silver, blueprint.fact, blueprint.calendar
    tests = {
        f"{table.role}_key_is_unique": checks.repeated_keys(table, dialect)
        for table in (silver, fact)
        if table and len(table.key) > 1
    }
    if calendar:
        holes = indented(checks.missing_days(calendar, dialect))
        tests["calendar_has_every_day"] = f"SELECT *\nFROM (\n{holes}\n) AS calendar\nWHERE missing_days > 0"
    if fact:
        layers = "\nEXCEPT\n".join(checks.totals(blueprint, table, dialect) for table in (silver, fact))
        why = comment("The fact has silver's count of rows, and its total of each measure.")
        tests["fact_agrees_with_silver"] = (
            f"{why}\nSELECT count(*)\nFROM (\n{indented(layers)}\n) AS gap\nHAVING count(*) > 0"
        )
    return tests


def _prepare_macro(blueprint: Blueprint, dialect: SqlDialect) -> str:
    statements = [
        *ownership.require_looked_up(blueprint),
        *ownership.require_shared(blueprint),
        ownership.keep_row_security(blueprint),
        *ownership.claim_names(blueprint, blueprint.targets),
        in_place.create_schema(blueprint.silver.schema),
    ]
    statements += ["CREATE EXTENSION IF NOT EXISTS pgcrypto;"] if blueprint.hashed else []
    statements += dialect.definitions
    body = "\n\n".join(["BEGIN;", *statements, "COMMIT;"])
    why = "{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}"
    return f"{why}\n{{% macro prepare_build() %}}\n{body}\n{{% endmacro %}}"
