from datetime import date
from decimal import Decimal
from typing import Annotated
from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Query as QueryParameter
from ninja import Router, Schema, Status
from pydantic import Field, PlainSerializer

from apps.accounts.http import Request
from apps.core.errors import Conflict
from apps.metrics.labels import Label
from apps.metrics.models import Definition, Version
from apps.metrics.services import definitions, values
from apps.metrics.services.definitions import DefinitionDetails
from apps.metrics.table_metrics import metrics_of
from apps.workflow.api import Started, stored_in
from apps.workflow.state import state_of, table_or_404
from seshat_engine.metrics.definitions import Aggregation, MeasureTerm, MetricFormula
from seshat_engine.metrics.fields import MOST_BREAKDOWNS
from seshat_engine.metrics.periods import Period, Span
from seshat_engine.metrics.results import BreakdownMember, MetricGrid, Query, Result
from seshat_engine.record import added_later

router = Router()

_PATIENCE_SECONDS = 5
_Column = Annotated[str, Field(max_length=63)]  # PostgreSQL's longest name
_Amount = Annotated[Decimal, PlainSerializer(lambda amount: f"{amount:f}", str)]


class NewMetric(Schema):
    name: Annotated[str, stored_in(Version, "name")]
    aggregation: Aggregation
    column: _Column | None = None
    time_column: _Column | None = None
    description: Annotated[str, stored_in(Version, "description")] = ""


class PeriodValue(Schema):
    start: date
    value: _Amount | None
    complete: bool
    label: Label


class OtherValues(Schema):
    others: int = Field(description="How many of a breakdown's values are taken together, to keep the grid small.")


class CellValue(Schema):
    start: date | None = Field(description="Of its period. Null for rows with no date.")
    by: list[str | OtherValues | None] = Field(description="Its value in each breakdown. Null is the unknown.")
    value: _Amount | None
    rows: int


class Values(Schema):
    label: Label
    total: _Amount | None
    first_day: date | None = Field(description="Of the total.")
    last_day: date | None = Field(description="Of the total.")
    rows: int = Field(description="In the total.")
    rows_left_out: int = Field(description="A ratio or an average leaves out the rows of an unfinished last period.")
    periods: list[PeriodValue]
    snapshot: str
    revision: int
    newest_snapshot: str = Field(description="Differs from `snapshot` if the approved map does not run on it.")
    warning: str = Field(description="Empty, unless the newest data is amiss or a repeated amount is added up.")
    cells: list[CellValue] | None = added_later(None)  # only with `by`
    looked_up: dict[str, str] | None = added_later(None)  # each table's snapshot, if the map has lookups


@router.post("/tables/{slug:table_id}/metrics", response={201: Started})
def define_metric(request: Request, table_id: str, body: NewMetric) -> Status[Started]:
    formula = MetricFormula(
        top=MeasureTerm(aggregation=body.aggregation, column=body.column), time_column=body.time_column
    )
    details = DefinitionDetails(body.name, request.user, body.description)
    metric = definitions.define_metric(table_or_404(table_id).pk, formula, details, actor=request.user)
    job = values.queue(metrics_of(state_of(table_id)).data, [Query.overall(formula)])
    return Status(201, Started(id=metric.key, job=job.pk))


@router.get("/metrics/{uuid:metric_id}/values", response={200: Values, 202: Started})
def metric_values(
    request: Request,
    metric_id: UUID,
    period: Period = "month",
    by: Annotated[list[_Column], QueryParameter(max_length=MOST_BREAKDOWNS)] = [],  # noqa: B006
) -> Status[Values | Started]:
    """202 while a worker is still at it: wait for the job, then ask again. Each `by` is a column to break down by."""
    metrics = metrics_of(state_of(get_object_or_404(Definition, pk=metric_id).table_id))
    metric = metrics.catalog.current.get(str(metric_id))
    if metric is None or metric.kind != "metric":
        raise Http404
    overall = Query.overall(metrics.catalog.formula(metric.key))
    metrics.data.fields.require_breakdowns(by)
    wanted = overall
    if by or overall.period not in (period, None):
        wanted = Query(formula=overall.formula, period=period if overall.period else None, by=by)
    answers = values.ask(metrics.data, [wanted, overall], wait_seconds=_PATIENCE_SECONDS)
    for answer in answers:
        if answer.error:
            values.try_again(metrics.data)
            raise Conflict(metrics.warning if metrics.data.faults else answer.error)
        if answer.job:
            return Status(202, Started(id=metric.key, job=answer.job.pk))
    if (result := answers[0].result) is None:
        raise Conflict("A newer snapshot has just arrived. Ask again.")
    (number,) = metrics.numbers([metric], fetch=values.stored)
    periods = [
        PeriodValue(
            start=one.start,
            value=one.value,
            complete=one.complete,
            label=number.label_status_of([Span(one.start, one.end)]).label,
        )
        for one in result.periods
    ]
    days = result.total_days
    return Status(
        200,
        Values(
            label=number.label_status_of([result.days]).label,
            total=result.total.value,
            first_day=days.start if days else None,
            last_day=days.end if days else None,
            rows=result.total.rows,
            rows_left_out=result.rows_left_out,
            periods=periods,
            snapshot=metrics.data.snapshot.fingerprint,
            revision=metrics.data.submission.revision.number,
            newest_snapshot=(metrics.newest or metrics.data).snapshot.fingerprint,
            warning=f"{metrics.download_warning} {number.overcounting}".strip(),
            looked_up=metrics.data.looked_up_fingerprints or None,
            cells=_cells(result, result.grid) if result.grid else None,
        ),
    )


def _cells(result: Result, grid: MetricGrid) -> list[CellValue]:
    breakdowns = [(place, axis) for place, axis in enumerate(grid.axes) if not axis.is_time]
    return [
        CellValue(
            start=period.start if (period := result.period_of(cell)) else None,
            by=[_member(axis.members[cell.at[place] or 0]) for place, axis in breakdowns],
            value=cell.value,
            rows=cell.rows,
        )
        for cell in grid.innermost
    ]


def _member(member: BreakdownMember) -> str | OtherValues | None:
    if member.kind == "other":
        return OtherValues(others=member.value_count)
    return member.label if member.kind == "value" else None
