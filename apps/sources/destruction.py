"""Destroying a table's rows. All that was copied from them is stored under their key, so deleting the key is enough."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from django.db import transaction

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Conflict
from apps.sources.deliveries import delete_files
from apps.sources.holdings import point_at_newest
from apps.sources.models import DESTROYED, Delivery, Snapshot, Table, Upload


@dataclass(frozen=True)
class DataCopy:
    """Data that is destroyed as a unit: one warehouse snapshot, or uploaded files with every snapshot of them."""

    deliveries: list[Delivery]  # more than one if the same files were read again with other options
    snapshots: list[Snapshot]

    @property
    def first(self) -> Delivery | Snapshot:
        return self.deliveries[0] if self.deliveries else self.snapshots[0]

    @property
    def id(self) -> str:
        return str(self.first.pk)


def copies_of(table: Table) -> list[DataCopy]:
    """The table's data that is neither destroyed nor expired, the latest first."""
    snapshots = list(table.snapshots.exclude(locked_key="").select_related("connection"))
    with_rows_of: dict[int | None, list[Snapshot]] = defaultdict(list)
    for snapshot in snapshots:
        for number in snapshot.delivery_numbers:
            with_rows_of[number].append(snapshot)
    uploaded = [
        DataCopy(same, [one for number in dict.fromkeys(one.number for one in same) for one in with_rows_of[number]])
        for same in _deliveries_by_files(table)
    ]
    read = [DataCopy([], [one]) for one in snapshots if one.delivery_id is None]
    return sorted([*uploaded, *read], key=lambda copy: copy.first.created_at, reverse=True)


def check_may_destroy(actor: User) -> None:
    actor.require(Role.GOVERNANCE, to="destroy data")
    actor.require_in_person(to="destroy data")


def destroy(table: Table, copy_ids: Collection[str], *, reason: str, actor: User) -> None:
    """Deletes the keys and files of the chosen copies. The caller holds the table's lock."""
    check_may_destroy(actor)
    chosen = [copy for copy in copies_of(table) if copy.id in copy_ids]
    if len(chosen) != len(set(copy_ids)):
        raise Conflict("Some of that is gone already. Look at the list again.")
    for copy in chosen:
        uploads = Upload.objects.filter(delivery__in=copy.deliveries)
        for snapshot in copy.snapshots:
            transaction.on_commit(partial(snapshot.path.unlink, missing_ok=True))
        same = Delivery.objects.filter(pk__in=[one.pk for one in copy.deliveries])
        same.update(choices={}, effect={})
        same.exclude(failure="").update(failure=DESTROYED)  # it may name a column, and a name may be a value
        for upload in uploads.select_for_update():
            delete_files(upload)
            upload.read_options.pop("fill_down", None)  # a column's name may be a value from the file
            upload.locked_key = upload.digest = upload.rows_fingerprint = ""
            upload.sealed_reading, upload.member_fingerprints = b"", {}
            upload.save()
        table.snapshots.filter(pk__in=[one.pk for one in copy.snapshots]).update(locked_key="", is_destroyed=True)
        audit.record(
            "data.destroyed",
            actor=actor,
            subject=table,
            upload=str(copy.first) if copy.deliveries else None,
            snapshots=[one.fingerprint for one in copy.snapshots],
            reason=reason.strip(),
        )
    point_at_newest(table)


def _deliveries_by_files(table: Table) -> list[list[Delivery]]:
    groups: dict[bytes, list[Delivery]] = {}
    for delivery in Delivery.objects.filter(meant_for=table).select_related("uploaded_by").prefetch_related("uploads"):
        if not delivery.is_destroyed:
            groups.setdefault(vault.unlock(delivery.uploads.all()[0].locked_key), []).append(delivery)
    return list(groups.values())
