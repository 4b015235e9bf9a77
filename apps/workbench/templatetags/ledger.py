"""The dry run's figures, for the side of a table's pages."""

from django import template

from apps.workbench.pages.steps.ledger import Ledger
from apps.workbench.state import TableState

register = template.Library()


@register.inclusion_tag("workbench/steps/_ledger.html")
def ledger(state: TableState, out_of_band: bool = False) -> dict[str, object]:
    return {"state": state, "ledger": Ledger(state), "out_of_band": out_of_band}
