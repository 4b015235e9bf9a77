from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from ninja import Query, Router, Schema

from apps.accounts.http import Request
from apps.core.pagination import Pagination
from apps.feeds.feed import Feed
from apps.feeds.history import DeliveryHistory, DeliveryLine
from apps.feeds.lateness import Lateness
from apps.feeds.missing_data import MissingData
from apps.feeds.models import FeedFinding
from apps.workflow.state import state_of

router = Router()

FeedVerdict = Literal["breaking", "unusual", "pending", "not taken in", "routine", "no data"]


class FindingOut(Schema):
    kind: str
    level: str
    status: str
    message: str
    columns: list[str]
    rows: int | None
    amount: Decimal | None


class DeliveryOut(Schema):
    number: int
    at: datetime
    sent_by: str | None
    mode: str
    files: list[str]
    rows: int | None
    headline: str
    total: Decimal | None
    days_late: int
    status: str
    verdict: str
    findings: list[FindingOut]


class FeedOut(Schema):
    verdict: FeedVerdict
    open_findings: list[FindingOut]
    expected: str | None
    due_on: date | None
    late: bool
    count: int
    items: list[DeliveryOut]


@router.get("/{slug:table_id}/deliveries", response=FeedOut)
def list_deliveries(request: Request, table_id: str, paging: Query[Pagination.Input]) -> FeedOut:
    state = state_of(table_id)
    feed, lateness = Feed(state), Lateness(state.table)
    history = DeliveryHistory(feed, lateness)
    return FeedOut(
        verdict=_overall(feed),
        open_findings=[_finding(one) for one in feed.shown_findings],
        expected=lateness.expectation.frequency if lateness.expectation else None,
        due_on=lateness.due_on,
        late=lateness.is_late,
        count=len(history),
        items=[_delivery(line) for line in history[paging.offset : paging.offset + paging.limit]],
    )


def _overall(feed: Feed) -> FeedVerdict:
    """`pending` comes first, so that a script which waits for it to pass reads the verdict on what it has sent."""
    if feed.due or any(job.kind == "profile" for job in feed.state.unfinished_jobs):
        return "pending"
    if MissingData(feed.state.table):
        return "not taken in"
    if feed.shown_findings:
        return "breaking" if feed.breaking else "unusual"
    return "routine" if feed.latest and not feed.state.is_destroyed else "no data"


def _delivery(line: DeliveryLine) -> DeliveryOut:
    return DeliveryOut(
        number=line.number,
        at=line.at,
        sent_by=line.sent_by.username if line.sent_by else None,
        mode=line.delivery.mode if line.delivery else "warehouse",
        files=line.files,
        rows=line.rows,
        headline=line.headline,
        total=line.total,
        days_late=line.days_late,
        status=line.status,
        verdict=line.level,
        findings=[_finding(one) for one in line.findings],
    )


def _finding(finding: FeedFinding) -> FindingOut:
    shown = finding.found.model_dump(include={"kind", "level", "message", "columns", "rows", "amount"})
    return FindingOut(status=finding.status, **shown)
