from functools import cached_property

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.core.models import AppendOnly, TableRecord
from apps.profiling.models import ProfileRun
from apps.sources.models import Snapshot, Table
from seshat_engine.maps.decision_methods import describe_method
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome


class Origin(models.TextChoices):
    """Where a revision's changes came from, unless they were made on a page or through the API."""

    FILE = "file"
    TABLE = "table"
    DEFAULT = "default"
    SHEET = "sheet"
    UNDO = "undo"
    REDO = "redo"
    RENAME = "rename"


class Revision(TableRecord):
    table = models.ForeignKey(Table, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    document = models.TextField()  # JSON, as text: jsonb would reorder the keys of an imported map
    fingerprint = models.CharField(max_length=64)
    gold_names = ArrayField(models.TextField(), default=list)  # so that naming a gold table reads no other map
    summary = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody, for a recommendation
    is_edit = models.BooleanField()  # choosing one of a question's options does not count as editing
    origin = models.CharField(max_length=16, choices=Origin, blank=True)
    renamed = models.JSONField(default=dict)  # the new source name for each of the revision before that it changed

    class Meta(TableRecord.Meta):
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number}"

    @property
    def signed_as(self) -> str:
        """Its author's name at the time."""
        return self.author.name_at(self.created_at) if self.author else ""

    @cached_property
    def source_map(self) -> SourceMap:
        return SourceMap.model_validate_json(self.document)


class Decision(TableRecord):
    """A person's decision on a step or column. It applies while that subject's fingerprint is unchanged."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="decisions")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="decisions")
    step = models.PositiveSmallIntegerField()
    subject = models.TextField(blank=True)  # a source column, or empty for the whole step
    fingerprint = models.CharField(max_length=64)
    reason = models.TextField(blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    is_edit = models.BooleanField(default=True)
    method = models.CharField(max_length=16, blank=True)  # a `DecisionMethod`, or empty if none was recorded

    class Meta(TableRecord.Meta):
        ordering = ["id"]
        indexes = [models.Index(fields=["table", "fingerprint"], name="decision_by_fingerprint")]

    def __str__(self) -> str:
        return f"Step {self.step} {self.subject}".strip()

    @property
    def how(self) -> str:
        return describe_method(self.method)


class CarriedDecision(AppendOnly):
    """Says that a decision also applies under the names that a rename gave. Nobody decided anew."""

    decision = models.ForeignKey(Decision, models.PROTECT, related_name="carried")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")  # its author declared the rename
    subject = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=64, db_index=True)

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.decision}, carried"


class DryRun(models.Model):
    table = models.ForeignKey(Table, models.PROTECT, related_name="dry_runs")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    key = models.CharField(max_length=64)  # fingerprint of the map, the snapshot and the masked columns
    outcome_json = models.TextField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["table", "key"], name="one_dry_run_per_key")]

    def __str__(self) -> str:
        return f"Dry run of {self.table_id}"

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.model_validate_json(self.outcome_json)


class TeamDefault(models.Model):
    """One step of one revision, offered to other tables.

    It points at its choices and holds no copy of them, so a column that is flagged later stops carrying over.
    """

    name = models.CharField(max_length=80)
    step = models.PositiveSmallIntegerField()
    version = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    run = models.ForeignKey(ProfileRun, models.PROTECT, related_name="+")
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    is_offered = models.BooleanField(default=True)  # until it is retired, or a newer version is saved

    class Meta:
        ordering = ["step", "name", "-version"]
        constraints = [models.UniqueConstraint(fields=["step", "name", "version"], name="one_default_per_version")]

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}"
