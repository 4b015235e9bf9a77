"""Writes the SQL drafts as a dbt project. Each table has its own project, so no export rewrites another's files."""

from collections.abc import Sequence

from seshat_engine.exports.dbt.properties import model_name, properties, reference
from seshat_engine.exports.table_query import table_query
from seshat_engine.maps.types import MAX_NAME_BYTES
from seshat_engine.sql import bronze, checks, migrations, ownership
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import comment, idents, indented
from seshat_engine.sql.transform_tests import TransformTest

_SCHEMA_NAMES = """\
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}"""


class _DbtDialect(SqlDialect):
    follows_kit_rules = False

    def table(self, table: WarehouseTable) -> str:
        return f"{{{{ {reference(table)} }}}}"


def project_files(blueprint: Blueprint, tests: Sequence[TransformTest]) -> dict[str, str]:
    # dbt's unit tests run on other connections than its hooks, so the functions need a lasting schema.
    function_schema = f"seshat_{blueprint.table_id}"[:MAX_NAME_BYTES]
    dialect = _DbtDialect(function_schema)
    files = {
        f"models/{model_name(table)}.sql": _model(blueprint, table, dialect)
        for table in (blueprint.silver, *blueprint.gold)
        if table.role == "calendar" or not table.is_shared
    }
    files |= {f"tests/{name}.sql": sql for name, sql in _tests(blueprint, dialect).items()}
    files["macros/prepare_build.sql"] = _prepare_macro(blueprint, function_schema, dialect)
    files["macros/generate_schema_name.sql"] = _SCHEMA_NAMES
    stamped = {path: f"-- {blueprint.stamp}\n{sql}\n" for path, sql in files.items()}
    others = properties(blueprint, tests) | {".gitignore": "target/\nlogs/\n.user.yml\n"}
    return stamped | {path: f"# {blueprint.stamp}\n{text}" for path, text in others.items()}


def _model(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str:
    config: dict[str, object] = {"schema": table.schema, "alias": table.name}
    query = table_query(blueprint, table, dialect, extends="{{ this }}" if table.is_shared else None)
    if table.role == "silver":
        config["pre_hook"] = bronze.settings(blueprint)
    if table.is_shared:
        config |= {"materialized": "incremental", "unique_key": table.key[0], "full_refresh": False}
    else:
        config["post_hook"] = [
            f"ALTER TABLE {{{{ this }}}} ADD PRIMARY KEY ({idents(table.key)})",
            f"COMMENT ON TABLE {{{{ this }}}} IS '{ownership.origin_comment(blueprint)}'",
            "ANALYZE {{ this }}",
        ]
    settings = ",\n".join(f"{key}={value!r}" for key, value in config.items())
    return f"{migrations.heading(table)}\n{{{{ config(\n{indented(settings)}\n) }}}}\n\n{query}"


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


def _prepare_macro(blueprint: Blueprint, function_schema: str, dialect: SqlDialect) -> str:
    statements = [
        *ownership.claim_names(blueprint, blueprint.targets),
        f"CREATE SCHEMA IF NOT EXISTS {function_schema};",
    ]
    statements += ["CREATE EXTENSION IF NOT EXISTS pgcrypto;"] if blueprint.hashed else []
    statements += dialect.definitions
    body = "\n\n".join(["BEGIN;", *statements, "COMMIT;"])
    why = "{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}"
    return f"{why}\n{{% macro prepare_build() %}}\n{body}\n{{% endmacro %}}"
