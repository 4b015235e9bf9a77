"""Copies of what `TableState` computes, kept so that lists of many tables are quick. Nothing is decided from them."""

from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.jobs.models import Job, State
from apps.sources.models import Table


class Stage(models.TextChoices):
    PROFILING = "profiling", "Profiling"
    NOT_PROFILED = "unprofiled", "Not profiled"  # never stored: see `TableStatus.current_stage`
    MAPPING = "mapping", "Mapping"
    QUESTIONS = "questions", "Open questions"
    READY = "ready", "Ready to submit"
    REVIEW = "review", "In review"
    STALLED = "stalled", "Review stalled"
    REJECTED = "rejected", "Rejected"
    REVOKED = "revoked", "Revoked"
    APPROVED = "approved", "Approved"
    EXPORTED = "exported", "Approved, in git"


_STOPPED: dict[str, str] = {
    State.FAILED: "The first profile failed.",
    State.CANCELLED: "The first profile was cancelled.",
}


class TableStatusQuerySet(models.QuerySet["TableStatus"]):
    def open_to(self, person: User) -> Self:
        return self.exclude(table__in=Table.objects.closed_to(person))

    def with_profile_state(self) -> Self:
        jobs = Job.objects.filter(table_id=models.OuterRef("pk"), kind="profile").order_by("-created_at")
        return self.annotate(profile_state=models.Subquery(jobs.values("state")[:1]))

    def at_stage(self, stage: str) -> Self:
        """Of statuses `with_profile_state`, those whose `current_stage` this is."""
        stopped = models.Q(stage=Stage.PROFILING, profile_state__in=list(_STOPPED))
        return self.filter(stopped) if stage == Stage.NOT_PROFILED else self.filter(stage=stage).exclude(stopped)


class TableStatus(models.Model):
    table = models.OneToOneField(Table, models.CASCADE, primary_key=True)
    stage = models.CharField(max_length=10, choices=Stage.choices)
    blocker = models.TextField(blank=True)
    next_action = models.TextField()
    next_url = models.TextField()
    warnings = models.JSONField(default=list)
    row_count = models.BigIntegerField(null=True)
    updated_at = models.DateTimeField(auto_now=True)

    # Of the last profile job. A job ends without the table's lock, so this is read each time and not stored.
    profile_state: str | None = None

    objects = TableStatusQuerySet.as_manager()

    class Meta:
        db_table = "workbench_standing"  # as released

    def __str__(self) -> str:
        return f"{self.table_id}: {self.get_stage_display()}"

    @property
    def why_not_profiled(self) -> str:
        """Empty unless the first profile has stopped."""
        return _STOPPED.get(self.profile_state or "", "") if self.stage == Stage.PROFILING else ""

    @property
    def current_stage(self) -> Stage:
        return Stage.NOT_PROFILED if self.why_not_profiled else Stage(self.stage)

    @property
    def label(self) -> str:
        return "Archived" if self.table.archived_at else str(self.current_stage.label)

    @property
    def tone(self) -> str:
        if self.table.archived_at:
            return "quiet"
        if self.stage in (Stage.APPROVED, Stage.EXPORTED):
            return "warn" if self.warnings else "good"
        if self.current_stage in (Stage.NOT_PROFILED, Stage.STALLED, Stage.REJECTED, Stage.REVOKED):
            return "bad"
        return "warn" if self.stage in (Stage.QUESTIONS, Stage.REVIEW) else ""


class InboxQuerySet(models.QuerySet["InboxItem"]):
    def of(self, person: User) -> Self:
        is_unclaimed = models.Q(person=None) | models.Q(person__is_active=False)
        mine = models.Q(person=person) | (is_unclaimed & models.Q(role__in=person.roles))
        closed = Table.objects.closed_to(person)
        items = self.filter(mine, is_read=False, table__archived_at=None).exclude(table__in=closed)
        items = items.exclude(barred_ids__contains=[person.pk])
        # Each table of a sitting has the same item, so that it stays for as long as any of them waits.
        repeated = items.filter(kind=InboxItem.Kind.REVIEW, key=models.OuterRef("key"), pk__lt=models.OuterRef("pk"))
        return items.filter(~models.Exists(repeated))


class InboxItem(models.Model):
    class Kind(models.TextChoices):
        REVIEW = "review", "Maps to review"
        STALLED = "stalled", "Reviews that cannot go on"
        QUESTION = "question", "Questions to answer"
        NEWS = "news", "News of your reviews"
        FEED = "feed", "Deliveries to look at"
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
