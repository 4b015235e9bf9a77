from collections.abc import Sequence

from apps.accounts.models import User
from apps.changes.services.queueing import queue_source_check
from apps.core.errors import Conflict
from apps.exports.services.exporting import queue_revocations
from apps.reviews import services as reviews
from apps.reviews.models import Submission
from apps.workflow.editing import edit_table


def submit(table_id: str, *, digest: str, reviewers: Sequence[User], actor: User) -> None:
    reviews.check_may_submit(actor)
    with edit_table(table_id) as state:
        if state.blockers:
            raise Conflict(f"The map is not ready. {' '.join(blocker.message for blocker in state.blockers[:5])}")
        if digest != state.digest:
            raise Conflict("The map, its answers or its data changed after you opened this page. Read it again.")
        reviews.submit(
            state.rounds, state.draft, state.bundle, content=state.content_hash, reviewers=reviewers, actor=actor
        )


def withdraw(table_id: str, *, digest: str, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.withdraw(state.rounds, digest=digest, actor=actor)


def hand_over(table_id: str, *, digest: str, leaving: User, taking: User, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.hand_over(state.rounds, digest=digest, leaving=leaving, taking=taking, actor=actor)


def approve(table_id: str, *, digest: str, comment: str, actor: User) -> None:
    with edit_table(table_id) as state:
        pending = reviews.round_to_review(state.rounds, digest=digest, actor=actor)
        if pending.submission.snapshot.is_destroyed:
            raise Conflict("Data destroyed: this map was tried on rows that are gone. It needs a new submission.")
        if opened := state.questions.open_items:
            raise Conflict(f"A newer profile opened {opened[0].id}. It needs an answer, and the map a new submission.")
        reviews.approve(state.rounds, digest=digest, comment=comment, actor=actor)
        queue_source_check(table_id)


def reject(table_id: str, *, digest: str, reason: str, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.reject(state.rounds, digest=digest, reason=reason, actor=actor)


def revoke(table_id: str, *, digest: str, reason: str, actor: User) -> None:
    with edit_table(table_id) as state:
        reviews.revoke(state.rounds, digest=digest, reason=reason, actor=actor)
        queue_revocations(table_id, actor=actor)


def remark(submission: Submission, *, step: int | None, column: str, text: str, actor: User) -> None:
    with edit_table(submission.table_id):
        reviews.remark(submission, step=step, column=column, text=text, actor=actor)
