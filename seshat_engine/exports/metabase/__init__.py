"""An approved map, its metrics and its dashboards in Metabase's git-sync format."""

from collections.abc import Collection, Sequence

from seshat_engine.exports.metabase import dashboards, definitions, transforms
from seshat_engine.exports.metabase.dashboards import DashboardCard, Published
from seshat_engine.exports.metabase.definitions import Defined
from seshat_engine.exports.metabase.entities import Site
from seshat_engine.exports.metabase.references import dangling
from seshat_engine.exports.metabase.report import ReportTable
from seshat_engine.markup.yaml_text import to_yaml
from seshat_engine.metrics.fields import Fields
from seshat_engine.sql.blueprint import Blueprint

__all__ = ["DashboardCard", "Defined", "Published", "metabase_files"]


def metabase_files(
    blueprint: Blueprint,
    database: str,
    defined: Sequence[Defined] = (),
    published: Sequence[Published] = (),
    masked: Collection[str] = (),
) -> dict[str, str]:
    """The files by path. Anything that depends on a personal column or a missing definition is left out."""
    site = Site(blueprint.table_id, database)
    report = ReportTable(site, blueprint, Fields(blueprint.source_map, masked))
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
