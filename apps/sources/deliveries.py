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
from apps.sources.models import DESTROYED, Delivery, Table, Upload
from apps.sources.upload_handler import ReceivedFile
from seshat_engine.plurals import counted
from seshat_engine.readers.files import FileSource, preview
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.text import is_unicode

_UNCONFIRMED_LIFETIME = timedelta(days=7)


@transaction.atomic
def receive(files: Sequence[ReceivedFile], *, actor: User, meant_for: Table | None = None) -> Delivery:
    actor.require(Role.ANALYST, to="upload files")
    if not files:
        raise Invalid("Choose a file to upload.")
    for file in files:
        if file.refusal:
            raise file.refusal
        if not file.size:
            raise Invalid(f"{file.name} is empty. Export it again, and check that it has a header and rows.")
    delivery = Delivery.objects.create(uploaded_by=actor, meant_for=meant_for)
    for position, file in enumerate(files):
        upload = delivery.uploads.create(
            position=position, name=file.name, size=file.size, locked_key=vault.lock(file.key)
        )
        file.keep_as(upload.path)
    return delivery


@transaction.atomic
def reopen(table: Table, *, actor: User) -> Delivery:
    """Copies the table's delivery, so that its read options can be corrected with no new upload. The old one stays."""
    if table.delivery is None:
        raise Conflict("This table does not come from an upload.")
    _require_uploader(table.delivery, actor)
    if table.delivery.is_destroyed:
        raise Gone(DESTROYED)
    delivery = Delivery.objects.create(uploaded_by=actor, meant_for=table)
    for old in table.delivery.uploads.all():
        new = delivery.uploads.create(
            position=old.position,
            name=old.name,
            size=old.size,
            locked_key=old.locked_key,
            read_options=old.read_options,
        )
        with suppress(FileNotFoundError):  # the preview reports the missing file
            new.path.hardlink_to(old.path)
    return delivery


@transaction.atomic
def split(delivery: Delivery, *, actor: User) -> list[Delivery]:
    """Makes each file a delivery of its own, so that each can become a table."""
    _lock_unconfirmed(delivery, actor)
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
    _lock_unconfirmed(upload.delivery, actor)
    upload.read_options = options.model_dump(exclude_none=True)
    upload.save(update_fields=["read_options"])


@transaction.atomic
def confirm(delivery: Delivery, *, actor: User) -> None:
    """Records that a person checked how the files are read: the kit's `source_ready` approval."""
    actor.require_in_person(to="confirm how a file is read")
    _lock_unconfirmed(delivery, actor)
    for upload in Upload.objects.filter(delivery=delivery):
        detected = preview(*file_and_options(upload))
        if detected.ragged_count and not detected.options.set_aside_ragged:
            raise Invalid(
                f"{upload} has {counted(detected.ragged_count, 'row')} with more fields than the header. "
                "Fix the file and upload it again, or choose to set those rows aside."
            )
        # What was detected is stored too, so that a later release cannot read the file in another way.
        set_read_options(upload, detected.options, actor=actor)
    delivery.confirmed_by, delivery.confirmed_at = actor, timezone.now()
    delivery.save()


@transaction.atomic
def discard(delivery: Delivery, *, actor: User) -> None:
    _lock_unconfirmed(delivery, actor)
    _delete(delivery)


def clear_abandoned() -> None:
    abandoned = Delivery.objects.filter(confirmed_by=None, created_at__lt=timezone.now() - _UNCONFIRMED_LIFETIME)
    with transaction.atomic():
        for delivery in abandoned.select_for_update(skip_locked=True):
            _delete(delivery)


def file_and_options(upload: Upload) -> tuple[InputFile, ReadOptions]:
    remembered = {} if upload.read_options.get("encoding") else {"code_pages": _earlier_code_pages(upload.delivery)}
    return InputFile(upload.name, upload.open), ReadOptions.model_validate(upload.read_options | remembered)


def source_of(delivery: Delivery) -> FileSource:
    return FileSource([file_and_options(upload) for upload in delivery.uploads.all()])


def record_encodings(delivery: Delivery, source: FileSource) -> None:
    """Stores the encodings that only reading to the end could show, as the first accent may come after the preview."""
    for upload, found in zip(delivery.uploads.all(), source.options_used, strict=True):
        if found.encoding and not upload.read_options.get("encoding"):
            upload.read_options["encoding"] = found.encoding
            upload.save(update_fields=["read_options"])


def _earlier_code_pages(delivery: Delivery) -> list[str]:
    """Those of the table's last delivery that had any. They are candidates beside Unicode, so UTF-8 stays UTF-8."""
    if delivery.meant_for_id is None:
        return []
    earlier = Upload.objects.filter(
        delivery__meant_for=delivery.meant_for_id, delivery__confirmed_at__lt=delivery.confirmed_at or timezone.now()
    ).order_by("-delivery__confirmed_at", "position")
    stored = earlier.values_list("delivery", "read_options__encoding")
    found = [(delivery_id, encoding) for delivery_id, encoding in stored if encoding and not is_unicode(encoding)]
    return list(dict.fromkeys(encoding for delivery_id, encoding in found if delivery_id == found[0][0]))


def _require_uploader(delivery: Delivery, actor: User) -> None:
    actor.require(Role.ANALYST, to="say how a file is read")
    if delivery.uploaded_by_id != actor.pk:
        raise Forbidden(f"Only {delivery.uploaded_by}, who uploaded these files, can say how they are read.")


def _lock_unconfirmed(delivery: Delivery, actor: User) -> None:
    _require_uploader(delivery, actor)
    if not Delivery.objects.select_for_update().filter(pk=delivery.pk, confirmed_by=None):
        raise Conflict("These files have been confirmed or discarded already.")


def _delete(delivery: Delivery) -> None:
    for upload in delivery.uploads.all():
        transaction.on_commit(partial(upload.path.unlink, missing_ok=True))
    delivery.delete()
