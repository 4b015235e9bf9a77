"""Says in words where a table's review stands, for its status, its gate and an exported draft."""

from collections.abc import Iterator

from django.utils import timezone

from apps.reviews.models import Ending
from apps.reviews.rounds import Round, Rounds
from apps.reviews.services import objection_to

_ENDED: dict[str, str] = {
    Ending.Kind.REJECTED: "rejected",
    Ending.Kind.WITHDRAWN: "withdrew the submission of",
    Ending.Kind.OVERTAKEN: "withdrew the submission of",
    Ending.Kind.REVOKED: "revoked the approval of",
}


def review_summary(rounds: Rounds, content: str) -> str:
    """Why the map with this content is not approved. It leaves out reasons, which are not written for export."""
    if pending := rounds.pending:
        return " ".join(reviewer_obstacles(rounds)) or f"Waiting for {' and '.join(map(str, pending.awaited))}."
    if not rounds.all:
        return "The map has not been submitted for review."
    last = rounds.all[0]
    if last.submission.content == content:
        return f"{how_it_ended(last)} The map needs a new submission."
    return f"{how_it_ended(last)} The map, a decision or an answer has changed, so it needs a new submission."


def how_it_ended(ended: Round) -> str:
    revision, ending = ended.submission.revision, ended.ending
    if ending is None:
        return f"{revision} was approved."
    day = timezone.localdate(ending.created_at)
    return f"{ending.signed_as or 'A change'} {_ENDED[ending.kind]} revision {revision.number} on {day}."


def reviewer_obstacles(rounds: Rounds) -> Iterator[str]:
    """Why the waiting submission cannot be approved by the people whom it names, and what to do."""
    if (pending := rounds.pending) is None:
        return
    for reviewer in pending.awaited:
        if objection := objection_to(reviewer, rounds):
            yield f"{objection} Hand the review to someone else."
    for approval in pending.approvals:
        if approval.reviewer_id in rounds.editor_ids:
            yield f"{approval.signed_as} now counts as an editor. Withdraw the map, and submit it without them."
