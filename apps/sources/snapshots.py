from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from uuid import UUID, uuid5

from django.db import InterfaceError, OperationalError, transaction

from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Conflict, Gone
from apps.jobs.models import Job, State
from apps.jobs.runner import JobAttempt
from apps.sources.folding import Renames, source_of
from apps.sources.holdings import Holdings
from apps.sources.models import DESTROYED, Snapshot
from apps.sources.read_slots import read_slot
from seshat_engine.readers.postgres import PostgresSource
from seshat_engine.snapshot import new_key, partial_path, write_snapshot
from seshat_engine.source import Source


@contextmanager
def taking_snapshot(holdings: Holdings, renames: Renames, attempt: JobAttempt) -> Iterator[Snapshot]:
    """Reads the table's source into a new snapshot, for the block to save. If the block fails, the file goes too."""
    clear_abandoned([attempt.job])
    table, key = holdings.table, new_key()
    snapshot = Snapshot(table=table, connection=table.connection, locked_key=vault.lock(key))
    snapshot.delivery, snapshot.delivery_numbers = next(reversed(holdings.held), None), holdings.numbers
    snapshot.id = _id_for(attempt.job, attempt.job.attempt)
    try:
        with read_slot(table.connection) if table.connection else nullcontext():
            source = _source_of(holdings, renames, attempt)
            snapshot.fingerprint = write_snapshot(source, snapshot.path, key, attempt).fingerprint
        yield snapshot
    except BaseException:
        # The commit may have succeeded though its reply was lost, so keep the file if the database is unreachable.
        with suppress(OperationalError, InterfaceError):
            _remove_unrecorded({snapshot.id})
        raise


def clear_abandoned(jobs: Iterable[Job]) -> None:
    """Removes the files of attempts that were cut short. Their keys are lost, so they only take up room."""
    ended_attempts = ((job, job.attempt - 1 if job.state == State.RUNNING else job.attempt) for job in jobs)
    _remove_unrecorded({_id_for(job, number) for job, last in ended_attempts for number in range(1, last + 1)})


@transaction.atomic
def expire(snapshot: Snapshot) -> None:
    """Deletes a snapshot's key and file, so its rows and its profile's values cannot be read. The counts stay."""
    if Snapshot.objects.filter(pk=snapshot.pk).exclude(locked_key="").update(locked_key=""):
        audit.record("snapshot.expired", actor=None, subject=snapshot.table, snapshot=snapshot.fingerprint)
        transaction.on_commit(partial(snapshot.path.unlink, missing_ok=True))


def _id_for(job: Job, attempt: int) -> UUID:
    """A snapshot id derived from the job and attempt, so that the file of a killed worker can be found."""
    return uuid5(job.pk, str(attempt))


def _remove_unrecorded(ids: set[UUID]) -> None:
    for unrecorded in ids - set(Snapshot.objects.filter(pk__in=ids).values_list("pk", flat=True)):
        path = Snapshot(id=unrecorded).path
        path.unlink(missing_ok=True)
        partial_path(path).unlink(missing_ok=True)


def _source_of(holdings: Holdings, renames: Renames, attempt: JobAttempt) -> Source:
    table = holdings.table
    if table.connection:
        return PostgresSource(table.connection.url, table.schema, table.relation)
    if holdings.held:
        return source_of(holdings, renames, attempt)
    if table.delivery:
        raise Gone(DESTROYED) if table.delivery.is_destroyed else Conflict(holdings.all[-1].failure)
    raise Conflict("This table has no data yet. Upload a file or pick a table from a connection.")
