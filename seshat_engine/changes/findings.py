"""What the desk found, and who can close it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from seshat_engine.changes.form_records import FormRecord
from seshat_engine.record import Record

Role = Literal[
    "source_owner",
    "data_steward",
    "platform_owner",
    "transformation_owner",
    "business_owner",
    "privacy_reviewer",
    "quality_reviewer",
    "cost_owner",
    "release_approver",
    "incident_commander",
    "rollback_authority",
    "consumer",
]
Effect = Literal["stop", "gap", "note"]
Recommendation = Literal["do_not_release", "insufficient_evidence", "candidate_for_authorized_change_review"]


class PacketFinding(Record):
    """A stop, a gap or a note in a packet. It holds names and counts, never a value from a row."""

    kind: str
    message: str
    role: Role
    subject: str = ""
    effect: Effect = "gap"
    person: str = ""  # who can close it; the packet fills it in from the role
    part: int = 0  # the number of the packet's part; set when the packet is built


def gap(kind: str, role: Role, message: str, subject: str = "") -> PacketFinding:
    return PacketFinding(kind=kind, role=role, message=message, subject=subject)


def unfilled(entry: FormRecord, what: str, role: Role, kind: str = "evidence_missing") -> Iterator[PacketFinding]:
    if blanks := entry.blanks():
        yield gap(kind, role, f"{what} leaves blank: {'; '.join(blanks)}.")


def recommend(findings: Iterable[PacketFinding]) -> Recommendation:
    effects = {finding.effect for finding in findings}
    if "stop" in effects:
        return "do_not_release"
    return "insufficient_evidence" if "gap" in effects else "candidate_for_authorized_change_review"
