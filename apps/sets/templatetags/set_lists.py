"""Sets on the pages of the chain."""

from django import template
from django.db.models import Q

from apps.accounts.models import User
from apps.sets.models import TableSet, WaitingFile
from apps.sets.next_action import next_action
from apps.sets.overview import SetOverview
from apps.sources import deliveries
from apps.sources.models import Table

register = template.Library()


@register.inclusion_tag("sets/_list.html")
def set_list(person: User) -> dict[str, object]:
    """A set without tables is listed only for someone whose files wait in it."""
    files = WaitingFile.objects.filter(delivery__in=deliveries.unconfirmed_by(person))
    waiting = set(files.values_list("table_set", flat=True))
    listed = (
        TableSet.objects.open_to(person)
        .filter(Q(tables__isnull=False, tables__archived_at=None) | Q(pk__in=waiting))
        .distinct()
    )
    overviews = map(SetOverview, listed.select_related("owner"))
    return {"sets": [(one, next_action(one, has_waiting_files=one.table_set.pk in waiting)) for one in overviews]}


@register.inclusion_tag("sets/_sets_of.html")
def sets_of(table: Table, person: User) -> dict[str, object]:
    return {"sets": TableSet.objects.open_to(person).filter(tables=table)}
