"""Copies of what `TableState` computes, kept so that lists of many tables are quick. Nothing is decided from them."""

from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.jobs.models import State
from apps.sources.models import Table


class Stage(models.TextChoices):
    PROFILING = "profiling", "Profiling"
    MAPPING = "mapping", "Mapping"
    QUESTIONS = "questions", "Open questions"
    READY = "ready", "Ready to submit"
    REVIEW = "review", "In review"
    STALLED = "stalled", "Review stalled"
    REJECTED = "rejected", "Rejected"
    REVOKED = "revoked", "Revoked"
    APPROVED = "approved", "Approved"
    EXPORTED = "exported", "Approved, in git"


class TableStatusQuerySet(models.QuerySet["TableStatus"]):
    def open_to(self, person: User) -> Self:
        return self.exclude(table__in=Table.objects.closed_to(person))


class TableStatus(models.Model):
    table = models.OneToOneField(Table, models.CASCADE, primary_key=True)
    stage = models.CharField(max_length=10, choices=Stage.choices)
    blocker = models.TextField(blank=True)
    next_action = models.TextField()
    next_url = models.TextField()
    warnings = models.JSONField(default=list)
    row_count = models.BigIntegerField(null=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = TableStatusQuerySet.as_manager()

    class Meta:
        db_table = "workbench_standing"  # as released

    def __str__(self) -> str:
        return f"{self.table_id}: {self.get_stage_display()}"

    def label(self, profile_state: str | None) -> str:
        """The stage's name, given the state of the table's last profile job."""
        has_stopped = self.stage == Stage.PROFILING and profile_state in (State.FAILED, State.CANCELLED)
        return "Not profiled" if has_stopped else self.get_stage_display()

    @property
    def tone(self) -> str:
        if self.stage in (Stage.APPROVED, Stage.EXPORTED):
            return "warn" if self.warnings else "good"
        if self.stage in (Stage.STALLED, Stage.REJECTED, Stage.REVOKED):
            return "bad"
        return "warn" if self.stage in (Stage.QUESTIONS, Stage.REVIEW) else ""


class InboxQuerySet(models.QuerySet["InboxItem"]):
    def of(self, person: User) -> Self:
        is_unclaimed = models.Q(person=None) | models.Q(person__is_active=False)
        mine = models.Q(person=person) | (is_unclaimed & models.Q(role__in=person.roles))
        closed = Table.objects.closed_to(person)
        items = self.filter(mine, is_read=False).exclude(barred_ids__contains=[person.pk]).exclude(table__in=closed)
        # Each table of a sitting has the same item, so that it stays for as long as any of them waits.
        repeated = items.filter(kind=InboxItem.Kind.REVIEW, key=models.OuterRef("key"), pk__lt=models.OuterRef("pk"))
        return items.filter(~models.Exists(repeated))


class InboxItem(models.Model):
    class Kind(models.TextChoices):
        REVIEW = "review", "Maps to review"
        STALLED = "stalled", "Reviews that cannot go on"
        QUESTION = "question", "Questions to answer"
        NEWS = "news", "News of your reviews"
        CHANGE = "change", "From the change desk"
        DRAFT = "draft", "Your tables to finish"

    table = models.ForeignKey(Table, models.CASCADE, related_name="inbox_items")
    key = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=20, blank=True)  # whose it is when no person is named
    barred_ids = ArrayField(models.BigIntegerField(), default=list)  # editors, for a ruling that they may not give
    text = models.TextField()
    url = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    is_announced = models.BooleanField(default=False)  # to everyone whose inbox it is in
    mailed_ids = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # the people who have been told
    is_read = models.BooleanField(default=False, db_default=False)  # only news can be marked so

    objects = InboxQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["table", "key"], name="one_inbox_item_per_key")]

    def __str__(self) -> str:
        return self.text
