"""Makes a table's first dashboard, defining the usual metrics if it has none."""

from apps.accounts.models import Role, User
from apps.dashboards.models import Dashboard
from apps.dashboards.services import dashboards
from apps.dashboards.suggestion import dated_metrics, suggest
from apps.metrics.services.offers import open_offers, take_offers
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.metrics.retail import Offer


def make_overview(table_id: str, *, actor: User) -> Dashboard:
    actor.require(*dashboards.EDITING_ROLES, to="make a dashboard")
    with edit_table(table_id) as state:
        if offers := offers_for_overview(state, metrics_of(state), actor):
            take_offers(table_id, [offer.name for offer in offers], actor=actor)
        metrics = metrics_of(state)
        return dashboards.create(metrics, suggest(metrics, state.draft.counts), actor=actor)


def offers_for_overview(state: TableState, metrics: TableMetrics, person: User) -> list[Offer]:
    """The usual metrics, where the table has none to show yet and this person may define them."""
    if dated_metrics(metrics) or not person.holds(Role.ANALYST):
        return []
    return [offer for offer in open_offers(state, metrics) if offer.formula.time_column]
