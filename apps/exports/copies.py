"""What each repository holds of a table, judged from the exports on record and the last check of its branch."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from apps.accounts.models import User
from apps.exports.models import BranchCheck, Export, Repository
from apps.reviews.rounds import Round, Rounds
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.exports.git.push import EXPORT_BRANCH_PREFIX


@dataclass(frozen=True)
class RepositoryCopy:
    """The main branch is the one in the repository's settings. Only what is on it counts as being in git."""

    repository: Repository
    rounds: Rounds
    exports: list[Export]  # oldest first
    check: BranchCheck | None  # removed by the next export to the main branch

    @cached_property
    def on_main_branch(self) -> Export | None:
        if self.check:
            return next((one for one in self.exports if one.pk == self.check.export_id), None)
        return self._last_by_branch.get(self.repository.branch)

    @property
    def reads_cleared(self) -> bool:
        if self.check:
            return self.check.reads_cleared
        return self.on_main_branch is not None and self.on_main_branch.state == "approved"

    @property
    def is_unreadable(self) -> bool:
        return self.check is not None and self.check.has_failed

    @property
    def has_approval(self) -> bool:
        """Whether the main branch holds the approval that is in force."""
        return self._is_in_force(self.on_main_branch) and not self.is_unreadable

    @property
    def has_revoked_approval(self) -> bool:
        # Files that were edited by hand match no export. They are taken for the last approval that was sent.
        held = self.on_main_branch or self.last_approval
        return self.reads_cleared and held is not None and self.is_revoked(held)

    @property
    def last_approval(self) -> Export | None:
        return next((one for one in reversed(self.exports) if one.state == "approved"), None)

    @cached_property
    def to_merge(self) -> Export | None:
        """The export whose branch must be merged for the main branch to be right."""
        offered = next(reversed(self._offered), None)
        if offered is None or (self.on_main_branch and self.on_main_branch.pk >= offered.pk):
            return None
        if offered.state == "approved":
            return offered if self._is_in_force(offered) else None
        # The approval may have been merged since we last looked.
        is_checked = self.check and not self.is_unreadable and self.check.checked_at > offered.created_at
        return offered if self.has_revoked_approval or not is_checked else None

    @property
    def revocation_to_merge(self) -> Export | None:
        """The same export, if the main branch can read CLEARED for a revoked approval until it is merged."""
        export = self.to_merge
        return export if export and (export.state == "revoked" or self.has_revoked_approval) else None

    @property
    def to_close(self) -> Export | None:
        """A revocation that was offered on a branch, and would undo a later approval if it were merged now."""
        first = next(filter(self._is_in_force, self.exports), None)
        # If the approval found nothing to change on the main branch, the revocation had not been merged.
        if not (self.has_approval and first and first.branch == self.repository.branch and not first.changed):
            return None
        return next((one for one in reversed(self._offered) if one.pk < first.pk and one.state == "revoked"), None)

    @property
    def branches_to_revoke(self) -> list[str]:
        """Those that read CLEARED for a revoked approval, with nothing pushed to mend that."""
        main = self.repository.branch
        others = [name for name, last in self._last_by_branch.items() if name != main and self.is_revoked(last)]
        return [main, *others] if self.has_revoked_approval and not self.to_merge else others

    def is_revoked(self, export: Export) -> bool:
        """Whether it carries an approval that was revoked, or an earlier one."""
        revoked = self.rounds.last_revoked
        return export.state == "approved" and bool(revoked and (export.submission_id or 0) <= revoked.submission.pk)

    @cached_property
    def _offered(self) -> list[Export]:
        """The exports that opened a branch for a pull request, oldest first."""
        first_by_branch: dict[str, Export] = {}
        for export in self.exports:  # a later commit on such a branch only takes back what the first one offered
            if export.branch.startswith(EXPORT_BRANCH_PREFIX) and export.state != "draft":
                first_by_branch.setdefault(export.branch, export)
        return list(first_by_branch.values())

    @cached_property
    def _last_by_branch(self) -> dict[str, Export]:
        return {export.branch: export for export in self.exports}

    def _is_in_force(self, export: Export | None) -> bool:
        in_force = self.rounds.in_force
        return bool(export and in_force and export.submission_id == in_force.submission.pk)


def copies_in_git(state: TableState) -> list[RepositoryCopy]:
    """One for each repository that the table was ever exported to."""
    exports = defaultdict(list)
    for export in state.table.exports.select_related("repository").defer("written"):
        exports[export.repository].append(export)
    if not exports:
        return []
    checks = {(one.repository_id, one.branch): one for one in BranchCheck.objects.filter(table=state.table)}
    return [RepositoryCopy(one, state.rounds, exports[one], checks.get((one.pk, one.branch))) for one in exports]


def copy_in(repository: Repository, state: TableState) -> RepositoryCopy:
    found = (copy for copy in copies_in_git(state) if copy.repository == repository)
    return next(found, RepositoryCopy(repository, state.rounds, [], None))


def reopened_along_with(table_ids: Collection[str], person: User) -> list[tuple[Table, Repository]]:
    """Where the tables that look these up read as approved on rules that no longer hold. An export there ends that."""
    found = []
    for table in Table.objects.open_to(person).looking_up(table_ids).exclude(pk__in=table_ids):
        for copy in copies_in_git(TableState(table)):
            held = copy.on_main_branch.submission if copy.on_main_branch and copy.reads_cleared else None
            if held and any(loose.table_id in table_ids for loose in copy.rounds.loose_pins(Round(held))):
                found.append((table, copy.repository))
    return found


def awaiting_revocation(state: TableState) -> list[Repository]:
    """The repositories that a revocation has yet to be pushed to."""
    return [copy.repository for copy in copies_in_git(state) if copy.branches_to_revoke]
