"""The state of an approved map's build. SQL drafts are generated from here on demand, and never stored."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from django.db.models import QuerySet

from apps.builds import looked_up
from apps.builds.attempts import failure_after
from apps.builds.fixtures import RealValues, concealed
from apps.builds.models import BuildReceipt, CaseVersion, Checkpoint, IncrementalChoice, Proposals, Sealed, Survey
from apps.builds.newest_rows import NewestRows, newest_rows
from apps.builds.options import incremental_choice, latest_checkpoint, options_for
from apps.builds.receipts import JudgedReceipt, SavedTest
from apps.builds.reconciliations import ReconciliationStatus, latest_reconciliation
from apps.builds.renamed_tests import RenamesSince, renamed_content
from apps.builds.sharing import sharing_fault
from apps.core.errors import Conflict
from apps.reviews.models import Submission
from apps.reviews.rounds import Round, Rounds
from apps.sources.models import Connection, Snapshot, Table
from apps.workflow.state import TableState
from seshat_engine.changes.authority import Release
from seshat_engine.maps.document import bare_name
from seshat_engine.sql.blueprint import Blueprint, BuildOptions
from seshat_engine.sql.checkpoint import Collision
from seshat_engine.sql.drafts import ApprovedRows, Drafts
from seshat_engine.sql.sharing import StarPlan
from seshat_engine.sql.transform_tests import TransformTest


@dataclass(frozen=True)
class Build:
    table: Table
    approval: Round
    masked: frozenset[str]

    @classmethod
    def of(cls, rounds: Rounds, masked: Collection[str]) -> "Build":
        if rounds.in_force is None:
            raise Conflict(f"No approval is in force for {rounds.table}, so nothing is built. Have its map approved.")
        return cls(rounds.table, rounds.in_force, frozenset(masked))

    @property
    def submission(self) -> Submission:
        return self.approval.submission

    @property
    def snapshot(self) -> Snapshot:
        return self.submission.snapshot

    @cached_property
    def newest(self) -> NewestRows | None:
        return newest_rows(self.submission)

    @cached_property
    def collision_check(self) -> Survey | None:
        return Survey.objects.filter(submission=self.submission).select_related("connection").last()

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        return latest_checkpoint(self.table.pk)

    @cached_property
    def incremental_choice(self) -> IncrementalChoice | None:
        return incremental_choice(self.submission)

    @property
    def drafted_at(self) -> datetime:
        """When the drafts became what they are: at the approval, or at a later answer or choice."""
        return max(
            one.created_at for one in (self.approval.approvals[-1], self.checkpoint, self.incremental_choice) if one
        )

    @cached_property
    def connection(self) -> Connection | None:
        """Where the drafts are deployed: the source's warehouse or, for an upload, the last one checked."""
        if self.snapshot.connection:
            return self.snapshot.connection
        last = Survey.objects.filter(submission__table=self.table).select_related("connection").last()
        return last.connection if last else None

    @property
    def collisions(self) -> list[Collision]:
        return self.collision_check.found if self.collision_check else []

    @property
    def shareable(self) -> set[str]:
        """The dimensions that may be shared. One already shared stays so even when it no longer collides."""
        return {bare_name(one.label) for one in self.collisions if one.can_share}.union(self.options.shared)

    @property
    def open_collisions(self) -> list[Collision]:
        return [one for one in self.collisions_if(self.options.collision) if not self._is_answered(one)]

    def collisions_if(self, choice: str) -> list[Collision]:
        """The collisions among the names that the drafts take under this answer to the checkpoint."""
        if not self.collisions:
            return []
        used = self.alongside_blueprint if choice == "alongside" else self.default_blueprint
        claimed = {table.label for table in used.claimed}
        return [collision for collision in self.collisions if collision.label in claimed]

    def _is_answered(self, collision: Collision) -> bool:
        """An answer is about the tables that were shown: not about a namesake elsewhere, or of another builder."""
        shown = self.checkpoint.survey if self.checkpoint else None
        if shown is None or self.collision_check is None:
            return False
        is_elsewhere = "" in collision.builders and shown.connection_id != self.collision_check.connection_id
        return not is_elsewhere and set(collision.builders) <= set(self.options.replaces.get(collision.label, ()))

    @cached_property
    def options(self) -> BuildOptions:
        return options_for(self.submission, self.checkpoint)

    @cached_property
    def release(self) -> Release:
        return self.approval.release(self.options)

    @property
    def blueprint(self) -> Blueprint:
        return self.release.blueprint

    @cached_property
    def default_blueprint(self) -> Blueprint:
        """The tables under their usual names, whatever the checkpoint chose."""
        return self.blueprint_for(BuildOptions())

    @cached_property
    def alongside_blueprint(self) -> Blueprint:
        return self.blueprint_for(BuildOptions(collision="alongside"))

    def blueprint_for(self, options: BuildOptions) -> Blueprint:
        others = {"looked_up": self.options.looked_up, "is_looked_up": self.options.is_looked_up}
        return self.approval.release(options.model_copy(update=others)).blueprint

    @cached_property
    def needed_first(self) -> list[looked_up.NeededTable]:
        return looked_up.needed_tables(self.submission, self.blueprint, self.connection)

    @property
    def rehearsed_first(self) -> list[ApprovedRows]:
        return looked_up.as_pinned(self.submission)

    @property
    def drafts_under_test(self) -> Drafts:
        """Skips the check of `why_no_sql`, so it is for tests and receipts only. People see and export `drafts`."""
        return self.release.drafts

    @cached_property
    def drafts(self) -> Drafts:
        if why_no_sql := self.why_no_sql:
            raise Conflict(why_no_sql)
        tests = [saved.test for saved in self.tests if not saved.real_columns]
        return replace(self.release.drafts, tests=tests)

    @cached_property
    def sharing_fault(self) -> str:
        return sharing_fault(self.table, StarPlan(self.blueprint.source_map, self.options))

    @property
    def objection(self) -> str:
        """What a person must settle before any SQL is built."""
        if self.open_collisions:
            labels = ", ".join(collision.label for collision in self.open_collisions)
            return f"The drafts would collide with {labels}. Answer the checkpoint on the table's Build page."
        if self.sharing_fault:
            return self.sharing_fault
        if self.blueprint.overwrites_its_source:
            source = self.blueprint.bronze.label
            return (
                f"The drafts would overwrite their own source, {source}. At the checkpoint, choose to build alongside."
            )
        if failing := self.failing_tests:
            names = ", ".join(map(str, failing))
            return (
                f"No SQL is built while a test is red ({names}). Mend the map and have it approved, or mend the test."
            )
        return ""

    @property
    def why_no_sql(self) -> str:
        """Why there is no SQL yet: an objection, or a job that has still to run. Empty if the drafts are ready."""
        if objection := self.objection:
            return objection
        if self.collision_check is None:
            return "Nobody has looked for collisions yet. Start that on the table's Build page."
        if due := self.due_tests:
            return f"Not every test has run on these drafts ({', '.join(map(str, due))}). Run the tests first."
        return ""

    @cached_property
    def latest_versions(self) -> list[CaseVersion]:
        """The latest version of each test, including removed tests."""
        versions = CaseVersion.objects.filter(table=self.table).select_related("snapshot", "author")
        return list(versions.order_by("number", "-id").distinct("number"))

    @cached_property
    def tests(self) -> list[SavedTest]:
        versions = [one for one in self.latest_versions if not (one.is_removal or one.snapshot.is_destroyed)]
        runs = self.receipts.filter(case__in=versions, snapshot__is_destroyed=False)
        runs = runs.order_by("case_id", "-id").distinct("case_id")
        receipts = {receipt.case_id: receipt for receipt in runs}
        tests = []
        for version in versions:
            content = renamed_content(version.unseal(), self._renames_since(version))
            stored, taken = TransformTest.model_validate(content), RealValues.model_validate(content.get("taken", {}))
            test, receipt = self.without_masked_values(stored, version), receipts.get(version.pk)
            run = JudgedReceipt(receipt, self.drafts_under_test, test.fingerprint) if receipt else None
            tests.append(SavedTest(version, test, test != stored, run, taken, taken.still_in(test, self.blueprint)))
        return tests

    @property
    def failing_tests(self) -> list[SavedTest]:
        return [saved for saved in self.tests if saved.state == "failed"]

    @property
    def due_tests(self) -> list[SavedTest]:
        return [saved for saved in self.tests if saved.is_due]

    def test_numbered(self, number: int) -> SavedTest | None:
        return next((saved for saved in self.tests if saved.version.number == number), None)

    @cached_property
    def proposals(self) -> list[TransformTest] | None:
        """The proposed tests that nobody has confirmed. None until a worker has proposed some."""
        stored = Proposals.objects.filter(submission=self.submission).select_related("snapshot").last()
        if stored is None:
            return None
        if stored.snapshot.is_destroyed:
            return []
        # Two rules may be shown by the same rows, and one tick must never confirm two tests.
        by_rows: dict[str, TransformTest] = {}
        for one in stored.unseal():
            test = self.without_masked_values(TransformTest.model_validate(one), stored)
            by_rows.setdefault(test.fingerprint, test)
        confirmed = {saved.test.name for saved in self.tests}
        return [test for test in by_rows.values() if test.name not in confirmed]

    def without_masked_values(self, test: TransformTest, record: Sealed) -> TransformTest:
        return concealed(test, self.blueprint, self.flagged_since(record))

    def flagged_since(self, record: Sealed) -> frozenset[str]:
        names = self._renames_since(record)
        return self.masked.difference(record.masked, (names[name] for name in record.masked if name in names))

    @cached_property
    def _renames_since(self) -> RenamesSince:
        return RenamesSince(self.submission)

    @property
    def receipts(self) -> QuerySet[BuildReceipt]:
        """The receipts of every approval that the table has had."""
        receipts = BuildReceipt.objects.filter(submission__table=self.table).defer("submission__bundle_text")
        return receipts.select_related("snapshot", "case", "run_by", "submission__table")

    def judge(self, receipt: BuildReceipt) -> JudgedReceipt:
        if receipt.case is None:
            return JudgedReceipt(receipt, self.drafts_under_test, self.snapshot.fingerprint)
        saved = self.test_numbered(receipt.case.number)
        return JudgedReceipt(receipt, self.drafts_under_test, saved.test.fingerprint if saved else "")

    @cached_property
    def rehearsal(self) -> JudgedReceipt | None:
        """The last rehearsal, unless it passed and a later one could not be run."""
        rehearsals = self.receipts.filter(case=None, snapshot__is_destroyed=False)
        last = rehearsals.exclude(submission__pins__snapshot__is_destroyed=True).last()
        if last is None:
            return None
        run = self.judge(last)
        return None if run.state == "passed" and failure_after(last.created_at, self.table.pk, "rehearsal") else run

    @cached_property
    def last_reconciliation(self) -> ReconciliationStatus | None:
        return latest_reconciliation(self.submission)

    @property
    def has_rows_to_land(self) -> bool:
        """Whether an upload has had other rows since the last reconciliation found its own in bronze."""
        found = self.last_reconciliation and self.last_reconciliation.measured
        if not found or not self.newest or found.has_gap_in("upload"):
            return False
        return self.newest.snapshot.fingerprint != (found.newer_upload or self.snapshot.fingerprint)

    @property
    def current_reconciliation(self) -> ReconciliationStatus | None:
        """The last reconciliation, unless it is stale or a failure has overtaken it."""
        last = self.last_reconciliation
        return None if last is None or last.is_stale or last.later_failure else last


def build_of(state: TableState) -> Build:
    """Refuses a table that has no approval in force."""
    signed = state.rounds.in_force
    return Build.of(state.rounds, _masked_in(signed.submission, state) if signed else ())


def _masked_in(signed: Submission, state: TableState) -> frozenset[str]:
    if signed.snapshot_id == state.draft.run.snapshot_id or signed.revision_id == state.draft.revision.pk:
        return state.masked
    # A ruling on newer data does not cover the signed rows, where the same name may hold something else.
    columns = signed.revision.source_map.columns
    return state.masked | {one.source_name for one in columns if one.is_flagged and (one.transform or not one.is_kept)}
