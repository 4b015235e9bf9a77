from functools import cached_property
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator, MaxValueValidator
from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.core.models import TableRecord
from apps.mapping.models import Revision
from apps.profiling.models import ProfileRun
from apps.reviews.models import Submission
from apps.sources.models import Table
from seshat_engine.arrivals.verdict import DataFinding, DataVerdict
from seshat_engine.record import Record

MAX_REASON = 4000
MAX_GRACE_DAYS = 60
WITHHELD = "This told of a column that has since been masked, or whose name was destroyed."


class DataVersion(Record):
    """A table's rows and those that it looks up, by fingerprint, so that any snapshot of the same rows will do."""

    own: str
    looked_up: dict[str, str] = {}


class Occasion(models.TextChoices):
    DATA = "data", "New data"
    TAKEN_BACK = "taken back", "After a delivery was taken back"
    LOOKUP = "lookup", "After new data in a table that it looks up"
    MAP = "map", "By a later map"


class Judgement(models.Model):
    """One verdict on a table's data, by one map. Its findings are rows of their own, since each ends by itself."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="judgements")
    run = models.ForeignKey(ProfileRun, models.PROTECT, related_name="judgements")
    occasion = models.CharField(max_length=10, choices=Occasion.choices)
    data_json = models.JSONField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    approval = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+")  # none if the draft judged
    verdict_json = models.JSONField(null=True)  # none once a column behind its figures is masked or destroyed
    columns = ArrayField(models.TextField(), default=list)  # the source columns behind its figures
    deliveries = ArrayField(models.PositiveIntegerField(), default=list)  # taken in or back, or else the newest
    totals = models.JSONField(default=dict)  # of the headline, by delivery number
    is_resend = models.BooleanField(default=False)  # a period sent again, which is not the next one arriving
    # A map that waits for review and was submitted on earlier data, and how this data breaks it.
    in_review = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+")
    breaks_in_review = ArrayField(models.TextField(), default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Judgement of {self.table_id}"

    @property
    def data(self) -> DataVersion:
        return DataVersion.model_validate(self.data_json)

    @cached_property
    def verdict(self) -> DataVerdict | None:
        """Its figures, without the findings."""
        return DataVerdict.model_validate(self.verdict_json) if self.verdict_json else None


class Closing(models.TextChoices):
    """How a finding ended without being accepted."""

    TAKEN_BACK = "taken back", "taken back"
    REPLACED = "replaced", "replaced"
    HANDLED = "handled", "handled by a later map"
    INTENDED = "intended", "taken back on purpose"


class FindingQuerySet(models.QuerySet["FeedFinding"]):
    def open(self) -> Self:
        return self.filter(closed_as="", acceptance=None).exclude(level="note")

    def table_ids(self) -> list[str]:
        return list(self.order_by("table_id").values_list("table_id", flat=True).distinct())


class FeedFinding(models.Model):
    table = models.ForeignKey(Table, models.PROTECT, related_name="findings")
    raised_in = models.ForeignKey(Judgement, models.PROTECT, related_name="findings")
    counted_in = models.ForeignKey(Judgement, models.PROTECT, related_name="+")  # a later one, if it was counted anew
    level = models.CharField(max_length=8)
    finding_json = models.JSONField()
    headline = models.TextField(blank=True)  # the measure that its amount is of
    compared_json = models.JSONField(null=True)  # the data that it was counted against
    baseline_json = models.JSONField(null=True)  # the last data that had no open finding
    columns = ArrayField(models.TextField(), default=list)  # those that it tells of, and that were not masked then
    closed_as = models.CharField(max_length=10, choices=Closing.choices, blank=True)
    closed_in = models.ForeignKey(Judgement, models.PROTECT, null=True, related_name="+")

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.found.message

    @property
    def found(self) -> DataFinding:
        """With today's level: a breaking one is only unusual once a map has been approved on its rows."""
        return self.as_found.model_copy(update={"level": self.level})

    @property
    def as_found(self) -> DataFinding:
        return DataFinding.model_validate(self.finding_json)

    @property
    def compared(self) -> DataVersion | None:
        return DataVersion.model_validate(self.compared_json) if self.compared_json else None

    @property
    def baseline(self) -> DataVersion | None:
        return DataVersion.model_validate(self.baseline_json) if self.baseline_json else None

    @property
    def status(self) -> str:
        """`note`, `open`, `accepted`, or how it ended."""
        if self.level == "note":
            return "note"
        return "accepted" if hasattr(self, "acceptance") else self.closed_as or "open"

    @property
    def is_settled(self) -> bool:
        return self.status not in ("note", "open")


class FindingAcceptance(TableRecord):
    table = models.ForeignKey(Table, models.PROTECT, related_name="+")
    finding = models.OneToOneField(FeedFinding, models.PROTECT, related_name="acceptance")
    accepted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)  # the full name at the time
    reason = models.TextField(validators=[MaxLengthValidator(MAX_REASON)])

    class Meta(TableRecord.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Accepted by {self.signed_as}"


class Frequency(models.TextChoices):
    DAILY = "daily", "Daily"
    WEEKLY = "weekly", "Weekly"
    MONTHLY = "monthly", "Monthly"


class Expectation(models.Model):
    """How often a table is meant to get new data."""

    table = models.OneToOneField(Table, models.CASCADE, primary_key=True, related_name="+")
    frequency = models.CharField(max_length=7, choices=Frequency.choices)
    grace_days = models.PositiveSmallIntegerField("days of grace", validators=[MaxValueValidator(MAX_GRACE_DAYS)])
    created_at = models.DateTimeField(default=timezone.now)  # the wait starts here while no data has come

    def __str__(self) -> str:
        return f"{self.table_id}, {self.frequency}"
