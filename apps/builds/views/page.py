"""What every Build page shares: the approval in force, the tabs and the running jobs."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds import sandbox
from apps.builds.build import build_of
from apps.jobs.models import Job
from apps.workflow.links import Link
from apps.workflow.lookup import state_of

_TABS = {
    "Checkpoint": "checkpoint",
    "Tests": "tests",
    "Rehearsal": "rehearsal",
    "Drafts": "drafts",
    "Reconciliation": "reconciliation",
    "Receipts": "receipts",
}


class BuildPage:
    """The constructor refuses a table that has no approval in force."""

    def __init__(self, request: Request, table_id: str, *job_kinds: str) -> None:
        self._request, self.state = request, state_of(table_id)
        self.build = build_of(self.state)
        # Jobs are read before results, so that a job which shows as finished also shows its result.
        since = self.build.approval.approvals[-1].created_at
        jobs = Job.objects.filter(table_id=table_id, kind__in=job_kinds, created_at__gte=since)
        self._jobs = list(jobs.unfinished()) or [job for job in jobs.reverse()[:1] if self._is_news(job)]

    def _is_news(self, job: Job) -> bool:
        """Hides a finished job if the checkpoint was answered since, or if the page shows its error anyway."""
        checkpoint = self.build.checkpoint
        if checkpoint and checkpoint.created_at > job.created_at:
            return False
        return not job.error or job.error != self.build.objection

    def show(self, template: str, **context: object) -> HttpResponse:
        shared = {
            "state": self.state,
            "build": self.build,
            "tabs": self._tabs(),
            "jobs": self._jobs,
            "is_working": any(not job.is_finished for job in self._jobs),
            "may_act": self._request.user.holds(Role.ANALYST),
            "no_sandbox": "" if sandbox.exists() else sandbox.ABSENT,
        }
        return render(self._request, f"builds/{template}.html", shared | context)

    def _tabs(self) -> list[Link]:
        here, table_id = self._request.path, self.state.table.pk
        home = reverse("builds:overview", args=[table_id])
        urls = {title: reverse(f"builds:{name}", args=[table_id]) for title, name in _TABS.items()}
        return [Link("Overview", home, here == home), *(Link(t, url, here.startswith(url)) for t, url in urls.items())]
