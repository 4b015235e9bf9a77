from django import template

from apps.accounts.models import Role
from apps.mapping.team_defaults import open_to
from apps.workflow.state import TableState
from seshat_engine.maps.steps.step import Step

register = template.Library()


@register.inclusion_tag("chain/reuse/_team_defaults.html", takes_context=True)
def team_defaults(context: template.RequestContext, state: TableState, step: Step) -> dict[str, object]:
    """Offers a step's team defaults, and to save the step as one."""
    return {
        "is_analyst": context["user"].holds(Role.ANALYST),
        "table": state.table,
        "step": step,
        "offered": open_to(context["user"]).filter(step=step.number, is_offered=True),
    }
