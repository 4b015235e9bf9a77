from collections.abc import Collection
from functools import cached_property

from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter
from pydantic_core import from_json

from apps.accounts.models import User
from apps.core import vault
from apps.sources.models import Snapshot, Table
from seshat_engine.profile.drift import Drift
from seshat_engine.profile.model import ColumnValues, Profile

VALUES = TypeAdapter(dict[str, ColumnValues])
DRIFT = TypeAdapter(list[Drift])


class StoredProfile(models.Model):
    counts_json = models.TextField()
    sealed_values = models.BinaryField(default=b"")  # all that was copied from rows, under the snapshot's key

    class Meta:
        abstract = True

    @property
    def measured_on(self) -> Snapshot | None:
        raise NotImplementedError

    @cached_property
    def counts(self) -> Profile:
        """The profile without values, for rules only. Pages and exports use `profile`, which applies the masks."""
        return Profile.model_validate_json(self.counts_json)

    def profile(self, *, masked: Collection[str], only: str | None = None) -> Profile:
        """The profile with its unmasked values. `only` loads just one column's, as a wide table's are slow to load."""
        if self.measured_on is None:
            return self.counts
        if self.measured_on.is_gone:
            return self.counts.with_values({}, masked)
        return self.counts.with_values(self.values_of(None if only is None else [only]), masked)

    def values_of(self, names: Collection[str] | None) -> dict[str, ColumnValues]:
        """The values of some columns or of all, unmasked. For comparing only: what is shown comes from `profile`."""
        assert self.measured_on, "a scaffold has no values"
        stored = vault.unseal(bytes(self.sealed_values), self.measured_on.key)
        if names is None:
            return VALUES.validate_json(stored)
        return VALUES.validate_python({name: values for name, values in from_json(stored).items() if name in names})


class ProfileRun(StoredProfile):
    """One profile of a table. It is stored apart from decisions, so profiling again loses nobody's work."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="profile_runs")
    snapshot = models.OneToOneField(Snapshot, models.PROTECT, null=True)  # a scaffold has none
    drift_json = models.TextField(default="[]")  # since the profile before
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody, on a schedule
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Profile of {self.table_id}"

    @property
    def measured_on(self) -> Snapshot | None:
        return self.snapshot

    @cached_property
    def drift(self) -> list[Drift]:
        """What changed since the profile before, breaking changes first. It holds no value from a row."""
        return DRIFT.validate_json(self.drift_json)


class UnpivotedProfile(StoredProfile):
    """The profile of the rows that one unpivot makes from a run's snapshot."""

    run = models.ForeignKey(ProfileRun, models.CASCADE, related_name="unpivoted")
    key = models.CharField(max_length=64)  # fingerprint of the unpivot

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_profile_per_unpivot")]

    def __str__(self) -> str:
        return f"{self.run}, unpivoted"

    @property
    def measured_on(self) -> Snapshot | None:
        return self.run.snapshot
