import json
from collections.abc import Collection
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator, MinValueValidator
from django.db import models

from apps.accounts.models import User
from apps.core import vault
from apps.core.models import AppendOnly
from apps.reviews.models import Submission
from apps.sources.models import Connection, Snapshot, Table
from seshat_engine.sql.checkpoint import Collision

_NOT_TOO_LONG = [MaxLengthValidator(10_000)]


class Survey(AppendOnly):
    """One check for existing tables that an approved map's tables would collide with."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="surveys")
    connection = models.ForeignKey(Connection, models.PROTECT, null=True, related_name="+")  # none: other maps only
    collisions = models.JSONField()

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Survey for {self.submission}"

    @cached_property
    def found(self) -> list[Collision]:
        return [Collision.model_validate(one) for one in self.collisions]


class Checkpoint(AppendOnly):
    """How a table is to be built. It also holds for later approvals, until something new collides."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="checkpoints")
    options = models.JSONField()
    covers = ArrayField(models.TextField())  # the colliding tables that the person was shown
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Checkpoint of {self.table_id}"

    @cached_property
    def survey(self) -> Survey | None:
        """The check that this answers."""
        return Survey.objects.filter(submission__table=self.table_id, created_at__lte=self.created_at).last()


class IncrementalChoice(AppendOnly):
    """The column that the incremental build goes by. It holds for this approval and the later ones."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    column = models.TextField(blank=True)  # as that approval names it; blank for the full build alone
    chosen_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return self.column or "The full build"


class Sealed(AppendOnly):
    """A record that may quote a row, and so is stored under the key of the approved snapshot."""

    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    masked = ArrayField(models.TextField(), blank=True)  # the columns of which it holds no real value
    sealed = models.BinaryField()

    class Meta(AppendOnly.Meta):
        abstract = True
        ordering = ["id"]

    def seal(self, content: object, snapshot: Snapshot, masked: Collection[str]) -> None:
        self.snapshot, self.masked = snapshot, sorted(masked)
        self.sealed = vault.seal(json.dumps(content).encode(), self.key)

    def unseal(self) -> Any:
        return json.loads(vault.unseal(bytes(self.sealed), self.key))

    @property
    def key(self) -> bytes:
        return self.snapshot.key


class Proposals(Sealed):
    """A synthetic case for each rule of an approved map. They block nothing until a person confirms them."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="proposals")

    class Meta(Sealed.Meta):
        verbose_name_plural = "proposals"

    def __str__(self) -> str:
        return f"Proposed tests for {self.submission}"


class CaseVersion(Sealed):
    """A transform test as someone saved it, or its removal. Tests belong to the table, so they outlive an approval."""

    class Origin(models.TextChoices):
        WRITTEN = "written", "Written"
        PROPOSED = "proposed", "Confirmed"
        ROW = "row", "Made from a row"
        CHANGED = "changed", "Changed"
        REMOVED = "removed", "Removed"

    table = models.ForeignKey(Table, models.PROTECT, related_name="case_versions")
    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=10, choices=Origin.choices)
    state_before = models.CharField(max_length=10, blank=True)  # shows when a red test was changed or removed
    reason = models.TextField(blank=True, validators=_NOT_TOO_LONG)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"T{self.number}"

    @property
    def is_removal(self) -> bool:
        return self.origin == self.Origin.REMOVED


class BuildReceipt(Sealed):
    """The inputs and the result of one rehearsal or test run. Whether it is stale is computed, not stored."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="receipts")
    case = models.ForeignKey(CaseVersion, models.PROTECT, null=True, related_name="receipts")  # none: a rehearsal
    evidence_hash = models.CharField(max_length=64)
    run_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(Sealed.Meta):
        db_table = "builds_receipt"  # as released

    def __str__(self) -> str:
        return f"Test {self.case}" if self.case else "Rehearsal"

    @property
    def key(self) -> bytes:
        """A rehearsal reads the rows that the map looks up. A test has made-up ones."""
        return self.snapshot.key if self.case_id else self.submission.sealing_key(self.snapshot)

    @property
    def is_destroyed(self) -> bool:
        return self.snapshot.is_destroyed or (not self.case_id and bool(self.submission.destroyed_lookups))


class WarehouseReconciliation(AppendOnly):
    """A request to compare with the warehouse. Its tolerance is stored before anything is read."""

    submission = models.ForeignKey(Submission, models.PROTECT, related_name="reconciliations")
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="+")
    tolerance = models.DecimalField(max_digits=18, decimal_places=6, validators=[MinValueValidator(0)])
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta(AppendOnly.Meta):
        db_table = "builds_reconciliation"  # as released
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Reconciliation {self.pk}"

    @property
    def plain_tolerance(self) -> Decimal:
        """Without the zeros that the column pads it with."""
        return Decimal(f"{self.tolerance.normalize():f}")


class Finding(AppendOnly):
    reconciliation = models.OneToOneField(WarehouseReconciliation, models.PROTECT, related_name="finding")
    measured = models.JSONField()  # counts, totals and checksums
    sql_hash = models.CharField(max_length=64)  # of the drafts that the warehouse was expected to hold

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Finding of {self.reconciliation}"


class WarehouseExplanation(AppendOnly):
    finding = models.ForeignKey(Finding, models.PROTECT, related_name="explanations")
    text = models.TextField("explanation", validators=_NOT_TOO_LONG)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)

    class Meta(AppendOnly.Meta):
        db_table = "builds_explanation"  # as released
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Explanation by {self.signed_as}"


class Acceptance(AppendOnly):
    explanation = models.OneToOneField(WarehouseExplanation, models.PROTECT, related_name="acceptance")
    note = models.TextField(blank=True, validators=_NOT_TOO_LONG)
    accepted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    signed_as = models.CharField(max_length=120)
    role = models.CharField(max_length=20)

    def __str__(self) -> str:
        return f"Acceptance by {self.signed_as}"
