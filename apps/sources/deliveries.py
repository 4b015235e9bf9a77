from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.core import vault
from apps.core.errors import Conflict, Invalid
from apps.engine.readers.files import FileSource, InputFile, ReadOptions
from apps.sources.models import Delivery, Upload
from apps.sources.receiving import ReceivedFile


@transaction.atomic
def receive(files: Sequence[ReceivedFile], *, actor: User) -> Delivery:
    actor.require(Role.ANALYST, to="upload files")
    if not files:
        raise Invalid("Choose a file to upload.")
    delivery = Delivery.objects.create(uploaded_by=actor)
    for position, file in enumerate(files):
        upload = delivery.uploads.create(
            position=position, name=file.name, size=file.size, locked_key=vault.lock(file.key)
        )
        file.keep_as(upload.path)
    return delivery


def confirm(delivery: Delivery, *, actor: User) -> None:
    """Records that a person checked how the files are read: the kit's `source_ready` approval."""
    actor.require(Role.ANALYST, to="confirm how a file is read")
    actor.require_in_person(to="confirm how a file is read")
    unconfirmed = Delivery.objects.filter(pk=delivery.pk, confirmed_by=None)
    if not unconfirmed.update(confirmed_by=actor, confirmed_at=timezone.now()):
        raise Conflict("These files have been confirmed already.")


def reading_of(upload: Upload) -> tuple[InputFile, ReadOptions]:
    return InputFile(upload.name, upload.open), ReadOptions.model_validate(upload.read_options)


def source_of(delivery: Delivery) -> FileSource:
    return FileSource([reading_of(upload) for upload in delivery.uploads.all()])
