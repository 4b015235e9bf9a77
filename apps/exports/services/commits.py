import base64
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef

from apps.accounts.models import User
from apps.audit import services as audit
from apps.exports.models import Export, Repository
from apps.reviews.models import Ending, Submission
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.exports.export import ExportFiles
from seshat_engine.exports.git.plan import EditedByHand
from seshat_engine.exports.git.push import push_export
from seshat_engine.exports.git.tree import Author
from seshat_engine.progress import Progress


@dataclass(frozen=True)
class PlannedCommit:
    """The files of one commit, and its branch if that differs from the repository's settings."""

    files: ExportFiles
    submission: Submission | None = None  # whose approval they carry, or take back
    branch: str | None = None
    own_branch: bool = False


def signing_key() -> bytes:
    return base64.urlsafe_b64decode(settings.SIGNING_KEY)


@contextmanager
def export_lock(repository: Repository, table_id: str) -> Iterator[None]:
    """Lets one export of a table to a repository run at a time. It holds no transaction, so edits need not wait."""
    key = [repository.pk, zlib.crc32(table_id.encode()) >> 1]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", key)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s)", key)


def commit(
    table: Table,
    planned: PlannedCommit,
    repository: Repository,
    *,
    may_overwrite: Collection[str],
    actor: User,
    progress: Progress,
) -> Export:
    """Pushes the files and returns an unsaved `Export`, for `record` to store."""
    branch = planned.branch or repository.branch
    by_pull_request = repository.branch_per_export and planned.branch is None
    earlier = table.exports.filter(repository=repository)
    # With pull requests, what we wrote to other branches is merged into this one.
    last = (earlier if by_pull_request else earlier.filter(branch=branch)).last()
    push = partial(
        push_export,
        replace(repository.remote, branch=branch),
        planned.files,
        author=Author(actor.full_name, actor.email),
        last_written=last.written if last else {},
        own_branch=by_pull_request or planned.own_branch,
        progress=progress,
    )
    try:
        pushed, overwrote = push(), []
    except EditedByHand as conflict:
        if not set(conflict.paths) <= set(may_overwrite):
            raise
        pushed, overwrote = push(overwrite=True), conflict.paths
    if pushed.known_host:
        Repository.objects.filter(pk=repository.pk, known_host="").update(known_host=pushed.known_host)
    return Export(
        table=table,
        repository=repository,
        state=planned.files.state,
        submission=planned.submission,
        revision=planned.files.revision,
        digest=planned.files.digest,
        branch=pushed.branch,
        commit=pushed.commit,
        changed=pushed.changed,
        written=pushed.written,
        overwrote=overwrote,
        exported_by=actor,
    )


def record(export: Export) -> None:
    export.save()
    log = partial(audit.record, actor=export.exported_by, subject=export.table, repository=export.repository.name)
    if export.overwrote:
        log("export.overwrote", paths=export.overwrote, commit=export.commit)
    log("map.exported", state=export.state, digest=export.digest, branch=export.branch, commit=export.commit)


def exports_to_revoke(table_id: str | None = None) -> list[Export]:
    """The exports that still say CLEARED on some branch, though their approval or a later one was revoked."""
    revoked = Ending.objects.filter(kind=Ending.Kind.REVOKED, submission__table=OuterRef("table"))
    exports = Export.objects.filter(Exists(revoked), **({"table": table_id} if table_id else {}))
    exports = exports.exclude(state="draft").select_related("repository").defer("written")
    latest: dict[tuple[str, int, str], Export | None] = {}
    for export in exports.annotate(is_void=Exists(revoked.filter(submission__gte=OuterRef("submission")))):
        repository = export.repository
        if repository.branch_per_export:  # that branch changes by pull request only, and this one is the next
            latest[export.table_id, repository.pk, repository.branch] = None
        needs_revoking = export.state == "approved" and export.is_void
        latest[export.table_id, repository.pk, export.branch] = export if needs_revoking else None
    return [export for export in latest.values() if export]


def awaiting_revocation(state: TableState) -> list[Repository]:
    """The repositories that still say CLEARED for an approval that was revoked."""
    return list(dict.fromkeys(export.repository for export in exports_to_revoke(state.table.pk)))
