"""Tries the approved map on newer data. Only workers run the trials."""

from apps.jobs import services as jobs
from apps.metrics.approved_data import ApprovedData
from apps.metrics.models import Trial
from apps.metrics.table_metrics import metrics_of
from apps.sources.models import Table
from apps.workflow.state import TableState, state_of
from seshat_engine.metrics.trial import MapTrial, try_map
from seshat_engine.progress import Progress

NEWER_DATA = "newer_data_trial"


def queue_trial(state: TableState) -> None:
    """After a new snapshot, so that the first reader of this table, or of one that looks it up, need not wait."""
    for one in (state, *map(TableState, Table.objects.looking_up([state.table.pk]))):
        if one.rounds.in_force and one.table.definitions.exists():
            jobs.enqueue_once(NEWER_DATA, table_id=one.table.pk, actor=None)


def trial_of(data: ApprovedData, progress: Progress) -> MapTrial:
    if data.trial:
        return data.trial
    found = try_map(data.rows(), data.source_map, progress)
    Trial.objects.get_or_create(
        submission=data.submission, fingerprint=data.fingerprint, defaults={"result_json": found.to_plain()}
    )
    return found


def try_until_one_runs(table_id: str, progress: Progress) -> None:
    newest = metrics_of(state_of(table_id)).newest
    if newest is None or newest.is_gone:
        return
    for data in newest.and_earlier():
        if trial_of(data, progress).runs:
            return
