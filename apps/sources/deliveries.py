"""Uploaded files, from their arrival until a person confirms how they are read."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.core import vault
from apps.core.errors import Conflict, Forbidden, Gone, Invalid
from apps.sources.holdings import Holdings
from apps.sources.models import DESTROYED, Delivery, Mode, Table, Upload
from apps.sources.readings import reading_of
from apps.sources.upload_handler import ReceivedFile
from seshat_engine.plurals import counted
from seshat_engine.readers.inputs import ReadOptions

_UNCONFIRMED_LIFETIME = timedelta(days=7)


@transaction.atomic
def receive(
    files: Sequence[ReceivedFile], *, actor: User, meant_for: Table | None = None, mode: Mode = Mode.REPLACE
) -> Delivery:
    actor.require(Role.ANALYST, to="upload files")
    if meant_for:
        meant_for.require_not_archived()
    if not files:
        raise Invalid("Choose a file to upload.")
    for file in files:
        if file.refusal:
            raise file.refusal
        if not file.size:
            raise Invalid(f"{file.name} is empty. Export it again, and check that it has a header and rows.")
    delivery = Delivery.objects.create(uploaded_by=actor, meant_for=meant_for, mode=mode)
    for position, file in enumerate(files):
        upload = delivery.uploads.create(
            position=position,
            name=file.name,
            size=file.size,
            locked_key=vault.lock(file.key),
            digest=file.hash.hexdigest(),
        )
        file.keep_as(upload.path)
    return delivery


@transaction.atomic
def reopen(table: Table, number: int | None = None, *, actor: User) -> Delivery:
    """Copies a delivery, by default the last, so that its reading can be corrected with no new upload."""
    table.require_not_archived()
    holdings = Holdings(table)
    original = holdings.last if number is None else holdings.numbered(number)
    if table.delivery is None or original is None:
        raise Conflict(
            "This table has no such delivery." if table.delivery else "This table does not come from an upload."
        )
    require_uploader(original, actor)
    if original.is_destroyed:
        raise Gone(DESTROYED)
    if objection := objection_to_correcting(original, holdings):
        raise Conflict(objection)
    if begun := unconfirmed_by(actor).filter(corrects=original).first():
        return begun
    delivery = Delivery.objects.create(uploaded_by=actor, meant_for=table, corrects=original)
    for old in original.uploads.all():
        new = delivery.uploads.create(
            position=old.position,
            name=old.name,
            size=old.size,
            locked_key=old.locked_key,
            read_options=old.read_options,
            digest=old.digest,
        )
        with suppress(FileNotFoundError):  # the preview reports the missing file
            new.path.hardlink_to(old.path)
    return delivery


def objection_to_correcting(original: Delivery, holdings: Holdings) -> str:
    """A correction must not bring back rows that have gone since it was begun."""
    later = [one for one in holdings.in_effect if (one.number or 0) > (original.number or 0)]
    now = holdings.numbered(original.number or 0)
    if now != original or now is None:
        return f"The reading of delivery {original.number} has been corrected since. Discard this correction."
    if (
        now.taken_back_at
        or (now.number or 0) < holdings.table.first_delivery
        or any(one.mode == Mode.REPLACE for one in later)
    ):
        return f"The table no longer holds {original}, and a correction would put its old rows back."
    return ""


@transaction.atomic
def split(delivery: Delivery, *, actor: User) -> list[Delivery]:
    """Makes each file a delivery of its own, so that each can become a table."""
    lock_unconfirmed(delivery, actor)
    if delivery.meant_for:
        raise Conflict(f"These files are the new source of {delivery.meant_for}. Upload them again to make a set.")
    parts = []
    for upload in list(delivery.uploads.all()):
        upload.delivery, upload.position = Delivery.objects.create(uploaded_by=actor), 0
        upload.save(update_fields=["delivery", "position"])
        parts.append(upload.delivery)
    delivery.delete()
    return parts


def unconfirmed_by(person: User) -> QuerySet[Delivery]:
    """A person's unconfirmed uploads. Nobody else sees them, as they have not been searched for personal data."""
    return Delivery.objects.filter(uploaded_by=person, confirmed_by=None).prefetch_related("uploads")


@transaction.atomic
def set_read_options(upload: Upload, options: ReadOptions, *, actor: User) -> None:
    lock_unconfirmed(upload.delivery, actor)
    if (chosen := options.model_dump(exclude_none=True)) != upload.read_options:
        upload.read_options, upload.sealed_reading, upload.row_count, upload.rows_fingerprint = chosen, b"", None, ""
        upload.member_fingerprints = {}
        upload.save()


@transaction.atomic
def confirm(delivery: Delivery, *, actor: User, read_as: Delivery | None = None) -> None:
    """Records that a person checked how the files are read: the kit's `source_ready` approval.

    With `read_as`, the files read just as that delivery's did, and its approval covers them.
    """
    if read_as is None:
        actor.require_in_person(to="confirm how a file is read")
    lock_unconfirmed(delivery, actor)
    for upload in Upload.objects.filter(delivery=delivery).select_for_update():
        detected = reading_of(upload)
        if detected.ragged_count and not detected.options.set_aside_ragged:
            raise Invalid(
                f"{upload} has {counted(detected.ragged_count, 'row')} with more fields than the header. "
                "Fix the file and upload it again, or choose to set those rows aside."
            )
        # What was detected is stored too, so that a later release cannot read the file in another way.
        upload.read_options = detected.options.model_dump(exclude_none=True)
        upload.save(update_fields=["read_options"])
    delivery.confirmed_by, delivery.confirmed_at = read_as.confirmed_by if read_as else actor, timezone.now()
    delivery.read_as, delivery.choices, delivery.effect = read_as, {}, {}
    delivery.save()


@transaction.atomic
def set_choices(delivery: Delivery, choices: dict[str, object], *, actor: User) -> None:
    lock_unconfirmed(delivery, actor)
    delivery.choices = choices
    delivery.save(update_fields=["choices"])


@transaction.atomic
def discard(delivery: Delivery, *, actor: User) -> None:
    lock_unconfirmed(delivery, actor)
    _delete(delivery)


def clear_abandoned() -> set[str]:
    """Returns the ids of the tables that the files were for."""
    abandoned = Delivery.objects.filter(confirmed_by=None, created_at__lt=timezone.now() - _UNCONFIRMED_LIFETIME)
    with transaction.atomic():
        for delivery in (cleared := list(abandoned.select_for_update(skip_locked=True))):
            _delete(delivery)
    return {delivery.meant_for_id for delivery in cleared if delivery.meant_for_id}


def delete_files(upload: Upload) -> None:
    for path in (upload.path, upload.rows_path):
        transaction.on_commit(partial(path.unlink, missing_ok=True))


def require_uploader(delivery: Delivery, actor: User) -> None:
    actor.require(Role.ANALYST, to="say how a file is read")
    if delivery.uploaded_by_id != actor.pk:
        raise Forbidden(f"Only {delivery.uploaded_by}, who uploaded these files, can say how they are read.")


def lock_unconfirmed(delivery: Delivery, actor: User) -> None:
    require_uploader(delivery, actor)
    if not Delivery.objects.select_for_update().filter(pk=delivery.pk, confirmed_by=None):
        raise Conflict("These files have been confirmed or discarded already.")


def _delete(delivery: Delivery) -> None:
    for upload in delivery.uploads.all():
        delete_files(upload)
    delivery.delete()
