"""What the chain's lists leave to the pages of sets. That app comes later, so this goes by its relations' names."""

from django.db.models import Exists, OuterRef, QuerySet

from apps.accounts.models import User
from apps.mapping.models import Decision, Revision
from apps.sources import deliveries
from apps.sources.models import Delivery, Table, table_ids_limited_against
from apps.workflow.models import InboxItem


def raw_tables() -> QuerySet[Table]:
    """The tables of sets that nobody has begun to map. Most never will be, so they are not unfinished work."""
    edits = Revision.objects.filter(table=OuterRef("pk")).exclude(author=None)
    decisions = Decision.objects.filter(table=OuterRef("pk"))
    return Table.objects.filter(~Exists(edits), ~Exists(decisions), sets__isnull=False)


def inbox_of(person: User) -> QuerySet[InboxItem]:
    return InboxItem.objects.of(person).exclude(kind=InboxItem.Kind.DRAFT, table__in=raw_tables())


def unconfirmed_outside_sets(person: User) -> QuerySet[Delivery]:
    return deliveries.unconfirmed_by(person).filter(waiting_file=None)


def hidden_set_subjects(person: User) -> set[str]:
    """The audit subjects of the sets that have, or once had, a table that is closed to this person."""
    closed = Table.with_removed.filter(pk__in=table_ids_limited_against(person))
    return {f"set:{pk}" for pk in closed.values_list("sets_ever", flat=True) if pk}
