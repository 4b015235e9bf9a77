"""The job that finds a set's relationships."""

from apps.accounts.models import User
from apps.jobs import services as jobs
from apps.jobs.runner import JobAttempt
from apps.sets.models import SetRelationship, TableSet
from apps.sets.services.editing import edit_set
from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable

SEARCH_JOB = "relationships"


def queue_search(table_set: TableSet, *, actor: User | None) -> None:
    jobs.enqueue_once(SEARCH_JOB, table_id="", actor=actor, set=table_set.pk)


def search(attempt: JobAttempt) -> None:
    table_set = TableSet.objects.get(pk=attempt.job.arguments["set"])
    runs = [run for table in table_set.tables.all() if (run := table.profile_runs.last())]
    tables = [ProfiledTable(run.table_id, run.snapshot.open(), run.counts) for run in runs if run.snapshot]
    found = find_relationships(tables, progress=attempt)
    with edit_set(table_set.pk) as table_set:
        attempt.finish()
        for one in found:
            SetRelationship.objects.update_or_create(
                table_set=table_set,
                child_id=one.child.table,
                child_columns=one.child.columns,
                parent_id=one.parent.table,
                parent_columns=one.parent.columns,
                defaults={"measured_json": one.model_dump_json(by_alias=True)},
            )
        table_set.searched_runs = sorted(run.pk for run in runs)
        table_set.save(update_fields=["searched_runs"])
