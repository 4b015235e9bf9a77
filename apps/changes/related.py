"""Reads the tables that a desk's table looks up, and those that look it up. It opens no snapshot."""

from dataclasses import replace

from apps.builds.options import latest_checkpoint, options_for
from apps.changes.statement_store import StatementStore
from apps.metrics.catalog import Catalog
from apps.reviews.models import Submission
from apps.reviews.rounds import Round, Rounds
from apps.sources.models import Table
from seshat_engine.changes.facts import Answers, TeamDefaults
from seshat_engine.changes.lineage import DashboardUse, MetricUse
from seshat_engine.changes.related import RelatedTable


class RelatedTables:
    def __init__(self, defaults: TeamDefaults) -> None:
        self._defaults = defaults
        self._pinned: dict[int, RelatedTable] = {}

    def looked_up(self, submission: Submission) -> dict[str, RelatedTable]:
        """The tables that its own lookups read, as it pinned them."""
        if not (direct := submission.revision.source_map.looks_up):
            return {}
        others = [pin.other for pin in submission.pins.filter(other__table__in=direct).select_related("other__table")]
        for other in (one for one in others if one.pk not in self._pinned):
            self._pinned[other.pk] = self._related(other)
        return {other.table_id: self._pinned[other.pk] for other in others}

    def dependents(self, table: Table) -> list[RelatedTable]:
        """In dependency order. One that this very change has reopened counts too: it is what is deployed."""
        approvals = (Rounds(other).last_approved for other in Table.objects.looking_up([table.pk]).exclude(pk=table.pk))
        signed = [one.submission for one in approvals if one and one.status != "revoked"]
        # A table pins all that it reaches, so it has more pins than any that it looks up.
        reaching = sorted(signed, key=lambda one: (one.pins.count(), one.table_id))
        return [
            self._with_readers(one, is_limited=bool(Rounds(table).reader_ids - Rounds(one.table).reader_ids))
            for one in reaching
            if one.pins.filter(other__table=table).exists()
        ]

    def _related(self, submission: Submission) -> RelatedTable:
        options = options_for(submission, latest_checkpoint(submission.table_id))
        answers = Answers.model_validate(StatementStore(submission.table).contents_for(Answers))
        return RelatedTable(
            blueprint=Round(submission).release(options).blueprint,
            looked_up=self.looked_up(submission),
            people=answers.people.filled_from(self._defaults.people),
            classes=answers.classes,
            declared=answers.edges,
            consumers=answers.consumers,
        )

    def _with_readers(self, submission: Submission, *, is_limited: bool) -> RelatedTable:
        catalog = Catalog(submission.table)
        metrics = [MetricUse(name=one.name, formula=catalog.formula(one.key)) for one in catalog.metrics]
        dashboards = published_dashboards(catalog)
        return replace(self._related(submission), metrics=metrics, dashboards=dashboards, is_limited=is_limited)


def published_dashboards(catalog: Catalog) -> list[DashboardUse]:
    current = catalog.current
    return [
        DashboardUse(
            name=layout.name,
            metrics=[current[key].name for key in layout.metric_ids if key in current],
            breakdowns=[card.by for card in layout.cards if card.by and card.metric in current],
            version=layout.fingerprint,
        )
        for board in catalog.table.dashboards.all()
        if (layout := board.published)
    ]
