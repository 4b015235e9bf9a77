"""What workers do up to the review, and the upkeep of sources by the clock."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from apps.builds import sandbox
from apps.chain.services import destroyed_names, holds, intake, tables
from apps.chain.services.delivering import DeliveryChoices
from apps.chain.services.delivery_effects import EFFECT_JOB, DeliveryTrial
from apps.chain.services.option_trials import OptionTrials
from apps.chain.services.rename_carrying import Carrying
from apps.changes.services.queueing import queue_source_check
from apps.feeds.services import snapshots_in_use
from apps.jobs.models import Job, Queue, State
from apps.jobs.runner import JobAttempt, handles
from apps.mapping.services import follow_profile, recommended_map, revise
from apps.metrics.services.trials import queue_trial
from apps.metrics.table_metrics import snapshots_standing_in
from apps.profiling.models import ProfileRun
from apps.profiling.services import store_profile
from apps.profiling.unpivoted import store_unpivoted
from apps.questions import evidence_store
from apps.reviews.models import PinnedTable, Submission
from apps.sources import deliveries, snapshots
from apps.sources.columns import held_reasons
from apps.sources.folding import Renames
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Snapshot, Table
from apps.sources.snapshots import taking_snapshot
from apps.workflow.editing import edit_table, refresh_tables
from apps.workflow.state import TableState
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.option_effects import Trials
from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted
from seshat_engine.maps.document import Unpivot
from seshat_engine.maps.unpivot import offers
from seshat_engine.maps.unpivot.checks import can_run
from seshat_engine.profile.holds.search import with_holds
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.model import Profile

_REPLACED_SNAPSHOT_LIFETIME = timedelta(days=1)
_PARTIAL_FILE_LIFETIME = timedelta(days=1)


@handles("profile")
def profile_table(attempt: JobAttempt) -> None:
    with intake.in_turn(attempt.job):
        if intake.is_taken_in(attempt.job):
            attempt.finish()
        else:
            _profile(*intake.read_new_files(attempt), attempt)


def _profile(holdings: Holdings, renames: Renames, attempt: JobAttempt) -> None:
    table = holdings.table
    with taking_snapshot(holdings, renames, attempt) as snapshot:
        profile = profile_snapshot(snapshot.open(), progress=attempt)
        attempt.report("Following personal data")
        carrying = Carrying(holdings, renames, snapshot, profile, attempt)
        found = carrying.find_holds(TableState(table))
        unpivoted = _measure_unpivoted(table, snapshot, profile, found, attempt)
        with edit_table(table.pk) as state:
            attempt.finish()
            if carrying.is_outdated(found, state):
                found, unpivoted = carrying.find_holds(state), None
            snapshot.save()
            carrying.carry_masks(state, found)
            held = holds.record(table, profile, found)
            run = store_profile(table, held, snapshot, actor=attempt.job.requested_by, renamed=carrying.names)
            if unpivoted:
                store_unpivoted(run, *unpivoted)
            to_drop = carrying.carry(state, run, found)
            if state.is_profiled and _is_untouched(table):
                # Start afresh: no work is lost, and new read options or a connected scaffold leave no stale columns.
                revise(
                    state.draft, recommended_map(run), summary="Recommended again from the new profile.", author=None
                )
            else:
                holds.drop_from_map(follow_profile(run), to_drop)
            destroyed_names.destroy(table)
            queue_source_check(table.pk)
            queue_trial(state)


def _measure_unpivoted(
    table: Table, snapshot: Snapshot, profile: Profile, found: holds.FoundHolds, attempt: JobAttempt
) -> tuple[Unpivot, Profile] | None:
    """Profiles the rows that the map will unpivot, so that this is not done while the table is locked."""
    held = with_holds(profile, held_reasons(table) | found.reasons)
    counts, latest = held.with_values({}, masked=held.sensitive_columns), table.revisions.last()
    unpivot = latest.source_map.unpivot if latest and not _is_untouched(table) else offers.recommended(counts)
    if unpivot is None or not can_run(unpivot, counts.by_name):
        return None
    return unpivot, profile_unpivoted(snapshot.open(), counts, unpivot, attempt)


def _is_untouched(table: Table) -> bool:
    return not (table.decisions.exists() or table.revisions.exclude(author=None).exists())


@handles(EFFECT_JOB)
def measure_delivery(attempt: JobAttempt) -> None:
    waiting = Delivery.objects.filter(pk=attempt.job.arguments["delivery"], confirmed_at=None)
    if (delivery := waiting.first()) is None or delivery.meant_for is None:
        return
    trial = DeliveryTrial(TableState(delivery.meant_for), delivery, DeliveryChoices.of(delivery))
    if trial.key == attempt.job.arguments["key"]:
        waiting.filter(choices=delivery.choices).update(effect=trial.measure(attempt).to_plain())


@handles(holds.SEARCH_JOB)
def search_for_marked_values(attempt: JobAttempt) -> None:
    arguments = attempt.job.arguments
    holds.spread(ProfileRun.objects.get(pk=arguments["run"]), arguments["columns"], attempt)


@handles("dry_run")
def run_dry_run(attempt: JobAttempt) -> None:
    # Read under the lock: an edit that saw this job waiting, and so queued no other, has then been committed.
    with Table.locked(attempt.job.table_id) as table:
        state = TableState(table)
        snapshot, key, is_tried = state.draft.run.snapshot, state.dry_run_key, state.outcome is not None
    if snapshot is None or is_tried:
        return
    outcome = dry_run(state.rows(), state.draft.source_map, masked=state.masked, progress=attempt)
    with edit_table(table.pk, even_if_archived=True):
        attempt.finish()
        table.dry_runs.get_or_create(
            key=key, defaults={"snapshot": snapshot, "outcome_json": outcome.model_dump_json()}
        )


@handles("readings")
def run_option_trials(attempt: JobAttempt) -> None:
    """Measures and stores each question's evidence in turn. Stops if the map gets a new revision."""
    with Table.locked(attempt.job.table_id) as table:
        state = TableState(table)
        option_trials = OptionTrials(state)
        snapshot, key, untried = state.draft.run.snapshot, option_trials.key, option_trials.untried
    if snapshot is None or key is None or key != attempt.job.arguments["key"]:
        return
    rows, source_map, masked = state.rows(), state.draft.source_map, state.masked
    outcome = state.outcome or dry_run(rows, source_map, masked=masked, progress=attempt)
    trials = Trials(rows, source_map, outcome, masked, option_trials.headline)
    for done, item in enumerate(untried):
        attempt.report("Trying each reading", done, len(untried))
        if table.revisions.filter(number__gt=state.draft.revision.number).exists():
            return
        evidence = option_trials.measure(item, trials)
        evidence_store.store(item.question, snapshot, option_trials.looked_up, key, evidence)


