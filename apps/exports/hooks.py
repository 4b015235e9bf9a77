"""What a table's status says about its repositories."""

from collections.abc import Iterator

from apps.exports.copies import RepositoryCopy, copies_in_git
from apps.workflow.registry import GitStatus, Hooks
from apps.workflow.state import TableState


def _revocations_owed(state: TableState) -> Iterator[str]:
    for copy in copies_in_git(state) if state.rounds.last_revoked else ():
        if copy.branches_to_revoke:
            yield f"The repository {copy.repository} has not had the revocation yet."
        elif export := copy.revocation_to_merge:
            yield f"The revoked approval can stay in {copy.repository} until {export.branch} is merged."


def _git_status(state: TableState) -> GitStatus:
    copies = copies_in_git(state)
    lacking = [copy for copy in copies if not copy.has_approval]
    is_in_git = len(lacking) < len(copies)
    # With the approval nowhere, the stage says enough about a repository that only lacks it.
    notes = [_why_lacking(copy) or (f"{copy.repository} does not have it." if is_in_git else "") for copy in lacking]
    notes += [f"Do not merge {copy.to_close.branch} into {copy.repository}." for copy in copies if copy.to_close]
    if any(copy.to_merge for copy in lacking):
        action = "See what to merge"
    else:
        action = "See the commit" if is_in_git else "Export to git"
    return GitStatus(is_in_git, " ".join(filter(None, notes)), action)


def _why_lacking(copy: RepositoryCopy) -> str:
    repository = copy.repository
    if copy.is_unreadable:
        return f"{repository} could not be read."
    if copy.to_merge:
        return f"Not yet seen merged into {repository.branch} of {repository}."
    if copy.reads_cleared and copy.on_main_branch is None:
        return f"Its files in {repository} were changed by hand."
    return ""


def _files_in_git(state: TableState) -> Iterator[set[str]]:
    for copy in copies_in_git(state):
        if copy.has_approval and (held := copy.on_main_branch):
            # An export without the SQL drafts leaves those of the same approval in place.
            same = state.table.exports.filter(repository=copy.repository, submission=held.submission_id)
            for export in same.filter(pk__lte=held.pk):
                if export == held or export.branch == copy.repository.branch:
                    yield set(export.written.values())


HOOKS = Hooks(warnings=_revocations_owed, git_status=_git_status, files_in_git=_files_in_git)
