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


class ProfileRun(models.Model):
    """One profile of a table. It is stored apart from decisions, so profiling again loses nobody's work."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="profile_runs")
    snapshot = models.OneToOneField(Snapshot, models.PROTECT, null=True)  # a scaffold has none
    counts_json = models.TextField()
    sealed_values = models.BinaryField(default=b"")  # all that was copied from rows, under the snapshot's key
    drift_json = models.TextField(default="[]")  # since the profile before
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # nobody, on a schedule
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Profile of {self.table_id}"

    @cached_property
    def counts(self) -> Profile:
        """The profile without values, for rules only. Pages and exports use `profile`, which applies the masks."""
        return Profile.model_validate_json(self.counts_json)

    @cached_property
    def drift(self) -> list[Drift]:
        """What changed since the profile before, breaking changes first. It holds no value from a row."""
        return DRIFT.validate_json(self.drift_json)

    def profile(self, *, masked: Collection[str], only: str | None = None) -> Profile:
        """The profile with its unmasked values. `only` loads just one column's, as a wide table's are slow to load."""
        if self.snapshot is None:
            return self.counts
        if self.snapshot.is_gone:
            return self.counts.with_values({}, masked)
        stored = vault.unseal(bytes(self.sealed_values), self.snapshot.key)
        if only is None:
            return self.counts.with_values(VALUES.validate_json(stored), masked)
        wanted = {name: values for name, values in from_json(stored).items() if name == only}
        return self.counts.with_values(VALUES.validate_python(wanted), masked)
