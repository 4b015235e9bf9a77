from django import template

from apps.accounts.models import Role
from apps.exports.services.commits import awaiting_revocation
from apps.jobs.models import Job, State
from apps.reviews.rules import REVIEWER_ROLES
from apps.workflow.state import TableState

register = template.Library()


@register.inclusion_tag("exports/_revocation.html", takes_context=True)
def revocation_notice(context: template.RequestContext, state: TableState) -> dict[str, object]:
    """Warns of a revocation that has not reached a repository."""
    if not state.is_profiled:
        return {}
    exports = Job.objects.filter(table_id=state.table.pk, kind="export")
    waiting = awaiting_revocation(state)
    latest = exports.filter(arguments__repository__in=[one.pk for one in waiting]).last() if waiting else None
    return {
        "state": state,
        "waiting": waiting,
        "job": latest if latest and latest.state != State.DONE else None,
        "may_resend": context["user"].holds(Role.ANALYST, *REVIEWER_ROLES),
    }
