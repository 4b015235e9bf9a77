from collections.abc import Collection
from dataclasses import replace

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.exports.copies import RepositoryCopy, awaiting_revocation, copy_in
from apps.exports.dependencies import ExportDependency, open_dependencies
from apps.exports.models import HandEdit, Repository
from apps.exports.parts import parts_named
from apps.exports.services import files
from apps.exports.services.files import PlannedCommit
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.reviews.rules import REVIEWER_ROLES
from apps.sources.models import Table
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState, state_of
from seshat_engine.exports.export import zip_bytes


def request_export(
    table_id: str, repository: Repository, *, as_draft: bool = False, include: Collection[str] = (), actor: User
) -> Job:
    """The job exports what is true when it runs: the approval in force or, failing that, the current map."""
    actor.require(Role.ANALYST, to="export a map")
    with edit_table(table_id, even_if_archived=True) as state:
        if not state.is_profiled:
            raise Conflict("There is nothing to export until the table has been profiled.")
        along = going_along(state, as_draft, include, actor=actor)
        for part in parts_named(include):
            if objection := part.objection(state):
                raise Conflict(objection)
        for other in along:
            if objection := other.objection(include):
                raise Conflict(objection)
        return jobs.enqueue(
            "export", table_id=table_id, actor=actor, as_draft=as_draft, include=[*include], **repository.job_arguments
        )


def going_along(state: TableState, as_draft: bool, include: Collection[str], *, actor: User) -> list[ExportDependency]:
    """The other tables that this export would carry. A draft or a revocation takes none."""
    carried = files.approval_for(include, state, as_draft) if include else files.current_round(state, as_draft=as_draft)
    return open_dependencies(carried.submission, actor) if carried and carried.status == "approved" else []


def overwrite(edit: HandEdit, *, actor: User) -> Job:
    """Repeats the export that these edits stopped. An edit to any other file stops it again."""
    actor.require(Role.ANALYST, to="overwrite files in a repository")
    stopped = edit.job
    with edit_table(stopped.table_id, even_if_archived=True):
        later = Job.objects.filter(table_id=stopped.table_id, kind="export", created_at__gt=stopped.created_at)
        if later.filter(arguments__repository=stopped.arguments["repository"]).exists():
            raise Conflict("There has been another export since. Look at how that went first.")
        paths = sorted({*stopped.arguments.get("overwrite", ()), *edit.paths})
        return jobs.enqueue(
            "export", table_id=stopped.table_id, actor=actor, **stopped.arguments | {"overwrite": paths}
        )


def retry_revocations(table_id: str, *, actor: User) -> None:
    actor.require(Role.ANALYST, *REVIEWER_ROLES, to="send a revocation again")
    with edit_table(table_id, even_if_archived=True):
        queue_revocations(table_id, actor=actor)


def queue_revocations(table_id: str, *, actor: User) -> None:
    """One job for each repository that holds a revoked approval. The caller holds the table's lock."""
    for repository in awaiting_revocation(state_of(table_id)):
        jobs.enqueue("export", table_id=table_id, actor=actor, only_revocation=True, **repository.job_arguments)


def download(table_id: str, *, as_draft: bool, include: Collection[str] = (), actor: User) -> tuple[str, bytes]:
    """A zip and its name. No revocation can reach a zip, so the log says who took one."""
    planned = _with_dependencies(table_id, as_draft, include, actor)
    for one in (*planned.along, planned):
        with edit_table(one.files.table_id, even_if_archived=True) as state:
            taken = {"state": one.files.state, "digest": one.files.digest}
            audit.record("map.downloaded", actor=actor, subject=state.table, include=sorted(include), **taken)
    name = f"{table_id}-r{planned.files.revision}-{planned.files.state}.zip"
    return name, zip_bytes(planned.files, [one.files for one in planned.along])


def commits_for(
    table_id: str,
    repository: Repository,
    *,
    as_draft: bool,
    only_revocation: bool,
    include: Collection[str] = (),
    actor: User,
) -> list[PlannedCommit]:
    """The commits to push, in order. A revocation goes first, or the old approval would force a draft aside."""
    wanted = [] if only_revocation else [_with_dependencies(table_id, as_draft, include, actor)]
    revocations = []
    for one in (table_id, *(other.files.table_id for planned in wanted for other in reversed(planned.along))):
        with Table.locked(one) as table:
            revocations += _revocations(copy_in(repository, TableState(table)))
    return [*revocations, *(planned for planned in wanted if planned not in revocations)]


def _with_dependencies(table_id: str, as_draft: bool, include: Collection[str], actor: User) -> PlannedCommit:
    """Each table is locked in turn. Should one be approved anew meanwhile, the commit's own check of the pins tells."""
    with Table.locked(table_id) as table:
        state = TableState(table)
        dependencies = going_along(state, as_draft, include, actor=actor)
        planned = files.current(state, as_draft, include)
    along = []
    for one in dependencies:
        with Table.locked(one.table_id) as table:
            other = replace(one, state=TableState(table))
            approval = other.approval
            with other.named_in_refusals():
                along.append(files.with_parts(approval, other.state, include))
    return replace(planned, along=tuple(along))


def _revocations(copy: RepositoryCopy) -> list[PlannedCommit]:
    revoked, branches = copy.rounds.last_revoked, copy.branches_to_revoke
    if revoked is None:
        return []
    # Also where no approval is on record: a worker may have died between its push and the record of it.
    was_sent = any(one.state == "revoked" and one.submission_id == revoked.submission.pk for one in copy.exports)
    if not branches and (was_sent or copy.rounds.in_force):
        return []
    main, planned = copy.repository.branch, files.signed(revoked)
    on_other_branches = [replace(planned, branch=branch) for branch in branches if branch != main]
    has_later_approval = copy.last_approval and not copy.is_revoked(copy.last_approval)
    return on_other_branches if has_later_approval and main not in branches else [planned, *on_other_branches]
