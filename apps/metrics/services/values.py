"""Reads stored metric values, and queues one job for those that are missing. Pages never compute them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connection, transaction

from apps.core.turns import standing_aside
from apps.jobs import services as jobs
from apps.jobs.models import Job, Queue, State
from apps.metrics.approved_data import ApprovedData
from apps.metrics.models import Value
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.metrics.results import Query, Result

_POLL_SECONDS = 0.03
# In each key, so that no release opens another's result. Change it when `Result` changes its shape or its meaning.
_RESULT_VERSION = "3"


@dataclass(frozen=True)
class QueryState:
    result: Result | None = None
    error: str = ""
    job: Job | None = None  # with an error, the job was stopped and `try_again` may help
    is_destroyed: bool = False

    @property
    def is_pending(self) -> bool:
        return self.result is None and not self.error


def stored(data: ApprovedData, queries: Sequence[Query]) -> list[QueryState]:
    """The stored state of each query. One that nobody has asked for is pending, with no job."""
    keys = [key_of(data, query) for query in queries]
    found = Value.objects.select_related("job").defer("sealed_query").in_bulk(keys)
    return [_answer(data, query, found.get(key)) for key, query in zip(keys, queries, strict=True)]


def ask(data: ApprovedData, queries: Sequence[Query], *, wait_seconds: float = 0.6) -> list[QueryState]:
    """Queues what is missing, and gives the worker `wait_seconds` seconds to answer."""
    answers = stored(data, queries)
    if new := [query for query, one in zip(queries, answers, strict=True) if one.is_pending and not one.job]:
        queue(data, new)
    if not any(one.is_pending for one in answers):
        return answers
    if data.trial is None:  # the trial may show that other data must be used, so whoever asked has to come again
        return stored(data, queries)
    keys = [key_of(data, query) for query in queries]
    waiting = Value.objects.filter(pk__in=keys, job__in=Job.objects.unfinished())
    deadline = time.monotonic() + wait_seconds
    # Inside a transaction the job has not been sent yet, so there is nothing to wait for.
    while not connection.in_atomic_block and time.monotonic() < deadline and waiting.exists():
        with standing_aside():
            time.sleep(_POLL_SECONDS)
    return stored(data, queries)


@transaction.atomic
def queue(data: ApprovedData, queries: Sequence[Query]) -> Job:
    job = jobs.enqueue(
        "metric_values",
        table_id=data.snapshot.table_id,
        actor=None,
        queue=Queue.QUICK,
        submission=data.submission.pk,
        snapshot=str(data.snapshot.pk),
        looked_up=data.looked_up_ids,
    )
    by_key = sorted({key_of(data, query): query for query in queries}.items())  # one order, so no deadlock
    rows = [Value(key=key, snapshot=data.snapshot, job=job, sealed_query=data.seal(query)) for key, query in by_key]
    Value.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key"], update_fields=["job"])
    return job


def try_again(data: ApprovedData) -> None:
    """Forgets the queries whose job failed or was cancelled, so that the next `ask` queues them afresh."""
    Value.objects.filter(snapshot=data.snapshot, job__state__in=[State.FAILED, State.CANCELLED]).delete()


def key_of(data: ApprovedData, query: Query) -> str:
    snapshots = [str(one.pk) for one in data.snapshots]
    return fingerprint([_RESULT_VERSION, data.submission.pk, snapshots, data.fingerprint, query.to_plain()])


def does_not_run(faults: Sequence[str]) -> str:
    return f"The approved map does not run on this data. {faults[0]}"


def _answer(data: ApprovedData, query: Query, value: Value | None) -> QueryState:
    if data.destroyed:
        return QueryState(error=data.destroyed, is_destroyed=data.snapshot.is_destroyed)
    try:
        # Checked on every read, so flagging a column also hides the results that were computed before.
        query.require_valid(data.fields)
    except InputError as refusal:
        return QueryState(error=str(refusal))
    if data.faults:
        return QueryState(error=does_not_run(data.faults))
    if value is None:
        return QueryState()
    if value.sealed_result and data.trial:
        return QueryState(Result.model_validate_json(data.unseal(value.sealed_result)))
    if value.error:
        return QueryState(error=value.error)
    if value.job is None or value.job.state == State.DONE:
        return QueryState()
    if value.job.is_finished:
        return QueryState(error=value.job.error or "The work was cancelled.", job=value.job)
    return QueryState(job=value.job)
