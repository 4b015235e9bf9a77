"""Migration and rollback plans, reviews, open matters and incidents. The desk records them and runs nothing."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import ClassVar, Literal, Self

from pydantic import AwareDatetime, Field

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.findings import PacketFinding, Role, gap
from seshat_engine.changes.form_records import FormRecord, form_field, required_text, same_person
from seshat_engine.changes.labels import words
from seshat_engine.errors import InputError

Subject = Literal["privacy", "security", "quality", "business", "finops"]
REVIEWERS: dict[Subject, Role] = {
    "privacy": "privacy_reviewer",
    "security": "privacy_reviewer",
    "quality": "quality_reviewer",
    "business": "business_owner",
    "finops": "cost_owner",
}


class Migration(FormRecord):
    plan: str = form_field("Migration or backfill plan", "The steps, in order.")
    operator: str = form_field("Who runs it", "Someone other than the release approver.")


class Rollback(FormRecord):
    """The rollback plan. The last known good state and what a rollback affects are derived, not typed."""

    rpo: str = form_field("Recovery point (RPO)", "How much data may be lost.")
    rto: str = form_field("Recovery time (RTO)", "How long recovery may take.")
    write_freeze: str = form_field("Write freeze", "Whether loads must pause, and which.")
    compatibility: str = form_field("Forward and backward compatibility", "Can each version read the other's data?")
    replay: str = form_field("Replay and idempotency", "Can a load be run twice?")
    validation: str = form_field("Validation plan", "How the restored state is checked.")
    operator: str = form_field("Authorized operator")


class ChangeRequest(FormRecord):
    optional: ClassVar = ("unknowns",)

    reason: str = form_field("Why this change", "One or two sentences for the approver.")
    unknowns: list[str] = form_field("What is not known", "One on each line.", [])


class Review(FormRecord):
    subject: Subject = Field(title="Review")
    verdict: Literal["no_objection", "veto"] = Field(title="Verdict")
    reference: str = required_text("Reference or reason", "A ticket, a document or a sentence.")
    digest: str  # of the revision that was reviewed
    by: str
    on: date


class Matter(FormRecord):
    """A known defect, or a waiver that was granted elsewhere. Citing a waiver closes no gap."""

    optional: ClassVar = ("expires_on",)

    kind: Literal["defect", "waiver"] = Field(title="Kind")
    summary: str = required_text("Summary")
    reference: str = form_field("Reference")
    disposer: str = form_field("Who may dispose of it")
    expires_on: date | None = form_field("Expires on", "For a waiver.", None)
    is_closed: bool = form_field("Closed", None, False)


class IncidentEntry(FormRecord):
    kind: Literal["fact", "hypothesis", "closed"] = Field(title="Kind")
    text: str = required_text("What was seen, or is suspected")
    evidence: str = form_field("Evidence", "A fact needs some: a run, a receipt or a ticket.")
    by: str
    at: AwareDatetime


class Incident(FormRecord):
    title: str = required_text("Incident")
    fields: list[str] = form_field("Fields under suspicion", "As the lineage names them.", [])
    operator: str = form_field("Operator", "Who is authorized to act on it.")
    last_good_revision: int | None = form_field("Last known good revision", None, None, ge=1)
    entries: list[IncidentEntry] = []

    @property
    def is_open(self) -> bool:
        return not self.entries or self.entries[-1].kind != "closed"

    def of_kind(self, kind: str) -> list[IncidentEntry]:
        return [entry for entry in self.entries if entry.kind == kind]

    def with_entry(self, entry: IncidentEntry) -> Self:
        """Appends an entry, the only change allowed. A correction is a new entry; one after the close reopens it."""
        if entry.kind == "fact" and not entry.evidence.strip():
            raise InputError("A fact needs evidence. Name it, or record this as a hypothesis.")
        if self.entries and entry.at < self.entries[-1].at:
            raise InputError("An entry cannot come before the last one. Add it with the present time.")
        return self.model_copy(update={"entries": [*self.entries, entry]})


def latest_reviews(reviews: Sequence[Review]) -> list[Review]:
    """Each reviewer's latest review of each subject. So only its author can lift a veto, even on a new revision."""
    return list({(one.subject, one.by): one for one in reviews}.values())


def review_gaps(reviews: Sequence[Review], people: NamedPeople, digest: str) -> Iterator[PacketFinding]:
    latest = latest_reviews(reviews)
    for subject, role in REVIEWERS.items():
        given = [one for one in latest if one.subject == subject]
        for veto in (vetoes := [one for one in given if one.verdict == "veto"]):
            message = f"{veto.by} vetoed the {words(subject)} review: {veto.reference}"
            yield PacketFinding(kind="veto", role=role, message=message, subject=subject, effect="stop", person=veto.by)
        named = [one for one in given if same_person(one.by, people.holding(role))]
        if not vetoes and not any(one.digest == digest for one in named):
            state = "is of another revision" if named else "is missing"
            yield gap("review_missing", role, f"The {words(subject)} review {state}.", subject)


def matter_gaps(matters: Sequence[Matter], incidents: Sequence[Incident], today: date) -> Iterator[PacketFinding]:
    for matter in matters:
        is_current = matter.kind == "waiver" and not matter.blanks() and (matter.expires_on or date.min) >= today
        if not matter.is_closed and not is_current:
            state = "Open defect" if matter.kind == "defect" else "This waiver has expired or is incomplete"
            message = f"{state}: {matter.summary}"
            yield PacketFinding(
                kind=f"open_{matter.kind}", role="data_steward", message=message, person=matter.disposer
            )
    for incident in incidents:
        if incident.is_open:
            yield gap("open_incident", "incident_commander", f"Open incident: {incident.title}")
