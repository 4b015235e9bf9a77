"""The dbt project's YAML: its settings, sources, descriptions, generic tests and unit tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from seshat_engine.errors import InputError
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.rules import derived_rule
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.quoting import JINJA_OPENS, ident, literal, readable_name
from seshat_engine.sql.transform_tests import TransformTest, cell_text

_HASH_KEY = "made-up"  # for unit tests
_FLAGS = {
    "send_anonymous_usage_stats": False,
    "skip_nodes_if_on_run_start_fails": True,  # or dbt builds over someone's table after the guard has refused
    "populate_cache": False,  # or dbt expects a superseded table where it was before the run
}
# `.env.example` lists each variable with an empty value, which must count as not set.
_CONNECTION = {
    "type": "postgres",
    "host": "{{ env_var('ANALYTICS_DB_HOST') }}",
    "port": "{{ (env_var('ANALYTICS_DB_PORT', '') or '5432') | as_number }}",
    "dbname": "{{ env_var('ANALYTICS_DB_NAME') }}",
    "user": "{{ env_var('ANALYTICS_DB_USER') }}",
    "pass": "{{ env_var('ANALYTICS_DB_PASSWORD', '') }}",
    "sslmode": "{{ env_var('ANALYTICS_DB_SSLMODE', '') or 'prefer' }}",
}


def model_name(table: WarehouseTable) -> str:
    return f"stg_{table.name}" if table.role == "silver" else table.name


def reference(table: WarehouseTable) -> str:
    if table.role == "bronze":
        return "source('bronze', 'landed')"
    return f"source('{table.schema}', '{table.name}')" if _is_source(table) else f"ref('{model_name(table)}')"


def properties(blueprint: Blueprint, tests: Sequence[TransformTest]) -> dict[str, dict[str, Any]]:
    project, tags = f"seshat_{blueprint.table_id}", {"+tags": [blueprint.table_id]}
    meanings, dimensions = _meanings(blueprint), {one.key[0]: one for one in blueprint.gold if one.role != "fact"}
    built = [table for table in (blueprint.silver, *blueprint.gold) if not _is_source(table)]
    models = [_model(table, meanings, dimensions) for table in built]
    connection = _CONNECTION | {"schema": blueprint.silver.schema}
    documents: dict[str, dict[str, Any]] = {
        "dbt_project.yml": {
            "name": project,
            "profile": "seshat",
            "require-dbt-version": ">=1.10.5",
            "flags": _FLAGS,
            "on-run-start": ["{{ prepare_build() }}"],
            "models": {project: {"+materialized": "in_place"} | tags},
            "data_tests": {project: tags},
        },
        "profiles.yml": {"seshat": {"target": "warehouse", "outputs": {"warehouse": connection}}},
        "models/sources.yml": {"sources": _sources(blueprint)},
        "models/models.yml": {"models": models},
    }
    if unit_tests := _unit_tests(blueprint, tests):
        documents["models/unit_tests.yml"] = {"unit_tests": unit_tests}
    return documents


def _is_source(table: WarehouseTable) -> bool:
    return table.is_shared and table.role != "calendar"


def _escape(value: str) -> str:
    """Escapes Jinja, since dbt renders every text in its YAML as a template."""
    return re.sub(JINJA_OPENS, "{{ '{' }}", value)


def _sources(blueprint: Blueprint) -> list[dict[str, Any]]:
    schema, table = _escape(blueprint.bronze.schema), _escape(blueprint.bronze.name)
    landed = {
        "name": "landed",
        "identifier": table,
        "description": _escape(f"{blueprint.profile.table}, as it landed."),
    }
    needed: dict[str, list[dict[str, str]]] = defaultdict(list)
    for one in filter(_is_source, blueprint.needed):
        builder = f"The map of {one.owner}" if one.owner else "Another map"
        needed[one.schema].append({"name": one.name, "description": f"{builder} builds it."})
    bronze = {"name": "bronze", "schema": schema, "tables": [landed]}
    return [bronze, *({"name": name, "tables": tables} for name, tables in needed.items())]


def _meanings(blueprint: Blueprint) -> dict[str | None, str]:
    source_map = blueprint.source_map
    meanings = {one.rename_to: f"From {one.source_name}. {one.reason or ''}".strip() for one in source_map.kept}
    meanings |= {one.name: f"Derived: {derived_rule(one, source_map).note}." for one in source_map.derived_columns}
    return meanings


def _model(
    table: WarehouseTable, meanings: dict[str | None, str], dimensions: dict[str, WarehouseTable]
) -> dict[str, Any]:
    columns = []
    for name, silver_type in table.columns.items():
        dimension = dimensions.get(name) if table.role != "silver" else None
        tests: list[object] = ["not_null"] if name in table.key or (dimension and table.role == "fact") else []
        tests += ["unique"] if table.key == (name,) else []
        if dimension and table.role == "fact":
            tests.append({"relationships": {"arguments": {"to": reference(dimension), "field": ident(name)}}})
        meaning = meanings.get(name, "") if table.role != "calendar" else f"The day's {name.replace('_', ' ')}."
        description = f"The key of {dimension.label}." if dimension else _escape(meaning)
        column = {"name": name, "data_type": str(silver_type), "description": description}
        columns.append(column | ({"data_tests": tests} if tests else {}))
    description = _escape(f"Grain: {table.grain.removesuffix('.')}. Key: {', '.join(table.key)}.")
    return {"name": model_name(table), "description": description, "columns": columns}


def _unit_tests(blueprint: Blueprint, tests: Sequence[TransformTest]) -> list[dict[str, Any]]:
    named: dict[str, dict[str, Any]] = {}
    for test in tests:
        try:
            given, expected = [_given(blueprint, test), *_given_others(blueprint, test)], _expected(blueprint, test)
        except InputError as error:
            raise InputError(f'The test "{test.name}" cannot be exported. {error}') from None
        if expected and not any(expected):  # all that it compares depends on the hashing key
            continue
        named[unique_name(snake_case(f"test {test.name}")[:48], named)] = {
            "description": _escape(test.name),
            "model": model_name(blueprint.silver),
            "given": [{"input": reference(table), "format": "sql", "rows": rows} for table, rows in given],
            "expect": {"rows": expected},
        } | ({"overrides": {"macros": {"hash_key": literal(_HASH_KEY)}}} if blueprint.hashed else {})
    return [{"name": name} | test for name, test in named.items()]


def _given(blueprint: Blueprint, test: TransformTest) -> tuple[WarehouseTable, str]:
    """The input rows, as SQL because dbt would cast a fixture to bronze's types and leave its names unquoted."""
    return blueprint.bronze, f"SELECT * FROM {_values(test.given_rows(blueprint), blueprint.landed.values())}"


