"""Says in words where a table's review stands, for its status, its gate and an exported draft."""

from collections.abc import Iterator

from django.utils import timezone

from apps.mapping.models import Revision
from apps.reviews.models import Ending, has_same_rules
from apps.reviews.rounds import PinFault, Round, Rounds, describe_pins
from apps.reviews.services import objection_to
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.reliance import Reliance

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
    if last == rounds.standing and rounds.reopened_by:
        return why_reopened(rounds)
    if last.submission.content == content:
        return f"{how_it_ended(last)} The map needs a new submission."
    return f"{how_it_ended(last)} The map, a decision or an answer has changed, so it needs a new submission."


def how_it_ended(ended: Round) -> str:
    revision, ending = ended.submission.revision, ended.ending
    if ending is None:
        return f"{revision} was approved."
    day = timezone.localdate(ending.created_at)
    return f"{ending.signed_as or 'A change'} {_ENDED[ending.kind]} revision {revision.number} on {day}."


def why_reopened(rounds: Rounds) -> str:
    """Why the standing approval is not in force, and what to do. Empty if it is, or there is none."""
    if not rounds.reopened_by:
        return ""
    if all(loose.fault == PinFault.REOPENED for loose in rounds.reopened_by):
        step = "This approval holds again once that is approved."
    else:
        step = "Check this map, and submit it again."
    return f"Reopened: {describe_pins(rounds.reopened_by)} {step}"


def lookup_blocker(table_id: str, other: Rounds, tried: Revision, need: Reliance) -> Blocker | None:
    """Why a map that was tried on this revision of another table cannot pin that table's approval."""
    signed = other.in_force.submission if other.in_force else None
    if signed is None:
        cause = "is waiting for review" if other.pending else "has no approval in force"
    elif not has_same_rules(signed.revision, tried, need):
        cause = "has been edited since its approval, in rules that this map relies on"
    elif any(pin.other.table_id == table_id for pin in signed.pinned):
        cause = f"was approved with a lookup of {table_id}"
    else:
        return None
    message = f"It looks up {other.table}, which {cause}. Have {other.table} approved first, or submit them together."
    return Blocker(code="lookup_not_approved", message=message)


def reviewer_obstacles(rounds: Rounds) -> Iterator[str]:
    """Why the waiting submission cannot be approved by the people whom it names, and what to do."""
    if (pending := rounds.pending) is None:
        return
    if reopened := [loose for loose in rounds.loose_pins(pending) if loose.fault == PinFault.REOPENED]:
        yield f"{describe_pins(reopened)} Have that approved first."
    for reviewer in pending.awaited:
        if objection := objection_to(reviewer, rounds):
            yield f"{objection} Hand the review to someone else."
    for approval in pending.approvals:
        if approval.reviewer_id in rounds.editor_ids:
            yield f"{approval.signed_as} now counts as an editor. Withdraw the map, and submit it without them."
