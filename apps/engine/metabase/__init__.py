"""An approved map, its metrics and its dashboards in Metabase's git-sync format."""

from collections.abc import Collection, Sequence

from apps.engine.artifacts.yaml_text import to_yaml
from apps.engine.drafts import Blueprint
from apps.engine.metabase import dashboards, definitions, transforms
from apps.engine.metabase.dashboards import Panel, Published
from apps.engine.metabase.definitions import Defined
from apps.engine.metabase.entities import Site
from apps.engine.metabase.references import dangling
from apps.engine.metabase.report import Report
from apps.engine.metrics.fields import Fields

__all__ = ["Defined", "Panel", "Published", "metabase_files"]


def metabase_files(
    blueprint: Blueprint,
    database: str,
    defined: Sequence[Defined] = (),
    published: Sequence[Published] = (),
    masked: Collection[str] = (),
) -> dict[str, str]:
    """By path in a repository. Whatever rests on a personal column, or on something not given, is left out."""
    site = Site(blueprint.table_id, database)
    report = Report(site, blueprint, Fields(blueprint.source_map, masked))
    usable = definitions.usable(defined, report.fields)
    entities = [
        site.collection(f"Metrics and dashboards of {site.table_id}, from its approved map."),
        *transforms.entities(site, blueprint, report),
        *(definitions.entity(site, report, one) for one in usable.values()),
        *(entity for one in published for entity in dashboards.entities(site, report, one, usable)),
    ]
    columns = {
        (site.database, table.schema, table.name): table.columns for table in transforms.tables(blueprint, report)
    }
    if problems := dangling([entity.document for entity in entities], columns):
        raise ValueError(f"The Metabase files do not hold together: {' '.join(problems)}")
    return dict(sorted((one.path, f"# {blueprint.stamp}\n{to_yaml(one.document)}") for one in entities))
