from functools import cached_property
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.sources.models import Delivery, Table
from seshat_engine.relationships.model import Relationship, RelationshipEnd


class TableSetQuerySet(models.QuerySet["TableSet"]):
    def open_to(self, person: User) -> Self:
        """A set is closed to anyone to whom one of its tables is: its counts and its question speak of them all."""
        return self.exclude(tables__in=Table.objects.closed_to(person))


class TableSet(models.Model):
    name = models.CharField(max_length=60)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    tables = models.ManyToManyField(Table, related_name="sets")
    # Its audit events name these, so they are hidden from anyone to whom one is closed.
    tables_ever = models.ManyToManyField(Table, related_name="sets_ever")
    searched_runs = ArrayField(models.BigIntegerField(), default=list, blank=True)  # the profiles last related
    created_at = models.DateTimeField(default=timezone.now)

    objects = TableSetQuerySet.as_manager()

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sets:page", args=[self.pk])

    @property
    def audit_name(self) -> str:
        return f"set:{self.pk}"


class Verdict(models.TextChoices):
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class SetRelationship(models.Model):
    """Rows of `child` refer to rows of `parent`. It holds names and counts, never a value from a row."""

    table_set = models.ForeignKey(TableSet, models.CASCADE, related_name="relationships")
    child = models.ForeignKey(Table, models.PROTECT, related_name="+")
    child_columns = ArrayField(models.TextField())  # source names, paired by position
    parent = models.ForeignKey(Table, models.PROTECT, related_name="+")
    parent_columns = ArrayField(models.TextField())
    measured_json = models.TextField(blank=True)  # the engine's `Relationship`
    problem = models.TextField(blank=True)  # why it has no counts, such as a column that has left the source
    verdict = models.CharField(max_length=10, choices=Verdict.choices, default=Verdict.PROPOSED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody, if the app found it

    class Meta:
        ordering = ["child_id", "parent_id", "child_columns", "parent_columns"]

    def __str__(self) -> str:
        return f"{self.child_end.label} > {self.parent_end.label}"

    @property
    def child_end(self) -> RelationshipEnd:
        return RelationshipEnd(table=self.child_id, columns=self.child_columns)

    @property
    def parent_end(self) -> RelationshipEnd:
        return RelationshipEnd(table=self.parent_id, columns=self.parent_columns)

    @cached_property
    def measured(self) -> Relationship | None:
        return Relationship.model_validate_json(self.measured_json) if self.measured_json else None


class WaitingFile(models.Model):
    """A file that becomes a table of the set once its uploader has confirmed how it is read."""

    table_set = models.ForeignKey(TableSet, models.CASCADE, related_name="waiting_files")
    delivery = models.OneToOneField(Delivery, models.CASCADE, related_name="waiting_file")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.delivery)
