"""The Metabase export part: the approved map's drafts, metrics that pass their checks, and published dashboards."""

from django.template.defaultfilters import pluralize

from apps.builds.build import Build, build_of
from apps.builds.services.job_steps import prepare_drafts
from apps.builds.sharing import other_plans
from apps.core.errors import Conflict
from apps.dashboards.layout import Layout
from apps.dashboards.models import Dashboard
from apps.jobs.runner import JobAttempt
from apps.metrics.labels import Label
from apps.metrics.models import Version
from apps.metrics.services import values
from apps.metrics.services.computing import compute
from apps.metrics.services.trials import try_until_one_runs
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.sources.models import Table
from apps.workflow.registry import ExportPart, Hooks
from apps.workflow.state import TableState
from seshat_engine.exports.metabase import metabase_files
from seshat_engine.exports.metabase.dashboards import DashboardCard, MetabaseDashboard
from seshat_engine.exports.metabase.definitions import MetabaseDefinition

_DATABASE_OF_AN_UPLOAD = "warehouse"
_PULL_WARNING = "When Metabase pulls, it deletes any transform or synced content that the repository lacks."


def _run_checks(attempt: JobAttempt) -> None:
    """Runs the drafts' tests and the metrics' checks, where they are due."""
    prepare_drafts(attempt)
    try_until_one_runs(attempt.job.table_id, attempt)
    with Table.locked(attempt.job.table_id) as table:
        metrics = metrics_of(TableState(table))
    metrics.numbers(fetch=lambda data, queries: compute(data, queries, attempt))


def _files(state: TableState) -> dict[str, str]:
    build, metrics = build_of(state), metrics_of(state)
    blueprint, numbers = build.drafts.blueprint, metrics.numbers(fetch=values.stored)
    if unchecked := [number.metric.name for number in numbers if number.answer.is_pending or number.answer.job]:
        raise Conflict(f"The checks of {', '.join(unchecked)} have not run yet. Open the Metrics page, then try again.")
    passed = [number.metric for number in numbers if number.label != Label.DRAFT]
    defined = [_defined(one) for one in (*metrics.catalog.segments, *metrics.catalog.measures, *passed)]
    published = [_published(metrics, one, one.published) for one in metrics.table.dashboards.all() if one.published]
    others = other_plans(state.table).values() if blueprint.calendar and blueprint.calendar.is_joint else ()
    return metabase_files(
        blueprint,
        _database(build),
        defined,
        published,
        state.masked,
        looked_up=metrics.data.looked_up_maps,
        built_by_others={label for plan in others for label in plan.builds},
    )


def _note(state: TableState) -> str:
    count = state.table.dashboards.filter(published_json__isnull=False).count()
    words = (
        f"Transforms, the metrics that pass their checks and {count} published dashboard{pluralize(count)}, "
        f"for the database that Metabase calls “{_database(build_of(state))}”."
    )
    numbers = metrics_of(state).numbers(fetch=values.stored)
    failed = [one.metric.name for one in numbers if one.label == Label.DRAFT and not one.answer.is_pending]
    left_out = f"Left out: {', '.join(failed)}." if failed else ""
    return " ".join(filter(None, (words, left_out, _PULL_WARNING)))


def _database(build: Build) -> str:
    return build.connection.name if build.connection else _DATABASE_OF_AN_UPLOAD


def _defined(version: Version) -> MetabaseDefinition:
    synonyms = f"Also called {', '.join(version.synonyms)}." if version.synonyms else ""
    owner = version.owner.name_at(version.created_at)
    description = " ".join(filter(None, (version.description, synonyms, f"Owner: {owner}.")))
    return MetabaseDefinition(key=version.key, name=version.name, description=description, body=version.body)


def _published(metrics: TableMetrics, dashboard: Dashboard, layout: Layout) -> MetabaseDashboard:
    names = {key: version.name for key, version in metrics.catalog.latest.items()}
    panels = [
        DashboardCard(key=card.id, title=card.title(names[card.metric]), kind=card.kind, metric=card.metric, by=card.by)
        for card in layout.cards
    ]
    return MetabaseDashboard(
        key=str(dashboard.pk), name=layout.name, description=layout.description, period=layout.period, panels=panels
    )


HOOKS = Hooks(
    export_parts=[
        ExportPart("metabase", "Metabase", _files, _note, lambda state: build_of(state).objection, _run_checks)
    ]
)
