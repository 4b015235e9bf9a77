"""The inbox items for proposed changes to definitions, and the table that a metric's id belongs to."""

from collections.abc import Iterator

from django.db.models import Q

from apps.accounts.models import Role
from apps.metrics.catalog import Catalog
from apps.metrics.models import Definition
from apps.workflow.models import InboxItem
from apps.workflow.registry import Hooks
from apps.workflow.state import TableState


def _changes_to_confirm(state: TableState) -> Iterator[InboxItem]:
    catalog = Catalog(state.table)
    for key, proposal in catalog.proposals.items():
        for owner in catalog.awaited(proposal):
            yield InboxItem(
                table=state.table,
                key=f"definition {proposal.pk} {owner.pk}",
                kind=InboxItem.Kind.QUESTION,
                person=owner if owner in catalog.possible_owners else None,
                role=Role.DATA_OWNER,
                text=f"{proposal.author} proposes a change to the {proposal.kind} {catalog.latest[key]}.",
                url=proposal.get_absolute_url(),
            )


HOOKS = Hooks(
    inbox_items=_changes_to_confirm,
    table_lookups={"metric_id": lambda named: Q(pk__in=Definition.objects.filter(pk=named).values("table"))},
)
