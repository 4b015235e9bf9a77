from collections.abc import Collection

from apps.accounts.models import Role, User
from apps.core.errors import Conflict, Invalid
from apps.engine.artifacts.export import Export as Files
from apps.engine.artifacts.export import export_files
from apps.exports.models import Repository
from apps.exports.services import signing_key
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.workbench.actions.turn import turn_on
from apps.workbench.state import TableState


def request_export(table_id: str, repository: Repository, *, include: Collection[str] = (), actor: User) -> Job:
    actor.require(Role.ANALYST, to="export a map")
    with turn_on(table_id) as state:
        if not state.is_profiled:
            raise Conflict("There is nothing to export until the table has been profiled.")
        if include and state.rounds.in_force is None:
            raise Conflict(f"Only an approved map can be exported with {', '.join(sorted(include))}.")
        if include:
            raise Invalid(f"This version cannot export {', '.join(sorted(include))}. Leave `include` out.")
        return jobs.enqueue("export", table_id=table_id, actor=actor, repository=repository.pk)


def files_of(state: TableState) -> Files:
    """The approval in force, exactly as it was signed. Without one, the current map as a draft."""
    if approved := state.rounds.in_force:
        bundle, clearance = approved.submission.bundle, approved.clearance()
        return export_files(bundle, clearance=clearance, blocking_reasons=[], signing_key=signing_key())
    reasons = [blocker.message for blocker in state.gate_blockers]
    return export_files(state.bundle, clearance=None, blocking_reasons=reasons, signing_key=signing_key())