def _given_others(blueprint: Blueprint, test: TransformTest) -> Iterator[tuple[WarehouseTable, str]]:
    for table_id, rows in test.other_rows(blueprint, _HASH_KEY).items():
        table = blueprint.looked_up[table_id]
        typed = ", ".join(f"{ident(name)}::{kind}" for name, kind in table.columns.items())
        values = _values(rows or [[None] * len(table.columns)], table.columns)  # VALUES cannot be empty
        yield table, f"SELECT {typed} FROM {values}" + ("" if rows else " WHERE false")


def _values(rows: Sequence[Sequence[str | None]], names: Iterable[str]) -> str:
    spelled = (", ".join("NULL" if cell is None else literal(cell) for cell in row) for row in rows)
    return f"(VALUES {', '.join(f'({row})' for row in spelled)}) AS given ({', '.join(map(readable_name, names))})"


def _expected(blueprint: Blueprint, test: TransformTest) -> list[dict[str, str | None]]:
    # A hash depends on the warehouse's key, and so does the order in which rows are numbered.
    numbers = [one.name for one in blueprint.plan.numberings]
    keyed = [*blueprint.hashed, *blueprint.taken_hashes, *numbers] if blueprint.hashed else []
    return [
        {
            name: None if value is None else _escape(cell_text(value) or "")
            for name, value in row.items()
            if name not in keyed
        }
        for row in test.expected_rows(blueprint)
    ]