@shared_task
def keep_up() -> None:
    for table_id in Table.objects.exclude(schedule=None).values_list("pk", flat=True):
        tables.profile_if_due(table_id)
    refresh_tables(deliveries.clear_abandoned())
    _expire_snapshots()
    _delete_partial_files()
    cut_short = Job.objects.filter(queue=Queue.LONG, state__in=[State.CANCELLED, State.FAILED], attempt__gt=0)
    if cut_short.filter(finished_at__gt=timezone.now() - _PARTIAL_FILE_LIFETIME).exists():
        sandbox.clear_abandoned()


def _expire_snapshots() -> None:
    """A snapshot stays while it is the latest or in use, and for ever behind a submission or a lone delivery.

    One of several deliveries goes, since each month would otherwise keep another copy of all the months before.
    """
    successors = Snapshot.objects.filter(
        table=OuterRef("table"),
        created_at__gt=OuterRef("created_at"),
        created_at__lt=timezone.now() - _REPLACED_SNAPSHOT_LIFETIME,
    )
    can_go = Q(delivery=None) | Q(delivery_numbers__len__gt=1)
    replaced = Snapshot.objects.filter(Exists(successors), can_go).exclude(locked_key="")
    replaced = replaced.exclude(pk__in=[*snapshots_standing_in(), *snapshots_in_use()])
    replaced = replaced.exclude(pk__in=PinnedTable.objects.values("snapshot"))
    for snapshot in replaced.exclude(pk__in=Submission.objects.values("snapshot")):
        snapshots.expire(snapshot)


def _delete_partial_files() -> None:
    """Deletes the files that a killed process left. Their keys died with it, so they only take up room."""
    cutoff = timezone.now() - _PARTIAL_FILE_LIFETIME
    snapshots.clear_abandoned(Job.objects.filter(kind="profile", finished_at__gt=cutoff).exclude(state=State.DONE))
    for path in (*Path(settings.UPLOAD_FOLDER).glob("arriving-*"), *Path(settings.SNAPSHOT_FOLDER).glob("*.partial")):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _PARTIAL_FILE_LIFETIME.total_seconds():
                path.unlink()
