"""Builds a table's inbox items: who has to do what next."""

from collections.abc import Iterator

from apps.accounts.models import Role, User
from apps.questions.question_list import QuestionItem
from apps.questions.rules import why_cannot_answer
from apps.reviews.models import Submission
from apps.reviews.services import objection_to
from apps.workflow.models import InboxItem, Stage, TableStatus
from apps.workflow.registry import all_hooks
from apps.workflow.review_news import review_news
from apps.workflow.state import TableState
from seshat_engine.plurals import counted

_STAGES_WAITING_FOR_OWNER = {Stage.MAPPING, Stage.READY, Stage.REJECTED, Stage.REVOKED, Stage.APPROVED}


def refresh_inboxes(state: TableState, status: TableStatus) -> None:
    """Replaces the table's inbox items. One that is still due keeps its age, and is not e-mailed again."""
    items = list(_inbox_items(state, status))
    state.table.inbox_items.exclude(key__in=[item.key for item in items]).delete()
    changing = ["person", "role", "text", "url", "barred_ids"]
    InboxItem.objects.bulk_create(items, update_conflicts=True, unique_fields=["table", "key"], update_fields=changing)


def _inbox_items(state: TableState, status: TableStatus) -> Iterator[InboxItem]:
    table, kind = state.table, InboxItem.Kind
    of_apps = [item for app in all_hooks() for item in app.inbox_items(state)]
    # A warning that has an item of its own is not told twice.
    warnings = [one for one in status.warnings if not any(item.text.startswith(one) for item in of_apps)]
    if status.stage in _STAGES_WAITING_FOR_OWNER or warnings:
        text = " ".join([*warnings, status.blocker, status.next_action]).strip()
        url = table.get_absolute_url() if warnings else status.next_url
        owner = able_analyst(state, table.owner)
        yield InboxItem(table=table, key="draft", kind=kind.DRAFT, person=owner, role=Role.ANALYST, text=text, url=url)
    yield from review_news(state)
    if pending := state.rounds.pending:
        if status.stage == Stage.STALLED:
            yield InboxItem(
                table=table,
                key=f"stalled {pending.submission.pk}",
                kind=kind.STALLED,
                person=able_analyst(state, pending.submission.submitted_by, table.owner),
                role=Role.ANALYST,
                text=status.blocker,
                url=status.next_url,
            )
        for reviewer in (one for one in pending.awaited if not objection_to(one, state.rounds)):
            yield _review_item(pending.submission, reviewer)
    yield from of_apps
    undecided = {(subject.step, subject.name) for subject in state.draft.undecided}
    for item in state.questions.open_items:
        url = item.url
        if sent := item.sent_back:
            yield InboxItem(
                table=table,
                key=f"sent back {sent.pk}",
                kind=kind.QUESTION,
                person=able_analyst(state, table.owner),
                role=Role.ANALYST,
                text=f"{sent.answered_by} sent back {item.id}: {item.wording.text}",
                url=url,
            )
        elif is_ready_to_ask(item, undecided):
            assignee = item.question.assignee
            if assignee and (
                assignee.pk not in state.rounds.reader_ids or why_cannot_answer(item, assignee, state.rounds.editor_ids)
            ):
                assignee = None  # back to the role, or it would be in nobody's inbox
            yield InboxItem(
                table=table,
                key=f"{item.id} {item.subject} {item.owner} {assignee and assignee.pk}",
                kind=kind.QUESTION,
                person=assignee,
                role=item.owner,
                barred_ids=sorted(state.rounds.editor_ids) if item.is_ruling else [],
                text=f"{item.id} {item.wording.text}",
                url=next(filter(None, (app.ruling_url(item) for app in all_hooks() if item.is_ruling)), url),
            )


def _review_item(submission: Submission, reviewer: User) -> InboxItem:
    """The tables of a sitting give their items one key, under which an inbox shows only one."""
    key, sent = f"review {submission.pk}", f"revision {submission.revision.number}"
    if sitting := submission.sitting:
        key, sent = f"sitting {sitting.pk}", f"{counted(sitting.submissions.count(), 'table')} to review on one page"
    return InboxItem(
        table_id=submission.table_id,
        key=f"{key} {reviewer.pk}",
        kind=InboxItem.Kind.REVIEW,
        person=reviewer,
        text=f"{submission.signed_as} sent you {sent}.",
        url=submission.review_url,
    )


def able_analyst(state: TableState, *people: User) -> User | None:
    """The first who can still work on the table. With none, an item goes to every analyst who can."""
    return next((one for one in people if one.holds(Role.ANALYST) and one.pk in state.rounds.reader_ids), None)


def is_ready_to_ask(item: QuestionItem, undecided: set[tuple[int, str]]) -> bool:
    """False while the analyst has not decided the recommendation that is asked about, and may well change it."""
    if item.raised is None or item.question.is_referred or item.question.assignee_id or item.left_open:
        return True
    return not undecided & {(item.raised.step, item.raised.column or ""), (item.raised.step, "")}
