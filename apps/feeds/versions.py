"""A map that judges, and the versions of a table's data as that map reads them."""

from dataclasses import dataclass
from functools import cached_property

from apps.feeds.models import DataVersion, Judgement
from apps.mapping.models import Revision
from apps.mapping.renames import rows_named_for
from apps.metrics.summary import headline_column
from apps.reviews.models import Submission
from apps.sources.folding import renames_of
from apps.sources.models import Snapshot
from apps.workflow.lookups import other_table
from apps.workflow.signed_rows import signed_rows
from apps.workflow.state import TableState
from seshat_engine.arrivals.judging import judge
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.maps.document import SourceMap
from seshat_engine.progress import Progress
from seshat_engine.renamed_rows import renamed_rows
from seshat_engine.snapshot import SnapshotFile


def kept_snapshot(table_id: str, fingerprint: str) -> Snapshot | None:
    """The latest snapshot of these rows that has neither expired nor been destroyed."""
    same = Snapshot.objects.filter(table=table_id, fingerprint=fingerprint).exclude(locked_key="")
    return same.order_by("created_at").last()


def signed_version(submission: Submission) -> DataVersion:
    pinned = {pin.other.table_id: pin.snapshot.fingerprint for pin in submission.pinned}
    return DataVersion(own=submission.snapshot.fingerprint, looked_up=pinned)


@dataclass(frozen=True)
class JudgingMap:
    state: TableState
    revision: Revision
    submission: Submission | None = None  # none for a draft

    @classmethod
    def of(cls, state: TableState) -> "JudgingMap":
        """The approved map, or the draft if no approval is in force."""
        approved = state.rounds.in_force
        return cls.signed(state, approved.submission) if approved else cls(state, state.draft.revision)

    @classmethod
    def signed(cls, state: TableState, submission: Submission) -> "JudgingMap":
        return cls(state, submission.revision, submission)

    @classmethod
    def behind(cls, state: TableState, judgement: Judgement) -> "JudgingMap":
        return cls(state, judgement.revision, judgement.approval)

    @property
    def source_map(self) -> SourceMap:
        return self.revision.source_map

    @cached_property
    def others(self) -> dict[str, TableState]:
        """The tables that it reaches."""
        if not self.state.table.looks_up:
            return {}
        if self.submission is None:
            return self.state.reached_by(self.source_map)
        known, tables = self.state.looked_up, (pin.other.table for pin in self.submission.pinned)
        return {table.pk: known.get(table.pk) or TableState(table) for table in tables}

    @cached_property
    def looked_up_now(self) -> dict[str, Snapshot]:
        latest = {pk: other.draft.run.snapshot for pk, other in self.others.items() if other.is_profiled}
        return {pk: snapshot for pk, snapshot in latest.items() if snapshot}

    def version_of(self, snapshot: Snapshot) -> DataVersion:
        """These rows, with the newest of each table that is looked up."""
        others = {pk: one.fingerprint for pk, one in self.looked_up_now.items()}
        return DataVersion(own=snapshot.fingerprint, looked_up=others)

    def rows_of(self, version: DataVersion | None) -> JoinedRows | None:
        """None if the table's own rows are gone. Where a looked-up table's are, its newest stand in."""
        if version is None or (snapshot := kept_snapshot(self.state.table.pk, version.own)) is None:
            return None
        earlier = {pk: kept_snapshot(pk, fingerprint) for pk, fingerprint in version.looked_up.items()}
        others = self.looked_up_now | {pk: one for pk, one in earlier.items() if one}
        if self.submission:
            return self._with_later_names(signed_rows(self.submission, snapshot, others))
        return self._with_later_names(self._as_drafted(snapshot.open(), others))

    def _with_later_names(self, rows: JoinedRows) -> JoinedRows:
        """Rows from before a rename, under the names that this map reads."""
        read = self.source_map.source_names
        names = {name: name for name in rows.positions if name not in read}
        for old, new in renames_of(self.state.table) if names else ():
            names = {first: new if name == old and name not in read else name for first, name in names.items()}
        renamed = renamed_rows(rows, {first: name for first, name in names.items() if name in read})
        return JoinedRows(renamed, rows.tables, unruled=rows.unruled)

    def unstored(self, rows: SnapshotFile) -> JoinedRows:
        """Rows that are in no snapshot yet, with the newest of each table that is looked up."""
        if self.submission is None:
            return self._as_drafted(rows, self.looked_up_now)
        pinned, newest = (pin.other for pin in self.submission.pinned), self.looked_up_now
        tables = {
            one.table_id: other_table(self.others[one.table_id], newest.get(one.table_id), one.revision)
            for one in pinned
        }
        return JoinedRows(rows_named_for(self.revision, rows), tables)

    def _as_drafted(self, rows: SnapshotFile, snapshots: dict[str, Snapshot]) -> JoinedRows:
        tables = {
            pk: other_table(other, snapshots.get(pk), other.draft.revision, other.questions.unruled)
            for pk, other in self.others.items()
            if other.is_profiled
        }
        return JoinedRows(rows, tables, unruled=self.state.questions.unruled if tables else ())

    def judge(
        self, before: JoinedRows | None, after: JoinedRows, progress: Progress, added_from: int | None = None
    ) -> DataVerdict:
        return judge(
            before,
            after,
            self.source_map,
            masked=self.state.masked,
            headline=headline_column(self.state.table),
            added_from=added_from,
            progress=progress,
        )
