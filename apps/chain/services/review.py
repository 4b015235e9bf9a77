"""Submitting, signing and revoking, for one table or for several in one sitting."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from apps.accounts.models import Role, User
from apps.changes.services.queueing import queue_source_check
from apps.changes.services.renaming import carry_renames
from apps.core.errors import Conflict, Refused
from apps.exports.services.exporting import queue_revocations
from apps.reviews import services as reviews
from apps.reviews.models import Ending, Sitting, Submission
from apps.reviews.rounds import Rounds
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.access import require_tables_open
from apps.workflow.editing import edit_table, edit_tables
from apps.workflow.joint_review import JointSubmission
from apps.workflow.links import review_together_url
from apps.workflow.reopening import logging_effects
from apps.workflow.state import TableState
from apps.workflow.table_warnings import data_obstacle
from seshat_engine.bundle import SealedBundle
from seshat_engine.maps.outcome import Blocker

_MOST_BLOCKERS = 5


def submit(table_id: str, *, digest: str, reviewers: Sequence[User], actor: User) -> None:
    reviews.check_may_submit(actor)
    with edit_table(table_id) as state:
        _require_ready([*state.lookup_blockers.values(), *state.blockers])
        if digest != state.digest:
            raise Conflict("The map, its answers or its data changed after you opened this page. Read it again.")
        if state.is_cleared:
            # `digest` is then the approved one, so only the page that shows the new bundle can submit that.
            again = f" To submit it on new data, open {review_together_url([table_id])}."
            raise Conflict(f"This map is approved already.{again if state.has_lost_pinned_data else ''}")
        _submit(state, state.bundle, None, reviewers, actor)


def submit_together(table_ids: Sequence[str], *, digest: str, reviewers: Sequence[User], actor: User) -> Sitting:
    """Submits these tables and what they look up, as far as they need an approval: all of them, or none."""
    reviews.check_may_submit(actor)
    require_tables_open(actor, table_ids)
    with edit_tables(JointSubmission(table_ids).reached, even_if_archived=True) as locked:
        joint = JointSubmission(table_ids)
        if not joint.states:
            raise Conflict("There is nothing to submit: each of these tables is approved, or waiting for review.")
        for table_id, blockers in joint.blockers.items():
            with _naming(table_id):
                _require_ready(blockers)
        if digest != joint.digest or joint.reached.keys() - locked.keys():
            raise Conflict("A map, an answer or the data changed after you opened this page. Read it again.")
        sitting = Sitting.objects.create()
        for state in joint.states:
            if state.rounds.pending:
                reviews.end(state.rounds.pending, Ending.Kind.WITHDRAWN, actor=actor)
            with _naming(state.table.pk):
                _submit(state, joint.bundles[state.table.pk], sitting, reviewers, actor)
        return sitting


def withdraw(table_id: str, *, digest: str, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.withdraw(state.rounds, digest=digest, actor=actor)


def withdraw_together(sitting: Sitting, *, digests: Collection[str], actor: User) -> None:
    actor.require(Role.ANALYST, to="withdraw a submission")
    with _editing(sitting, digests, actor) as shown:
        for submission in shown:
            reviews.withdraw(Rounds(submission.table), digest=submission.digest, actor=actor)


def hand_over(table_id: str, *, digest: str, leaving: User, taking: User, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.hand_over(state.rounds, digest=digest, leaving=leaving, taking=taking, actor=actor)


def hand_over_together(sitting: Sitting, *, digests: Collection[str], leaving: User, taking: User, actor: User) -> None:
    """Hands over those of the tables that wait for `leaving`."""
    with _editing(sitting, digests, actor) as shown:
        all_rounds = [Rounds(submission.table) for submission in shown]
        theirs = [(rounds, one) for rounds in all_rounds if (one := rounds.pending) and leaving in one.awaited]
        if not theirs:
            raise Conflict(f"None of these tables is waiting for {leaving}.")
        for rounds, pending in theirs:
            with _naming(rounds.table.pk):
                digest = pending.submission.digest
                reviews.hand_over(rounds, digest=digest, leaving=leaving, taking=taking, actor=actor)


def approve(table_id: str, *, digest: str, comment: str, actor: User) -> None:
    with edit_table(table_id) as state, logging_effects([table_id], actor=actor):
        _approve(state, digest, comment, actor)


def approve_together(sitting: Sitting, *, digests: Collection[str], comment: str, actor: User) -> None:
    """Signs each of these digests, in dependency order: all of them, or none."""
    actor.require(*REVIEWER_ROLES, to="review a map")
    with _editing(sitting, digests, actor) as shown, logging_effects([one.table_id for one in shown], actor=actor):
        for submission in shown:
            with _naming(submission.table_id):
                _approve(TableState(submission.table), submission.digest, comment, actor)


def reject(table_id: str, *, digest: str, reason: str, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.reject(state.rounds, digest=digest, reason=reason, actor=actor)


def reject_one(sitting: Sitting, *, digest: str, reason: str, actor: User) -> None:
    """The sitting's tables that look it up are withdrawn with it. The others go on waiting."""
    actor.require(*REVIEWER_ROLES, to="review a map")
    with _editing(sitting, [digest], actor) as [submission]:
        reviews.reject(Rounds(submission.table), digest=digest, reason=reason, actor=actor)


