"""An upload is parsed once. What its start showed, and then all its rows, are kept under its own key."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from apps.core import vault
from apps.core.errors import Conflict
from apps.sources.models import Delivery, Upload
from seshat_engine.errors import InputError
from seshat_engine.progress import SILENT, Progress
from seshat_engine.readers.files import FilePreview, FileSource, preview
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.stored_files import member_fingerprints
from seshat_engine.readers.text import is_unicode
from seshat_engine.snapshot import SnapshotFile, write_snapshot

_FILES_LOOKED_BACK = 500


def file_and_options(upload: Upload, options: ReadOptions | None = None) -> tuple[InputFile, ReadOptions]:
    chosen = options or ReadOptions.model_validate(upload.read_options)
    remembered = {} if chosen.encoding else {"code_pages": _earlier_code_pages(upload.delivery)}
    return InputFile(upload.name, upload.open), chosen.model_copy(update=remembered)


def reading_of(upload: Upload) -> FilePreview:
    """The preview of the file under its present options, without any cell."""
    if upload.sealed_reading:
        return FilePreview.model_validate_json(vault.unseal(bytes(upload.sealed_reading), upload.rows_key))
    reading = preview(*file_and_options(upload)).model_copy(update={"rows": [], "layout": None})
    upload.sealed_reading = _sealed(reading, upload)
    unchanged = Upload.objects.filter(pk=upload.pk, read_options=upload.read_options).exclude(locked_key="")
    unchanged.update(sealed_reading=upload.sealed_reading)
    return reading


def rows_of(upload: Upload, progress: Progress = SILENT) -> SnapshotFile:
    if upload.row_count is not None:
        with suppress(InputError):  # they are missing or damaged, and the file itself may be whole
            return SnapshotFile(upload.rows_path, upload.rows_key)
    options = _options_to_read_with(upload)
    source, path = FileSource([file_and_options(upload, options)]), Path(settings.UPLOAD_FOLDER, f"arriving-{uuid4()}")
    try:
        _keep(upload, write_snapshot(source, path, upload.rows_key, progress), options, source.options_used[0])
    finally:
        path.unlink(missing_ok=True)
    return SnapshotFile(upload.rows_path, upload.rows_key)


def _options_to_read_with(upload: Upload) -> ReadOptions:
    """Those that confirming stores, so the rows are the same whether they are read before it or after."""
    is_confirmed = upload.delivery.confirmed_at is not None
    return ReadOptions.model_validate(upload.read_options) if is_confirmed else reading_of(upload).options


@transaction.atomic
def _keep(upload: Upload, rows: SnapshotFile, given: ReadOptions, used: ReadOptions) -> None:
    now = Upload.objects.select_for_update().filter(pk=upload.pk).exclude(locked_key="").first()
    if now is None or _options_to_read_with(now) not in (given, given.model_copy(update={"encoding": used.encoding})):
        raise Conflict(f"{upload} was discarded, destroyed or given other options while it was read.")
    if used.encoding and not given.encoding:  # the first accent came after the preview
        if now.delivery.confirmed_at:
            now.read_options["encoding"] = used.encoding
        else:
            options = given.model_copy(update={"encoding": used.encoding})
            now.sealed_reading = _sealed(reading_of(now).model_copy(update={"options": options}), now)
    now.row_count, now.rows_fingerprint = rows.row_count, rows.fingerprint
    now.member_fingerprints = member_fingerprints(rows)
    now.save()
    rows.path.replace(upload.rows_path)
    for name in ("read_options", "sealed_reading", "row_count", "rows_fingerprint", "member_fingerprints"):
        setattr(upload, name, getattr(now, name))


def _sealed(reading: FilePreview, upload: Upload) -> bytes:
    return vault.seal(reading.model_dump_json().encode(), upload.rows_key)


def _earlier_code_pages(delivery: Delivery) -> tuple[str, ...]:
    """Those of the table's last delivery that had any. They are candidates beside Unicode, so UTF-8 stays UTF-8."""
    if delivery.meant_for_id is None:
        return ()
    earlier = Upload.objects.filter(
        delivery__meant_for=delivery.meant_for_id,
        delivery__confirmed_at__lt=delivery.confirmed_at or timezone.now(),
        read_options__has_key="encoding",
    ).exclude(read_options__encoding__istartswith="utf")
    stored = earlier.order_by("-delivery__confirmed_at", "position").values_list("delivery", "read_options__encoding")
    found = [(delivery_id, name) for delivery_id, name in stored[:_FILES_LOOKED_BACK] if not is_unicode(name)]
    return tuple(dict.fromkeys(name for delivery_id, name in found if delivery_id == found[0][0]))
