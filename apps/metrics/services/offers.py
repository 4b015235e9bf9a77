"""The usual retail metrics, which an analyst can add with a tick."""

from apps.accounts.models import Role, User
from apps.core.errors import Conflict
from apps.metrics.models import Version
from apps.metrics.services import definitions
from apps.metrics.services.definitions import DefinitionDetails
from apps.metrics.table_metrics import TableMetrics, metrics_of
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.metrics.retail import Offer, offers


def open_offers(state: TableState, metrics: TableMetrics) -> list[Offer]:
    """The usual retail metrics that the map supports and the table does not have yet."""
    existing = metrics.catalog.metrics
    names = {name.casefold() for metric in existing for name in (metric.name, *metric.synonyms)}
    formulas = [metrics.catalog.formula(metric.key) for metric in existing]
    return [
        offer
        for offer in offers(metrics.data.source_map, metrics.data.fields, state.draft.counts)
        if offer.formula not in formulas and names.isdisjoint(map(str.casefold, (offer.name, *offer.synonyms)))
    ]


def take_offers(table_id: str, names: list[str], *, actor: User) -> list[Version]:
    actor.require(Role.ANALYST, to="define a metric")
    with edit_table(table_id) as state:
        metrics = metrics_of(state)
        taken = [offer for offer in open_offers(state, metrics) if offer.name in names]
        if not taken:
            raise Conflict("Tick at least one metric that the table does not have yet.")
        return [
            definitions.define_from(
                metrics, one.formula, DefinitionDetails(one.name, actor, one.description, one.synonyms), actor=actor
            )
            for one in taken
        ]
