"""What people do to a real git repository, in the app and beside it."""

from apps.exports.services.repositories import add_repository
from seshat_engine.exports.git.push import create_local_repository
from tests.apps.chain.review.moves import git, press, see
from tests.apps.team import run_jobs


def new_repository(team, folder, **options):
    create_local_repository(folder)
    return add_repository(folder.name, str(folder), "main", actor=team.ada, **options)


def with_pull_requests(team, folder):
    """Its main branch has a first commit, as a host's has."""
    repository = new_repository(team, folder, branch_per_export=True)
    git(folder, "branch", "main", git(folder, "commit-tree", git(folder, "write-tree").strip(), "-m", "Start").strip())
    return repository


def export(team, repository="local", **fields):
    press(team.ana, "exports:start", "sales", repository=repository, **fields)
    run_jobs()
    return see(team.ana, "exports:table", "sales")


def check(team):
    press(team.gil, "exports:check", "sales")
    run_jobs()
    return see(team.ana, "exports:table", "sales")


def edit_by_hand(repository, path, folder, change=lambda text: "Changed by hand.\n"):
    git(folder.parent, "clone", repository.url, folder)
    (folder / path).write_text(change((folder / path).read_text()))
    git(folder, "commit", "-am", "docs: change by hand")
    git(folder, "push")


def merge(repository, branch):
    """As a host's merge button does. It fails on a conflict."""
    tree = git(repository.url, "merge-tree", "--write-tree", "main", branch).strip()
    commit = git(repository.url, "commit-tree", tree, "-p", "main", "-p", branch, "-m", "Merge").strip()
    git(repository.url, "update-ref", "refs/heads/main", commit)
