"""Exports the SQL drafts as transforms, one per table, with a shared tag and a job that runs that tag."""

import re
from collections.abc import Iterator

from seshat_engine.exports.metabase.entities import CREATOR, JsonObject, MetabaseEntity, Site
from seshat_engine.exports.metabase.report import ReportTable
from seshat_engine.exports.table_query import table_query
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import ReadOnly
from seshat_engine.sql.quoting import name, text

_NIGHTLY = "0 0 3 * * ? *"
_COMMENT_STRING_OR_NAME = re.compile(r"""--.*|'(?:[^']|'')*'|"(?:[^"]|"")*\"""")


class _InlineDialect(ReadOnly):
    """A transform is a single query, so it defines no function. Bad data must still stop it."""

    def refuse(self, reason: str) -> str:
        # The cast fails and quotes the reason. random() keeps the planner from trying it before a row needs it.
        return f"({text(reason)} || left(random()::text, 0))::boolean"


def tables(blueprint: Blueprint, report: ReportTable) -> list[WarehouseTable]:
    """The tables to build, in dependency order."""
    return [*blueprint.targets, report.table]


def entities(site: Site, blueprint: Blueprint, report: ReportTable) -> Iterator[MetabaseEntity]:
    yield site.collection(f"Builds silver and gold from {blueprint.bronze.label}.", "transforms")
    yield site.entity("TransformTag", "", f"seshat-{site.table_id}", "transforms/transform_tags")
    yield site.entity(
        "TransformJob",
        "",
        f"Build {site.table_id}",
        "transforms/transform_jobs",
        schedule=_NIGHTLY,
        job_tags=[_tag_link(site, "TransformJobTransformTag", "")],
    )
    for table in tables(blueprint, report):
        dialect = _InlineDialect()
        sql = report.sql(dialect) if table == report.table else table_query(blueprint, table, dialect)
        native = site.query({"native": _escape_template_syntax(sql) + "\n"}, "native")
        yield site.entity(
            "Transform",
            table.label,
            table.label,
            f"collections/transforms/{site.table_id}",
            f"Grain: {table.grain}",
            creator_id=CREATOR,
            collection_id=site.id("Collection", "transforms"),
            source_database_id=site.database,
            source={"type": "query", "query": native},
            target={"database": site.database, "type": "table", "schema": table.schema, "name": table.name},
            tags=[_tag_link(site, "TransformTransformTag", table.label)],
        )


def _tag_link(site: Site, model: str, key: str) -> JsonObject:
    link_id = site.id(model, key)
    meta = [{"id": link_id, "model": model}]
    return {"entity_id": link_id, "position": 0, "tag_id": site.id("TransformTag", ""), "serdes/meta": meta}


def _escape_template_syntax(sql: str) -> str:
    """Escapes `[[`, which starts an optional clause in Metabase. The drafts never contain its other mark, `{{`."""

    def escaped(found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith('"'):
            return name(token[1:-1].replace('""', '"')) if "[[" in token else token
        # PostgreSQL concatenates two string literals that are separated by a line end.
        return re.sub(r"\[(?=\[)", "[ " if token.startswith("--") else "['\n'", token)

    return _COMMENT_STRING_OR_NAME.sub(escaped, sql)
