"""Warnings and inbox items about data that breaks the map, is unusual, is late or has not been judged."""

from collections.abc import Collection, Iterator

from django.urls import reverse
from django.utils.formats import date_format

from apps.accounts.models import Role
from apps.feeds import services
from apps.feeds.feed import Feed
from apps.feeds.lateness import Lateness
from apps.feeds.missing_data import MissingData
from apps.feeds.models import FeedFinding
from apps.workflow.inbox import able_analyst
from apps.workflow.models import InboxItem
from apps.workflow.registry import Hooks
from apps.workflow.state import TableState
from seshat_engine.plurals import join_names

_UNUSUAL = "New data is unusual."
_NOT_JUDGED = "The newest data has not been judged."


def _breaks(feed: Feed) -> str:
    return f"A newer snapshot breaks the {'approved' if feed.map.submission else 'draft'} map."


def _warnings(state: TableState) -> Iterator[str]:
    feed = Feed(state)
    if feed.breaking:
        yield _breaks(feed)
    if feed.unusual:
        yield _UNUSUAL
    yield from (item.text for item in overdue_items(feed))


def overdue_items(feed: Feed) -> Iterator[InboxItem]:
    state, lateness = feed.state, Lateness(feed.state.table)
    if lateness.is_late and (due := lateness.due_on):
        yield _for_owner(state, f"late {due}", f"Data is late: it was due on {date_format(due, 'j M Y')}.")
    missing = MissingData(state.table)
    for delivery in missing.unread:
        text = f"Delivery {delivery.number} could not be read, so the table lacks its rows."
        yield _for_owner(state, f"unread {delivery.pk}", text)
    if missing.stopped_job:
        yield _for_owner(
            state, f"stopped {missing.stopped_job.pk}", "The last change of the deliveries was not taken in."
        )
    if feed.job and feed.is_stopped and feed.is_pending:
        yield _for_owner(state, f"unjudged {feed.job.pk}", _NOT_JUDGED)


def _inbox_items(state: TableState) -> Iterator[InboxItem]:
    """One item for each arrival that has open findings, so each is mailed once, however much comes after it."""
    feed = Feed(state)
    yield from overdue_items(feed)
    for judgement_id, gravest in {one.raised_in_id: one for one in reversed(feed.shown_findings)}.items():
        lead = _breaks(feed) if gravest.level == "breaking" else _UNUSUAL
        yield _for_owner(state, f"findings {judgement_id}", f"{lead} {gravest}")
    # While something breaks, the data is likely to go, so nobody is asked to accept it.
    if feed.unusual and feed.map.submission and not feed.breaking:
        item = _for_owner(state, f"accept {feed.unusual[-1].raised_in_id}", f"{_UNUSUAL} Accept it if it is right.")
        item.person, item.role = None, Role.DATA_OWNER
        item.barred_ids = sorted({state.table.owner_id, *services.sender_ids(state.table, feed.unusual)})
        yield item


def _for_owner(state: TableState, key: str, text: str) -> InboxItem:
    table = state.table
    return InboxItem(
        table=table,
        key=key,
        kind=InboxItem.Kind.FEED,
        person=able_analyst(state, table.owner),
        role=Role.ANALYST,
        text=text,
        url=reverse("feeds:deliveries", args=[table.pk]),
    )


def _for_readers(table_ids: Collection[str]) -> Iterator[str]:
    if doubted := FeedFinding.objects.open().filter(table__in=table_ids).table_ids():
        yield f"The newest data of {join_names(doubted)} has open findings, so these numbers may mislead."


HOOKS = Hooks(
    inbox_items=_inbox_items, warnings=_warnings, after_change=services.follow_change, data_warnings=_for_readers
)
