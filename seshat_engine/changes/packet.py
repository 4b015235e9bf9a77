"""The approval packet. It ends at `approval_ready`: whatever follows is done by people, elsewhere."""

from datetime import UTC, datetime, time, timedelta
from typing import Literal

from seshat_engine.changes.authority import PROHIBITED
from seshat_engine.changes.blocks import Block, PacketPart, pairs
from seshat_engine.changes.facts import ChangeFacts
from seshat_engine.changes.findings import PacketFinding, Recommendation, recommend
from seshat_engine.changes.form_records import same_person
from seshat_engine.changes.gaps import findings_of
from seshat_engine.changes.labels import input_named
from seshat_engine.changes.parts import BODY, summary
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.markup.escaping import without_passwords
from seshat_engine.record import Record

_TITLE = "APPROVAL PACKET - WAREHOUSE CHANGE EVIDENCE"
_STATEMENTS = [
    f"Approval records one named review. It permits no {', '.join(PROHIBITED[:-1])} or {PROHIBITED[-1]}.",
    "This packet does not prove accuracy, compliance, security or recovery readiness.",
]


class Packet(Record):
    title: str
    id: str
    table_id: str
    generated_at: datetime
    expires_at: datetime
    recommendation: Recommendation
    terminal_state: Literal["approval_ready"] = "approval_ready"
    approver: str
    findings: list[PacketFinding]
    summary: Block
    parts: list[PacketPart]
    statements: list[str]
    inputs: dict[str, str]
    hash: str = ""  # of all the above

    @property
    def gaps(self) -> list[PacketFinding]:
        return [finding for finding in self.findings if finding.effect != "note"]

    @property
    def content_hash(self) -> str:
        return fingerprint(self.model_dump(mode="json", exclude={"hash"}, exclude_defaults=True))


class PacketReview(Record):
    """One named review of one packet. It authorizes nothing."""

    packet_hash: str
    verdict: Literal["approved", "returned"]
    comment: str = ""
    by: str
    at: datetime


def build_packet(facts: ChangeFacts, now: datetime) -> Packet:
    now, blueprint, answers = now.astimezone(UTC).replace(microsecond=0), facts.blueprint, facts.all_answers
    found = findings_of(facts, now.date())
    findings = [one.model_copy(update={"message": without_passwords(one.message)}) for one in found]
    recommendation, expires_at = recommend(findings), _expiry(facts, now)
    name = f"{blueprint.table_id}-r{blueprint.revision}-{fingerprint([facts.inputs, now.isoformat()])[:12]}"
    asked = (
        f"To record a review of this evidence for revision {blueprint.revision} of {blueprint.table_id} "
        f"(digest {blueprint.digest}), and nothing else."
    )
    gaps = [one for one in findings if one.effect != "note"]
    counts = [("Gaps", len(gaps)), ("Of which stop the release", sum(one.effect == "stop" for one in gaps))]
    contents = {
        "Identity": [
            pairs("", [("Packet", name), ("Generated", now.isoformat()), ("Expires", expires_at.isoformat())])
        ],
        **{title: [block for block in blocks(facts) if block.rows] for title, blocks in BODY.items()},
        "Recommendation": [pairs("", [("Recommendation", recommendation), *counts])],
        "Request": [
            pairs(
                "", [("Approver", answers.people.release_approver), ("Asked", asked), ("Why", answers.request.reason)]
            )
        ],
        "Terminal state": [pairs("", [("State", "approval_ready")])],
    }
    packet = Packet(
        title=_TITLE,
        id=name,
        table_id=blueprint.table_id,
        generated_at=now,
        expires_at=expires_at,
        recommendation=recommendation,
        approver=answers.people.release_approver,
        findings=findings,
        summary=summary(facts),
        parts=[
            PacketPart(number=n, title=title, blocks=blocks, gaps=[one.message for one in gaps if one.part == n])
            for n, (title, blocks) in enumerate(contents.items(), 1)
        ],
        statements=_STATEMENTS,
        inputs=facts.inputs,
    )
    return packet.model_copy(update={"hash": packet.content_hash})


def stale_reasons(packet: Packet, facts: ChangeFacts, now: datetime) -> list[str]:
    names = sorted(packet.inputs.keys() | facts.inputs.keys())
    moved = [input_named(name) for name in names if packet.inputs.get(name) != facts.inputs.get(name)]
    reasons = [f"Changed since: {'; '.join(moved)}."] if moved else []
    if now >= packet.expires_at:
        reasons.append(f"It expired on {packet.expires_at:%Y-%m-%d}.")
    if packet.hash != packet.content_hash:
        reasons.append("It does not match its hash.")
    return reasons


def review_packet(
    packet: Packet,
    facts: ChangeFacts,
    now: datetime,
    by: str,
    verdict: Literal["approved", "returned"],
    comment: str = "",
) -> PacketReview:
    if not same_person(by, packet.approver):
        raise InputError("Only the release approver named in the packet can review it.")
    if verdict == "approved" and (reasons := stale_reasons(packet, facts, now)):
        raise InputError(f"This packet is stale. {' '.join(reasons)} Make a new one.")
    if verdict == "approved" and packet.gaps:
        raise InputError("A packet with gaps can only be returned. Have them closed, then make a new one.")
    return PacketReview(packet_hash=packet.hash, verdict=verdict, comment=comment, by=by, at=now)


def _expiry(facts: ChangeFacts, now: datetime) -> datetime:
    """When the packet expires: no later than the first role or waiver that it relies on."""
    answers, last = facts.all_answers, now + timedelta(facts.defaults.valid_days)
    ends = [one.expires_on for one in answers.roles] + [one.expires_on for one in answers.matters if not one.is_closed]
    soon = [day for day in ends if day and now.date() <= day < last.date()]
    return datetime.combine(min(soon) + timedelta(1), time(), UTC) if soon else last
