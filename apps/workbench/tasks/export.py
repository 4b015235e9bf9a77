from django.db import transaction

from apps.exports import services as exports
from apps.exports.models import Repository
from apps.jobs.runner import Attempt, handles
from apps.sources.models import Table
from apps.workbench.actions.exports import files_of
from apps.workbench.state import TableState


@handles("export")
def export_table(attempt: Attempt) -> None:
    job = attempt.job
    assert job.requested_by, "only people and their tokens ask for exports"
    repository = Repository.objects.get(pk=job.arguments["repository"])
    with Table.locked(job.table_id) as table:
        files = files_of(TableState(table))
    export = exports.commit(table, files, repository, actor=job.requested_by, progress=attempt)
    with transaction.atomic():
        attempt.finish()
        exports.record(export)
