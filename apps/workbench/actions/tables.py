from django.db import transaction

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.validation import save_valid
from apps.engine.maps.naming import table_slug
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.models import Connection, Delivery, Table
from apps.workbench.actions.turn import turn_on


@transaction.atomic
def add_warehouse_table(connection: Connection, schema: str, relation: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="add a table")
    if known := connection.tables.filter(schema=schema, relation=relation).first():
        raise Conflict(f"That table is here already, as {known}.")
    table = Table(id=free_table_id(relation), connection=connection, schema=schema, relation=relation, owner=actor)
    return _add(table, actor)


@transaction.atomic
def add_uploaded_table(delivery: Delivery, table_id: str, *, actor: User) -> Job:
    deliveries.confirm(delivery, actor=actor)
    return _add(Table(id=table_id, delivery=delivery, owner=actor), actor)


def profile_again(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="profile a table")
    with turn_on(table_id) as state:
        if not state.table.has_source:
            raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
        running = next((job for job in state.unfinished_jobs if job.kind == "profile"), None)
        return running or jobs.enqueue("profile", table_id=table_id, actor=actor)


def free_table_id(name: str) -> str:
    slug = table_slug(name)
    taken = set(Table.objects.filter(pk__startswith=slug[:56]).values_list("pk", flat=True))
    return next(one for one in (slug, *(f"{slug[:56]}_{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _add(table: Table, actor: User) -> Job:
    save_valid(table)
    audit.record("table.added", actor=actor, subject=table)
    return profile_again(table.pk, actor=actor)
