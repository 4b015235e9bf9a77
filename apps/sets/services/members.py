"""Making a set, and changing which tables it has."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import tables as chain_tables
from apps.core.errors import Invalid
from apps.core.validation import save_valid
from apps.sets.models import MAX_TABLES, SetQuestion, TableSet
from apps.sets.services.editing import edit_set
from apps.sets.services.searching import queue_search
from apps.sources.models import Connection, Table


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
            if table_set.tables.count() > MAX_TABLES:
                raise Invalid(f"A set has {MAX_TABLES} tables at most. Leave out those that no question needs.")
            table_set.tables_ever.add(*tables)
            audit.record("set.tables_added", actor=actor, subject=table_set, set=table_set.name, tables=new)
            queue_search(table_set, actor=actor)


def add_from_schema(
    set_id: int, connection: Connection, schema: str, relations: Collection[str], *, actor: User
) -> None:
    """A table that the app has already joins the set as it is, with its map. The others are added and profiled."""
    actor.require(Role.ANALYST, to="change a set")
    connection.require_open_to(actor)
    with edit_set(set_id):
        ids = dict(connection.tables.filter(schema=schema, relation__in=relations).values_list("relation", "pk"))
        for relation in sorted(set(relations) - ids.keys()):
            ids[relation] = chain_tables.add_warehouse_table(connection, schema, relation, actor=actor).table_id
        add_tables(set_id, ids.values(), actor=actor)


def take_out(set_id: int, *table_ids: str, actor: User) -> None:
    """The tables stay in the app, with their maps. Their relationships in this set go."""
    actor.require(Role.ANALYST, to="change a set")
    with edit_set(set_id) as table_set:
        _take_out(table_set, table_ids, actor)


def lock_sets_of(table_id: str) -> None:
    list(TableSet.objects.filter(tables_ever=table_id).order_by("pk").select_for_update(no_key=True, of=["self"]))


def leave_all_sets(table: Table, actor: User) -> None:
    """For a table that is being removed. A question that needs it goes too, or it would pass to the next of that id."""
    SetQuestion.objects.filter(table_ids__contains=[table.pk]).delete()
    for table_set in TableSet.objects.filter(tables=table):
        _take_out(table_set, [table.pk], actor)


def _take_out(table_set: TableSet, table_ids: Collection[str], actor: User) -> None:
    if leaving := list(table_set.tables.filter(pk__in=table_ids)):
        table_set.relationships.filter(Q(child__in=leaving) | Q(parent__in=leaving)).delete()
        table_set.tables.remove(*leaving)
        ids = [table.pk for table in leaving]
        audit.record("set.tables_taken_out", actor=actor, subject=table_set, set=table_set.name, tables=ids)
        queue_search(table_set, actor=actor)


def rename(set_id: int, name: str, *, actor: User) -> None:
    actor.require(Role.ANALYST, to="change a set")
    with edit_set(set_id) as table_set:
        was, table_set.name = table_set.name, name.strip()
        if was != table_set.name:
            save_valid(table_set)
            audit.record("set.renamed", actor=actor, subject=table_set, set=table_set.name, was=was)


def profile_the_rest(set_id: int, *, actor: User) -> None:
    """Starts again the first profiles that failed or were cancelled."""
    actor.require(Role.ANALYST, to="profile a table")
    for table in TableSet.objects.get(pk=set_id).tables.filter(profile_runs=None, archived_at=None):
        chain_tables.profile_again(table.pk, actor=actor)
