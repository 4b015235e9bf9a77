"""A push that we broke off may have landed, or land later. Unless it is recorded, no revocation would find it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.forms import model_to_dict
from django.utils import timezone

from apps.exports.models import Export, Repository
from apps.jobs import services as jobs
from apps.jobs.runner import JobAttempt, RetryLater
from seshat_engine.errors import InputError
from seshat_engine.exports.git.push import branch_head

CHECK = "push_check"

_WATCH = timedelta(minutes=15)


def watch(exports: Iterable[Export]) -> None:
    for export in exports:
        fields = model_to_dict(export, exclude=["created_at"])
        # The job belongs to no table, so that the table does not read as busy meanwhile.
        jobs.enqueue(CHECK, table_id="", actor=export.exported_by, export=fields)


def landed(attempt: JobAttempt) -> Export | None:
    """The unsaved export, once its commit is on its branch. None when there is no more reason to look."""
    fields = attempt.job.arguments["export"]
    export = Export(**{field.attname: fields[field.name] for field in Export._meta.fields if field.name in fields})
    repository = Repository.objects.filter(pk=export.repository_id).first()
    if repository is None or is_overtaken(export, attempt):
        return None
    with suppress(InputError):
        if branch_head(replace(repository.remote, branch=export.branch), attempt) == export.commit:
            return export
    if timezone.now() - attempt.job.created_at < _WATCH:
        raise RetryLater("Waiting to see whether a push that was broken off lands all the same")
    return None


def is_overtaken(export: Export, attempt: JobAttempt) -> bool:
    same_branch = Export.objects.filter(table=export.table_id, repository=export.repository_id, branch=export.branch)
    return same_branch.filter(created_at__gt=attempt.job.created_at).exists()
