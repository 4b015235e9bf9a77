from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from apps.accounts.models import User
from apps.audit import services as audit
from apps.core.locks import advisory_lock
from apps.exports.models import BranchCheck, Export, Repository
from apps.exports.services import late_pushes
from apps.exports.services.files import PlannedCommit, reopened
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.plan import EditedByHand
from seshat_engine.exports.git.push import PushResult, push_export
from seshat_engine.exports.git.tree import Author
from seshat_engine.progress import Progress


def export_lock(repository: Repository) -> AbstractContextManager[None]:
    """Lets one export to a repository run at a time, since each may write several tables.

    It holds no transaction, so edits need not wait.
    """
    return advisory_lock(f"export {repository.pk}")


def commit(
    planned: PlannedCommit,
    repository: Repository,
    *,
    may_overwrite: Collection[str],
    actor: User,
    progress: Progress,
) -> list[Export]:
    """Pushes the files and returns an unsaved `Export` of each table, for `record` to store."""
    branch, table_id = planned.branch or repository.branch, planned.files.table_id
    by_pull_request = repository.branch_per_export and planned.branch is None
    earlier = repository.exports.all()
    # With pull requests, what we wrote to other branches is merged into this one.
    on_branch = earlier if by_pull_request else earlier.filter(branch=branch)
    latest = on_branch.order_by("table_id", "-id").distinct("table_id")
    tables = {one.files.table_id: one for one in (*planned.along, planned)}
    overwrote: list[str] = []

    def reopen(other_id: str, digest: str, reason: str) -> ExportFiles | None:
        if (found := reopened(other_id, digest, reason)) is None:
            return None
        tables[other_id] = found
        return found.files

    def exports_of(result: PushResult) -> list[Export]:
        theirs = {path: other for other, pushed in result.others.items() for path in pushed.written}
        return [
            Export(
                table_id=name,
                repository=repository,
                state=tables[name].files.state,
                submission=tables[name].submission,
                revision=tables[name].files.revision,
                digest=tables[name].files.digest,
                branch=pushed.branch,
                commit=pushed.commit,
                changed=pushed.changed,
                written=pushed.written,
                overwrote=[path for path in overwrote if theirs.get(path, table_id) == name],
                exported_by=actor,
            )
            for name, pushed in (result.others | {table_id: result}).items()
        ]

    push = partial(
        push_export,
        replace(repository.remote, branch=branch),
        planned.files,
        along=[one.files for one in planned.along],
        reopen=reopen,
        author=Author(actor.full_name, actor.email),
        last_written={
            path: sha for written in latest.values_list("written", flat=True) for path, sha in written.items()
        },
        own_branch=by_pull_request or planned.own_branch,
        main_branch=repository.branch,
        round_id=planned.submission.pk if planned.submission else None,
        if_broken_off=lambda result: late_pushes.watch(exports_of(result)),
        progress=progress,
    )
    try:
        result = push()
    except EditedByHand as conflict:
        # Or any edit would keep our approval standing. Their version stays in git's history.
        takes_back_ours = planned.files.state == "revoked" and earlier.filter(table=table_id, state="approved").exists()
        if not (takes_back_ours or set(conflict.paths) <= set(may_overwrite)):
            raise
        overwrote = conflict.paths
        result = push(overwrite=True)
    if result.known_host:
        Repository.objects.filter(pk=repository.pk, known_host="").update(known_host=result.known_host)
    return exports_of(result)


def record(export: Export) -> None:
    export.save()
    BranchCheck.objects.filter(table=export.table, repository=export.repository, branch=export.branch).delete()
    log = partial(audit.record, actor=export.exported_by, subject=export.table, repository=export.repository.name)
    if export.overwrote:
        log("export.overwrote", paths=export.overwrote, commit=export.commit)
    log("map.exported", state=export.state, digest=export.digest, branch=export.branch, commit=export.commit)
