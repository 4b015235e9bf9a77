"""The inbox items for proposed changes and widened tolerances, and the table that a metric's id belongs to."""

from collections.abc import Iterator

from django.db.models import Q

from apps.accounts.models import Role
from apps.metrics.catalog import Catalog
from apps.metrics.models import Definition
from apps.metrics.reconciliations import AWAITING
from apps.metrics.table_metrics import metrics_of
from apps.workflow.models import InboxItem
from apps.workflow.registry import Hooks
from apps.workflow.state import TableState


def _inbox_items(state: TableState) -> Iterator[InboxItem]:
    catalog = Catalog(state.table)
    yield from _changes_to_confirm(state, catalog)
    if catalog.history:
        yield from _tolerances_to_accept(state)


def _tolerances_to_accept(state: TableState) -> Iterator[InboxItem]:
    """Only the latest comparison of the same figures asks anyone."""
    oldest_first = reversed(metrics_of(state).reconciliations)
    for judged in {(one.record.metric.key, str(one.record.scope)): one for one in oldest_first}.values():
        if judged.status != AWAITING:
            continue
        record = judged.record
        for person in state.table.readers:
            if judged.why_cannot_accept(person):
                continue
            yield InboxItem(
                table=state.table,
                key=f"tolerance {record.pk} {person.pk}",
                kind=InboxItem.Kind.QUESTION,
                person=person,
                text=f"{record.requested_by} widened the tolerance for {record.metric} after a gap was known.",
                url=record.get_absolute_url(),
            )


def _changes_to_confirm(state: TableState, catalog: Catalog) -> Iterator[InboxItem]:
    for key, proposal in catalog.proposals.items():
        for owner in catalog.awaited(proposal):
            yield InboxItem(
                table=state.table,
                key=f"definition {proposal.pk} {owner.pk}",
                kind=InboxItem.Kind.QUESTION,
                person=None if catalog.needs_stand_in(owner, proposal) else owner,
                role=Role.DATA_OWNER,
                barred_ids=[proposal.author_id],
                text=f"{proposal.author} proposes a change to the {proposal.kind} {catalog.latest[key]}.",
                url=proposal.get_absolute_url(),
            )


HOOKS = Hooks(
    inbox_items=_inbox_items,
    table_lookups={"metric_id": lambda named: Q(pk__in=Definition.objects.filter(pk=named).values("table"))},
)
