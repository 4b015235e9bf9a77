from apps.core.errors import Conflict
from apps.engine.git.push import Conflict as EditedByHand
from apps.exports import services as exports
from apps.exports.models import HandEdit, Repository
from apps.jobs.runner import Attempt, handles
from apps.sources.models import Table
from apps.workbench.actions.exports import parcels_for, queue_revocations
from apps.workbench.actions.inclusions import inclusions
from apps.workbench.actions.turn import turn_on
from apps.workbench.state import TableState


@handles("export")
def export_table(attempt: Attempt) -> None:
    job = attempt.job
    repository = Repository.objects.filter(pk=job.arguments["repository"]).first()
    if repository is None:
        raise Conflict("The repository was removed before this export began. Choose another.")
    include = job.arguments.get("include", ())
    for inclusion in inclusions(include):
        inclusion.prepare(attempt)
    # What to push is read only once it is this job's turn, so the last one to push has the latest truth.
    with exports.turn_at(repository, job.table_id):
        with Table.locked(job.table_id) as table:
            asked = {name: job.arguments.get(name, False) for name in ("as_draft", "only_revocation")}
            parcels = parcels_for(TableState(table), repository, include=include, **asked)
        try:
            for parcel in parcels:
                _send(parcel, table, repository, attempt)
        except EditedByHand as conflict:
            HandEdit.objects.update_or_create(job=job, defaults={"paths": conflict.paths})
            raise


def _send(parcel: exports.Parcel, table: Table, repository: Repository, attempt: Attempt) -> None:
    actor, paths = attempt.job.requested_by, attempt.job.arguments.get("overwrite", ())
    assert actor, "only people and their tokens ask for exports"
    export = exports.commit(table, parcel, repository, may_overwrite=paths, actor=actor, progress=attempt)
    # A commit that has landed is recorded even if the job was cancelled meanwhile, or no revocation would find it.
    with turn_on(table.pk) as state:
        exports.record(export)
        in_force = state.rounds.in_force
        if export.state == "approved" and (in_force is None or in_force.submission != export.submission):
            queue_revocations(table.pk, actor=actor)
