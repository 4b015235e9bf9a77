"""Parts of the step pages: radio buttons with their evidence, the ledger and the team defaults."""

from collections.abc import Collection

from django import template
from django.forms import BoundField
from django.utils.html import format_html
from django.utils.safestring import SafeString

from apps.chain.pages.steps.ledger import Ledger
from apps.mapping.team_defaults import open_to
from apps.workflow.state import TableState
from seshat_engine.maps.cited_counts import OUTDATED
from seshat_engine.maps.steps.step import Step

register = template.Library()


@register.simple_tag
def radio(field: BoundField, value: str) -> SafeString:
    checked = " checked" if field.value() == value else ""
    return format_html(
        '<input type="radio" name="{}" value="{}" id="{}-{}"{}>', field.html_name, value, field.auto_id, value, checked
    )


@register.filter
def hidden_initial(field: BoundField) -> SafeString:
    """A hidden input with the field's initial value, by which the form tells what a person changed."""
    return field.as_hidden(only_initial=True)


@register.filter
def mark_if_in(text: str | None, outdated: Collection[str]) -> str:
    """A tag for a reason or a fact whose counts were taken on other rows."""
    return format_html(' <span class="tag quiet">{}</span>', OUTDATED) if text in outdated else ""


@register.inclusion_tag("chain/steps/_ledger.html")
def ledger(state: TableState, out_of_band: bool = False) -> dict[str, object]:
    return {"state": state, "ledger": Ledger(state), "out_of_band": out_of_band}


@register.inclusion_tag("chain/reuse/_team_defaults.html", takes_context=True)
def team_defaults(context: template.RequestContext, state: TableState, step: Step) -> dict[str, object]:
    """Offers a step's team defaults, and to save the step as one."""
    return {
        "can_edit": state.table.can_be_mapped_by(context["user"]),
        "table": state.table,
        "step": step,
        "offered": open_to(context["user"]).filter(step=step.number, is_offered=True),
    }
