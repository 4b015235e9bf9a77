"""A table's current state. Everything is computed from stored rows, once, and only when asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from django.shortcuts import get_object_or_404
from django.utils import timezone

from apps.core.errors import Conflict
from apps.jobs.models import Job
from apps.mapping.draft import Draft
from apps.mapping.models import Revision
from apps.mapping.renames import rename_records
from apps.questions.question_list import QuestionList
from apps.reviews.rounds import Round, Rounds
from apps.reviews.rules import submission_blockers
from apps.reviews.summary import review_summary, why_reopened
from apps.sources.models import Table
from apps.workflow.lookups import ReachedTables
from seshat_engine.bundle import DecisionRecord, Provenance, SealedBundle, Signature
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.exports.sealing import seal
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker, Outcome
from seshat_engine.maps.profile_facts import column_stats
from seshat_engine.maps.unpivot.checks import checked_source
from seshat_engine.profile.model import ColumnProfile, Profile


@dataclass(frozen=True)
class TableState:
    table: Table
    # The states of the tables that lookups reach. They share it, so each is worked out once.
    known_states: dict[str, "TableState"] = field(default_factory=dict, compare=False, repr=False)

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
        # Someone's draft of another table must not raise a question on a map that is signed.
        signed = [one.submission for one in (self.rounds.pending, self.rounds.in_force) if one]
        signed = [one for one in signed if one.revision_id == self.draft.revision.pk]
        if signed and not self.reached.have_rules_pinned_by(signed[0]):
            return []
        last = None if self.outcome else self.table.dry_runs.last()
        outcome = last.outcome if last else self.outcome
        return [one.lookup_id or "" for one in outcome.blockers if one.code == "lookup_unmatched"] if outcome else []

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
    def reached(self) -> ReachedTables:
        return ReachedTables(self, self.draft.source_map)

    @property
    def looked_up(self) -> dict[str, "TableState"]:
        """Every table that the current map reaches and that exists, each after those that it looks up."""
        return self.reached.states if self.is_profiled else {}

    def reached_by(self, source_map: SourceMap) -> dict[str, "TableState"]:
        return ReachedTables(self, source_map).states

    def rows(self, source_map: SourceMap | None = None) -> JoinedRows:
        """The rows to try the current map on, or this one, with the current maps and rows of the tables reached."""
        if (snapshot := self.draft.run.snapshot) is None:
            raise Conflict(f"{self.table} has no rows yet. Connect it or upload a file first.")
        tables = (self.reached if source_map is None else ReachedTables(self, source_map)).for_the_engine
        return JoinedRows(snapshot.open(), tables, unruled=self.questions.unruled if tables else ())

    @property
    def lookup_blockers(self) -> dict[str, Blocker]:
        return self.reached.blockers if self.is_profiled else {}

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
        others = self.reached.key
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
                step=step,
                subject=name,
                by=one.decided_by.name_at(one.created_at),
                on=timezone.localdate(one.created_at, zone),
                reason=one.reason,
                method=one.method,
                carried_by=carrier.signed_as if (carrier := self.draft.carriers.get(one.pk)) else "",
            )
            for (step, name), one in sorted(self.draft.decisions.items())
        ]
        return seal(
            provenance=self._provenance(),
            source_map=self.draft.source_map,
            profile=self.draft.run.counts.with_values({}, self.masked) if self.is_unpivoted else self.counts,
            unpivoted=self.counts if self.is_unpivoted else None,
            outcome=self.outcome,
            questions=[item.record() for item in self.questions.items],
            decisions=decisions,
            pins=self.reached.pins_beside(bundles),
            renames=rename_records(self._submitted_revisions) if self.draft.rename_steps else (),
        )

    @property
    def _submitted_revisions(self) -> list[Revision]:
        """With the current one. Only their names go into a bundle, as a signed name can never be destroyed."""
        return [*(one.submission.revision for one in reversed(self.rounds.all)), self.draft.revision]

    def _provenance(self) -> Provenance:
        run, confirmed = self.draft.run, None
        snapshot = run.snapshot
        delivery = snapshot.delivery.read_as or snapshot.delivery if snapshot and snapshot.delivery else None
        if delivery and delivery.confirmed_by and delivery.confirmed_at:
            on = timezone.localdate(delivery.confirmed_at)
            confirmed = Signature(name=delivery.confirmed_by.name_at(delivery.confirmed_at), role="analyst", on=on)
        return Provenance(
            table_id=self.table.pk,
            revision=self.draft.revision.number,
            source_system=str(snapshot.connection or "upload") if snapshot else "none",
            snapshot_fingerprint=snapshot.fingerprint if snapshot else None,
            profiled_on=timezone.localdate(run.created_at) if snapshot else None,
            profiled_by=run.requested_by.name_at(run.created_at) if run.requested_by else "a schedule",
            reading_confirmed=confirmed,
        )


def table_or_404(table_id: str) -> Table:
    return get_object_or_404(Table, pk=table_id)


def state_of(table_id: str) -> TableState:
    return TableState(table_or_404(table_id))
