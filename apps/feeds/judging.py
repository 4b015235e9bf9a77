"""Judges a table's data. It reads rows, so only workers call it."""

from dataclasses import dataclass

from apps.feeds import rules
from apps.feeds.data_change import DataChange
from apps.feeds.feed import Feed
from apps.feeds.models import FeedFinding, Judgement, Occasion
from apps.feeds.settling import Settling
from apps.feeds.versions import JudgingMap, signed_version
from apps.sources.models import Delivery, Mode
from apps.workflow.state import TableState
from seshat_engine.arrivals.parts import delivery_totals
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile


def verdict_on(
    state: TableState, rows: SnapshotFile, *, added_from: int | None, progress: Progress
) -> DataVerdict | None:
    """Judges rows that are not stored yet against the table's current ones. None if the table has no map."""
    if not state.is_profiled:
        return None
    feed, current = Feed(state), state.draft.run.snapshot
    by, after = feed.map, feed.map.unstored(rows)
    step = by.judge(by.rows_of(by.version_of(current) if current else None), after, progress, added_from)
    if (good := by.rows_of(feed.last_good)) is None:
        return step
    own = None if added_from is None else by.judge(good, after, progress, added_from)
    return step.with_findings(rules.findings_of_step(step, by.judge(good, after, progress), own))


@dataclass(frozen=True)
class JudgedData:
    """What is to be stored."""

    judgement: Judgement
    changed: list[FeedFinding]  # closed, or counted anew
    raised: list[FeedFinding]


@dataclass(frozen=True)
class Judging:
    change: DataChange

    def result(self) -> JudgedData:
        judgement = self._judgement()
        return JudgedData(judgement, *Settling(self.change).changed_and_raised(judgement))

    def _judgement(self) -> Judgement:
        verdict, review = self.change.step, self.change.feed.outdated_review
        is_taking_back = self.change.taken_back and not self.change.arrived
        return Judgement(
            table=self.change.feed.state.table,
            run=self.change.due.run,
            occasion=Occasion.TAKEN_BACK if is_taking_back else self.change.due.occasion,
            data_json=self.change.due.data.to_plain(),
            revision=self.change.by.revision,
            approval=self.change.by.submission,
            verdict_json=verdict.model_copy(update={"findings": []}).to_plain(),
            columns=self._columns_behind_figures(),
            deliveries=sorted(
                self.change.taken_back if is_taking_back else {*self.change.corrected, *self.change.arrived}
            )
            or self.change.numbers[-1:],
            totals=self._totals(),
            is_resend=self._is_resend(),
            in_review=review,
            breaks_in_review=self._breaks_in(JudgingMap.signed(self.change.feed.state, review)) if review else [],
        )

    def _columns_behind_figures(self) -> list[str]:
        masked = self.change.feed.state.masked
        plan, _ = plan_for(self.change.after, self.change.by.source_map, masked=masked)
        read = [one for one in plan.columns if one.name == self.change.step.after.headline or one == plan.fact_date]
        return sorted({name for one in read for name in one.rule.sources} - masked)

    def _totals(self) -> dict[str, str | None]:
        """Of the deliveries that are new or read anew, and after a change of the map, of all that are held."""
        if not self.change.numbers or self.change.due.occasion == Occasion.LOOKUP:
            return {}
        wanted = set(self.change.numbers)
        if (latest := self.change.feed.latest) and not self.change.has_other_map and latest.verdict_json:
            wanted = {*self.change.arrived, *self.change.corrected}
        headline, masked = self.change.step.after.headline, self.change.feed.state.masked
        totals = delivery_totals(
            self.change.after, self.change.by.source_map, self.change.numbers, headline=headline, masked=masked
        )
        pairs = zip(self.change.numbers, totals, strict=True)
        return {str(number): None if total is None else str(total) for number, total in pairs if number in wanted}

    def _is_resend(self) -> bool:
        before, after = self.change.step.before, self.change.step.after
        if not (
            before and before.last_day and after.last_day and after.last_day <= before.last_day and self.change.arrived
        ):
            return False
        arrived = Delivery.objects.filter(meant_for=self.change.table_id, number__in=self.change.arrived)
        return not rules.only_adds(self.change.step) and not arrived.exclude(mode=Mode.PERIOD).exists()

    def _breaks_in(self, by: JudgingMap) -> list[str]:
        assert by.submission
        after = self.change.rows_by(by, by.version_of(self.change.due.snapshot))
        verdict = by.judge(by.rows_of(signed_version(by.submission)), after, self.change.progress)
        return [one.message for one in verdict.findings if one.level == "breaking"]
