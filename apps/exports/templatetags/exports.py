from django import template

from apps.accounts.models import Role
from apps.exports.copies import copies_in_git
from apps.jobs.models import Job, State
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.state import TableState

register = template.Library()


@register.inclusion_tag("exports/_revocation.html", takes_context=True)
def revocation_notice(context: template.RequestContext, state: TableState, is_brief: bool = False) -> dict[str, object]:
    """Warns of a revocation that has not reached a repository. A brief one has no button, and never reloads."""
    if not state.is_profiled or state.rounds.last_revoked is None:
        return {}
    # Jobs are read first, so that a job which has finished also shows its result.
    jobs = Job.objects.filter(table_id=state.table.pk, arguments__has_key="repository")
    running = jobs.unfinished().first()
    copies = copies_in_git(state)
    waiting = [copy.repository for copy in copies if copy.branches_to_revoke]
    latest = jobs.filter(kind="export", arguments__repository__in=[one.pk for one in waiting]).last()
    return {
        "state": state,
        "waiting": waiting,
        "to_merge": [copy.revocation_to_merge for copy in copies if copy.revocation_to_merge],
        "running": running,
        "failed": latest if latest and latest.state == State.FAILED else None,
        "is_brief": is_brief,
        "may_act": context["user"].holds(Role.ANALYST, *REVIEWER_ROLES),
    }
