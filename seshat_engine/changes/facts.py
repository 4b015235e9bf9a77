"""The inputs of a packet (releases, evidence and answers), and the facts derived from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import Field

from seshat_engine.changes import classification, differences, related, validation
from seshat_engine.changes.authority import Candidate, NamedPeople, Release, TrialScope, Usage
from seshat_engine.changes.classification import AccessRole, ClassifiedField, DataClass, FieldClass, Handling
from seshat_engine.changes.conformance import Conformance
from seshat_engine.changes.contracts import Acknowledgment, ConsumerContract, ContractTerms, SourceContract
from seshat_engine.changes.cost import Ceiling, PastedQuery, QueryReview, objections
from seshat_engine.changes.differences import ClassifiedChange, RenameRuling
from seshat_engine.changes.form_records import FormRecord, Signoff, hash_of, same_person
from seshat_engine.changes.handoff import ChangeRequest, Incident, Matter, Migration, Review, Rollback
from seshat_engine.changes.lineage import DashboardUse, DeclaredEdge, FieldIndex, Lineage, MetricUse
from seshat_engine.changes.lineage_building import build_lineage
from seshat_engine.changes.lookup_differences import relied_on_changes
from seshat_engine.changes.quality import QualityEvidence, Threshold, quality_evidence
from seshat_engine.changes.reach import reach_of
from seshat_engine.changes.related import RelatedTable, TableReached
from seshat_engine.changes.totals import CitedReconciliation
from seshat_engine.changes.validation import REHEARSAL, ApprovedTest, Area, AreaNote, Coverage, ListedTest, TestStatus
from seshat_engine.fingerprints import fingerprint
from seshat_engine.profile.model import Profile
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.rehearsal.scenarios import Scenario


class _WithTeamDefault(Record):
    """The answers that have a team default, which a table can override."""

    candidate: Candidate = Candidate()
    people: NamedPeople = NamedPeople()
    scope: TrialScope = TrialScope()
    handling: Handling = Handling()
    roles: list[AccessRole] = []
    areas: list[AreaNote] = []
    thresholds: list[Threshold] = []
    ceiling: Ceiling = Ceiling()
    migration: Migration = Migration()
    rollback: Rollback = Rollback()


class TeamDefaults(_WithTeamDefault):
    terms: ContractTerms = ContractTerms()
    valid_days: int = Field(default=14, ge=1, le=365, title="Days for which a packet is valid")


class Answers(_WithTeamDefault):
    """What people filled in for one table. Lists are in the order of entry."""

    request: ChangeRequest = ChangeRequest()
    contract: SourceContract | None = None
    contract_signoff: Signoff | None = None
    scope_signoff: Signoff | None = None
    consumers: list[ConsumerContract] = []
    acknowledgments: list[Acknowledgment] = []
    edges: list[DeclaredEdge] = []
    rulings: list[RenameRuling] = []
    classes: list[FieldClass] = []
    approved_tests: list[ApprovedTest] = []
    pasted: list[PastedQuery] = []
    matters: list[Matter] = []
    incidents: list[Incident] = []
    reviews: list[Review] = []


class StoredEvidence(Record):
    """What the product measured and stored."""

    conformance: Conformance | None = None
    latest_conformance: Conformance | None = None  # of the snapshot behind `latest_profile`
    latest_profile: Profile | None = None  # only if the source was read again, and differed, since the approval
    latest_faults: list[str] = []  # why the approved map does not run on that data
    earlier_contract: SourceContract | None = None
    metrics: list[MetricUse] = []
    dashboards: list[DashboardUse] = []
    tests: list[ListedTest] = []
    reconciled: CitedReconciliation | None = None
    overruled: str = ""  # why the last run on the warehouse does not stand
    queries: list[QueryReview] = []
    postgresql: str | None = None  # the sandbox's version today


@dataclass(frozen=True)
class ChangeFacts:
    release: Release
    previous: Release | None = None
    evidence: StoredEvidence = field(default_factory=StoredEvidence)
    answers: Answers = field(default_factory=Answers)
    defaults: TeamDefaults = field(default_factory=TeamDefaults)
    known_good: Release | None = None  # `previous`, unless its approval was revoked
    # Who is asked for a signature that the usual person may not give, by the gap's kind and subject. It is no input.
    second_people: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # The tables that `release` and `previous` look up, as each pinned them.
    looked_up: Mapping[str, RelatedTable] = field(default_factory=dict)
    looked_up_before: Mapping[str, RelatedTable] = field(default_factory=dict)
    dependents: Sequence[RelatedTable] = ()  # the tables that reach this one, in dependency order

    @property
    def blueprint(self) -> Blueprint:
        return self.release.blueprint

    @property
    def earlier(self) -> Blueprint | None:
        return self.previous.blueprint if self.previous else None

    @cached_property
    def all_answers(self) -> Answers:
        """The table's answers merged with the team's defaults. In a list the table's come last, and so win."""
        merged: dict[str, Any] = {}
        for name in _WithTeamDefault.model_fields:
            own, team = getattr(self.answers, name), getattr(self.defaults, name)
            merged[name] = own.filled_from(team) if isinstance(own, FormRecord) else [*team, *own]
        merged["candidate"] = self.answers.candidate.filled_from(self.defaults.candidate.lasting)
        merged["roles"] = list({role.name: role for role in merged["roles"]}.values())
        return self.answers.model_copy(update=merged)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A hash of each input. A packet is stale once any of them changes."""
        releases = {"revision": self.release, "previous_revision": self.previous, "known_good": self.known_good}
        hashes = {
            name: fingerprint(one and [one.sealed.digest, hash_of(one.clearance), one.drafts.sql_hash])
            for name, one in releases.items()
        }
        for record in (self.evidence, self.all_answers):
            plain = record.model_dump(mode="json", exclude_defaults=True, exclude={"postgresql"})
            hashes |= {name: fingerprint(value) for name, value in plain.items()}
        taken = [one for one in self.classified if one.is_taken] if self.looked_up else []
        others: dict[str, Sequence[Record]] = {"taken": taken, "tables_reached": self.tables_reached}
        hashes |= {name: fingerprint([one.to_plain() for one in found]) for name, found in others.items() if found}
        # The sandbox's version counts through the receipts, so that a sandbox that is down for a while moves nothing.
        return hashes | {"tests": fingerprint([hashes.get("tests"), [one.state for one in self.test_statuses]])}

    @cached_property
    def usage(self) -> Usage | None:
        """What the platform owner has to sign. None until the environment and the fixture are both approved names."""
        candidate, scope = self.all_answers.candidate, self.all_answers.scope
        fixture = self.all_answers.contract.terms.fixture if self.all_answers.contract else ""
        if candidate.environment not in scope.environments or fixture not in scope.fixtures:
            return None
        snapshot = self.release.snapshot_fingerprint
        return Usage(environment=candidate.environment, engine=candidate.engine, fixture=fixture, snapshot=snapshot)

    @property
    def usage_signoff(self) -> Signoff | None:
        given, owner = self.all_answers.scope_signoff, self.all_answers.people.platform_owner
        return given if given and self.usage and given.holds_for(self.usage.hash, owner) else None

    @cached_property
    def lineage(self) -> Lineage:
        rehearsed = next((one for one in self.test_statuses if one.name == REHEARSAL and not one.reasons), None)
        return self._traced(self.blueprint, self.looked_up, rehearsed.evidence_hash if rehearsed else "")

    @cached_property
    def changes(self) -> list[ClassifiedChange]:
        answers, evidence = self.all_answers, self.evidence
        earlier, now = self.earlier, self.blueprint
        relied_on = relied_on_changes(earlier, self.looked_up_before, now, self.looked_up) if earlier else ()
        found = differences.between_revisions(earlier, now, answers.rulings, relied_on)
        if evidence.latest_profile:
            drift = differences.between_snapshots(self.blueprint.profile, evidence.latest_profile, answers.rulings)
            found += differences.found_in("latest_snapshot", drift)
        if evidence.earlier_contract and answers.contract:
            found += differences.between_contracts(evidence.earlier_contract, answers.contract, answers.rulings)
        return differences.with_downstream(found, *self._lineages)

    @cached_property
    def tables_reached(self) -> list[TableReached]:
        return self.reached_from(name for change in self.changes for name in change.fields) if self.dependents else []

    def reached_from(self, ids: Iterable[str]) -> list[TableReached]:
        """What these fields can move in the tables that look this one up."""
        return related.tables_reached(ids, self.dependents)

    def in_brief(self, ids: Iterable[str]) -> list[str]:
        return self._field_index.in_brief(ids)

    @cached_property
    def _field_index(self) -> FieldIndex:
        return FieldIndex(*(lineage for _, lineage in self._lineages))

    def impact_of(self, incident: Incident) -> list[str]:
        """What could have been affected by the suspect fields, not what was."""
        suspects = incident.fields or [node.id for node in self.lineage.nodes if node.layer == "source"]
        return reach_of(suspects, self.blueprint, self.lineage)

    def reached_by(self, incident: Incident) -> list[TableReached]:
        return self.reached_from([*incident.fields, *self.impact_of(incident)])

    def changes_for(self, consumer: ConsumerContract) -> list[ClassifiedChange]:
        return [change for change in self.changes if f"consumer.{consumer.name}" in change.reaches]

    @cached_property
    def undecided(self) -> list[ClassifiedChange]:
        """Columns that vanished beside a new one, of which nobody has said whether they were renamed."""
        # A ruling that names a column which is not new here was about another change.
        gone = {f"source.{ruling.old}" for ruling in self.all_answers.rulings if not ruling.new}
        with_new = {change.found_in for change in self.changes if change.kind == "column_added"}
        removed = (one for one in self.changes if one.kind == "column_removed" and one.found_in in with_new)
        return [one for one in removed if one.subject not in gone]

    @cached_property
    def reached_consumers(self) -> list[ConsumerContract]:
        return [one for one in self.all_answers.consumers if self.changes_for(one)]

    def acknowledgment(self, consumer: ConsumerContract) -> Acknowledgment | None:
        given = (one for one in self.all_answers.acknowledgments if same_person(one.by, consumer.owner))
        return next((one for one in given if one.holds_for(consumer, self.blueprint.digest)), None)

    @cached_property
    def classified(self) -> list[ClassifiedField]:
        own = classification.classify(self.blueprint, self.all_answers.handling, self.all_answers.classes)
        return [*own, *related.taken_fields(self.lineage, self.looked_up)]

    @cached_property
    def classes(self) -> dict[str, DataClass]:
        return classification.propagate_classes(self.lineage, self.classified)

    @property
    def sensitive(self) -> list[tuple[str, str]]:
        nodes = [node for node in self.lineage.nodes if self.classes.get(node.id) in ("confidential", "restricted")]
        tables = ("bronze", "looked_up", "silver", "gold", "external")
        return [(node.dataset, node.field) for node in nodes if node.layer in tables]

    @cached_property
    def test_statuses(self) -> list[TestStatus]:
        # The rehearsal is always owed, and always on the snapshot that was approved.
        tests = self.evidence.tests
        rehearsals = [one for one in tests if one.name == REHEARSAL]
        receipt = rehearsals[-1].receipt if rehearsals else None
        rehearsal = ListedTest(name=REHEARSAL, fingerprint=self.release.snapshot_fingerprint, receipt=receipt)
        listed = [rehearsal, *(one for one in tests if one.name != REHEARSAL)]
        return validation.judge_tests(
            listed, self.all_answers.approved_tests, self.release.drafts, self.evidence.postgresql
        )

    @cached_property
    def conformance(self) -> Conformance | None:
        """Only a test of this contract on the approved snapshot counts."""
        tested, contract = self.evidence.conformance, self.all_answers.contract
        wanted = (contract.hash if contract else "", self.release.snapshot_fingerprint)
        return tested if tested and (tested.contract_hash, tested.snapshot_fingerprint) == wanted else None

    @cached_property
    def coverage(self) -> list[Coverage]:
        drafts, statuses = self.release.drafts, self.test_statuses
        areas = validation.coverage(drafts, statuses, self.all_answers.areas, self._measured_areas())
        if not self.is_incremental:
            return areas
        return validation.with_scenarios(areas, statuses[0], self.scenarios, self.answers.areas)

    @property
    def is_incremental(self) -> bool:
        return bool(self.release.drafts.incremental_sql)

    @property
    def scenarios(self) -> list[Scenario]:
        """Those of the last rehearsal, unless it is stale."""
        runs = [one.scenarios for one in self.evidence.tests if one.name == REHEARSAL]
        return runs[-1] if runs and not self.test_statuses[0].reasons else []

    @cached_property
    def quality(self) -> list[QualityEvidence]:
        if self.conformance is None:
            return []
        reconciled = self.evidence.reconciled
        current = reconciled if reconciled and reconciled.digest == self.blueprint.digest else None
        return quality_evidence(self.blueprint, self.conformance, current, self.all_answers.thresholds)

    def _measured_areas(self) -> dict[Area, str]:
        areas: dict[Area, str] = {}
        contract, tested, answers = self.all_answers.contract, self.conformance, self.all_answers
        if contract and tested and tested.rows:
            if any(one.has_limits for one in contract.fields):
                areas["ranges"] = "The contract's test"
            if tested.compared_with and tested.unique.of:
                areas["tombstones"] = "The contract's test"
                if tested.last_day and contract.terms.late_days is not None:
                    areas["late and out-of-order data"] = "The contract's test"
        drafts = [
            one for one in self.evidence.queries if one.is_draft and one.drafts_hash == self.release.drafts.sql_hash
        ]
        if drafts and not answers.ceiling.blanks() and not any(objections(one, answers.ceiling) for one in drafts):
            areas["cost"] = "The full build's plans" if self.is_incremental else "The drafts' plans"
        return areas

    @cached_property
    def _lineages(self) -> list[tuple[Blueprint, Lineage]]:
        before = [(self.earlier, self._traced(self.earlier, self.looked_up_before))] if self.earlier else []
        return [(self.blueprint, self.lineage), *before]

    def _traced(self, blueprint: Blueprint, looked_up: Mapping[str, RelatedTable], build_run: str = "") -> Lineage:
        return build_lineage(
            blueprint,
            self.all_answers.people,
            looked_up=related.lineages_of(looked_up),
            metrics=self.evidence.metrics,
            dashboards=self.evidence.dashboards,
            declared=self.all_answers.edges,
            consumers=self.all_answers.consumers,
            build_run=build_run,
        )
