from functools import lru_cache
from typing import Self

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.functional import cached_property  # the only kind that a `Prefetch` can fill

from apps.accounts.models import User
from apps.core.models import AppendOnly, TableRecord
from apps.mapping.models import Revision
from apps.mapping.renames import as_named_in
from apps.sources.models import Snapshot, Table
from seshat_engine.bundle import SealedBundle
from seshat_engine.maps.reliance import Reliance

MAX_TEXT = 10_000
_NOT_TOO_LONG = [MaxLengthValidator(MAX_TEXT)]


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


class Sitting(AppendOnly):
    """Submissions that were made together, in dependency order, to be read and signed on one page."""

    def __str__(self) -> str:
        return f"Sitting {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:sitting", args=[self.pk])

    @property
    def digests(self) -> list[str]:
        return list(self.submissions.values_list("digest", flat=True))


class Submission(TableRecord):
    """The analyst's signature on a frozen bundle."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="submissions")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    bundle_text = models.TextField()
    digest = models.CharField(max_length=64)
    content = models.CharField(max_length=64)  # fingerprint of the revision, decisions and answers, to notice a change
    submitted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)  # the full name at the time
    sitting = models.ForeignKey(Sitting, models.PROTECT, null=True, related_name="submissions")

    class Meta(TableRecord.Meta):
        ordering = ["id"]
        triggers = [
            *TableRecord.Meta.triggers,
            pgtrigger.Trigger(
                name="signed_is_never_removed",
                when=pgtrigger.Before,
                operation=pgtrigger.Update,
                func="IF EXISTS (SELECT FROM reviews_approval WHERE submission_id = OLD.id) "
                "THEN RAISE EXCEPTION 'a signed submission is append-only'; END IF; RETURN NEW;",
            ),
        ]

    def __str__(self) -> str:
        return f"Submission {self.digest[:12]}"

    @property
    def bundle(self) -> SealedBundle:
        return SealedBundle(text=self.bundle_text)

    @property
    def review_url(self) -> str:
        """Where it is signed."""
        if self.sitting_id:
            return reverse("review:sitting", args=[self.sitting_id])
        return reverse("review:page", args=[self.table_id])

    @cached_property
    def pinned(self) -> list["PinnedTable"]:
        """Its pins, each with the submission and the snapshot that it names."""
        return list(PinnedTable.objects.with_tables().filter(submission=self)) if self.table.looks_up else []

    @property
    def destroyed_lookups(self) -> list[str]:
        """The tables whose pinned rows have been destroyed."""
        return [pin.other.table_id for pin in self.pinned if pin.snapshot.is_gone]

    def sealing_key(self, snapshot: Snapshot) -> bytes:
        """The key for what is worked out from `snapshot` through this map, which can quote the rows looked up."""
        return snapshot.key_with(pin.snapshot for pin in self.pinned)


class PinQuerySet(models.QuerySet["PinnedTable"]):
    def with_tables(self) -> Self:
        joined = self.select_related("other__revision", "other__table", "snapshot")
        return joined.defer("other__bundle_text", "other__revision__document")


class PinnedTable(AppendOnly):
    """One of a bundle's pins, kept beside it so that the gate need not open the bundle."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="pins")
    other = models.ForeignKey(Submission, models.PROTECT, related_name="+")  # of the table that is reached
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")  # may be newer than `other`'s own
    columns = ArrayField(models.TextField())
    dimensions = ArrayField(models.TextField())
    relied_on = models.CharField(max_length=64)

    objects = PinQuerySet.as_manager()

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.submission} pins {self.other}"

    def holds_for(self, revision: Revision) -> bool:
        """Whether this revision of the other table has the rules that were relied on."""
        return has_same_rules(self.other.revision, revision, Reliance(tuple(self.columns), tuple(self.dimensions)))


def has_same_rules(one: Revision, other: Revision, reliance: Reliance) -> bool:
    """Whether two revisions of a map are the same in all that another map relies on."""
    if one.fingerprint == other.fingerprint:
        return True
    earlier, later = ((each.pk, each.fingerprint) for each in sorted((one, other), key=lambda each: each.number))
    return _rules_in(earlier, later, reliance) == _rules_in(later, later, reliance)


@lru_cache(maxsize=4096)
def _rules_in(revision: tuple[int, str], named_as: tuple[int, str], reliance: Reliance) -> str:
    """Takes ids with their fingerprints. Every page asks whether its gate holds, and a revision never changes."""
    found = Revision.objects.in_bulk([revision[0], named_as[0]])
    return reliance.fingerprint(as_named_in(found[revision[0]], found[named_as[0]]).source_map)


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
