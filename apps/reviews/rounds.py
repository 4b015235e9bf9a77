"""A table's rounds of review, and what they mean for its gate."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.mapping.models import Revision
from apps.mapping.services import editor_ids
from apps.reviews.models import Approval, Ending, PinnedTable, Submission
from apps.sources.models import Table
from seshat_engine.bundle import Clearance, Revocation, Signature
from seshat_engine.changes.authority import Release
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.sql.blueprint import BuildOptions


@dataclass(frozen=True)
class Round:
    submission: Submission

    @property
    def seats(self) -> dict[int, User]:
        return {assignment.seat: assignment.reviewer for assignment in self.submission.assignments.all()}

    @property
    def approvals(self) -> list[Approval]:
        return list(self.submission.approvals.all())

    @property
    def awaited(self) -> list[User]:
        signed = {approval.reviewer_id for approval in self.approvals}
        return [reviewer for reviewer in self.seats.values() if reviewer.pk not in signed]

    @property
    def ending(self) -> Ending | None:
        return getattr(self.submission, "ending", None)

    @property
    def was_approved(self) -> bool:
        return bool(self.approvals) and not self.awaited

    @property
    def is_pending(self) -> bool:
        return not self.was_approved and self.ending is None

    @property
    def was_refused(self) -> bool:
        return self.status in (Ending.Kind.REJECTED, Ending.Kind.REVOKED)

    @property
    def status(self) -> str:
        """`pending`, `approved`, or the kind of its ending."""
        if self.ending:
            return self.ending.kind
        return "approved" if self.was_approved else "pending"

    def revocation(self) -> Revocation | None:
        ending = self.ending
        if ending is None or ending.kind != Ending.Kind.REVOKED:
            return None
        reason = without_passwords(ending.reason)
        return Revocation(clearance=self.clearance(), by=_signature(ending, ending.role), reason=reason)

    def release(self, options: BuildOptions) -> Release:
        """The same object each time, so that a request reads the bundle and writes its SQL once."""
        return self._releases.setdefault(repr(options), Release(self.submission.bundle, self.clearance(), options))

    @cached_property
    def _releases(self) -> dict[str, Release]:
        return {}

    def clearance(self) -> Clearance:
        return Clearance(
            submitted=_signature(self.submission, "analyst"),
            approvals=[_signature(approval, approval.role) for approval in self.approvals],
            notes=[note for approval in self.approvals for note in approval.notes],
        )


@dataclass(frozen=True)
class Rounds:
    table: Table

    @cached_property
    def all(self) -> list[Round]:
        """The latest first."""
        return _rounds_of(self.table.submissions.all())

    @property
    def pending(self) -> Round | None:
        return next((one for one in self.all if one.is_pending), None)

    @property
    def last_approved(self) -> Round | None:
        return next((one for one in self.all if one.was_approved), None)

    @property
    def last_revoked(self) -> Round | None:
        return next((one for one in self.all if one.status == "revoked"), None)

    @property
    def standing(self) -> Round | None:
        """The last approved round, unless it was revoked. Revoking does not bring an earlier approval back."""
        return _standing(self.all)

    @property
    def in_force(self) -> Round | None:
        """The standing approval, while all that it looks up is approved with the rules that it pinned."""
        return None if self.reopened_by else self.standing

    @cached_property
    def reopened_by(self) -> "list[LoosePin]":
        """What keeps the standing approval out of force."""
        return self.loose_pins(self.standing) if self.standing else []

    def loose_pins(self, one: Round) -> "list[LoosePin]":
        return self._approvals.loose_pins(one.submission)

    @cached_property
    def _approvals(self) -> "Approvals":
        return Approvals()

    @property
    def _last_unrevoked(self) -> Submission | None:
        """The latest submission that was approved and not revoked."""
        return next((one.submission for one in self.all if one.status == "approved"), None)

    @cached_property
    def reader_ids(self) -> set[int]:
        return set(self.table.readers.values_list("pk", flat=True))

    @cached_property
    def editor_ids(self) -> frozenset[int]:
        """Who has edited the map since the last unrevoked approval."""
        return editor_ids(self.table, since=self._last_unrevoked.created_at if self._last_unrevoked else None)

    @property
    def submitter_ids(self) -> frozenset[int]:
        """Who has submitted the map since the last unrevoked approval. Withdrawn submissions count too."""
        since = self._last_unrevoked.pk if self._last_unrevoked else 0
        return frozenset(one.submission.submitted_by_id for one in self.all if one.submission.pk > since)

    def before(self, submission: Submission) -> list[Round]:
        return [one for one in self.all if one.submission.pk < submission.pk]

    def refusal_of(self, content: str) -> Ending | None:
        """The rejection or revocation that ended the latest round, if that was of this content."""
        last = self.all[0] if self.all else None
        return last.ending if last and last.was_refused and last.submission.content == content else None

    def has_approved(self, content: str) -> bool:
        return self.in_force is not None and self.in_force.submission.content == content


class PinFault(Enum):
    """Why a submission cannot rely on a table that it pinned."""

    WAITING = "is still waiting for review"
    NOT_APPROVED = "was rejected or withdrawn"
    REVOKED = "had its approval revoked"
    MOVED = "has since been approved with changes to the rules that this map relies on"
    REOPENED = "was reopened by a table that it looks up in turn"


@dataclass(frozen=True)
class LoosePin:
    pin: PinnedTable
    fault: PinFault

    @property
    def table_id(self) -> str:
        return self.pin.other.table_id


def describe_pins(pins: Iterable[LoosePin]) -> str:
    return " ".join(f"It looks up {loose.table_id}, which {loose.fault.value}." for loose in pins)


class Approvals:
    """Works out which approvals hold, where tables look each other up. It reads many tables in a few queries."""

    def __init__(self, assuming: Iterable[Revision] = ()) -> None:
        """`assuming` that these revisions are approved shows what approving them would do."""
        self._assumed = {revision.table_id: revision for revision in assuming}
        self._rounds: dict[str, list[Round]] = {}
        self._holds: dict[str, bool] = dict.fromkeys(self._assumed, True)

    def in_force(self, table_ids: Collection[str]) -> dict[str, Round]:
        self._load(table_ids)
        return {one: standing for one in table_ids if (standing := self._standing(one)) and self._is_in_force(one)}

    def loose_pins(self, submission: Submission) -> list[LoosePin]:
        pins = submission.pinned
        self._load([pin.other.table_id for pin in pins])
        return [LoosePin(pin, fault) for pin in pins if (fault := self._fault(pin))]

    def _fault(self, pin: PinnedTable) -> PinFault | None:
        table_id = pin.other.table_id
        *later, pinned = (one for one in self._rounds[table_id] if one.submission.pk >= pin.other_id)
        if any(one.status == "revoked" for one in (*later, pinned)):
            return PinFault.REVOKED
        if not pinned.was_approved:
            return PinFault.WAITING if pinned.is_pending else PinFault.NOT_APPROVED
        latest = next(one for one in (*later, pinned) if one.was_approved)
        if not pin.holds_for(self._assumed.get(table_id, latest.submission.revision)):
            return PinFault.MOVED
        return None if self._is_in_force(table_id) else PinFault.REOPENED

    def _is_in_force(self, table_id: str) -> bool:
        if table_id not in self._holds:
            self._holds[table_id] = True  # approvals of different ages can pin each other, which must not loop
            standing = self._standing(table_id)
            self._holds[table_id] = standing is not None and not self.loose_pins(standing.submission)
        return self._holds[table_id]

    def _standing(self, table_id: str) -> Round | None:
        return _standing(self._rounds[table_id])

    def _load(self, table_ids: Collection[str]) -> None:
        if new := {table_id: list[Round]() for table_id in table_ids if table_id not in self._rounds}:
            pins = Prefetch("pins", PinnedTable.objects.with_tables(), to_attr="pinned")
            found = Submission.objects.filter(table__in=new).prefetch_related(pins)  # type: ignore[no-redef]
            for one in _rounds_of(found):
                new[one.submission.table_id].append(one)
            self._rounds |= new


def approvals_relying_on(table_id: str) -> dict[str, Round]:
    """By table, the standing approvals that pin this one, or pin a table whose approval does. Reopened ones count."""
    left = {
        table.pk: standing for table in Table.objects.looking_up([table_id]) if (standing := Rounds(table).standing)
    }
    pinned = {pk: {pin.other.table_id for pin in standing.submission.pinned} for pk, standing in left.items()}
    found: dict[str, Round] = {}
    while more := [pk for pk in left if not pinned[pk].isdisjoint({table_id, *found})]:
        found |= {pk: left.pop(pk) for pk in more}
    return found


def _rounds_of(submissions: QuerySet[Submission]) -> list[Round]:
    """The latest first."""
    light = (
        submissions.defer("bundle_text", "revision__document")
        .select_related("revision", "submitted_by", "ending__ended_by")
        .prefetch_related("assignments__reviewer", "approvals")
    )
    return [Round(submission) for submission in light.reverse()]


def _standing(rounds: Iterable[Round]) -> Round | None:
    last = next((one for one in rounds if one.was_approved), None)
    return last if last and last.ending is None else None


def _signature(signed: Submission | Approval | Ending, role: str) -> Signature:
    plain = {"name": signed.signed_as, "role": role, "on": timezone.localdate(signed.created_at)}
    return Signature.model_validate(plain)
