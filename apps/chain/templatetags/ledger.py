"""The dry run's figures, for the side of a table's pages."""

from django import template

from apps.chain.pages.steps.ledger import Ledger
from apps.workflow.state import TableState

register = template.Library()


@register.inclusion_tag("chain/steps/_ledger.html")
def ledger(state: TableState, out_of_band: bool = False) -> dict[str, object]:
    return {"state": state, "ledger": Ledger(state), "out_of_band": out_of_band}
