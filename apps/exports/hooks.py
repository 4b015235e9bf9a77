from apps.exports.services.commits import awaiting_revocation
from apps.workflow.registry import Hooks
from apps.workflow.state import TableState


def _revocations_owed(state: TableState) -> list[str]:
    return [f"The repository {one} has not had the revocation yet." for one in awaiting_revocation(state)]


def _is_in_git(state: TableState) -> bool:
    return state.table.exports.filter(state="approved", digest=state.digest).exists()


HOOKS = Hooks(warnings=_revocations_owed, is_in_git=_is_in_git)
