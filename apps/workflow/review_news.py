"""Inbox items that tell people what happened to their review. Each stays until read, or the next submission."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.reviews.models import Remark, Submission
from apps.reviews.rounds import Round
from apps.reviews.summary import how_it_ended, why_reopened
from apps.workflow.models import InboxItem
from apps.workflow.state import TableState


def review_news(state: TableState) -> Iterator[InboxItem]:
    if state.rounds.all:
        latest = state.rounds.all[0].submission
        yield from _endings(state, latest)
        yield from _comments(state, latest)
        yield from _reopening(state, latest)


def unread_news(person: User, rounds: Iterable[Round]) -> list[InboxItem]:
    """What a page that shows these rounds lets the person read."""
    urls = tuple(_url(one.submission) for one in rounds)
    news = InboxItem.objects.of(person).filter(kind=InboxItem.Kind.NEWS) if urls else ()
    return [item for item in news if item.url.startswith(urls)]


def _endings(state: TableState, latest: Submission) -> Iterator[InboxItem]:
    for one in state.rounds.all:
        if (ending := one.ending) and one.was_refused and ending.created_at > latest.created_at:
            people = {_submitter_id(state, one.submission), _submitter_id(state, latest)} - {ending.ended_by_id}
            text = f"{how_it_ended(one)} {ending.reason}"
            yield from _items(state, people, f"ending {ending.pk}", text, _url(one.submission), ending.created_at)


def _reopening(state: TableState, latest: Submission) -> Iterator[InboxItem]:
    if (standing := state.rounds.standing) and standing.submission == latest and state.rounds.reopened_by:
        people, text = [_submitter_id(state, latest)], why_reopened(state.rounds)
        yield from _items(state, people, f"reopened {latest.pk}", text, _url(latest), timezone.now())


def _comments(state: TableState, latest: Submission) -> Iterator[InboxItem]:
    """A comment goes to the submitter, and to whoever commented on that round before. A reply deals with it."""
    by_round = defaultdict(list)
    for remark in Remark.objects.filter(submission__table=state.table).select_related("author"):
        by_round[remark.submission_id].append(remark)
    for submission in (one.submission for one in state.rounds.all):
        remarks = by_round[submission.pk]
        last_words = {remark.author_id: remark.pk for remark in remarks}
        for remark in (one for one in remarks if one.created_at > latest.created_at):
            everyone = {_submitter_id(state, submission), *last_words}
            people = {person_id for person_id in everyone if last_words.get(person_id, 0) < remark.pk}
            text = f"{remark.author} commented on revision {submission.revision.number}: {remark.text}"
            url = f"{_url(submission)}#comments"
            yield from _items(state, people, f"comment {remark.pk}", text, url, remark.created_at)


def _submitter_id(state: TableState, submission: Submission) -> int:
    """The table's owner stands in for a submitter who can no longer open it."""
    submitter_id = submission.submitted_by_id
    return submitter_id if submitter_id in state.rounds.reader_ids else state.table.owner_id


def _url(submission: Submission) -> str:
    return reverse("review:round", args=[submission.table_id, submission.pk])


def _items(
    state: TableState, person_ids: Iterable[int | None], key: str, text: str, url: str, at: datetime
) -> Iterator[InboxItem]:
    for person_id in sorted(state.rounds.reader_ids.intersection(person_ids)):
        yield InboxItem(
            table=state.table,
            key=f"{key} {person_id}",
            kind=InboxItem.Kind.NEWS,
            person_id=person_id,
            text=text,
            url=url,
            created_at=at,
        )
