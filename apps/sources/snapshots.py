from collections.abc import Iterator
from contextlib import contextmanager

from apps.core import vault
from apps.core.errors import Conflict
from apps.engine.progress import Progress
from apps.engine.readers.postgres import PostgresSource
from apps.engine.snapshot import new_key, write_snapshot
from apps.engine.source import Source
from apps.sources import deliveries
from apps.sources.models import Snapshot, Table


@contextmanager
def taking_snapshot(table: Table, progress: Progress) -> Iterator[Snapshot]:
    """Reads the source into a new snapshot, for the block to save. If the block fails, the file goes too."""
    key = new_key()
    snapshot = Snapshot(table=table, connection=table.connection, delivery=table.delivery, locked_key=vault.lock(key))
    snapshot.fingerprint = write_snapshot(_source_of(table), snapshot.path, key, progress).fingerprint
    try:
        yield snapshot
    except BaseException:
        snapshot.path.unlink()
        raise


def _source_of(table: Table) -> Source:
    if table.connection:
        return PostgresSource(table.connection.url, table.schema, table.relation)
    if table.delivery:
        return deliveries.source_of(table.delivery)
    raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
