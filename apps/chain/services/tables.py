"""Adding tables, giving them a source, and profiling them again."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import destroyed_names
from apps.core.errors import Conflict, Invalid
from apps.core.validation import is_storable, save_valid
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.mapping.services import follow_profile
from apps.profiling.services import store_profile
from apps.sources import deliveries, destruction
from apps.sources.models import Connection, Delivery, Schedule, Table
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine import limits
from seshat_engine.maps.naming import table_slug
from seshat_engine.profile.measure import scaffold_profile


@transaction.atomic
def add_warehouse_table(connection: Connection, schema: str, relation: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="add a table")
    connection.require_open_to(actor)
    _refuse_if_added(connection, schema, relation)
    table = _add(Table(id=free_table_id(relation), connection=connection, schema=schema, relation=relation), actor)
    return profile_again(table.pk, actor=actor)


@transaction.atomic
def add_uploaded_table(delivery: Delivery, table_id: str, *, actor: User) -> Job:
    deliveries.confirm(delivery, actor=actor)
    delivery.meant_for = _add(Table(id=table_id, delivery=delivery), actor)
    delivery.save(update_fields=["meant_for"])
    return profile_again(table_id, actor=actor)


@transaction.atomic
def add_scaffold(table_id: str, column_names: Sequence[str], *, actor: User) -> Table:
    """A table with no data yet: it can be mapped, but not submitted."""
    actor.require(Role.ANALYST, to="add a table")
    _check_names(column_names)
    table = _add(Table(id=table_id), actor)
    with edit_table(table_id):
        follow_profile(store_profile(table, scaffold_profile(table_id, column_names), None, actor=actor))
    return table


@transaction.atomic
def read_from_upload(table_id: str, delivery: Delivery, *, actor: User) -> Job:
    deliveries.confirm(delivery, actor=actor)
    with edit_table(table_id) as state:
        table = state.table
        table.connection, table.schema, table.relation, table.schedule, table.delivery = None, "", "", None, delivery
        return _change_source(state, actor)


def read_from_warehouse(table_id: str, connection: Connection, schema: str, relation: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="change a table's source")
    connection.require_open_to(actor)
    with edit_table(table_id) as state:
        _refuse_if_added(connection, schema, relation)
        table = state.table
        table.connection, table.schema, table.relation, table.delivery = connection, schema, relation, None
        return _change_source(state, actor)


def profile_again(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="profile a table")
    with edit_table(table_id) as state:
        if not state.table.has_source:
            raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
        return next(iter(_profile_jobs(state)), None) or jobs.enqueue("profile", table_id=table_id, actor=actor)


def set_schedule(table_id: str, schedule: Schedule | None, *, actor: User) -> None:
    actor.require(Role.ANALYST, to="schedule a profile")
    with Table.locked(table_id) as table:
        if schedule and not table.connection:
            raise Conflict("Only a table from a connection can be profiled on a schedule. An upload never changes.")
        table.schedule = schedule
        save_valid(table)
        audit.record("table.scheduled", actor=actor, subject=table, hours=schedule.value if schedule else None)


def profile_if_due(table_id: str) -> None:
    """Queues a scheduled profile. Timed from the last attempt, so a warehouse that is down is not asked each minute."""
    with Table.locked(table_id) as table:
        if table.schedule is None or _profile_jobs(TableState(table)):
            return
        since = timezone.now() - timedelta(hours=table.schedule)
        if not Job.objects.filter(table_id=table_id, kind="profile", created_at__gt=since).exists():
            jobs.enqueue("profile", table_id=table_id, actor=None)


def destroy_data(
    table_id: str, copy_ids: Collection[str], header_ids: Collection[str] = (), *, reason: str, actor: User
) -> None:
    destruction.check_may_destroy(actor)
    if not (copy_ids or header_ids) or not reason.strip():
        raise Invalid("Choose what to destroy, and say why.")
    with edit_table(table_id) as state:
        destruction.destroy(state.table, copy_ids, reason=reason, actor=actor)
        destroyed_names.destroy(state.table, header_ids, reason=reason, actor=actor)
        if state.table.delivery and state.table.delivery.is_destroyed:
            for job in _profile_jobs(state):  # it has the key in memory, and would store the rows again
                jobs.stop(job)


def stem_of(file_name: str) -> str:
    return PurePath(file_name.removesuffix(".gz")).stem


def free_table_id(name: str, also_taken: Collection[str] = ()) -> str:
    slug = table_slug(name)
    taken = {*also_taken, *Table.objects.filter(pk__startswith=slug[:56]).values_list("pk", flat=True)}
    return next(one for one in (slug, *(f"{slug[:56]}_{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _add(table: Table, actor: User) -> Table:
    table.owner = actor
    save_valid(table)
    audit.record("table.added", actor=actor, subject=table, **_source_details(table))
    return table


def _change_source(state: TableState, actor: User) -> Job:
    for job in _profile_jobs(state):  # it is reading the old source
        jobs.cancel(job, actor=actor)
    save_valid(state.table)
    audit.record("table.source_changed", actor=actor, subject=state.table, **_source_details(state.table))
    return jobs.enqueue("profile", table_id=state.table.pk, actor=actor)


def _profile_jobs(state: TableState) -> list[Job]:
    return [job for job in state.unfinished_jobs if job.kind == "profile"]


def _source_details(table: Table) -> Mapping[str, str | list[str]]:
    if table.connection:
        return {"connection": table.connection.name, "source": f"{table.schema}.{table.relation}"}
    if table.delivery:
        uploads = table.delivery.uploads.order_by("position")
        lenient = [one.name for one in uploads if one.read_options.get("set_aside_ragged")]
        return {"files": [one.name for one in uploads]} | ({"ragged_rows_set_aside_in": lenient} if lenient else {})
    return {}


def _refuse_if_added(connection: Connection, schema: str, relation: str) -> None:
    if not is_storable(schema + relation):
        raise Invalid("The table's name holds a character that is not text. Type it again.")
    if known := connection.tables.filter(schema=schema, relation=relation).first():
        raise Conflict(f"{schema}.{relation} is here already, as {known}.")


def _check_names(names: Sequence[str]) -> None:
    if not names:
        raise Invalid("Name at least one column.")
    limits.COLUMNS.check(len(names), "The list")
    if any(len(name) > limits.LONGEST_NAME for name in names):
        raise Invalid(
            f"A column's name can have {limits.LONGEST_NAME} characters at most. Put each on a line of its own."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Invalid(f"Each column needs a name of its own. Named more than once: {', '.join(repeated)}.")
