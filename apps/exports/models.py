from typing import Any

from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.core import vault
from apps.core.models import TableRecord
from apps.jobs.models import Job
from apps.reviews.models import Submission
from apps.sources.models import Table
from seshat_engine.exports.git.remote import Remote


class Repository(models.Model):
    name = models.CharField(max_length=60, unique=True, error_messages={"unique": "A repository has this name."})
    url = models.CharField(max_length=500)  # over HTTPS, without the user and the password
    branch = models.CharField(max_length=200, default="main")
    branch_per_export = models.BooleanField(default=False)  # for a pull request
    locked_user = models.TextField(blank=True)  # encrypted too, because some hosts take the token in its place
    locked_token = models.TextField(blank=True)
    locked_ssh_key = models.TextField(blank=True)
    known_host = models.TextField(blank=True)
    had_token_in_clear = models.BooleanField(default=False)  # under version 0.1.0; until an admin has saved it again
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        return self.name

    @property
    def audit_name(self) -> str:
        return f"repository:{self.name}"

    @property
    def job_arguments(self) -> dict[str, Any]:
        return {"repository": self.pk, "for_log": {"repository": self.name}}

    @property
    def remote(self) -> Remote:
        locked = self.locked_user, self.locked_token, self.locked_ssh_key
        user, token, ssh_key = (vault.unlock(one).decode() if one else None for one in locked)
        return Remote(self.url, self.branch, token, ssh_key, self.known_host or None, user)


class Export(TableRecord):
    table = models.ForeignKey(Table, models.PROTECT, related_name="exports")
    repository = models.ForeignKey(Repository, models.PROTECT, related_name="exports")
    state = models.CharField(max_length=10)  # draft, approved or revoked
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+")  # none, for a draft
    revision = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    branch = models.CharField(max_length=300)
    commit = models.CharField(max_length=64)
    changed = models.BooleanField()
    written = models.JSONField()  # sha256 by path, to tell a later edit by hand from our own files
    overwrote = models.JSONField(default=list)  # the paths whose edits by hand it replaced
    exported_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(TableRecord.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return self.commit[:10]


class BranchCheck(models.Model):
    """What a repository's main branch held of a table when it was last read."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    branch = models.CharField(max_length=200)
    export = models.ForeignKey(Export, models.CASCADE, null=True, related_name="+")  # none, if the files match none
    reads_cleared = models.BooleanField()
    has_failed = models.BooleanField()  # then the two fields above are what was known before
    checked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "repository"], name="one_check_per_repository")]

    def __str__(self) -> str:
        return f"Check of {self.branch}"


class HandEdit(models.Model):
    """The files that stopped an export, because someone had changed them in the repository."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    paths = models.JSONField()

    def __str__(self) -> str:
        return ", ".join(self.paths)
