"""Where a table's feed stands: what has been judged, what is still to be, and which findings are open."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from apps.feeds.models import DataVersion, FeedFinding, Judgement, Occasion
from apps.feeds.rules import can_be_accepted
from apps.feeds.versions import JudgingMap, signed_version
from apps.jobs.models import Job, State
from apps.profiling.models import ProfileRun
from apps.reviews.models import Submission
from apps.sources.models import Snapshot
from apps.workflow.state import TableState
from seshat_engine.fingerprints import fingerprint

JUDGING_JOB = "judging"


@dataclass(frozen=True)
class DueJudgement:
    occasion: Occasion
    run: ProfileRun
    snapshot: Snapshot
    data: DataVersion


@dataclass(frozen=True)
class Feed:
    state: TableState

    @cached_property
    def latest(self) -> Judgement | None:
        judgements = self.state.table.judgements.select_related("run__snapshot")
        return judgements.defer("totals", "run__counts_json", "run__sealed_values", "run__drift_json").last()

    @cached_property
    def open_findings(self) -> list[FeedFinding]:
        """The breaking ones first, then the oldest."""
        found = self.state.table.findings.open().select_related("raised_in", "counted_in")
        return list(found.defer("raised_in__verdict_json", "raised_in__totals").order_by("level", "id"))

    @property
    def last_good(self) -> DataVersion | None:
        """The data before the oldest open finding."""
        return min(self.open_findings, key=lambda one: one.pk).baseline if self.open_findings else None

    @property
    def shown_findings(self) -> list[FeedFinding]:
        """While the table's rows are destroyed, nothing rests on them. The next data settles what was open."""
        return self.open_findings if self._current else []

    @property
    def breaking(self) -> list[FeedFinding]:
        return [one for one in self.shown_findings if one.level == "breaking"]

    @property
    def unusual(self) -> list[FeedFinding]:
        return [one for one in self.shown_findings if one.level == "unusual"]

    @property
    def acceptable(self) -> list[FeedFinding]:
        return [one for one in self.shown_findings if can_be_accepted(one.found)]

    @cached_property
    def map(self) -> JudgingMap:
        return JudgingMap.of(self.state)

    @cached_property
    def due(self) -> DueJudgement | None:
        """Data is judged in the order in which it came, so that each arrival has its own verdict."""
        if (current := self._current) is None:
            return None
        if (latest := self.latest) is None:
            return self._first(current)
        judged = latest.run.snapshot
        assert judged
        if latest.run_id != self.state.draft.run.pk:
            later = self._kept_runs.filter(pk__gt=latest.run_id)
            same = {"snapshot__fingerprint": judged.fingerprint, "snapshot__delivery_numbers": judged.delivery_numbers}
            if (run := later.exclude(**same).first()) and run.snapshot:
                return DueJudgement(Occasion.DATA, run, run.snapshot, self.map.version_of(run.snapshot))
        now, then = self.map.version_of(current), latest.data
        if any(then.looked_up.get(pk, newest) != newest for pk, newest in now.looked_up.items()):
            return DueJudgement(Occasion.LOOKUP, latest.run, current, now)
        return DueJudgement(Occasion.MAP, latest.run, current, now) if self._has_another_map(latest) else None

    @property
    def is_pending(self) -> bool:
        """Whether there is data about which nothing can be said yet. A map is approved on data that it was tried on."""
        if (due := self.due) is None:
            return False
        approved = self.map.submission
        if approved and self._current and signed_version(approved) == self.map.version_of(self._current):
            return False
        if due.occasion == Occasion.MAP:
            return approved is not None and self.has_new_approval
        return bool(self.latest or approved or due.run.pk != self.state.draft.run.pk)

    @property
    def has_new_approval(self) -> bool:
        approved = self.map.submission
        return (self.latest.approval_id if self.latest else None) != (approved.pk if approved else None)

    @cached_property
    def outdated_review(self) -> Submission | None:
        """The submission that waits for review, if the data has changed since it was made."""
        if (pending := self.state.rounds.pending) is None or self._current is None:
            return None
        now = JudgingMap.signed(self.state, pending.submission).version_of(self._current)
        return None if now == signed_version(pending.submission) else pending.submission

    @property
    def due_key(self) -> str:
        """Tells apart the work that a job was queued for."""
        assert self.due
        submissions = [one and one.pk for one in (self.map.submission, self.outdated_review)]
        return fingerprint([self.state.draft.run.pk, self.due.run.pk, self.due.data.to_plain(), submissions])

    @cached_property
    def job(self) -> Job | None:
        """The job that does what is due, or that was meant to."""
        return Job.objects.filter(table_id=self.state.table.pk, kind=JUDGING_JOB).last() if self.due else None

    @property
    def is_stopped(self) -> bool:
        """Whether what is due was cancelled or has failed. It then waits for a person, or for newer data."""
        job = self.job
        return bool(job and job.state in (State.CANCELLED, State.FAILED) and job.arguments["key"] == self.due_key)

    @cached_property
    def _current(self) -> Snapshot | None:
        snapshot = self.state.draft.run.snapshot if self.state.is_profiled else None
        return snapshot if snapshot and not snapshot.is_gone else None

    @property
    def _kept_runs(self) -> QuerySet[ProfileRun]:
        runs = self.state.table.profile_runs.exclude(snapshot=None).exclude(snapshot__locked_key="")
        return runs.select_related("snapshot").defer("counts_json", "sealed_values", "drift_json")

    def _first(self, current: Snapshot) -> DueJudgement:
        """Judging starts from the data that was signed, or else from the first delivery that is still held."""
        approved = self.map.submission
        if approved and (run := self._kept_runs.filter(snapshot=approved.snapshot_id).first()):
            return DueJudgement(Occasion.DATA, run, approved.snapshot, signed_version(approved))
        same_start = self._kept_runs.filter(snapshot__delivery_numbers__0_1=current.delivery_numbers[:1])
        run = (same_start.first() if current.delivery_numbers[1:] else None) or self.state.draft.run
        assert run.snapshot
        return DueJudgement(Occasion.DATA, run, run.snapshot, self.map.version_of(run.snapshot))

    def _has_another_map(self, latest: Judgement) -> bool:
        if self.has_new_approval or latest.verdict_json is None:
            return True
        if self.outdated_review and latest.in_review_id != self.outdated_review.pk:
            return True
        # A draft changes too often to judge each edit, unless that could end a finding.
        return latest.revision_id != self.map.revision.pk and bool(self.open_findings)
