"""What a review page offers: reviewers to name, links to fix blockers, and topics to comment on."""

from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass

from django.urls import reverse

from apps.accounts.models import User
from apps.chain.pages.steps.links import step_url
from apps.mapping.models import Revision
from apps.questions.links import question_url
from apps.reviews import services as reviews
from apps.reviews.rounds import Rounds
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Table
from apps.workflow.links import Link
from apps.workflow.reopening import reopened_by_approving
from apps.workflow.state import TableState
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker
from seshat_engine.plurals import counted

STEP_TITLES = {step.number: f"Step {step.number}, {step.title}" for step in STEPS}


@dataclass(frozen=True)
class Candidates:
    eligible: list[User]
    objections: list[str]  # why each other person with a reviewer's role is not eligible


@dataclass(frozen=True)
class CommentTopic:
    title: str
    step: int | None = None
    column: str = ""


@dataclass(frozen=True)
class AffectedTables:
    names: list[str]
    closed_count: int  # of the others, which the reader may not open

    def __bool__(self) -> bool:
        return bool(self.names or self.closed_count)


def candidates(tables: Sequence[Rounds], *, submitter: User | None = None, seated: Container[User] = ()) -> Candidates:
    """Who else can review all of these tables."""
    eligible, objections = [], []
    for person in (one for one in User.objects.holding(*REVIEWER_ROLES) if one not in seated):
        found = ((rounds, reviews.objection_to(person, rounds, submitter=submitter)) for rounds in tables)
        if first := next(((rounds.table, objection) for rounds, objection in found if objection), None):
            objections.append(f"{first[0]}: {first[1]}" if len(tables) > 1 else first[1])
        else:
            eligible.append(person)
    return Candidates(eligible, objections)


def reopened(revisions: Collection[Revision], person: User) -> AffectedTables:
    """The other tables that approving these revisions would reopen."""
    return as_known_to(person, reopened_by_approving(revisions) if revisions else [])


def as_known_to(person: User, table_ids: Collection[str]) -> AffectedTables:
    names = (
        list(Table.objects.open_to(person).filter(pk__in=table_ids).values_list("pk", flat=True)) if table_ids else []
    )
    return AffectedTables(names, len(table_ids) - len(names))


def joint_blocker_links(state: TableState, blockers: Sequence[Blocker]) -> list[Link]:
    if not blockers or blockers[0].code not in ("not_profiled", "awaiting_review"):
        return blocker_links(state) if blockers else []
    pending = state.rounds.pending
    return [Link(blockers[0].message, pending.submission.review_url if pending else state.table.get_absolute_url())]


def blocker_links(state: TableState) -> list[Link]:
    """Each blocker of a submission, as a link to the page where it can be fixed."""
    table_id, links = state.table.pk, []
    undecided = {blocker.step for blocker in state.blockers if blocker.code == "undecided"}
    # Not listed one by one: deciding the step answers them, and a wide table has hundreds.
    with_step = {
        item.id: item.raised.step
        for item in state.questions.open_items
        if item.raised and item.is_settled_in_a_step and item.raised.step in undecided
    }
    answered_by = Counter(with_step.values())
    for blocker in state.blockers:
        if blocker.step and blocker.code == "undecided":
            count = answered_by[blocker.step]
            note = f"Deciding answers {counted(count, 'question')}" if count else ""
            links.append(Link(f"{STEP_TITLES[blocker.step]}: undecided", step_url(table_id, blocker.step), note=note))
        elif blocker.step:
            url = step_url(table_id, blocker.step, blocker.column)
            links.append(Link(blocker.message, url, note=STEP_TITLES[blocker.step]))
        elif blocker.code in ("not_profiled", "data_destroyed"):
            links.append(Link(blocker.message, reverse("sources:table", args=[table_id])))
        elif blocker.code == "not_tried":
            links.append(Link(blocker.message, ""))
        elif blocker.code != "open_question":
            links.append(Link(blocker.message, reverse("reuse:start", args=[table_id]), note="Import a mended map"))
    return links + [
        Link(f"{item.id} {item.wording.text}", question_url(table_id, item.id), note=f"For: {item.awaited_role.label}")
        for item in state.questions.open_items
        if item.id not in with_step
    ]


def topics(source_map: SourceMap) -> dict[str, CommentTopic]:
    """What a comment can be about. Columns are keyed by position, since a form can alter a name."""
    return {
        "map": CommentTopic("The whole map"),
        **{f"step-{number}": CommentTopic(title, step=number) for number, title in STEP_TITLES.items()},
        **{
            f"column-{n}": CommentTopic(one.source_name, column=one.source_name)
            for n, one in enumerate(source_map.columns)
        },
    }
