"""What has happened to a table's data since it was last judged, and the verdicts on that. It reads rows."""

from dataclasses import dataclass
from functools import cached_property

from apps.core.errors import Gone
from apps.feeds.feed import DueJudgement, Feed
from apps.feeds.models import DataVersion
from apps.feeds.versions import JudgingMap, kept_snapshot, signed_version
from apps.sources.models import DESTROYED, Delivery
from seshat_engine.arrivals.parts import rows_before
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.progress import Progress


@dataclass(frozen=True)
class DataChange:
    """`rules.py` says what its step and its checks are."""

    feed: Feed
    due: DueJudgement
    progress: Progress

    @property
    def by(self) -> JudgingMap:
        return self.feed.map

    @cached_property
    def after(self) -> JoinedRows:
        return self.rows_by(self.by, self.due.data)

    def rows_by(self, by: JudgingMap, data: DataVersion) -> JoinedRows:
        if (rows := by.rows_of(data)) is None:
            raise Gone(DESTROYED)
        return rows

    @cached_property
    def previous(self) -> DataVersion | None:
        """The data judged last or, if that is gone, the signed data."""
        if (latest := self.feed.latest) is None or self.is_a_start:
            return None
        return self._oldest_kept(latest.data) or self._oldest_kept(self.signed)

    @cached_property
    def baseline(self) -> DataVersion | None:
        """The last data that nobody need doubt. A new approval vouches only for the data that it was signed on."""
        newly_signed = self.signed if self.has_new_approval else None
        if not self.feed.open_findings:
            return self._oldest_kept(newly_signed) or self.previous
        return self._oldest_kept(self.feed.last_good, newly_signed) or self._oldest_kept(self.signed)

    @property
    def signed(self) -> DataVersion | None:
        return signed_version(self.by.submission) if self.by.submission else None

    def _oldest_kept(self, *versions: DataVersion | None) -> DataVersion | None:
        kept = [(found, one) for one in versions if one and (found := kept_snapshot(self.table_id, one.own))]
        return min(kept, key=lambda pair: pair[0].created_at)[1] if kept else None

    @cached_property
    def step(self) -> DataVerdict:
        return self.by.judge(self.by.rows_of(self.previous), self.after, self.progress, self._added_from)

    @cached_property
    def check(self) -> DataVerdict:
        if self.baseline == self.previous:
            return self.step
        return self.by.judge(self.by.rows_of(self.baseline), self.after, self.progress)

    @cached_property
    def own_check(self) -> DataVerdict | None:
        if self.check is self.step or self._added_from is None or self.baseline is None:
            return None
        return self.by.judge(self.by.rows_of(self.baseline), self.after, self.progress, self._added_from)

    @property
    def table_id(self) -> str:
        return self.feed.state.table.pk

    @cached_property
    def is_a_start(self) -> bool:
        """Data that a map is made on is the dry run's to judge. That includes trying files before any decision."""
        approved = self.by.submission
        if self.feed.latest is None:
            return approved is None or self.due.snapshot.pk == approved.snapshot_id
        is_all_new = set(self.numbers).isdisjoint(self._numbers_before) and bool(self.numbers)
        return is_all_new and not self.feed.state.table.decisions.exists()

    @property
    def numbers(self) -> list[int]:
        return self.due.snapshot.delivery_numbers

    @property
    def _numbers_before(self) -> list[int]:
        judged = self.feed.latest.run.snapshot if self.feed.latest else None
        return judged.delivery_numbers if judged else []

    @cached_property
    def arrived(self) -> list[int]:
        """The deliveries that are new. One that a taking back brings back is not."""
        newest = max(self._numbers_before, default=0)
        return [number for number in self.numbers if number > newest]

    @cached_property
    def corrected(self) -> list[int]:
        """The deliveries whose reading was corrected between the data judged last and this."""
        if (latest := self.feed.latest) is None or latest.run.snapshot is None:
            return []
        between = latest.run.snapshot.created_at, self.due.snapshot.created_at
        found = Delivery.objects.filter(meant_for=self.table_id, confirmed_at__range=between, failure="")
        corrected = set(found.exclude(corrects=None).values_list("number", flat=True))
        return [number for number in self.numbers if number in corrected]

    @cached_property
    def taken_back(self) -> set[int]:
        """The deliveries that have left since the last judgement because someone took them back."""
        left = set(self._numbers_before).difference(self.numbers)
        found = Delivery.objects.filter(meant_for=self.table_id, number__in=left).exclude(taken_back_at=None)
        return left.intersection(found.values_list("number", flat=True))

    @cached_property
    def _added_from(self) -> int | None:
        earlier = len(self.numbers) - len(self.arrived)
        if not (self.arrived and earlier and self.previous):
            return None
        return rows_before(self.after, self.arrived[0])

    @cached_property
    def has_other_map(self) -> bool:
        return self.feed.latest is not None and self.feed.latest.revision_id != self.by.revision.pk

    @property
    def has_new_approval(self) -> bool:
        return self.feed.latest is not None and self.feed.has_new_approval
