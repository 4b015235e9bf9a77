"""An approved map, its metrics and its dashboards in Metabase's git-sync format."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from seshat_engine.exports.metabase import dashboards, definitions, transforms
from seshat_engine.exports.metabase.dashboards import MetabaseDashboard
from seshat_engine.exports.metabase.definitions import MetabaseDefinition
from seshat_engine.exports.metabase.entities import EntityFactory
from seshat_engine.exports.metabase.references import broken_references
from seshat_engine.exports.metabase.report import ReportTable
from seshat_engine.maps.types import MAX_NAME_BYTES
from seshat_engine.markup.yaml_text import to_yaml
from seshat_engine.metrics.fields import Fields, LookedUpMap
from seshat_engine.sql.blueprint import Blueprint


def metabase_files(
    blueprint: Blueprint,
    database: str,
    defined: Sequence[MetabaseDefinition] = (),
    published: Sequence[MetabaseDashboard] = (),
    masked: Collection[str] = (),
    *,
    looked_up: Mapping[str, LookedUpMap] | None = None,
    built_by_others: Collection[str] = (),
) -> dict[str, str]:
    """The files by path. Anything that depends on a personal column or a missing definition is left out.

    `looked_up` is as for `Fields`. `built_by_others` labels the gold tables that other approved maps build.
    """
    if (calendar := blueprint.calendar) and calendar.is_joint and calendar.label in built_by_others:
        # A transform replaces its table and cannot extend it, so each fact would take the other's days away.
        name = f"{calendar.name}_{blueprint.table_id}"[:MAX_NAME_BYTES]
        blueprint = replace(blueprint, calendar=replace(calendar, name=name))
    factory = EntityFactory(blueprint.table_id, database)
    report = ReportTable(factory, blueprint, Fields(blueprint.source_map, masked, looked_up=looked_up))
    usable = definitions.usable(defined, report.fields)
    entities = [
        factory.collection(f"Metrics and dashboards of {factory.table_id}, from its approved map."),
        *transforms.entities(factory, blueprint, report),
        *(definitions.entity(factory, report, one) for one in usable.values()),
        *(entity for one in published for entity in dashboards.entities(factory, report, one, usable)),
    ]
    columns = {
        (factory.database, table.schema, table.name): table.columns for table in transforms.tables(blueprint, report)
    }
    if problems := broken_references([entity.document for entity in entities], columns):
        raise ValueError(f"The Metabase files do not hold together: {' '.join(problems)}")
    return dict(sorted((one.path, f"# {blueprint.stamp}\n{to_yaml(one.document)}") for one in entities))
