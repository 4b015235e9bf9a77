from functools import cached_property
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.sets.question.models import SetQuestion as SetQuestion
from apps.sources.models import Delivery, Table
from seshat_engine.relationships.model import Relationship, RelationshipEnd

MAX_TABLES = 200
MAX_NAME_LENGTH = 60

Ends = tuple[str, str, frozenset[tuple[str, str]]]


def ends_of(child: RelationshipEnd, parent: RelationshipEnd) -> Ends:
    """The same for one relationship, in whatever order its pairs of columns are named."""
    return child.table, parent.table, frozenset(zip(child.columns, parent.columns, strict=True))


class TableSetQuerySet(models.QuerySet["TableSet"]):
    def open_to(self, person: User) -> Self:
        """A set is closed to anyone to whom one of its tables is: its counts and its question speak of them all."""
        return self.exclude(tables__in=Table.objects.closed_to(person))


class TableSet(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    tables = models.ManyToManyField(Table, related_name="sets")
    # Its audit events name these, so they are hidden from anyone to whom one is closed.
    tables_ever = models.ManyToManyField(Table, related_name="sets_ever")
    searched_runs = ArrayField(models.BigIntegerField(), default=list, blank=True)  # the profiles last related
    search_warning = models.TextField(blank=True)  # what that search could not read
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


class RelationshipVerdict(models.TextChoices):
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
    verdict = models.CharField(max_length=10, choices=RelationshipVerdict.choices, default=RelationshipVerdict.PROPOSED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody, if the app found it

    class Meta:
        ordering = ["child_id", "parent_id", "child_columns", "parent_columns"]

    def __str__(self) -> str:
        return f"{self.child_end.label} > {self.parent_end.label}"

    @classmethod
    def between(cls, table_set: TableSet, child: RelationshipEnd, parent: RelationshipEnd) -> Self:
        return cls(
            table_set=table_set,
            child_id=child.table,
            child_columns=child.columns,
            parent_id=parent.table,
            parent_columns=parent.columns,
        )

    @property
    def ends(self) -> Ends:
        return ends_of(self.child_end, self.parent_end)

    @property
    def child_end(self) -> RelationshipEnd:
        return RelationshipEnd(table=self.child_id, columns=self.child_columns)

    @property
    def parent_end(self) -> RelationshipEnd:
        return RelationshipEnd(table=self.parent_id, columns=self.parent_columns)

    @cached_property
    def measured(self) -> Relationship | None:
        return Relationship.model_validate_json(self.measured_json) if self.measured_json else None

    @property
    def is_rejected(self) -> bool:
        return self.verdict == RelationshipVerdict.REJECTED

    @property
    def holds_fully(self) -> bool:
        """Whether it has matches, no orphans and no key that repeats. Only these can be confirmed in bulk."""
        measured = self.measured
        return bool(measured and measured.matched and not measured.orphans and measured.is_many_to_one)


class WaitingFile(models.Model):
    """A file that becomes a table of the set once its uploader has confirmed how it is read."""

    table_set = models.ForeignKey(TableSet, models.CASCADE, related_name="waiting_files")
    delivery = models.OneToOneField(Delivery, models.CASCADE, related_name="waiting_file")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.delivery)
