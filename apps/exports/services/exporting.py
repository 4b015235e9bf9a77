from collections.abc import Collection, Mapping
from dataclasses import replace
from types import MappingProxyType

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.builds.reconciliations import latest_reconciliation
from apps.core.errors import Conflict
from apps.exports.copies import RepositoryCopy, awaiting_revocation, copy_in
from apps.exports.models import HandEdit, Repository
from apps.exports.parts import parts_named
from apps.exports.services.commits import PlannedCommit, signing_key
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.reviews.rounds import Round
from apps.reviews.rules import REVIEWER_ROLES
from apps.reviews.summary import review_summary
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState, state_of
from seshat_engine.exports.draft_files import kind_of
from seshat_engine.exports.export import export_files, zip_bytes


def request_export(
    table_id: str, repository: Repository, *, as_draft: bool = False, include: Collection[str] = (), actor: User
) -> Job:
    """The job exports what is true when it runs: the approval in force or, failing that, the current map."""
    actor.require(Role.ANALYST, to="export a map")
    with edit_table(table_id) as state:
        if not state.is_profiled:
            raise Conflict("There is nothing to export until the table has been profiled.")
        if include:
            _approval_for(include, state, as_draft)
        for part in parts_named(include):
            if objection := part.objection(state):
                raise Conflict(objection)
        return jobs.enqueue(
            "export", table_id=table_id, actor=actor, as_draft=as_draft, include=[*include], **repository.job_arguments
        )


def overwrite(edit: HandEdit, *, actor: User) -> Job:
    """Repeats the export that these edits stopped. An edit to any other file stops it again."""
    actor.require(Role.ANALYST, to="overwrite files in a repository")
    stopped = edit.job
    with edit_table(stopped.table_id):
        later = Job.objects.filter(table_id=stopped.table_id, kind="export", created_at__gt=stopped.created_at)
        if later.filter(arguments__repository=stopped.arguments["repository"]).exists():
            raise Conflict("There has been another export since. Look at how that went first.")
        paths = sorted({*stopped.arguments.get("overwrite", ()), *edit.paths})
        return jobs.enqueue(
            "export", table_id=stopped.table_id, actor=actor, **stopped.arguments | {"overwrite": paths}
        )


def retry_revocations(table_id: str, *, actor: User) -> None:
    actor.require(Role.ANALYST, *REVIEWER_ROLES, to="send a revocation again")
    with edit_table(table_id):
        queue_revocations(table_id, actor=actor)


def queue_revocations(table_id: str, *, actor: User) -> None:
    """One job for each repository that holds a revoked approval. The caller holds the table's lock."""
    for repository in awaiting_revocation(state_of(table_id)):
        jobs.enqueue("export", table_id=table_id, actor=actor, only_revocation=True, **repository.job_arguments)


def download(table_id: str, *, as_draft: bool, include: Collection[str] = (), actor: User) -> tuple[str, bytes]:
    """A zip and its name. No revocation can reach a zip, so the log says who took one."""
    with edit_table(table_id) as state:
        files = _current(state, as_draft, include).files
        taken = {"state": files.state, "digest": files.digest}
        audit.record("map.downloaded", actor=actor, subject=state.table, include=sorted(include), **taken)
    return f"{table_id}-r{files.revision}-{files.state}.zip", zip_bytes(files)


def commits_for(
    state: TableState, repository: Repository, *, as_draft: bool, only_revocation: bool, include: Collection[str] = ()
) -> list[PlannedCommit]:
    """The commits to push, in order. A revocation goes first, or the old approval would force a draft aside."""
    wanted = [] if only_revocation else [_current(state, as_draft, include)]
    revocations = _revocations(copy_in(repository, state))
    return [*revocations, *(planned for planned in wanted if planned not in revocations)]


def _revocations(copy: RepositoryCopy) -> list[PlannedCommit]:
    revoked, branches = copy.rounds.last_revoked, copy.branches_to_revoke
    if revoked is None:
        return []
    # Also where no approval is on record: a worker may have died between its push and the record of it.
    was_sent = any(one.state == "revoked" and one.submission_id == revoked.submission.pk for one in copy.exports)
    if not branches and (was_sent or copy.rounds.in_force):
        return []
    main, planned = copy.repository.branch, _signed(revoked)
    on_other_branches = [replace(planned, branch=branch) for branch in branches if branch != main]
    has_later_approval = copy.last_approval and not copy.is_revoked(copy.last_approval)
    return on_other_branches if has_later_approval and main not in branches else [planned, *on_other_branches]


def current_round(state: TableState, *, as_draft: bool) -> Round | None:
    """The approval or revocation that an export would carry now. None, if it would carry a draft."""
    last = state.rounds.last_approved
    if last is None or last.submission.content == state.content_hash:
        return None if state.rounds.pending else last
    return None if as_draft else state.rounds.in_force


def _approval_for(include: Collection[str], state: TableState, as_draft: bool) -> Round:
    if as_draft or state.rounds.in_force is None:
        raise Conflict(f"Only an approved map can be exported with {', '.join(sorted(include))}.")
    return state.rounds.in_force


def _current(state: TableState, as_draft: bool, include: Collection[str]) -> PlannedCommit:
    if include:
        approval = _approval_for(include, state, as_draft)
        built = {path: text for one in parts_named(include) for path, text in one.files(state).items()}
        return _signed(approval, built)
    if signed := current_round(state, as_draft=as_draft):
        return _signed(signed)
    bundle = state.rounds.pending.submission.bundle if state.rounds.pending else state.bundle
    reasons = [blocker.message for blocker in state.gate_blockers]
    if state.rounds.all:
        reasons.insert(0, review_summary(state.rounds, state.content_hash))
    files = export_files(bundle, clearance=None, blocking_reasons=reasons, signing_key=signing_key())
    return PlannedCommit(files, own_branch=state.rounds.in_force is not None)


def _signed(approved: Round, built: Mapping[str, str] = MappingProxyType({})) -> PlannedCommit:
    drafts = {path: text for path, text in built.items() if kind_of(path, approved.submission.table_id)}
    reconciled = None if approved.ending else latest_reconciliation(approved.submission)
    files = export_files(
        approved.submission.bundle,
        clearance=approved.clearance(),
        revocation=approved.revocation(),
        blocking_reasons=[],
        signing_key=signing_key(),
        drafts=drafts,
        extra_files={path: text for path, text in built.items() if path not in drafts},
        reconciliation_report=reconciled.report if reconciled else None,
    )
    return PlannedCommit(files, approved.submission)
