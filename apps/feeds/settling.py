"""What a change of the data or of the map does to a table's findings."""

from dataclasses import dataclass

from django.db.models import Q

from apps.feeds import personal_data, rules
from apps.feeds.data_change import DataChange
from apps.feeds.models import WITHHELD, Closing, DataVersion, FeedFinding, Judgement, Occasion
from seshat_engine.arrivals.verdict import DataFinding


@dataclass(frozen=True)
class Settling:
    change: DataChange

    def changed_and_raised(self, judgement: Judgement) -> tuple[list[FeedFinding], list[FeedFinding]]:
        """The open findings that end or are counted anew, and the new ones. None is saved yet."""
        changed, still_open = [], []
        for finding in self.change.feed.open_findings:
            if closing := Closing.REPLACED if self.change.is_a_start else self._closing_of(finding):
                finding.closed_as, finding.closed_in = closing, judgement
            else:
                still_open.append(finding)
            if closing or self._recount(finding, judgement):
                changed.append(finding)
        return changed, [] if self.change.is_a_start else self._raised(judgement, still_open)

    def _closing_of(self, finding: FeedFinding) -> Closing | None:
        deliveries = set(finding.raised_in.deliveries if finding.raised_in.occasion == Occasion.DATA else [])
        if deliveries and deliveries.isdisjoint(self.change.numbers):
            return Closing.TAKEN_BACK if deliveries & self.change.taken_back else Closing.REPLACED
        if rules.key_of(finding.found) in rules.alarms_by_key(self.change.check):
            return None
        if self.change.has_other_map and self._is_handled(finding):
            return Closing.HANDLED
        if self.change.due.occasion == Occasion.MAP:
            return None
        if rules.could_be_hidden(finding.as_found, self.change.step) and self._has_left_alone(deliveries):
            return None
        return Closing.TAKEN_BACK if self.change.taken_back else Closing.REPLACED

    def _has_left_alone(self, deliveries: set[int]) -> bool:
        """Whether the rows of an earlier finding are sure to be as they were."""
        if self.change.previous is None or self.change.previous.looked_up != self.change.due.data.looked_up:
            return False
        if self.change.taken_back and not self.change.arrived:
            return bool(deliveries) and deliveries.isdisjoint(self.change.taken_back)
        return rules.only_adds(self.change.step)

    def _is_handled(self, finding: FeedFinding) -> bool:
        """Whether today's map no longer finds it where it was counted, before later rows could hide it."""
        if (
            not rules.could_be_hidden(finding.as_found, self.change.step)
            or finding.counted_in.data == self.change.due.data
        ):
            return True
        rows = self.change.by.rows_of(finding.counted_in.data)
        again = rows and self.change.by.judge(self.change.by.rows_of(finding.compared), rows, self.change.progress)
        return not again or rules.key_of(finding.found) not in rules.alarms_by_key(again)

    def _recount(self, finding: FeedFinding, judgement: Judgement) -> bool:
        """Brings an open finding up to date, unless its rows and the map are as they were. Says whether it changed."""
        level, found = finding.level, rules.alarms_by_key(self.change.check).get(rules.key_of(finding.found))
        is_signed = level != finding.as_found.level or self._was_signed(finding)
        is_stale = (
            self.change.has_other_map or finding.found.message == WITHHELD or not rules.only_adds(self.change.step)
        )
        if found and is_stale:
            self._describe(finding, found, judgement, self.change.baseline)
        if is_signed:
            finding.level = "unusual"
        return bool(found and is_stale) or finding.level != level

    def _was_signed(self, finding: FeedFinding) -> bool:
        """Whether a new approval was given on these rows. No map is then left to wait for, so a person may accept."""
        if (approved := self.change.by.submission) is None or not self.change.has_new_approval:
            return False
        return self.change.signed == self.change.due.data or finding.raised_in.created_at < approved.created_at

    def _raised(self, judgement: Judgement, still_open: list[FeedFinding]) -> list[FeedFinding]:
        found = [] if self.change.due.occasion == Occasion.MAP else self.change.step.findings
        if self.change.due.occasion != Occasion.MAP and self.change.baseline:
            found = rules.findings_of_step(self.change.step, self.change.check, self.change.own_check)
        if self.change.due.occasion == Occasion.DATA and (latest := self.change.feed.latest):
            found = [*personal_data.findings_since(latest.run, self.change.due.run), *found]
        if self.change.taken_back and not self.change.arrived:  # what returns has its findings open again
            found = [one for one in found if all(rules.key_of(one) != rules.key_of(was.found) for was in still_open)]
        raised = [self._new(one, judgement, self.change.previous) for one in found]
        known = {rules.key_of(one.found) for one in (*raised, *still_open, *self._settled()) if one.level != "note"}
        raised += [
            self._new(one, judgement, self.change.baseline) for one in rules.missed_findings(self.change.check, known)
        ]
        for finding in raised:
            if finding.level == "breaking" and self._was_signed(finding):
                finding.level = "unusual"
        return raised

    def _settled(self) -> list[FeedFinding]:
        """The findings since the baseline that the check will find again, though a person has dealt with them."""
        if self.change.check is self.change.step:
            return []
        table, data = self.change.feed.state.table, self.change.baseline.to_plain() if self.change.baseline else {}
        good = table.judgements.filter(data_json=data).values_list("pk", flat=True).last()
        settled = Q(acceptance__isnull=False) | Q(closed_as=Closing.INTENDED)
        return list(table.findings.filter(settled, raised_in__gt=good or 0))

    def _new(self, found: DataFinding, judgement: Judgement, compared: DataVersion | None) -> FeedFinding:
        baseline = self.change.baseline.to_plain() if self.change.baseline else None
        finding = FeedFinding(table=judgement.table, raised_in=judgement, baseline_json=baseline)
        self._describe(finding, found, judgement, compared)
        is_intended = self.change.taken_back and rules.follows_from_taking_back(
            found, with_new_delivery=bool(self.change.arrived)
        )
        finding.closed_as = Closing.INTENDED if is_intended else ""
        return finding

    def _describe(
        self, finding: FeedFinding, found: DataFinding, judgement: Judgement, compared: DataVersion | None
    ) -> None:
        finding.level, finding.finding_json, finding.counted_in = found.level, found.to_plain(), judgement
        finding.headline = self.change.step.after.headline
        finding.compared_json = compared.to_plain() if compared else None
        finding.columns = sorted(set(found.columns) - self.change.feed.state.masked)
