"""Where a set stands: its tables, and the work that is under way."""

from dataclasses import dataclass
from functools import cached_property

from apps.chain.set_members import raw_tables
from apps.jobs.models import Job, State
from apps.profiling.models import ProfileRun
from apps.sets.models import TableSet
from apps.sets.services.searching import latest_runs, profile_jobs, search_jobs
from apps.sources.models import Table


@dataclass(frozen=True)
class SetMember:
    table: Table
    run: ProfileRun | None  # its latest profile, without its counts or values
    job: Job | None  # the latest that was to profile it
    is_raw: bool

    @property
    def is_profiling(self) -> bool:
        return bool(self.job and not self.job.is_finished)

    @property
    def has_stopped(self) -> bool:
        """Whether its first profile failed or was cancelled."""
        return not (self.run or self.is_profiling or self.table.archived_at)

    @property
    def problem(self) -> str:
        if self.job and self.job.state == State.FAILED:
            return f"The last profile failed. {self.job.error}"
        if self.run is None:
            return "" if self.is_profiling else "Its profile was cancelled."
        if self.run.snapshot is None:
            return "It has no data yet."
        if self.run.snapshot.is_gone:
            return "Its data was destroyed." if self.run.snapshot.is_destroyed else "Its snapshot has expired."
        return ""


@dataclass(frozen=True)
class SetOverview:
    table_set: TableSet

    @cached_property
    def members(self) -> list[SetMember]:
        # Jobs are read first: if one is done by now, its profile is there too.
        last_jobs = profile_jobs(self.table_set).order_by("table_id", "-created_at").distinct("table_id")
        jobs = {job.table_id: job for job in last_jobs}
        light = latest_runs(self.table_set).select_related("snapshot").defer("counts_json", "sealed_values")
        runs = {run.table_id: run for run in light}
        raw = set(raw_tables().filter(pk__in=self.table_set.tables.values("pk")).values_list("pk", flat=True))
        tables = self.table_set.tables.select_related("tablestatus")
        return [SetMember(one, runs.get(one.pk), jobs.get(one.pk), one.pk in raw) for one in tables]

    @property
    def profiling(self) -> list[SetMember]:
        return [one for one in self.members if one.is_profiling]

    @property
    def stopped(self) -> list[SetMember]:
        return [one for one in self.members if one.has_stopped]

    @cached_property
    def search(self) -> Job | None:
        """The search that is under way, or else the last one."""
        jobs = search_jobs(self.table_set)
        return jobs.unfinished().first() or jobs.last()

    @property
    def job_under_way(self) -> Job | None:
        """One to show: a profile that runs, or else the first that waits, or else the search."""
        jobs = [*(one.job for one in self.profiling), self.search]
        unfinished = [job for job in jobs if job and not job.is_finished]
        return min(unfinished, key=lambda job: (job.kind != "profile", job.state != State.RUNNING), default=None)

    @property
    def is_outdated(self) -> bool:
        """Whether the relationships were found on other profiles than today's."""
        return sorted(one.run.pk for one in self.members if one.run) != self.table_set.searched_runs

    @property
    def is_ready(self) -> bool:
        """Whether there are relationships to go by."""
        return bool(self.table_set.searched_runs and self.members)
