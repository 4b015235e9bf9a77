"""Commits an export on top of a repository's branch and pushes it. It never force-pushes."""

import contextlib
import fcntl
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from seshat_engine.errors import Cancelled, InputError, SourceUnavailable
from seshat_engine.exports import layout
from seshat_engine.exports.attestation import file_hash
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.command import Git, GitFailed
from seshat_engine.exports.git.commit import CommitPlan, Reopen
from seshat_engine.exports.git.content import BranchContent, content_of
from seshat_engine.exports.git.failures import explain_failure, words_of
from seshat_engine.exports.git.plan import EditedByHand
from seshat_engine.exports.git.remote import Remote, check_remote
from seshat_engine.exports.git.tree import Author, Tree
from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record

EXPORT_BRANCH_PREFIX = "seshat-web/"

_GLANCE_SECONDS = 5
_ATTEMPTS = 6
_SHA256_DIGITS = 64
_OTHER_HASH = "does not support this repository's hash algorithm"
# A local repository may have the branch checked out; its files then follow, unless they have uncommitted changes.
_LOCAL_RECEIVER = "--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack"


class PushedTable(Record):
    commit: str
    branch: str
    changed: bool
    written: dict[str, str]  # sha256 by path: the next export's `last_written`


class PushResult(PushedTable):
    others: dict[str, PushedTable] = {}  # the tables that went along or were reopened
    known_host: str | None = None  # the SSH server's key, to pin from now on


class _CommitAgain(Exception):
    """Someone else pushed first, or the repository wants another hash."""


def push_export(
    remote: Remote,
    export: ExportFiles,
    *,
    author: Author,
    last_written: Mapping[str, str],
    along: Sequence[ExportFiles] = (),
    reopen: Reopen = lambda table_id, digest, reason: None,
    own_branch: bool = False,
    main_branch: str | None = None,
    round_id: int | None = None,
    overwrite: bool = False,
    if_broken_off: Callable[[PushResult], None] = lambda _: None,
    progress: Progress = SILENT,
) -> PushResult:
    """A branch that is missing starts from `main_branch`, or else from the repository's default one.

    `along` has the tables that this one relies on, in dependency order; `last_written` covers them too.
    `round_id` tells two approvals apart whose files are the same, so that each gets a branch of its own.
    """
    check_remote(remote)
    with _open_git(remote, progress) as git, _lock_if_local(remote):
        _initialise_if_empty(remote)
        git.start_repository("sha1")
        for attempt in range(_ATTEMPTS):
            progress.report("Reading the repository")
            heads = _heads(git)
            branch = remote.branch
            tree = _fetch(git, heads, f"refs/heads/{branch}", f"refs/heads/{main_branch or branch}", "HEAD")
            if own_branch and tree.commit is None:
                _start_branch(git, remote, tree, author)
                continue
            plan = CommitPlan(export, along, tree, last_written, reopen)
            already_there: dict[str, PushedTable] = {}
            if plan.would_undo_an_approval or (own_branch and plan.changes):
                if base := heads.get(f"refs/heads/{branch}"):
                    already_there = {name: one for name, one in _others(plan, base, branch).items() if not one.changed}
                branch, tree = _export_branch(git, heads, _branch_name(export, round_id, tree, plan), tree)
                plan = CommitPlan(export, along, tree, last_written, reopen)
            if not overwrite and (conflicts := plan.conflicts()):
                raise EditedByHand(conflicts)

            changes, commit = plan.changes, tree.commit
            if changes or commit is None:
                commit = tree.commit_with(changes, author, plan.message)
            before = heads.get(f"refs/heads/{branch}")
            result = PushResult(
                commit=commit,
                branch=branch,
                changed=commit != before,
                written=plan.tables[export.table_id].written,
                others=_others(plan, commit, branch) | already_there,
                known_host=git.known_host,
            )
            try:
                if commit != before:
                    progress.report("Pushing")
                    _push(git, remote, commit, branch, before)
            except _CommitAgain:
                time.sleep(random.uniform(0, 0.1 * 2**attempt))
                continue
            except (Cancelled, SourceUnavailable):
                if_broken_off(result)  # the server may accept it all the same
                raise
            return result
    raise SourceUnavailable(f"Others pushed to the branch first, {_ATTEMPTS} times in a row. Export again shortly.")


def read_branch(
    remote: Remote, table_id: str, exports: Sequence[Mapping[str, str]], *, progress: Progress = SILENT
) -> BranchContent:
    """Which of these exports the branch holds now. It writes nothing to the repository."""
    check_remote(remote)
    with _open_git(remote, progress) as git:
        progress.report("Reading the repository")
        git.start_repository("sha1")
        return content_of(_fetch(git, _heads(git), f"refs/heads/{remote.branch}"), table_id, exports)


def branch_head(remote: Remote, progress: Progress = SILENT) -> str | None:
    """The branch's commit. It gives up soon, since it is asked of repositories that have just failed to answer."""
    check_remote(remote)
    with _open_git(remote, progress) as git:
        git.time_limit = _GLANCE_SECONDS
        return _heads(git).get(f"refs/heads/{remote.branch}")


