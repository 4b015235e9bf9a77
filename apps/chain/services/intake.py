"""The first steps of a profile job: waiting its turn, and parsing the deliveries that are new."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.audit import services as audit
from apps.chain.services import tables
from apps.chain.services.renames import drop_unfounded
from apps.jobs import memory
from apps.jobs import services as jobs
from apps.jobs.models import Job, State
from apps.jobs.runner import JobAttempt, RetryLater
from apps.sources.folding import Renames, renames_of
from apps.sources.holdings import Holdings, point_at_newest
from apps.sources.models import Delivery, Snapshot, Table
from apps.sources.readings import rows_of
from apps.sources.repeats import repeats_in
from apps.workflow.editing import edit_table
from seshat_engine.errors import InputError


@contextmanager
def in_turn(job: Job) -> Iterator[None]:
    """A table's profiles run in the order they were asked for, or an older one could end last and stay."""
    others = Job.objects.unfinished().filter(table_id=job.table_id, kind=job.kind).exclude(pk=job.pk)
    if earlier := others.filter(created_at__lt=job.created_at).first():
        raise RetryLater("Waiting for the table's earlier delivery", behind=[earlier])
    try:
        yield
    finally:
        if waiting := others.filter(state=State.QUEUED, attempt=0).first():
            jobs.send(waiting)


def is_taken_in(job: Job) -> bool:
    """Whether an earlier job has done this one's work, as when a script sends many files at once."""
    added = Delivery.objects.filter(pk=job.arguments.get("delivery"), corrects=None).first()
    return bool(added and added.number in _profiled_numbers(job.table_id))


def read_new_files(attempt: JobAttempt) -> tuple[Holdings, Renames]:
    """Parses what has not been parsed. A delivery that fails is left out, and fails no job but its own."""
    job = attempt.job
    while True:
        with Table.locked(job.table_id) as table:  # a delivery and its renames are confirmed together
            drop_unfounded(holdings := Holdings(table))
            renames = renames_of(table)
            unread = [one for one in holdings.held if any(upload.row_count is None for upload in one.uploads.all())]
        failures = {one: problem for one in unread if (problem := _problem_reading(one, attempt))}
        if not (failures := failures or _repeated(holdings)):
            break
        _leave_out(job.table_id, failures)
    if own := Delivery.objects.filter(pk=job.arguments.get("delivery")).exclude(failure="").first():
        if holdings.held and holdings.numbers != _profiled_numbers(job.table_id):  # this one had stopped their jobs
            tables.queue_profile(job.table_id, actor=job.requested_by)
        raise InputError(own.failure)
    return holdings, renames


def _problem_reading(delivery: Delivery, attempt: JobAttempt) -> str:
    try:
        for upload in delivery.uploads.all():
            rows_of(upload, attempt)
    except InputError as problem:
        if not delivery.corrects_id and delivery.number in _profiled_numbers(attempt.job.table_id):
            raise  # the table has its rows, and must not lose them unnoticed
        return memory.shortage_behind(problem) or str(problem)
    return ""


def _repeated(holdings: Holdings) -> dict[Delivery, str]:
    """A large file that was saved in another way is known to be a repeat only once it has been read."""
    profiled = set(_profiled_numbers(holdings.table.pk))
    new = (one for one in repeats_in(holdings) if one.delivery.number not in profiled)
    return {one.delivery: str(one) for one in new}


def _leave_out(table_id: str, failures: dict[Delivery, str]) -> None:
    with edit_table(table_id) as state:
        for delivery, failure in failures.items():
            Delivery.objects.filter(pk=delivery.pk).update(failure=failure)
            audit.record("delivery.not_read", actor=None, subject=state.table, delivery=delivery.number)
        point_at_newest(state.table)


def _profiled_numbers(table_id: str) -> list[int]:
    latest = Snapshot.objects.filter(table=table_id).order_by("profilerun").values_list("delivery_numbers", flat=True)
    return latest.last() or []
