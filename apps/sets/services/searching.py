"""The job that finds a set's relationships, and proves again those that people have decided on."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from apps.accounts.models import Role, User
from apps.jobs import services as jobs
from apps.jobs.models import Job, JobQuerySet, State
from apps.jobs.runner import JobAttempt
from apps.profiling.models import ProfileRun
from apps.sets.models import Ends, RelationshipVerdict, SetRelationship, TableSet, ends_of
from apps.sets.services.editing import edit_set
from apps.sets.services.proving import ProofResult, SetProver
from apps.sources import columns
from apps.workflow.state import TableState
from seshat_engine.relationships.model import RelationshipEnd

SEARCH_JOB = "relationships"


def queue_search(table_set: TableSet, *, actor: User | None, even_if_current: bool = False) -> None:
    # Never shared with a waiting job, which could start before the caller's change is committed.
    jobs.enqueue(SEARCH_JOB, table_id="", actor=actor, set=table_set.pk, even_if_current=even_if_current)


def follow_profile(instance: ProfileRun, created: bool, **_: object) -> None:
    """A profile is stored for each new snapshot, and amended when its columns are held or their names destroyed."""
    for table_set in TableSet.objects.filter(tables=instance.table_id):
        if not profile_jobs(table_set).filter(state=State.QUEUED).exists():  # or that one will queue it
            queue_search(table_set, actor=None, even_if_current=not created)


def search_again(set_id: int, *, actor: User) -> None:
    actor.require(Role.ANALYST, to="look for relationships")
    with edit_set(set_id) as table_set:
        if not search_jobs(table_set).unfinished().filter(arguments__even_if_current=True).exists():
            queue_search(table_set, actor=actor, even_if_current=True)


def cancel_work(set_id: int, *, actor: User) -> None:
    """Stops the search and the profiles. The tables stay, and can be profiled later."""
    actor.require(Role.ANALYST, Role.ADMIN, to="cancel a set's work")
    table_set = TableSet.objects.get(pk=set_id)
    for job in (*search_jobs(table_set).unfinished(), *profile_jobs(table_set).unfinished().reverse()):
        jobs.cancel(job, actor=actor)


def search_jobs(table_set: TableSet) -> JobQuerySet:
    return Job.objects.filter(table_id="", kind=SEARCH_JOB, arguments__set=table_set.pk)


def profile_jobs(table_set: TableSet) -> JobQuerySet:
    return Job.objects.filter(kind="profile", table_id__in=table_set.tables.values("pk"))


def latest_runs(table_set: TableSet) -> QuerySet[ProfileRun]:
    return ProfileRun.objects.filter(table__sets=table_set).order_by("table_id", "-pk").distinct("table_id")


def search(attempt: JobAttempt) -> None:
    table_set = TableSet.objects.get(pk=attempt.job.arguments["set"])
    is_profiling, run_ids = profile_jobs(table_set).unfinished().exists(), _run_ids(table_set)
    is_outdated = run_ids != table_set.searched_runs or attempt.job.arguments["even_if_current"]
    is_due = is_outdated and not is_profiling  # otherwise the last profile queues another search
    known = list(table_set.relationships.all())
    to_prove = known if is_due else [one for one in known if not (one.measured_json or one.problem)]
    if not (is_due or to_prove):
        return
    prover = SetProver(map(TableState, table_set.tables.select_related("connection")))
    found = {ends_of(one.child, one.parent): one for one in (prover.find(known, attempt) if is_due else ())}
    proven = dict(found)
    for done, one in enumerate(to_prove):
        if one.ends not in found:
            attempt.report("Proving relationships", done, len(to_prove))
            proven[one.ends] = prover.prove(one.child_end, one.parent_end)
    with edit_set(table_set.pk) as table_set:
        attempt.finish()
        if _run_ids(table_set) != run_ids:
            return  # whatever changed them has queued another search
        _store(table_set, proven, found if is_due else None)
        if is_due:
            table_set.searched_runs, table_set.search_warning = run_ids, " ".join(prover.warnings)
            table_set.save(update_fields=["searched_runs", "search_warning"])


def _store(table_set: TableSet, proven: dict[Ends, ProofResult], found: Collection[Ends] | None) -> None:
    """`found` is None if nothing was searched for. Verdicts are read here, as people may have given some meanwhile."""
    stored = {one.ends: one for one in table_set.relationships.all()}
    destroyed = {table.pk: columns.destroyed_names(table) for table in table_set.tables.all()}
    for ends, result in proven.items():
        was_found = found is not None and ends in found
        if ends not in stored and not was_found:
            continue  # it was removed meanwhile
        row = stored.get(ends) or SetRelationship.between(table_set, result.child, result.parent)
        is_dropped = found is not None and not was_found and row.verdict == RelationshipVerdict.PROPOSED
        if is_dropped or _has_destroyed_name([result.child, result.parent], destroyed):
            table_set.relationships.filter(pk=row.pk).delete()
        else:
            row.measured_json = result.measured.model_dump_json(by_alias=True) if result.measured else ""
            row.problem = result.problem
            row.save()


def _has_destroyed_name(ends: Sequence[RelationshipEnd], destroyed: dict[str, set[str]]) -> bool:
    return any(columns.stand_in_for(name) in destroyed.get(end.table, ()) for end in ends for name in end.columns)


def _run_ids(table_set: TableSet) -> list[int]:
    return sorted(latest_runs(table_set).values_list("pk", flat=True))
