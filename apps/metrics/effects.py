"""Numbers before and after: of a proposed change to a definition, or of a newly approved map."""

from dataclasses import dataclass, replace
from decimal import Decimal

from apps.metrics.approved_data import ApprovedData
from apps.metrics.catalog import Catalog
from apps.metrics.looked_up_data import looked_up_by
from apps.metrics.models import Version
from apps.metrics.services import values
from apps.metrics.table_metrics import TableMetrics
from apps.reviews.models import Submission
from seshat_engine.fingerprints import fingerprint
from seshat_engine.metrics.comparison import EXACT
from seshat_engine.metrics.results import Query

_PERIODS_SHOWN = 3


@dataclass(frozen=True)
class FigureChange:
    name: str
    before: Decimal | None
    after: Decimal | None

    @property
    def difference(self) -> Decimal | None:
        return None if self.before is None or self.after is None else EXACT.subtract(self.after, self.before)


@dataclass(frozen=True)
class MetricEffect:
    metric: Version
    before: values.QueryState
    after: values.QueryState
    are_percent: tuple[bool, bool]  # before and after

    @property
    def changes(self) -> list[FigureChange]:
        """The last three months that are complete on both sides, then the total."""
        sides = [self.before.result, self.after.result]
        months = [{one.name: one.value for one in side.complete_periods} if side else {} for side in sides]
        shared = [name for name in months[1] or months[0] if all(name in side for side in months if side)]
        changes = [FigureChange(name, months[0].get(name), months[1].get(name)) for name in shared[-_PERIODS_SHOWN:]]
        return [*changes, FigureChange("Total", *(side.total.value if side else None for side in sides))]


@dataclass(frozen=True)
class ChangePreview:
    effects: list[MetricEffect]
    fingerprint: str  # of all that the figures depend on

    @property
    def answers(self) -> list[values.QueryState]:
        return [answer for effect in self.effects for answer in (effect.before, effect.after)]

    @property
    def unfinished(self) -> values.QueryState | None:
        return next((answer for answer in self.answers if answer.is_pending or answer.job), None)


def preview(metrics: TableMetrics, proposal: Version) -> ChangePreview:
    """What the proposal would do to each metric that depends on it."""
    before, after = metrics.catalog, Catalog(metrics.table, assumed=proposal)
    touched = [one.key for one in (proposal, *before.dependents(proposal.key)) if one.kind == "metric"]
    affected = [before.current[key] for key in touched if key in before.current and key in after.current]
    return _compared(affected, (metrics.data, before), (metrics.data, after), proposal.pk)


def preview_approval(metrics: TableMetrics, earlier: Submission) -> ChangePreview:
    """Both maps run on the same snapshot, so the difference is the map's alone."""
    old = replace(metrics.data, submission=earlier, looked_up=looked_up_by(earlier, metrics.data.looked_up_ids))
    return _compared(metrics.catalog.metrics, (old, metrics.catalog), (metrics.data, metrics.catalog), earlier.pk)


def _compared(
    metrics: list[Version], before: tuple[ApprovedData, Catalog], after: tuple[ApprovedData, Catalog], cause: int
) -> ChangePreview:
    answers, keys, percents = [], [], []
    for data, catalog in (before, after):
        queries = [Query.overall(catalog.formula(metric.key)) for metric in metrics]
        answers.append(values.ask(data, queries))
        percents.append([query.formula.is_percent for query in queries])
        keys += [values.key_of(data, query) for query in queries]
    rows = zip(metrics, answers[0], answers[1], zip(percents[0], percents[1], strict=True), strict=True)
    return ChangePreview([MetricEffect(*row) for row in rows], fingerprint([cause, keys]))
