"""A table's deliveries, newest first, each with what was judged of it. A warehouse's are its profiles with new data."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from django.db.models import Prefetch, Q, QuerySet

from apps.accounts.models import User
from apps.feeds.feed import Feed
from apps.feeds.lateness import Lateness, runs_with_new_data
from apps.feeds.models import FeedFinding, Judgement, Occasion
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery, Mode


@dataclass
class DeliveryLine:
    number: int
    at: datetime
    sent_by: User | None  # nobody, on a schedule
    status: str
    delivery: Delivery | None = None  # none for a warehouse
    rows: int | None = None  # that it brought
    replaced_rows: int = 0  # of those, by later periods
    days_late: int = 0
    judgement: Judgement | None = None  # the one that took it in
    is_pending: bool = False
    headline: str = ""
    total: Decimal | None = None  # on the rows that it brought
    findings: list[FeedFinding] = field(default_factory=list)
    findings_under: int | None = None  # the delivery that shows the findings, of several that were judged together

    @property
    def files(self) -> list[str]:
        return [upload.name for upload in self.delivery.uploads.all()] if self.delivery else []

    @property
    def can_be_taken_back(self) -> bool:
        return self.status in ("held", "not read")

    @property
    def rows_query(self) -> str:
        """For the page of the rows that it brought. Empty if that would have none to show."""
        if not (self.rows and self.judgement) or self.status == "destroyed":
            return ""
        return f"delivery={self.number}" if self.delivery else f"added={self.judgement.pk}"

    @property
    def level(self) -> str:
        """The gravest of its open findings, or else a word for why it has none."""
        if levels := {one.level for one in self.findings if one.status == "open"}:
            return min(levels)
        if self.is_pending:
            return "pending"
        if self.judgement is None:
            return "not judged"
        had_alarms = any(one.level != "note" and one.raised_in_id == self.judgement.pk for one in self.findings)
        if had_alarms:
            return "settled"
        return "first" if self.judgement.verdict and self.judgement.verdict.before is None else "routine"


class DeliveryHistory:
    """Only a slice that is asked for is loaded, so a table can have thousands."""

    def __init__(self, feed: Feed, lateness: Lateness) -> None:
        self._feed, self._lateness, self._table = feed, lateness, feed.state.table
        keys: Iterable[int | None]
        if self._table.connection_id:
            keys = runs_with_new_data(self._table).values_list("pk", flat=True)
        else:
            keys = self._confirmed.values_list("number", flat=True)
        self._keys = sorted({key for key in keys if key}, reverse=True)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, wanted: slice) -> list[DeliveryLine]:
        if not (keys := self._keys[wanted]):
            return []
        return self._profile_lines(keys) if self._table.connection_id else self._delivery_lines(keys)

    @property
    def _confirmed(self) -> QuerySet[Delivery]:
        return Delivery.objects.filter(meant_for=self._table).exclude(number=None).order_by()

    def _delivery_lines(self, numbers: list[int]) -> list[DeliveryLine]:
        holdings = Holdings(self._table, only=[*numbers, self._last_replacing_all()])
        deliveries = [one for one in reversed(holdings.all) if one.number in numbers]
        people = User.objects.in_bulk({one.uploaded_by_id for one in deliveries})
        judgements = self._judgements(Q(deliveries__overlap=numbers))
        totals = self._table.judgements.filter(totals__has_any_keys=list(map(str, numbers)))
        with_totals = list(totals.values_list("totals", "verdict_json__after__headline"))
        lines, still_held = [], self._rows_still_held()
        for delivery in deliveries:
            number, counts = delivery.number or 0, [upload.row_count for upload in delivery.uploads.all()]
            assert delivery.confirmed_at
            status = holdings.status_of(delivery)
            line = DeliveryLine(number, delivery.confirmed_at, people[delivery.uploaded_by_id], status, delivery)
            line.days_late = self._lateness.days_late.get(number, 0)
            _add_judgements(line, [one for one in judgements if number in one.deliveries])
            line.is_pending = line.judgement is None and status == "held" and not self._is_past(number)
            if None not in counts:
                line.rows = sum(filter(None, counts))
                line.replaced_rows = line.rows - still_held.get(number, line.rows) if status == "held" else 0
            elif line.judgement and line.judgement.verdict:
                line.rows = line.judgement.verdict.after.source_rows  # a release that kept no count replaced all
            for by_number, headline in with_totals:
                # A total that was taken after a period had replaced rows is not the delivery's own.
                if str(number) in by_number and not (line.replaced_rows and line.headline):
                    total = by_number[str(number)]
                    line.headline, line.total = headline, None if total is None else Decimal(total)
            if line.judgement and (shown_under := min(line.judgement.deliveries[-1], numbers[0])) != number:
                line.findings_under = shown_under
            lines.append(line)
        return lines

    def _rows_still_held(self) -> Counter[int]:
        state, rows = self._feed.state, Counter[int]()
        for part in state.draft.run.counts.parts if state.is_profiled else ():
            rows[part.delivery] += part.row_count
        return rows

    def _last_replacing_all(self) -> int:
        taken_back = self._confirmed.exclude(taken_back_at=None).values("number")
        replacing = self._confirmed.filter(mode=Mode.REPLACE, failure="").exclude(number__in=taken_back)
        return replacing.order_by("number").values_list("number", flat=True).last() or 0

    def _is_past(self, number: int) -> bool:
        """Whether judging has gone beyond it, as it has if it began with a later snapshot."""
        judged = self._feed.latest.run.snapshot if self._feed.latest else None
        return bool(judged and number <= max(judged.delivery_numbers, default=0))

    def _profile_lines(self, run_ids: list[int]) -> list[DeliveryLine]:
        runs = self._table.profile_runs.filter(pk__in=run_ids).select_related("requested_by", "snapshot").reverse()
        judgements, due = self._judgements(Q(run__in=run_ids)), self._feed.due
        numbers = {pk: len(self._keys) - place for place, pk in enumerate(self._keys)}
        lines = []
        for run in runs.defer("counts_json", "sealed_values", "drift_json"):
            assert run.snapshot
            status = "destroyed" if run.snapshot.is_destroyed else "held" if run.pk == self._keys[0] else "replaced"
            line = DeliveryLine(numbers[run.pk], run.created_at, run.requested_by, status)
            line.days_late = self._lateness.days_late.get(run.pk, 0)
            _add_judgements(line, [one for one in judgements if one.run_id == run.pk])
            line.is_pending = line.judgement is None and bool(due and run.pk >= due.run.pk)
            if line.judgement and (verdict := line.judgement.verdict):
                line.rows, line.headline = verdict.added.source_rows, verdict.added.headline
                line.total = verdict.added.total
            lines.append(line)
        return lines

    def _judgements(self, which: Q) -> Collection[Judgement]:
        findings = Prefetch("findings", FeedFinding.objects.select_related("acceptance"))
        has_findings = Q(pk__in=self._table.findings.values("raised_in"))
        found = self._table.judgements.filter(which, Q(occasion=Occasion.DATA) | has_findings)
        return list(found.defer("totals").prefetch_related(findings))


def _add_judgements(line: DeliveryLine, judgements: Iterable[Judgement]) -> None:
    for judgement in judgements:
        if line.judgement is None and judgement.occasion == Occasion.DATA:
            line.judgement = judgement
        line.findings += judgement.findings.all()
