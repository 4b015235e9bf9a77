"""Adding tables, giving them a source, and profiling them again."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import destroyed_names, named_people
from apps.core.errors import Conflict, Invalid
from apps.core.validation import is_storable, save_valid
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.mapping.services import follow_profile
from apps.profiling.services import store_profile
from apps.sources import deliveries, destruction
from apps.sources.holdings import Holdings, point_at_newest
from apps.sources.models import Connection, Delivery, Mode, Schedule, Table
from apps.sources.readings import reading_of
from apps.sources.repeats import repeats_in
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine import limits
from seshat_engine.maps.naming import table_slug
from seshat_engine.profile.measure import scaffold_profile
from seshat_engine.readers.folding import fold_headers
from seshat_engine.source import DELIVERY_COLUMN, FILE_COLUMN


@transaction.atomic
def add_warehouse_table(connection: Connection, schema: str, relation: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="add a table")
    connection.require_open_to(actor)
    _refuse_if_added(connection, schema, relation)
    table = _add(Table(id=free_table_id(relation), connection=connection, schema=schema, relation=relation), actor)
    return profile_again(table.pk, actor=actor)


@transaction.atomic
def add_uploaded_table(
    delivery: Delivery, table_id: str, *, added: Collection[str] = (), people: Collection[User] = (), actor: User
) -> Job:
    """`added` names the columns to add that say where each row came from. With `people`, it is limited to them."""
    deliveries.confirm(delivery, actor=actor)
    table = Table(id=table_id, delivery=delivery)
    table.file_column, table.delivery_column = FILE_COLUMN in added, DELIVERY_COLUMN in added
    delivery.number, delivery.mode = 1, Mode.REPLACE
    fold_headers(((one.name, reading_of(one).header) for one in delivery.uploads.all()), table.added_columns)
    if repeat := next(repeats_in(Holdings(table, [delivery])), None):
        raise Invalid(f"{repeat} Upload the files without the copy, or add the column {FILE_COLUMN}.")
    delivery.meant_for = _add(table, actor)
    delivery.save()
    named_people.limit_new_table(table_id, people, actor=actor)
    with edit_table(table_id):
        return jobs.enqueue("profile", table_id=table_id, actor=actor, delivery=str(delivery.pk))


@transaction.atomic
def add_scaffold(table_id: str, column_names: Sequence[str], *, actor: User) -> Table:
    """A table with no data yet: it can be mapped, but not submitted."""
    actor.require(Role.ANALYST, to="add a table")
    _check_names(column_names)
    table = _add(Table(id=table_id), actor)
    with edit_table(table_id):
        follow_profile(store_profile(table, scaffold_profile(table_id, column_names), None, actor=actor))
    return table


def take_in(state: TableState, delivery: Delivery, *, actor: User) -> Job:
    """Records a delivery that was just confirmed, and has the table profiled with it. The caller holds the lock."""
    if delivery.mode == Mode.REPLACE and not delivery.corrects:
        return _change_source(state, actor, delivery=str(delivery.pk))
    action = "delivery.corrected" if delivery.corrects else "delivery.added"
    audit.record(action, actor=actor, subject=state.table, **_delivery_details(delivery))
    return jobs.enqueue("profile", table_id=state.table.pk, actor=actor, delivery=str(delivery.pk))


def read_from_warehouse(table_id: str, connection: Connection, schema: str, relation: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="change a table's source")
    connection.require_open_to(actor)
    with edit_table(table_id) as state:
        _refuse_if_added(connection, schema, relation)
        table = state.table
        table.connection, table.schema, table.relation, table.delivery = connection, schema, relation, None
        table.first_delivery = Holdings(table).next_number
        return _change_source(state, actor)


def profile_again(table_id: str, *, actor: User) -> Job:
    actor.require(Role.ANALYST, to="profile a table")
    with edit_table(table_id) as state:
        if not state.table.has_source:
            raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
        if unfinished := _profile_jobs(state):
            return unfinished[-1]
        last = Holdings(state.table).last if state.table.delivery else None
        if last and last.failure and not last.is_destroyed:
            # Its cause may have passed, as with a full disk or a limit that has been raised.
            Delivery.objects.filter(pk=last.pk).update(failure="")
            point_at_newest(state.table)
            return jobs.enqueue("profile", table_id=table_id, actor=actor, delivery=str(last.pk))
        return queue_profile(table_id, actor=actor)


def queue_profile(table_id: str, *, actor: User | None) -> Job:
    """A job that has not started, so it will see what was just changed."""
    return jobs.enqueue_once("profile", table_id=table_id, actor=actor)


def set_schedule(table_id: str, schedule: Schedule | None, *, actor: User) -> None:
    actor.require(Role.ANALYST, to="schedule a profile")
    with Table.locked(table_id) as table:
        table.require_not_archived()
        if schedule and not table.connection:
            raise Conflict("Only a table from a connection can be profiled on a schedule. An upload never changes.")
        table.schedule = schedule
        save_valid(table)
        audit.record("table.scheduled", actor=actor, subject=table, hours=schedule.value if schedule else None)


def profile_if_due(table_id: str) -> None:
    """Queues a scheduled profile. Timed from the last attempt, so a warehouse that is down is not asked each minute."""
    with Table.locked(table_id) as table:
        if table.schedule is None or table.archived_at or _profile_jobs(TableState(table)):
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
    with edit_table(table_id, even_if_archived=True) as state:
        held = Holdings(state.table).numbers
        destruction.destroy(state.table, copy_ids, reason=reason, actor=actor)
        destroyed_names.destroy(state.table, header_ids, reason=reason, actor=actor)
        if (remaining := Holdings(state.table).numbers) != held:
            for job in _profile_jobs(state):  # it has the key in memory, and would store the rows again
                jobs.stop(job)
            if remaining and not state.table.archived_at:
                queue_profile(table_id, actor=actor)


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


def _change_source(state: TableState, actor: User, **arguments: Any) -> Job:
    for job in _profile_jobs(state):  # it is reading the old source
        jobs.cancel(job, actor=actor)
    save_valid(state.table)
    audit.record("table.source_changed", actor=actor, subject=state.table, **_source_details(state.table))
    return jobs.enqueue("profile", table_id=state.table.pk, actor=actor, **arguments)


def _profile_jobs(state: TableState) -> list[Job]:
    return [job for job in state.unfinished_jobs if job.kind == "profile"]


def _source_details(table: Table) -> Mapping[str, str | int | list[str]]:
    if table.connection:
        return {"connection": table.connection.name, "source": f"{table.schema}.{table.relation}"}
    return _delivery_details(table.delivery) if table.delivery else {}


def _delivery_details(delivery: Delivery) -> Mapping[str, str | int | list[str]]:
    uploads, period = delivery.uploads.order_by("position"), delivery.period
    details: dict[str, str | int | list[str] | None] = {
        "files": [one.name for one in uploads],
        "ragged_rows_set_aside_in": [one.name for one in uploads if one.read_options.get("set_aside_ragged")],
        "delivery": delivery.number,
        "period": period and [period["first"], period["last"]],
        "read_as_delivery": delivery.read_as.number if delivery.read_as else None,
        "same_rows": "allowed" if delivery.allows_same_rows else None,
    }
    return {name: value for name, value in details.items() if value}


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
