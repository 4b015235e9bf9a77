import base64

from django.conf import settings

from apps.accounts.models import User
from apps.audit import services as audit
from apps.engine.artifacts.export import Export as Files
from apps.engine.git.push import Author, push_export
from apps.engine.progress import Progress
from apps.exports.models import Export, Repository
from apps.sources.models import Table


def signing_key() -> bytes:
    return base64.urlsafe_b64decode(settings.SIGNING_KEY)


def commit(table: Table, files: Files, repository: Repository, *, actor: User, progress: Progress) -> Export:
    """Pushes the files, and returns the record of that for `record` to store."""
    last = table.exports.filter(repository=repository).last()
    pushed = push_export(
        repository.remote,
        files,
        author=Author(actor.full_name, actor.email),
        last_written=last.written if last else {},
        own_branch=repository.branch_per_export,
        progress=progress,
    )
    if pushed.known_host:
        Repository.objects.filter(pk=repository.pk, known_host="").update(known_host=pushed.known_host)
    return Export(
        table=table,
        repository=repository,
        state=files.state,
        revision=files.revision,
        digest=files.digest,
        branch=pushed.branch,
        commit=pushed.commit,
        changed=pushed.changed,
        written=pushed.written,
        exported_by=actor,
    )


def record(export: Export) -> None:
    export.save()
    audit.record(
        "map.exported",
        actor=export.exported_by,
        subject=export.table,
        repository=export.repository.name,
        state=export.state,
        digest=export.digest,
        commit=export.commit,
    )
