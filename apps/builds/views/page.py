"""What every Build page shares: the approval in force, the tabs and the running jobs."""

from collections.abc import Mapping

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds import sandbox
from apps.builds.build import build_of
from apps.core.redirects import safe_referrer
from apps.jobs.models import Job
from apps.workflow.links import Link
from apps.workflow.state import state_of

_TABS = {
    "Overview": "overview",
    "Checkpoint": "checkpoint",
    "Tests": "tests",
    "Incremental": "incremental",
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
        self._jobs = list(jobs.unfinished()) or [job for job in jobs.reverse()[:1] if self._is_worth_showing(job)]

    def _is_worth_showing(self, job: Job) -> bool:
        """Hides a finished job if the drafts have changed since, or if the page shows its error anyway."""
        if self.build.drafted_at > job.created_at:
            return False
        return not job.error or job.error != self.build.objection

    def show(self, template: str, **context: object) -> HttpResponse:
        shared = {
            "state": self.state,
            "build": self.build,
            "tabs": tab_links(self._request, self.state.table.pk, "builds", _TABS),
            "jobs": self._jobs,
            "is_working": any(not job.is_finished for job in self._jobs),
            "may_act": self._request.user.holds(Role.ANALYST),
            "no_sandbox": "" if sandbox.exists() else sandbox.NOT_CONFIGURED,
        }
        return render(self._request, f"builds/{template}.html", shared | context)


def tab_links(request: Request, table_id: str, app: str, names: Mapping[str, str]) -> list[Link]:
    """`names` has a URL name for each title. The current tab is the one with the longest matching address."""
    urls = {title: reverse(f"{app}:{name}", args=[table_id]) for title, name in names.items()}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    return [Link(title, url, url == current) for title, url in urls.items()]


def redirect_back(request: Request, otherwise: str, table_id: str) -> HttpResponse:
    return redirect(safe_referrer(request) or otherwise, table_id)
