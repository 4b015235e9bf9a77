"""Gathers what the other apps have stored about an approved revision. It reads no warehouse and no snapshot."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.utils.timezone import localdate

from apps.builds import sandbox
from apps.builds.build import Build, build_of
from apps.changes.models import IssuedPacket, Measurement
from apps.changes.people import name_of
from apps.changes.related import RelatedTables, published_dashboards
from apps.changes.second_people import SecondPeople
from apps.changes.statement_store import StatementStore, team_defaults
from apps.mapping.renames import rename_records, rename_steps
from apps.metrics.labels import Label, MetricNumber
from apps.metrics.services import values
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.profiling.models import ProfileRun
from apps.reviews.rounds import Round, Rounds
from apps.sources.models import Snapshot, Table
from apps.workflow.state import TableState
from seshat_engine.changes.authority import Candidate, Release
from seshat_engine.changes.conformance import Conformance
from seshat_engine.changes.contracts import SourceContract, draft_contract, without_values_of
from seshat_engine.changes.cost import QueryReview
from seshat_engine.changes.differences import RenameRuling
from seshat_engine.changes.facts import Answers, ChangeFacts, StoredEvidence, TeamDefaults
from seshat_engine.changes.handoff import ChangeRequest
from seshat_engine.changes.lineage import MetricUse
from seshat_engine.changes.totals import CitedReconciliation, ControlTotal, from_warehouse
from seshat_engine.changes.validation import REHEARSAL, ListedTest
from seshat_engine.fingerprints import fingerprint, sha256
from seshat_engine.metrics.results import Query
from seshat_engine.profile.model import Profile
from seshat_engine.sql.reconciliation.model import GapAcceptance, GapExplanation


@dataclass(frozen=True)
class SnapshotToTest:
    """A snapshot that the contract is to be tested on."""

    snapshot: Snapshot
    before: Snapshot | None
    basis: str
    newer_elsewhere: Mapping[str, Snapshot]  # of the looked-up tables, where it is not to meet the pinned rows


@dataclass(frozen=True)
class Desk:
    build: Build
    rounds: Rounds
    run: ProfileRun  # the latest
    metrics: TableMetrics

    @property
    def table(self) -> Table:
        return self.build.table

    @property
    def digest(self) -> str:
        return self.build.submission.digest

    @cached_property
    def store(self) -> StatementStore:
        return StatementStore(self.table)

    @cached_property
    def defaults(self) -> TeamDefaults:
        return team_defaults()

    @cached_property
    def facts(self) -> ChangeFacts:
        previous = good = self._release(self._previous) if self._previous else None
        if self.known_good != self._previous:
            good = self._release(self.known_good) if self.known_good else None
        release, evidence = self._release(self.build.approval), self._evidence()
        is_of_totals = evidence.reconciled == self.against_totals
        asked = self.second_people.to_ask(None if is_of_totals else self.build.current_reconciliation)
        return ChangeFacts(
            *(release, previous, evidence, self.answers, self.defaults, good, asked),
            looked_up=self._related.looked_up(self.build.submission),
            looked_up_before=self._related.looked_up(self._previous.submission) if self._previous else {},
            dependents=self._related.dependents(self.table),
        )

    @cached_property
    def _related(self) -> RelatedTables:
        return RelatedTables(self.defaults)

    @cached_property
    def second_people(self) -> SecondPeople:
        people = self.answers.people.filled_from(self.defaults.people)
        return SecondPeople(self.table, self.store, people, self.totals_basis)

    @cached_property
    def known_good(self) -> Round | None:
        """The approval that a rollback would return to. A revoked one does not qualify."""
        return next((one for one in self._released if one.status == "approved"), None)

    @cached_property
    def answers(self) -> Answers:
        # The request and the candidate belong to one revision, so they are stored under its digest.
        candidate = Candidate.model_validate(self.store.content("candidate", self.digest) or {})
        own: dict[str, object] = {"request": self.request, "candidate": candidate.filled_from(self.known_candidate)}
        stored = self.store.contents_for(Answers)
        own |= {"rulings": [*stored.get("rulings", ()), *self._declared_renames]}
        return Answers.model_validate(stored | own | {"contract": self.contract})

    @property
    def _declared_renames(self) -> list[RenameRuling]:
        """From the previous release to this one, and from this one to the latest snapshot."""
        if not rename_steps(self.table.pk):
            return []
        previous = [self._previous.submission.revision] if self._previous else []
        found = rename_records([*previous, self.build.submission.revision, self.table.revisions.latest("number")])
        return [RenameRuling(old=one.old, new=one.new, by=one.by, on=one.on) for one in found]

    @property
    def request(self) -> ChangeRequest:
        return ChangeRequest.model_validate(self.store.content("request", self.digest) or {})

    @cached_property
    def known_candidate(self) -> Candidate:
        """The candidate's defaults: from the export of this revision's SQL, and the table's earlier candidates."""
        earlier = [one.content or {} for one in self.store.current("candidate") if one.key != self.digest]
        content = {name: value for one in earlier for name, value in one.items() if value}
        return self._exported.filled_from(Candidate.model_validate(content).lasting)

    @cached_property
    def _exported(self) -> Candidate:
        exports = self.table.exports.filter(submission=self.build.submission, state="approved")
        with_sql = exports.filter(written__has_key=f"warehouse/receipts/{self.table.pk}.json")
        last = with_sql.select_related("repository").last()
        return Candidate(repository=str(last.repository), commit=last.commit) if last else Candidate()

    @cached_property
    def contract(self) -> SourceContract | None:
        stored = self.store.content("contract")
        return self.concealed(SourceContract.model_validate(stored)) if stored else None

    @cached_property
    def drafted_contract(self) -> SourceContract:
        """A contract drafted from the approved revision, keeping what people wrote in the stored one."""
        blueprint, terms = self.build.blueprint, self.defaults.terms
        masked, seen = self.build.masked, self.approved_profile.values()
        drafted = draft_contract(
            blueprint.profile.with_values(seen, masked), blueprint.source_map, terms=terms, earlier=self.contract
        )
        return self.concealed(drafted)

    @cached_property
    def approved_profile(self) -> Profile:
        run = self.run if self.is_on_latest_snapshot else ProfileRun.objects.get(snapshot=self.build.snapshot)
        return run.profile(masked=self.build.masked)

    @property
    def is_on_latest_snapshot(self) -> bool:
        return self.run.snapshot_id == self.build.submission.snapshot_id

    @property
    def personal_fields(self) -> set[str]:
        flagged = {one.source_name for one in self.build.blueprint.source_map.columns if one.is_flagged}
        return flagged | self.build.masked

    def concealed(self, contract: SourceContract) -> SourceContract:
        return without_values_of(contract, self.personal_fields)

    @cached_property
    def snapshots_to_test(self) -> list[SnapshotToTest]:
        """The approved snapshot and, if its source or that of a looked-up table has moved on, the latest."""
        if self.contract is None:
            return []
        approved = self.build.snapshot
        earlier = (one.submission.snapshot for one in self._earlier if one.submission.snapshot_id != approved.pk)
        before = self._previous.submission.snapshot if self._previous else None
        targets = [self._to_test(self.contract, approved, next(earlier, None) if before == approved else before, {})]
        if (elsewhere := self._newer_elsewhere) or self._newer:
            targets.append(self._to_test(self.contract, self._newer or approved, self._newer and approved, elsewhere))
        return targets

    def _to_test(
        self, contract: SourceContract, snapshot: Snapshot, before: Snapshot | None, elsewhere: Mapping[str, Snapshot]
    ) -> SnapshotToTest:
        ids = snapshot.pk, before and before.pk, *(one.pk for one in elsewhere.values())
        return SnapshotToTest(snapshot, before, fingerprint([contract.hash, self.digest, *map(str, ids)]), elsewhere)

    @cached_property
    def latest_conformance(self) -> Conformance | None:
        """The contract's test on a snapshot newer than the approved one, if there is one."""
        return self._conformance(self.snapshots_to_test[1]) if self.snapshots_to_test[1:] else None

    @property
    def control_totals(self) -> list[ControlTotal]:
        return [ControlTotal.model_validate(one.content) for one in self.store.current("totals")]

    @property
    def totals_basis(self) -> str:
        return fingerprint([self.digest, [one.to_plain() for one in self.control_totals]])

    @cached_property
    def against_totals(self) -> CitedReconciliation | None:
        """The comparison with the control totals. An explanation covers one comparison, an acceptance one text."""
        basis = self.totals_basis
        if (found := self.measured(Measurement.Kind.TOTALS, basis)) is None:
            return None
        content = {
            "explanation": self.store.content("explanation", basis),
            "acceptance": self.store.content("acceptance", self.store.version("explanation", basis)),
        }
        return CitedReconciliation.model_validate(found.content | content)

    def measured(self, kind: Measurement.Kind, basis: str) -> Measurement | None:
        return Measurement.objects.filter(table=self.table, kind=kind, basis=basis).last()

    @cached_property
    def tests(self) -> list[ListedTest]:
        build = self.build
        runs = [(REHEARSAL, build.snapshot.fingerprint, build.rehearsal)]
        runs += [(str(saved), saved.test.fingerprint, saved.last_run) for saved in build.tests]
        return [
            ListedTest(name=name, fingerprint=version, receipt=run.result.receipt, scenarios=run.all_scenarios)
            if run
            else ListedTest(name=name, fingerprint=version)
            for name, version, run in runs
        ]

    @property
    def _newer(self) -> Snapshot | None:
        latest = self.run.snapshot
        return latest if latest and latest.fingerprint != self.build.snapshot.fingerprint else None

    @property
    def _newer_elsewhere(self) -> dict[str, Snapshot]:
        pins = self.build.submission.pins.select_related("snapshot") if self.build.blueprint.bundle.lookups else ()
        latest = ((pin, ProfileRun.objects.filter(table=pin.snapshot.table_id).last()) for pin in pins)
        return {
            run.table_id: run.snapshot
            for pin, run in latest
            if run and run.snapshot and run.snapshot.fingerprint != pin.snapshot.fingerprint
        }

    @cached_property
    def _earlier(self) -> list[Round]:
        return [one for one in self.rounds.before(self.build.submission) if one.was_approved]

    @cached_property
    def _released(self) -> list[Round]:
        """The revisions whose packet was approved, so that a change cannot be hidden behind a second one.

        A table that has none may have been released without the desk, on any approval that was not revoked.
        """
        approved = IssuedPacket.objects.filter(submission__table=self.table, verdict__content__verdict="approved")
        ids = set(approved.values_list("submission_id", flat=True))
        with_packet = [one for one in self._earlier if one.submission.pk in ids]
        return with_packet or [one for one in self._earlier if one.status == "approved"]

    @property
    def _previous(self) -> Round | None:
        return next(iter(self._released), None)

    def _release(self, approval: Round) -> Release:
        build = self.build if approval == self.build.approval else Build(self.table, approval, self.build.masked)
        return build.release

    def _evidence(self) -> StoredEvidence:
        return StoredEvidence(
            conformance=self._conformance(self.snapshots_to_test[0]) if self.snapshots_to_test else None,
            latest_conformance=self.latest_conformance,
            latest_profile=self.run.counts if self._newer else None,
            latest_faults=self.metrics.newest.faults if self.metrics.newest else [],
            earlier_contract=self._earlier_contract(),
            metrics=[self._use(number) for number in self.metrics.numbers(fetch=values.stored)],
            dashboards=published_dashboards(self.metrics.catalog),
            tests=self.tests,
            reconciled=self._reconciled(),
            overruled=last.why_overruled if (last := self.build.last_reconciliation) else "",
            queries=self._queries(),
            postgresql=sandbox.version(),
        )

    def _conformance(self, target: SnapshotToTest) -> Conformance | None:
        found = self.measured(Measurement.Kind.CONFORMANCE, target.basis)
        return Conformance.model_validate(found.content) if found else None

    def _use(self, number: MetricNumber) -> MetricUse:
        """Omits the labels below reconciled: merely viewing a metric moves those, which would make a packet stale."""
        metric, result = number.metric, number.answer.result
        judged = number.label_status.latest_match if number.label == Label.RECONCILED else None
        return MetricUse(
            name=metric.name,
            formula=number.formula,
            owner=name_of(metric.owner, metric.created_at),
            standing="reconciled"
            if number.label == Label.RECONCILED
            else "fails_its_checks"
            if result and not result.passed
            else "not_reconciled",
            receipt=str(judged.record.pk) if judged else "",
            evaluation=values.key_of(self.metrics.data, Query.overall(number.formula)) if result else "",
        )

    def _earlier_contract(self) -> SourceContract | None:
        """The contract as it was when the previous release was replaced, by a new snapshot or a new submission."""
        if self._previous is None:
            return None
        previous = self._previous.submission
        successor = next(one.submission for one in reversed(self.rounds.all) if one.submission.pk > previous.pk)
        is_same_data = successor.snapshot_id == previous.snapshot_id
        until = successor.created_at if is_same_data else successor.snapshot.created_at
        stored = self.store.statements.filter(topic="contract", created_at__lt=until).last()
        return self.concealed(SourceContract.model_validate(stored.content)) if stored else None

    def _reconciled(self) -> CitedReconciliation | None:
        """The warehouse's reconciliation, or the control totals' if there is none or only they have an open gap."""
        run, totals = self.build.current_reconciliation, self.against_totals
        if run is None or (run.is_settled and totals and totals.state not in ("matched", "accepted_by_authority")):
            return totals
        explanation = acceptance = None
        if given := run.explanation:
            explanation = GapExplanation(by=given.signed_as, on=localdate(given.created_at), text=given.text)
        if agreed := run.acceptance:
            by = f"{agreed.signed_as} ({agreed.role})"
            acceptance = GapAcceptance(by=by, on=localdate(agreed.created_at), note=agreed.note)
        return from_warehouse(run.measured, explanation, acceptance)

    def _queries(self) -> list[QueryReview]:
        last = Measurement.objects.filter(table=self.table, kind=Measurement.Kind.QUERIES).last()
        pasted = {(one.name, sha256(one.sql)) for one in self.answers.pasted}
        reviews = map(QueryReview.model_validate, last.content if last else [])
        return [one for one in reviews if one.is_draft or (one.name, one.sql_hash) in pasted]


def desk_of(state: TableState) -> Desk:
    """Refuses a table that has no approval in force."""
    build = build_of(state)
    return Desk(build, state.rounds, state.draft.run, metrics_of(state, build.release))
