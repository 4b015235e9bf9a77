from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from django.db import transaction

from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Conflict
from apps.engine.progress import Progress
from apps.engine.readers.postgres import PostgresSource
from apps.engine.snapshot import new_key, write_snapshot
from apps.engine.source import Source
from apps.sources import deliveries
from apps.sources.models import Snapshot, Table
from apps.sources.slots import read_slot


@contextmanager
def taking_snapshot(table: Table, progress: Progress) -> Iterator[Snapshot]:
    """Reads the source into a new snapshot, for the block to save. If the block fails, the file goes too."""
    key = new_key()
    snapshot = Snapshot(table=table, connection=table.connection, delivery=table.delivery, locked_key=vault.lock(key))
    with read_slot(table.connection) if table.connection else nullcontext():
        snapshot.fingerprint = write_snapshot(_source_of(table), snapshot.path, key, progress).fingerprint
    try:
        yield snapshot
    except BaseException:
        snapshot.path.unlink()
        raise


@transaction.atomic
def expire(snapshot: Snapshot) -> None:
    """Without its key, neither the rows nor the values in its profile can be read again. The counts stay."""
    if Snapshot.objects.filter(pk=snapshot.pk).exclude(locked_key="").update(locked_key=""):
        audit.record("snapshot.expired", actor=None, subject=snapshot.table, snapshot=snapshot.fingerprint)
        transaction.on_commit(partial(snapshot.path.unlink, missing_ok=True))


def _source_of(table: Table) -> Source:
    if table.connection:
        return PostgresSource(table.connection.url, table.schema, table.relation)
    if table.delivery:
        return deliveries.source_of(table.delivery)
    raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
