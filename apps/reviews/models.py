from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models

from apps.accounts.models import User
from apps.core.models import AppendOnly
from apps.mapping.models import Revision
from apps.sources.models import Snapshot, Table
from seshat_engine.bundle import SealedBundle

_NOT_TOO_LONG = [MaxLengthValidator(10_000)]


class Policy(models.Model):
    """The team's one row of review settings."""

    reviewers_required = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(5)]
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_policy")]

    def __str__(self) -> str:
        return "Review policy"

    @property
    def audit_name(self) -> str:
        return "policy:review"

    @classmethod
    def current(cls) -> "Policy":
        return cls.objects.first() or cls(pk=1)


class Submission(AppendOnly):
    """The analyst's signature on a frozen bundle."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="submissions")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    bundle_text = models.TextField()
    digest = models.CharField(max_length=64)
    content = models.CharField(max_length=64)  # fingerprint of the revision, decisions and answers, to notice a change
    submitted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)  # the full name at the time

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Submission {self.digest[:12]}"

    @property
    def bundle(self) -> SealedBundle:
        return SealedBundle(text=self.bundle_text)


class PinnedTable(AppendOnly):
    """One of a bundle's pins, kept beside it so that the gate need not open the bundle."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="pins")
    other = models.ForeignKey(Submission, models.PROTECT, related_name="+")  # of the table that is reached
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")  # may be newer than `other`'s own
    columns = ArrayField(models.TextField())
    dimensions = ArrayField(models.TextField())
    relied_on = models.CharField(max_length=64)

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.submission} pins {self.other}"


class Assignment(AppendOnly):
    """Names a reviewer. A hand-over is a later assignment to the same seat."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="assignments")
    seat = models.PositiveSmallIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    assigned_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.reviewer} reviews {self.submission}"


class Approval(AppendOnly):
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="approvals")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)
    role = models.CharField(max_length=20)
    comment = models.TextField(blank=True, validators=_NOT_TOO_LONG)
    notes = models.JSONField(default=list, blank=True)  # for the attestation, as known when it was signed

    class Meta(AppendOnly.Meta):
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["submission", "reviewer"], name="one_approval_per_reviewer")]

    def __str__(self) -> str:
        return f"{self.signed_as} approved {self.submission}"


class Ending(AppendOnly):
    """Why a submission no longer counts."""

    class Kind(models.TextChoices):
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        OVERTAKEN = "overtaken", "withdrawn by a change"
        REVOKED = "revoked"

    submission = models.OneToOneField(Submission, models.PROTECT, related_name="ending")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    ended_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    signed_as = models.CharField(max_length=120, blank=True)
    role = models.CharField(max_length=20, blank=True)
    reason = models.TextField(blank=True, validators=_NOT_TOO_LONG)

    def __str__(self) -> str:
        return f"{self.submission} {self.kind}"


class Remark(AppendOnly):
    """A comment on one column or one step of what was submitted. It lies outside the signature."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="remarks")
    step = models.PositiveSmallIntegerField(null=True, blank=True)
    column = models.TextField(blank=True)  # a source name
    text = models.TextField("comment", validators=_NOT_TOO_LONG)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Comment on {self.submission}"
