"""Which tests count, and which areas they cover."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, get_args

from pydantic import Field

from seshat_engine.changes.findings import PacketFinding, gap
from seshat_engine.changes.form_records import FormRecord, form_field, required_text
from seshat_engine.changes.labels import words
from seshat_engine.record import Record
from seshat_engine.sql.drafts import Drafts
from seshat_engine.sql.incremental.choice import refusals
from seshat_engine.sql.rehearsal.receipts import RunReceipt, stale_reasons
from seshat_engine.sql.rehearsal.scenarios import Scenario, ScenarioCode

Area = Literal[
    "parsing",
    "types",
    "nulls",
    "ranges",
    "keys",
    "counts, totals and checksums",
    "duplicates",
    "late and out-of-order data",
    "replay",
    "tombstones",
    "partial batches",
    "time zones",
    "precision and rounding",
    "joins",
    "filters",
    "slowly changing and incremental loads",
    "atomicity",
    "restart",
    "privacy transforms",
    "access policies",
    "logging",
    "performance",
    "concurrency",
    "cost",
]
AREAS: tuple[Area, ...] = get_args(Area)
REHEARSAL = "Rehearsal"
_REHEARSED: tuple[Area, ...] = (
    "parsing",
    "types",
    "nulls",
    "keys",
    "counts, totals and checksums",
    "duplicates",
    "precision and rounding",
    "joins",
    "filters",
)
# Areas that required evidence will cover. Missing evidence is a gap already, so they need no note.
_AWAITS_REHEARSAL = "Awaits an approved rehearsal that passes"
_AWAITED: dict[Area, str] = dict.fromkeys(_REHEARSED, _AWAITS_REHEARSAL)
_AWAITED["cost"] = "Awaits plans of the drafts that are under the ceiling"
_INCREMENTAL: Area = "slowly changing and incremental loads"
# With an incremental build, the scenarios that must pass for each of these areas.
_SCENARIOS: dict[Area, tuple[ScenarioCode, ...]] = {
    "late and out-of-order data": ("late_rows",),
    "replay": ("replayed_batch",),
    "tombstones": ("delete",),
    _INCREMENTAL: get_args(ScenarioCode),
}


class ListedTest(Record):
    name: str
    fingerprint: str  # of the test as it is now; the snapshot's, for the rehearsal
    receipt: RunReceipt | None = None  # of its last run
    scenarios: list[Scenario] = []  # the rehearsal's


class ApprovedTest(FormRecord):
    name: str
    fingerprint: str  # an edited test must be approved again
    areas: list[Area] = form_field("Areas that it covers", "The rehearsal's own need no ticking.", [])
    by: str
    on: date


class AreaNote(FormRecord):
    area: Area = Field(title="Area")
    state: Literal["manual", "not_applicable"] = Field(title="State")
    note: str = required_text("How it was checked, or why it does not apply")
    by: str = ""


class TestStatus(Record):
    name: str
    state: Literal["passed", "failed", "stale", "not_run", "not_approved", "removed"]
    approved_by: str = ""
    areas: list[Area] = []
    evidence_hash: str = ""
    reasons: list[str] = []
    not_applicable: list[str] = []  # the rehearsal's checks that had nothing to measure
    is_red: bool = False  # its last run failed, approved or not

    @property
    def summary(self) -> str:
        return f"{words(self.state)} and failing" if self.is_red and self.state != "failed" else words(self.state)


class Coverage(Record):
    area: Area
    state: Literal["covered", "manual", "not_applicable", "missing"]
    note: str = ""
    by: str = ""


def judge_tests(
    tests: Sequence[ListedTest], approvals: Sequence[ApprovedTest], drafts: Drafts, postgresql: str | None = None
) -> list[TestStatus]:
    approved = {(one.name, one.fingerprint): one for one in approvals}
    statuses = [_status(test, approved.get((test.name, test.fingerprint)), drafts, postgresql) for test in tests]
    # Removed tests are listed too. Otherwise deleting a failing test would silently unblock the release.
    listed = {test.name for test in tests}
    gone = (one for one in approvals if one.name not in listed)
    return statuses + [TestStatus(name=one.name, state="removed", approved_by=one.by) for one in gone]


def coverage(
    drafts: Drafts, statuses: Sequence[TestStatus], notes: Sequence[AreaNote], measured: dict[Area, str]
) -> list[Coverage]:
    """`measured` gives the areas that other evidence covers. Of two notes on an area, the later counts."""
    found = {area: Coverage(area=area, state="missing", note=_AWAITED.get(area, "")) for area in AREAS}
    found |= {one.area: Coverage(area=one.area, state=one.state, note=one.note, by=one.by) for one in notes}
    found |= {area: Coverage(area=area, state="covered", note=note) for area, note in measured.items()}
    for area in AREAS:
        if names := [one.name for one in statuses if one.state == "passed" and area in one.areas]:
            found[area] = Coverage(area=area, state="covered", note=", ".join(names))
    found |= {area: Coverage(area=area, state="not_applicable", note=why) for area, why in _not_applicable(drafts)}
    return list(found.values())


def with_scenarios(
    areas: Sequence[Coverage], rehearsal: TestStatus, scenarios: Sequence[Scenario], own_notes: Sequence[AreaNote]
) -> list[Coverage]:
    """The areas of a table that has an incremental build. What was said or tested of a full one does not cover it.

    Only where a scenario leaves a doubt does a note count, and then only one that was written for this table.
    """
    found, notes = {one.area: one for one in areas}, {one.area: one for one in own_notes}
    for area, codes in _SCENARIOS.items():
        needed = [one for one in scenarios if one.code in codes]
        if rehearsal.state != "passed" or not needed:
            found[area] = Coverage(area=area, state="missing", note=_AWAITS_REHEARSAL)
        elif not (doubts := list(_doubts(area, needed))):
            said = needed[0].summary if len(needed) == 1 else "All four scenarios passed."
            found[area] = Coverage(area=area, state="covered", note=f"The incremental build's rehearsal. {said}")
        elif given := notes.get(area):
            found[area] = Coverage(area=area, state=given.state, note=given.note, by=given.by)
        else:
            found[area] = Coverage(area=area, state="missing", note=" ".join(doubts))
    return list(found.values())


def _doubts(area: Area, scenarios: Sequence[Scenario]) -> Iterator[str]:
    for one in scenarios:
        if one.state != "passed":
            yield f"{one.title}: not shown. {one.note}"
        elif area == "replay" and one.counts_a_replay_twice:
            yield f"{one.note} Say what keeps a batch from being landed twice."


def needing_notes(areas: Sequence[Coverage]) -> list[Area]:
    return [one.area for one in areas if one.state == "missing" and one.note not in _AWAITED.values()]


def validation_gaps(statuses: Sequence[TestStatus], areas: Sequence[Coverage]) -> Iterator[PacketFinding]:
    for one in statuses:
        if one.state == "failed":
            message = f"The approved test “{one.name}” failed."
            yield PacketFinding(
                kind="test_failed", role="transformation_owner", message=message, subject=one.name, effect="stop"
            )
        elif one.state == "not_approved":
            yield gap(
                "test_not_approved", "quality_reviewer", f"Nobody has approved this version of “{one.name}”.", one.name
            )
        elif one.state == "removed":
            message = f"The approved test “{one.name}” has been removed. Withdraw its approval if it is not needed."
            yield gap("test_removed", "quality_reviewer", message)
        if one.is_red and one.state != "failed":
            yield gap("test_red", "transformation_owner", f"“{one.name}” failed when it was last run.", one.name)
        if one.state != "removed" and (one.reasons or not one.evidence_hash):
            message = " ".join([f"“{one.name}” has no fresh receipt.", *one.reasons, "Run it."])
            yield gap("test_stale" if one.reasons else "test_not_run", "transformation_owner", message, one.name)
    if missing := needing_notes(areas):
        yield gap("area_missing", "quality_reviewer", f"No test or note covers: {'; '.join(missing)}.")


def _status(test: ListedTest, approval: ApprovedTest | None, drafts: Drafts, postgresql: str | None) -> TestStatus:
    receipt = test.receipt
    reasons = stale_reasons(receipt, drafts, test.fingerprint, postgresql) if receipt else []
    evidence_hash = receipt.evidence_hash if receipt else ""
    is_red = receipt is not None and not receipt.passed
    status = TestStatus(
        name=test.name, state="not_approved", evidence_hash=evidence_hash, reasons=reasons, is_red=is_red
    )
    if receipt and receipt.kind == "rehearsal":
        status = status.model_copy(update={"not_applicable": _checks_not_applicable(receipt)})
    if approval is None:
        return status
    if receipt is None:
        return status.model_copy(update={"state": "not_run", "approved_by": approval.by})
    state = "stale" if reasons else "passed" if receipt.passed else "failed"
    has_rehearsed = receipt.kind == "rehearsal" and drafts.blueprint.outcome.silver_rows
    areas = [*(_REHEARSED if has_rehearsed else ()), *approval.areas]
    return status.model_copy(update={"state": state, "approved_by": approval.by, "areas": areas})


def _checks_not_applicable(receipt: RunReceipt) -> list[str]:
    return [words(code) for code, found in receipt.actual.items() if found["state"] == "not_applicable"]


def _not_applicable(drafts: Drafts) -> Iterator[tuple[Area, str]]:
    blueprint = drafts.blueprint
    if not any(kind.kind.startswith("time") for kind in blueprint.silver.columns.values()):
        yield "time zones", "No column holds a time of day."
    if not blueprint.plan.filters:
        yield "filters", "The map has no filter."
    if not blueprint.hashed:
        yield "privacy transforms", "The map hashes no column."
    if not (blueprint.dimensions or blueprint.calendar) or not blueprint.fact:
        yield "joins", "No table of the star refers to another."
    if not drafts.incremental_sql:
        reasons = refusals(blueprint)
        cannot = ["An incremental build cannot be drafted.", *reasons] if reasons else []
        yield _INCREMENTAL, " ".join(["The SQL rebuilds its tables whole.", *cannot])
