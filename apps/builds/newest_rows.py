"""The rows that an upload holds today. A routine delivery needs no approval, so bronze may be loaded with these."""

from dataclasses import dataclass
from functools import cached_property

from apps.profiling.models import ProfileRun
from apps.reviews.models import Submission
from apps.sources.holdings import Holdings
from apps.sources.models import Mode, Snapshot
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.newer_rows import why_not_landed

_MOST_OFFERED = 50


@dataclass(frozen=True)
class AddedRows:
    """The rows of the last few deliveries, which all added rows, and so come last in the snapshot."""

    first: int  # the deliveries' numbers
    last: int
    start: int
    rows: int

    @property
    def key(self) -> str:
        return f"{self.first}-{self.last}"

    def __str__(self) -> str:
        return f"delivery {self.last}" if self.first == self.last else f"deliveries {self.first} to {self.last}"


@dataclass(frozen=True)
class NewestRows:
    run: ProfileRun
    snapshot: Snapshot
    is_newer: bool  # than the approved rows

    @property
    def rows(self) -> int:
        return self.run.counts.row_count or 0

    def why_not_landed(self, blueprint: Blueprint) -> str:
        return why_not_landed(blueprint, list(self.run.counts.positions))

    @cached_property
    def additions(self) -> list[AddedRows]:
        """The shortest first."""
        numbers = set(self.snapshot.delivery_numbers)
        held = [one for one in Holdings(self.snapshot.table).all if one.number in numbers][1:][-_MOST_OFFERED:]
        found, rows = [], 0
        for delivery in reversed(held):
            counts = [upload.row_count for upload in delivery.uploads.all()]
            if delivery.mode != Mode.APPEND or None in counts:
                break
            rows += sum(filter(None, counts))
            found.append(AddedRows(delivery.number or 0, held[-1].number or 0, self.rows - rows, rows))
        return found


def newest_rows(submission: Submission) -> NewestRows | None:
    """None unless both the approved rows and the newest are an upload's, and the newest are still there."""
    run = ProfileRun.objects.filter(table=submission.table_id).select_related("snapshot__table").last()
    snapshot, approved = run and run.snapshot, submission.snapshot
    if not run or not snapshot or snapshot.is_gone or snapshot.connection_id or approved.connection_id:
        return None
    return NewestRows(run, snapshot, snapshot.fingerprint != approved.fingerprint)