def revoke(table_id: str, *, digest: str, reason: str, actor: User) -> None:
    """Revokes this approval, and each that relies on it."""
    with edit_table(table_id, even_if_archived=True) as state:
        reviews.revoke(state.rounds, digest=digest, reason=reason, actor=actor)
        for revoked_id in (table_id, *reviews.revoke_relying(table_id, reason=reason, actor=actor)):
            queue_revocations(revoked_id, actor=actor)


def remark(submission: Submission, *, step: int | None, column: str, text: str, actor: User) -> None:
    with edit_table(submission.table_id):
        reviews.remark(submission, step=step, column=column, text=text, actor=actor)


def _require_ready(blockers: Sequence[Blocker]) -> None:
    if blockers:
        raise Conflict(f"The map is not ready. {' '.join(one.message for one in blockers[:_MOST_BLOCKERS])}")


def _submit(
    state: TableState, bundle: SealedBundle, sitting: Sitting | None, reviewers: Sequence[User], actor: User
) -> None:
    state.table.require_not_archived()
    reviews.submit(
        Rounds(state.table),
        state.draft,
        bundle,
        content=state.content_hash,
        snapshots={pk: rows for pk, other in state.looked_up.items() if (rows := other.draft.run.snapshot)},
        sitting=sitting,
        reviewers=reviewers,
        actor=actor,
    )


def _approve(state: TableState, digest: str, comment: str, actor: User) -> None:
    pending = reviews.round_to_review(state.rounds, digest=digest, actor=actor)
    if obstacle := data_obstacle(state, pending):
        raise Conflict(obstacle)
    reviews.approve(state.rounds, digest=digest, comment=comment, actor=actor)
    carry_renames(state.table)
    queue_source_check(state.table.pk)


@contextmanager
def _editing(sitting: Sitting, digests: Collection[str], actor: User) -> Iterator[list[Submission]]:
    """Locks the tables of the sitting that have these digests, and gives their submissions if all are still waiting."""
    shown = list(sitting.submissions.filter(digest__in=digests).defer("bundle_text"))
    if not shown or len(shown) != len(set(digests)):
        raise Conflict("That is not what this review holds. Read the page again, then decide.")
    require_tables_open(actor, [submission.table_id for submission in shown])
    with edit_tables([submission.table_id for submission in shown]) as states:
        for submission in shown:
            pending = states[submission.table_id].rounds.pending
            if pending is None or pending.submission != submission:
                raise Conflict(f"{submission.table_id} was decided, withdrawn or changed after you opened this page.")
        yield shown


@contextmanager
def _naming(table_id: str) -> Iterator[None]:
    """Makes a refusal say which table it is about."""
    try:
        yield
    except Refused as refusal:
        raise type(refusal)(f"{table_id}: {refusal}") from None
