"""Computes metric values from the snapshot. Only workers run it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from apps.metrics.approved_data import ApprovedData
from apps.metrics.models import Value
from apps.metrics.services import values
from apps.metrics.services.trials import trial_of
from seshat_engine.errors import InputError
from seshat_engine.metrics.evaluate import evaluate
from seshat_engine.metrics.results import Query
from seshat_engine.metrics.star import StarRows, star_of
from seshat_engine.progress import SILENT, Progress

_KEEP_FOR = timedelta(days=90)


def compute(data: ApprovedData, queries: Sequence[Query], progress: Progress = SILENT) -> list[values.QueryState]:
    """Computes and stores the missing results in this process. No query is pending afterwards."""
    known = zip(queries, values.stored(data, queries), strict=True)
    if missing := [query for query, answer in known if answer.is_pending or answer.job]:
        rows = [
            Value(key=key, snapshot=data.snapshot, sealed_query=data.seal(query))
            for key, query in sorted({values.key_of(data, query): query for query in missing}.items())
        ]
        _compute_results(data, rows, progress)
        changed = ["sealed_result", "error"]
        Value.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key"], update_fields=changed)
        _delete_old(data)
    return values.stored(replace(data), queries)  # a copy, which knows of a trial made just now


def open_star(data: ApprovedData, progress: Progress) -> AbstractContextManager[StarRows]:
    """Refuses data on which the map does not run: a value that fails its cast would be summed as nothing."""
    if faults := trial_of(data, progress).faults:
        raise InputError(values.does_not_run(faults))
    return star_of(data.rows(), data.source_map, progress)


def _compute_results(data: ApprovedData, rows: list[Value], progress: Progress) -> None:
    taken_on = timezone.localdate(data.snapshot.created_at)
    try:
        with open_star(data, progress) as star:
            for done, row in enumerate(rows):
                progress.report("Working out the numbers", done, len(rows))
                query = Query.model_validate_json(data.unseal(row.sealed_query))
                try:
                    row.sealed_result = data.seal(evaluate(star, query, taken_on=taken_on))
                except InputError as refusal:  # such as a missing column, which the other queries may not need
                    row.error = str(refusal)
    except InputError as refusal:
        for row in rows:
            row.error = str(refusal)


def _delete_old(data: ApprovedData) -> None:
    is_old = Q(snapshot__created_at__lt=data.snapshot.created_at) | Q(created_at__lt=timezone.now() - _KEEP_FOR)
    Value.objects.filter(is_old, snapshot__table=data.snapshot.table_id).delete()
