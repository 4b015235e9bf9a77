"""What removal does to a table. Records are append-only, so it is set aside under an id that no new table can have."""

from functools import partial

from django.db import models, transaction
from django.db.models import F, Func, Value
from django.db.models.fields.reverse_related import ForeignObjectRel
from django.utils import timezone

from apps.accounts.models import User
from apps.audit import services as audit
from apps.jobs.models import Job
from apps.sources.deliveries import delete_files
from apps.sources.models import DESTROYED, Delivery, Table, Upload


def set_aside(table: Table, *, reason: str, actor: User) -> None:
    """Deletes the table's files and keys, and frees its id and its connection. The caller holds its lock."""
    if table.limits:  # they become its own, so that they outlast a connection or a lookup
        table.people.set(list(table.allowed_people))
    _delete_data(table)
    event = audit.record("table.removed", actor=actor, subject=table, reason=reason.strip())
    _rename(table, f"{table.pk[:36]}-removed-{event.pk}", last_event_id=event.pk)


def relations_to_tables() -> list[ForeignObjectRel]:
    """Every foreign key to a table, those of many-to-many relations included."""
    fields = Table._meta.get_fields(include_hidden=True)
    return [field for field in fields if isinstance(field, ForeignObjectRel) and not field.many_to_many]


def is_deleted_with_table(relation: ForeignObjectRel) -> bool:
    """True of stored copies, such as a status. A many-to-many relation says who and what the table was tied to."""
    return relation.on_delete is models.CASCADE and not relation.field.model._meta.auto_created


def _delete_data(table: Table) -> None:
    uploads, delivered = Upload.objects.filter(delivery__meant_for=table), Delivery.objects.filter(meant_for=table)
    for upload in uploads.select_for_update(of=["self"]):
        delete_files(upload)
    # The rest may name a column, and a name may be a value. The digest stays, so that masks can follow the file.
    uploads.update(locked_key="", read_options={}, sealed_reading=b"", rows_fingerprint="", member_fingerprints={})
    delivered.update(choices={}, effect={}, period=None)
    delivered.exclude(failure="").update(failure=DESTROYED)
    delivered.filter(confirmed_by=None).delete()
    for snapshot in table.snapshots.all():
        transaction.on_commit(partial(snapshot.path.unlink, missing_ok=True))
    table.snapshots.update(locked_key="", is_destroyed=True, connection=None)


def _rename(table: Table, new_id: str, *, last_event_id: int) -> None:
    """Foreign keys are checked at the commit, so the table can go first, as the triggers on its records demand."""
    Table.objects.filter(pk=table.pk).update(
        id=new_id,
        former_id=table.pk,
        last_event_id=last_event_id,
        archived_at=timezone.now(),
        connection=None,
        schedule=None,
    )
    for relation in relations_to_tables():
        rows = relation.field.model._base_manager.filter(**{relation.field.name: table.pk})
        if not rows.exists():  # a record that needs an approval refuses even an update of no rows
            continue
        if is_deleted_with_table(relation):
            rows.delete()
        else:
            rows.update(**{relation.field.name: new_id})
    Job.objects.filter(table_id=table.pk).update(table_id=new_id)
    renamed = Func(F("looks_up"), Value(table.pk), Value(new_id), function="array_replace")
    Table.with_removed.filter(looks_up__contains=[table.pk]).update(looks_up=renamed)
