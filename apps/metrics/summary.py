"""The figures that answer a table's business questions, for its overview and the pages of its map."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from apps.metrics.labels import MetricNumber
from apps.metrics.models import Purpose
from apps.metrics.services import values
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.reviews.models import Submission
from apps.sources.models import Table
from apps.workflow.state import TableState


def earlier_approval(state: TableState) -> Submission | None:
    """The approval that the one in force replaced."""
    approved = state.rounds.in_force
    earlier = state.rounds.before(approved.submission) if approved else []
    return next((one.submission for one in earlier if one.was_approved), None)


@dataclass(frozen=True)
class BusinessQuestion:
    """A question that the table is meant to answer, and the best figure that there is for it."""

    purpose: Purpose
    number: MetricNumber | None = None
    dry_run_total: Decimal | None = None  # the total of `column` in the dry run of the current map
    column: str = ""
    fault: str = ""  # why the dry run has no total for it


def business_questions(
    state: TableState, metrics: TableMetrics, purposes: Sequence[Purpose], numbers: Sequence[MetricNumber]
) -> list[BusinessQuestion]:
    by_id = {number.metric.key: number for number in numbers}
    outcome = state.outcome if purposes and state.is_profiled else None
    # A value that fails its cast is summed as nothing, so that column's total would be wrong.
    faults = {one.silver_name: one.message for one in outcome.blockers if one.code == "cast_failure"} if outcome else {}
    sums = {name: total for name, total in outcome.sums.items() if name not in faults} if outcome else {}
    columns = [_summed_column(metrics, purpose) for purpose in purposes]
    return [
        BusinessQuestion(purpose, by_id.get(str(purpose.metric_id)), sums.get(column), column, faults.get(column, ""))
        for purpose, column in zip(purposes, columns, strict=True)
    ]


def headline_question(state: TableState) -> BusinessQuestion | None:
    """The first question with its figure. It never waits for the worker, so any page can afford it."""
    first = state.table.purposes.first()
    if first is None:
        return None
    metrics = metrics_of(state)
    metric = metrics.catalog.current.get(str(first.metric_id)) if first.metric_id and metrics.approved else None
    numbers = metrics.numbers([metric], fetch=partial(values.ask, wait_seconds=0)) if metric else []
    return business_questions(state, metrics, [first], numbers)[0]


def headline_column(table: Table) -> str:
    """The measure whose total in a dry run answers the first question, or nothing."""
    first = table.purposes.first()
    return _summed_column(TableMetrics(table, None), first) if first else ""


def _summed_column(metrics: TableMetrics, purpose: Purpose) -> str:
    """The column whose dry-run total answers the question. That can replace a metric only if it is a plain sum."""
    if not purpose.metric_id or str(purpose.metric_id) not in metrics.catalog.current:
        return purpose.column
    formula = metrics.catalog.formula(str(purpose.metric_id))
    is_plain = (
        formula.is_additive and formula.top.aggregation == "sum" and not (formula.clauses or formula.top.flip_sign)
    )
    return (formula.top.column or "") if is_plain else purpose.column
