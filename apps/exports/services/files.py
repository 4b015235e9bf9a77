"""Makes and signs the files of one table."""

import base64
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from django.conf import settings

from apps.builds.reconciliations import latest_reconciliation
from apps.core.errors import Conflict
from apps.exports.parts import parts_named
from apps.reviews.models import Submission
from apps.reviews.rounds import Round, Rounds
from apps.reviews.summary import review_summary
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.exports.draft_files import kind_of
from seshat_engine.exports.export import ExportFiles, export_files


@dataclass(frozen=True)
class PlannedCommit:
    """The files of one commit, and its branch if that differs from the repository's settings."""

    files: ExportFiles
    submission: Submission | None = None  # whose approval they carry, or take back
    branch: str | None = None
    own_branch: bool = False
    along: tuple["PlannedCommit", ...] = ()  # the tables that it relies on, in dependency order


def signing_key() -> bytes:
    return base64.urlsafe_b64decode(settings.SIGNING_KEY)


def current_round(state: TableState, *, as_draft: bool) -> Round | None:
    """The approval or revocation that an export would carry now. None, if it would carry a draft."""
    if state.is_cleared:
        return state.rounds.in_force
    last = state.rounds.last_approved
    if last is None or state.rounds.reopened_by:
        return None
    if last.submission.content == state.content_hash:
        return None if state.rounds.pending else last
    return None if as_draft else state.rounds.in_force


def approval_for(include: Collection[str], state: TableState, as_draft: bool) -> Round:
    if as_draft or state.rounds.in_force is None:
        raise Conflict(f"Only an approved map can be exported with {', '.join(sorted(include))}.")
    return state.rounds.in_force


def current(state: TableState, as_draft: bool, include: Collection[str]) -> PlannedCommit:
    if include:
        return with_parts(approval_for(include, state, as_draft), state, include)
    if approved := current_round(state, as_draft=as_draft):
        return signed(approved)
    bundle = state.rounds.pending.submission.bundle if state.rounds.pending else state.bundle
    reasons = [blocker.message for blocker in state.gate_blockers]
    if state.rounds.all:
        reasons.insert(0, review_summary(state.rounds, state.content_hash))
    files = export_files(bundle, clearance=None, blocking_reasons=reasons, signing_key=signing_key())
    return PlannedCommit(files, own_branch=state.rounds.in_force is not None)


def with_parts(in_force: Round, state: TableState, include: Collection[str]) -> PlannedCommit:
    return signed(in_force, {path: text for one in parts_named(include) for path, text in one.files(state).items()})


def signed(approved: Round, built: Mapping[str, str] = MappingProxyType({})) -> PlannedCommit:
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


def reopened(table_id: str, digest: str, reason: str) -> PlannedCommit | None:
    """The bundle that a repository holds, with its gate OPEN. It has nothing that the repository does not have."""
    rounds = (one for table in Table.objects.filter(pk=table_id) for one in Rounds(table).all)
    held = next((one for one in rounds if one.was_approved and one.submission.digest == digest), None)
    if held is None:
        return None
    if held.revocation():
        return signed(held)
    bundle = held.submission.bundle
    return PlannedCommit(export_files(bundle, clearance=None, blocking_reasons=[reason], signing_key=signing_key()))
