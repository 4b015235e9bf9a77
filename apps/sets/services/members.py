"""Making a set, and changing which tables it has."""

from collections.abc import Collection

from django.db import transaction

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.core.validation import save_valid
from apps.sets.models import TableSet
from apps.sets.services.editing import edit_set
from apps.sets.services.searching import queue_search
from apps.sources.models import Table


@transaction.atomic
def make_set(name: str, table_ids: Collection[str] = (), *, actor: User) -> TableSet:
    actor.require(Role.ANALYST, to="make a set")
    table_set = TableSet(name=name.strip(), owner=actor)
    save_valid(table_set)
    add_tables(table_set.pk, table_ids, actor=actor)
    return table_set


def add_tables(set_id: int, table_ids: Collection[str], *, actor: User) -> None:
    actor.require(Role.ANALYST, to="change a set")
    with edit_set(set_id) as table_set:
        tables = list(Table.objects.open_to(actor).filter(pk__in=table_ids))
        if unknown := sorted(set(table_ids) - {one.pk for one in tables}):
            raise Invalid(f"There is no table {unknown[0]} that is open to you. Choose from the list.")
        if new := sorted(set(table_ids) - set(table_set.tables.values_list("pk", flat=True))):
            table_set.tables.add(*tables)
            table_set.tables_ever.add(*tables)
            audit.record("set.tables_added", actor=actor, subject=table_set, set=table_set.name, tables=new)
            queue_search(table_set, actor=actor)
