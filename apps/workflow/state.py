"""A table's current state. Everything is computed from stored rows, once, and only when asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError

from django.shortcuts import get_object_or_404
from django.utils import timezone

from apps.core.errors import Conflict
from apps.jobs.models import Job
from apps.mapping.draft import Draft
from apps.questions.question_list import QuestionList
from apps.reviews.rounds import Round, Rounds
from apps.reviews.rules import submission_blockers
from apps.reviews.summary import lookup_blocker, review_summary, why_reopened
from apps.sources.models import Snapshot, Table
from seshat_engine.bundle import DecisionRecord, Pin, Provenance, SealedBundle, Signature
from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.exports.sealing import seal
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.other_maps import Unavailable
from seshat_engine.maps.outcome import Blocker, Outcome
from seshat_engine.maps.profile_facts import column_stats
from seshat_engine.maps.reliance import Reliance, in_dependency_order, reliances
from seshat_engine.maps.unpivot.checks import checked_source
from seshat_engine.profile.model import ColumnProfile, Profile


@dataclass(frozen=True)
class TableState:
    table: Table
    # The states of the tables that lookups reach. They share it, so each is worked out once.
    _reached: dict[str, "TableState"] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def _draft(self) -> Draft | None:
        return Draft.of(self.table)

    @property
    def is_profiled(self) -> bool:
        return self._draft is not None

    @property
    def draft(self) -> Draft:
        if self._draft is None:
            raise Conflict(f"{self.table} has not been profiled yet. Wait for that, or start it from the table's page.")
        return self._draft

    @property
    def is_destroyed(self) -> bool:
        """Whether governance has destroyed the rows of the current profile."""
        snapshot = self._draft.run.snapshot if self._draft else None
        return bool(snapshot and snapshot.is_destroyed)

    @cached_property
    def questions(self) -> QuestionList:
        return QuestionList(self.draft, self._lookups_with_unmatched)

    def _lookups_with_unmatched(self) -> list[str]:
        """While the dry run is behind, the last one stands in, so that the question does not come and go."""
        last = None if self.outcome else self.table.dry_runs.last()
        outcome = last.outcome if last else self.outcome
        return [one.id for one in outcome.lookups if one.unmatched] if outcome else []

    @property
    def masked(self) -> frozenset[str]:
        return self.questions.masked

    @cached_property
    def rounds(self) -> Rounds:
        return Rounds(self.table)

    @cached_property
    def profile(self) -> Profile:
        """The profile of the rows that the map is about, with the values that anyone may see."""
        return self.draft.mapped.profile(masked=self.masked)

    @cached_property
    def landed_profile(self) -> Profile:
        """The same, of the source as it landed. They differ only if the map unpivots."""
        return self.draft.run.profile(masked=self.masked) if self.is_unpivoted else self.profile

    @property
    def is_unpivoted(self) -> bool:
        return self.draft.mapped is not self.draft.run

    @cached_property
    def counts(self) -> Profile:
        """The profile without values, which is all that most of a page needs."""
        return self.draft.counts.with_values({}, self.masked)

    def column_profile(self, name: str) -> ColumnProfile:
        """One column's profile, with the values that anyone may see."""
        if name not in self._column_profiles:
            self._column_profiles[name] = column_stats(self.draft.mapped.profile(masked=self.masked, only=name), name)
        return self._column_profiles[name]

    @cached_property
    def _column_profiles(self) -> dict[str, ColumnProfile]:
        return {}

    @cached_property
    def looked_up(self) -> dict[str, "TableState"]:
        """Every table that the current map reaches and that exists, each after those that it looks up."""
        return self.reached_by(self.draft.source_map) if self.is_profiled else {}

    def reached_by(self, source_map: SourceMap) -> dict[str, "TableState"]:
        found: dict[str, TableState] = {}
        wanted = set(source_map.looks_up)
        while wanted:
            for table in Table.objects.filter(pk__in=wanted - self._reached.keys()):
                self._reached[table.pk] = TableState(table, self._reached)
            reached = {pk: self._reached[pk] for pk in sorted(wanted & self._reached.keys())}
            found |= reached
            wanted = {pk for other in _maps_of(reached).values() for pk in other.looks_up} - found.keys()
        try:
            return {pk: found[pk] for pk in in_dependency_order(found, _maps_of(found)) if pk in found}
        except CycleError:  # the dry run has a blocker for it
            return found

    def rows(self, source_map: SourceMap | None = None) -> JoinedRows:
        """The rows to try the current map on, or this one, with the current maps and rows of the tables reached."""
        if (snapshot := self.draft.run.snapshot) is None:
            raise Conflict(f"{self.table} has no rows yet. Connect it or upload a file first.")
        reached = self.looked_up if source_map is None else self.reached_by(source_map)
        tables = {pk: other._as_looked_up() for pk, other in reached.items()}
        return JoinedRows(snapshot.open(), tables, unruled=self.questions.unruled if tables else ())

    def _as_looked_up(self) -> OtherTable | Unavailable:
        snapshot = self.draft.run.snapshot if self.is_profiled else None
        if found := unavailable(self.table.pk, snapshot):
            return found
        assert snapshot is not None
        return OtherTable(snapshot.open(), self.draft.source_map, self.masked, self.questions.unruled)

    @cached_property
    def _own_key(self) -> object:
        """All of this table that a dry run depends on."""
        snapshot = self.draft.run.snapshot if self.is_profiled else None
        if snapshot is None or snapshot.is_gone:
            return bool(snapshot)
        return [
            self.draft.revision.fingerprint,
            snapshot.fingerprint,
            sorted(self.masked),
            sorted(self.questions.unruled),
        ]

    @cached_property
    def _reliances(self) -> dict[str, Reliance]:
        """What the map needs of each table that it reaches. Empty while a lookup cannot run for want of a table."""
        maps = _maps_of(self.looked_up)
        try:
            needs = reliances(self.draft.source_map, maps) if maps else {}
        except CycleError:
            return {}
        return needs if needs.keys() <= maps.keys() else {}

    @cached_property
    def lookup_blockers(self) -> dict[str, Blocker]:
        """By table: why the map cannot be submitted unless that table is submitted with it."""
        found = {
            table_id: lookup_blocker(self.table.pk, other.rounds, other.draft.revision, need)
            for table_id, need in self._reliances.items()
            for other in [self.looked_up[table_id]]
        }
        return {table_id: blocker for table_id, blocker in found.items() if blocker}

    @cached_property
    def pins(self) -> list[Pin]:
        """What a submission would pin now."""
        return self._pins_beside({})

    def _pins_beside(self, bundles: Mapping[str, SealedBundle]) -> list[Pin]:
        return [
            self.looked_up[table_id]._pin(need, bundles.get(table_id), is_approved=table_id not in self.lookup_blockers)
            for table_id, need in self._reliances.items()
        ]

    def _pin(self, need: Reliance, submitted: SealedBundle | None, *, is_approved: bool) -> Pin:
        snapshot, in_force = self.draft.run.snapshot, self.rounds.in_force
        return Pin(
            table=self.table.pk,
            digest=(submitted or (in_force.submission if in_force and is_approved else self)).digest,
            snapshot_fingerprint=snapshot.fingerprint if snapshot else None,
            columns=list(need.columns),
            dimensions=list(need.dimensions),
            relied_on=need.fingerprint(self.draft.source_map),
        )

    @property
    def has_lost_pinned_data(self) -> bool:
        """Whether rows that the approval in force looks up were destroyed. The same map may then be submitted again."""
        in_force = self.rounds.in_force
        return bool(in_force and in_force.submission.destroyed_lookups)

    @cached_property
    def unfinished_jobs(self) -> list[Job]:
        return list(Job.objects.unfinished().filter(table_id=self.table.pk))

    @cached_property
    def dry_run_key(self) -> str | None:
        snapshot = self.draft.run.snapshot
        if snapshot is None:
            return None
        own = [self.draft.revision.fingerprint, snapshot.fingerprint, sorted(self.masked)]
        others = {pk: other._own_key for pk, other in self.looked_up.items()}
        return fingerprint([*own, sorted(self.questions.unruled), others] if others else own)

    @cached_property
    def outcome(self) -> Outcome | None:
        """The dry run's result for the current map and snapshot. None until that dry run has finished."""
        dry_run = self.table.dry_runs.filter(key=self.dry_run_key or "").first()
        return dry_run.outcome if dry_run else None

    @cached_property
    def blockers(self) -> list[Blocker]:
        """What stands in the way of submitting."""
        if self.is_destroyed:
            return [Blocker(code="data_destroyed", message="Data destroyed. Give the table new data.")]
        profile = self.draft.run.counts
        found = self.outcome.blockers if self.outcome else None
        if not profile.is_measured:
            found = checked_source(self.draft.source_map, profile.by_name, masked=self.masked)[1]
        return submission_blockers(
            is_measured=profile.is_measured,
            undecided_steps=sorted({subject.step for subject in self.draft.undecided}),
            dry_run=found,
            open_questions=[item.id for item in self.questions.open_items],
        )

    @cached_property
    def content_hash(self) -> str:
        """A fingerprint of the revision, decisions and answers. A new snapshot alone does not change it."""
        return fingerprint([self.draft.revision.number, self.table.decisions.count(), self.questions.fingerprint])

    @property
    def is_cleared(self) -> bool:
        return self.rounds.has_approved(self.content_hash)

    @property
    def gate_blockers(self) -> list[Blocker]:
        if self.is_cleared:
            return []
        summary = review_summary(self.rounds, self.content_hash)
        if self.rounds.pending:
            return [Blocker(code="awaiting_review", message=summary)]
        reopened = [Blocker(code="reopened", message=why_reopened(self.rounds))] if self.rounds.reopened_by else []
        found = [*reopened, *self.blockers, *self.lookup_blockers.values()]
        return found or [Blocker(code="not_submitted", message=summary)]

    @property
    def signed(self) -> Round | None:
        """The round in which the current map is waiting or, failing that, approved."""
        return self.rounds.pending or (self.rounds.in_force if self.is_cleared else None)

    @property
    def digest(self) -> str:
        """The digest of that round, or else of what would be submitted now."""
        return self.signed.submission.digest if self.signed else self.bundle.digest

    @cached_property
    def bundle(self) -> SealedBundle:
        return self.bundle_beside({})

    def bundle_beside(self, bundles: Mapping[str, SealedBundle]) -> SealedBundle:
        """The bundle to submit together with these, of other tables."""
        zone = timezone.get_current_timezone()
        decisions = [
            DecisionRecord(
                step=one.step,
                subject=one.subject,
                by=str(one.decided_by),
                on=timezone.localdate(one.created_at, zone),
                reason=one.reason,
                method=one.method,
            )
            for _, one in sorted(self.draft.decisions.items())
        ]
        return seal(
            provenance=self._provenance(),
            source_map=self.draft.source_map,
            profile=self.draft.run.counts.with_values({}, self.masked) if self.is_unpivoted else self.counts,
            unpivoted=self.counts if self.is_unpivoted else None,
            outcome=self.outcome,
            questions=[item.record() for item in self.questions.items],
            decisions=decisions,
            pins=self._pins_beside(bundles),
        )

    def _provenance(self) -> Provenance:
        run, confirmed = self.draft.run, None
        snapshot = run.snapshot
        if snapshot and (delivery := snapshot.delivery) and delivery.confirmed_at:
            on = timezone.localdate(delivery.confirmed_at)
            confirmed = Signature(name=str(delivery.confirmed_by), role="analyst", on=on)
        return Provenance(
            table_id=self.table.pk,
            revision=self.draft.revision.number,
            source_system=str(snapshot.connection or "upload") if snapshot else "none",
            snapshot_fingerprint=snapshot.fingerprint if snapshot else None,
            profiled_on=timezone.localdate(run.created_at) if snapshot else None,
            profiled_by=str(run.requested_by or "a schedule"),
            reading_confirmed=confirmed,
        )


def unavailable(table_id: str, snapshot: Snapshot | None) -> Unavailable | None:
    """Why a lookup cannot read this snapshot."""
    if snapshot is None:
        return Unavailable(f"{table_id} has no rows yet. Wait for its profile, or give it data")
    if snapshot.is_gone:
        return Unavailable(f"the data of {table_id} has been destroyed. Give that table new data")
    return None


def _maps_of(states: dict[str, TableState]) -> dict[str, SourceMap]:
    return {pk: state.draft.source_map for pk, state in states.items() if state.is_profiled}


def table_or_404(table_id: str) -> Table:
    return get_object_or_404(Table, pk=table_id)


def state_of(table_id: str) -> TableState:
    return TableState(table_or_404(table_id))