def create_local_repository(path: Path | str, branch: str = "main") -> None:
    """Makes a bare repository, unless `path` already holds something."""
    folder = Path(path).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made ({error.strerror}). Choose another path.") from None
    remote = Remote(str(folder), branch)
    check_remote(remote)
    with _lock_if_local(remote):
        _initialise_if_empty(remote)


def _others(plan: CommitPlan, commit: str, branch: str) -> dict[str, PushedTable]:
    return {
        one.export.table_id: PushedTable(commit=commit, branch=branch, changed=bool(one.changes), written=one.written)
        for one in plan.others
    }


@contextlib.contextmanager
def _open_git(remote: Remote, progress: Progress) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(prefix="seshat-git-") as folder:
        try:
            yield Git(Path(folder), remote, progress)
        except GitFailed as failure:
            raise explain_failure(failure) from None


@contextlib.contextmanager
def _lock_if_local(remote: Remote) -> Iterator[None]:
    """Locks a local repository, because git updates a work tree before it locks the branch."""
    if (folder := _readable_folder(remote)) is None:
        yield
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # not every network drive has locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _initialise_if_empty(remote: Remote) -> None:
    folder = _readable_folder(remote)
    if folder and not any(folder.iterdir()):
        with _open_git(remote, SILENT) as git:
            options = "--quiet", "--bare", "--template=", f"--initial-branch={remote.branch}"
            git.run("init", *options, environment={"GIT_DIR": str(folder)})


def _readable_folder(remote: Remote) -> Path | None:
    folder = remote.local_path
    return folder if folder and os.access(folder, os.R_OK) and folder.is_dir() else None


def _heads(git: Git) -> dict[str, str]:
    rows = git.line("ls-remote", "--", git.url, "HEAD", "refs/heads/*").split("\n")
    return {ref: commit for commit, _, ref in (row.partition("\t") for row in rows if row)}


def _fetch(git: Git, heads: Mapping[str, str], *choices: str) -> Tree:
    """Fetches the first ref of `choices` that exists, so a new branch starts from the default one."""
    ref = next((ref for ref in choices if ref in heads), None)
    if ref is None:
        return Tree(git, None)
    if len(heads[ref]) == _SHA256_DIGITS:
        git.start_repository("sha256")
    git.run("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", git.url, ref)
    return Tree(git, git.line("rev-parse", "FETCH_HEAD"))


def _start_branch(git: Git, remote: Remote, nothing: Tree, author: Author) -> None:
    """Gives an empty repository an empty commit, since a pull request needs a root in common with its target."""
    try:
        with contextlib.suppress(_CommitAgain):
            _push(git, remote, nothing.commit_with({}, author, "chore: start the repository\n"), remote.branch, None)
    except GitFailed as failure:
        if "[remote rejected]" not in str(failure):
            raise
        raise InputError(
            f"Pull requests need the branch {remote.branch}, and the server did not let the export create it. "
            f"Give it a first commit there, then export again. Git said: {words_of(failure)}"
        ) from None


def _export_branch(git: Git, heads: Mapping[str, str], name: str, base: Tree) -> tuple[str, Tree]:
    """The branch to commit to, and what it holds. One that version 0.1.0 began from nothing cannot be merged."""
    if f"refs/heads/{name}" not in heads:
        return name, base
    tree = _fetch(git, heads, f"refs/heads/{name}")
    return (name, tree) if tree.has_parent else _export_branch(git, heads, f"{name}-2", base)


def _branch_name(export: ExportFiles, round_id: int | None, base: Tree, plan: CommitPlan) -> str:
    """Repeating an export finds the same branch, unless the table's files changed on the one that it starts from.

    The old branch would then merge with a conflict, or change nothing because it was merged before.
    """
    parts = [export.file(layout.ATTESTATION), *export.drafts.values(), str(round_id or "")]
    parts += [base.read(path) or "" for path in (*export.files, *export.drafts)]
    for other in (one.export for one in plan.others):
        parts += [other.file(layout.ATTESTATION), *other.drafts.values()]
        parts += [base.read(path) or "" for path in (*other.files, *other.drafts)]
    if plan.conflicts():  # the same edit may be made again after a merge, as by each push from Metabase
        parts.append(str(base.commit))
    suffix = file_hash("".join(parts))[:8]
    return f"{EXPORT_BRANCH_PREFIX}{export.table_id}-r{export.revision}-{export.state}-{suffix}"


def _push(git: Git, remote: Remote, commit: str, branch: str, before: str | None) -> None:
    receiver = [_LOCAL_RECEIVER] if remote.local_path else []
    try:
        git.run("push", "--quiet", *receiver, "--", git.url, f"{commit}:refs/heads/{branch}")
    except GitFailed as failure:
        if _OTHER_HASH in str(failure) and len(commit) != _SHA256_DIGITS:  # an empty repository shows it no sooner
            git.start_repository("sha256")
            raise _CommitAgain from None
        # Servers word a lost race in many ways, so ask where the branch is now.
        if _heads(git).get(f"refs/heads/{branch}") != before:
            raise _CommitAgain from None
        raise
