"""The side panel with the dry run's figures, and what must be done before a review."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from django.urls import reverse
from django.utils.text import capfirst

from apps.chain.pages.steps.links import rows_url, step_url
from apps.chain.pages.steps.lookup_lines import LookupLine, lookup_lines
from apps.jobs.health import why_waiting
from apps.jobs.models import Job, Queue
from apps.metrics.summary import headline_column
from apps.questions.links import question_url
from apps.questions.question_list import QuestionItem
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.dryrun.queries import RowKind, RowQuery
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Blocker, MeasureTotal, Outcome
from seshat_engine.plurals import counted, join_names

_SHOWN_ELSEWHERE = ("not_profiled", "not_tried", "undecided", "open_question")
_UNRUNNABLE = ("bad_type", "unsupported_rule", "unknown_column")
_CASTS: list[tuple[str, str, RowKind]] = [
    ("cast_failure", "Failed casts", "cast_failures"),
    ("lossy_cast", "Lossy casts", "lossy_casts"),
]
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.]) (?=[A-Z])")
_MAX_TOTALS, _MAX_ENTRIES = 2, 4


@dataclass(frozen=True)
class LedgerCount:
    label: str
    rows: int
    url: str
    was_tried: bool = True


@dataclass(frozen=True)
class LedgerNote:
    text: str
    url: str
    note: str
    rows_url: str = ""


@dataclass(frozen=True)
class Ledger:
    state: TableState

    @property
    def is_behind(self) -> bool:
        return self.state.dry_run_key is not None and self.state.outcome is None and not self.state.is_destroyed

    @cached_property
    def outcome(self) -> Outcome | None:
        """The dry run's outcome. While it is behind, the previous one is shown, so that the figures do not blink."""
        if not self.is_behind:
            return self.state.outcome
        last = self.state.table.dry_runs.filter(snapshot=self.state.draft.run.snapshot).last()
        return last.outcome if last else None

    @cached_property
    def _job(self) -> Job | None:
        return Job.objects.filter(table_id=self.state.table.pk, kind="dry_run").last()

    @cached_property
    def failure(self) -> str:
        """Why a ledger that is behind will not catch up by itself."""
        if not self.is_behind or (self._job and not self._job.is_finished):
            return ""
        if self.state.table.dry_runs.filter(key=self.state.dry_run_key or "").exists():
            return ""  # it finished while this page was being drawn
        return self._job.error if self._job and self._job.error else "It stopped before it had tried this revision."

    @cached_property
    def outage(self) -> str:
        return why_waiting(Queue.QUICK) if self.is_behind and not self.failure else ""

    @property
    def filters(self) -> list[LedgerCount]:
        style = rules.masking(self._map, hidden_in(self.state, self._map))
        labels = {rule.id: rules.FilterRule(rule).describe(style) for rule in self._map.row_filters}
        labels |= {lookup.id: f"no match in {lookup.table}" for lookup in self._map.lookups}
        effects = self.outcome.filters if self.outcome else []
        return [
            replace(self._count(labels.get(one.id, one.id), one.matched, "filter", one.id), was_tried=one.was_tried)
            for one in effects
        ]

    @property
    def lookups(self) -> list[LookupLine]:
        return lookup_lines(self.state, self.outcome, self.totals[0].name if self.totals else "")

    @property
    def overlap(self) -> int:
        """How far the filters' own counts overstate the dropped rows."""
        return sum(one.matched for one in self.outcome.filters) - self.outcome.dropped_rows if self.outcome else 0

    @property
    def failed_casts(self) -> list[LedgerCount]:
        return [
            self._count(f"{label}, {one.silver_name}", one.rows, kind, one.silver_name)
            for one in (self.outcome.blockers if self.outcome else ())
            for code, label, kind in _CASTS
            if one.code == code and one.silver_name and one.rows
        ]

    @property
    def untried_columns(self) -> int:
        """Kept columns whose rules could not run. A ledger that is behind is of another map, so it cannot tell."""
        found = self.state.outcome.blockers if self.state.outcome else []
        broken = {
            one.column for one in found if one.code in _UNRUNNABLE and one.step in (FixStep.KEEP, FixStep.COLUMNS)
        }
        return sum(column.source_name in broken for column in self._map.kept)

    @property
    def flags(self) -> list[LedgerCount]:
        flags = self.outcome.flags if self.outcome else {}
        return [self._count(name, rows, "flag", name) for name, rows in flags.items()]

    @cached_property
    def totals(self) -> list[MeasureTotal]:
        """The measures' totals: the headline measure first, then money, then the rest."""
        if (outcome := self.outcome) is None:
            return []
        fact, headline = self._map.gold_star.fact, headline_column(self.state.table)
        money = set(fact.additive_money_measures if fact else ())
        return sorted(outcome.totals, key=lambda total: (total.name != headline, total.name not in money))

    @property
    def headline_totals(self) -> list[MeasureTotal]:
        return self.totals[:_MAX_TOTALS]

    @cached_property
    def to_fix(self) -> list[Blocker]:
        return [blocker for blocker in self.state.blockers if blocker.code not in _SHOWN_ELSEWHERE]

    @property
    def blockers(self) -> list[LedgerNote]:
        """Each blocker's first sentence. The advice that follows it is shown in the step that fixes it."""
        entries = [self.note_for(blocker) for blocker in self.to_fix[: _MAX_ENTRIES + 1]]
        brief = [replace(entry, text=_SENTENCE_END.split(entry.text)[0]) for entry in entries]
        return self._shortened(brief, len(self.to_fix), "to mend", "review:page")

    @property
    def questions(self) -> list[LedgerNote]:
        """The open questions, except those that deciding a step will answer, which `undecided` counts."""
        items = [item for item in self.state.questions.open_items if not item.is_settled_in_a_step]
        return self._shortened([*map(self._question, items)], len(items), "to answer", "questions:memo")

    @property
    def undecided(self) -> LedgerNote | None:
        steps = sorted({subject.step for subject in self.state.draft.undecided})
        if not steps:
            return None
        is_a_run = len(steps) > 2 and steps[-1] - steps[0] == len(steps) - 1
        numbers = f"{steps[0]} to {steps[-1]}" if is_a_run else join_names(map(str, steps))
        text = f"Steps {numbers} are undecided" if steps[1:] else f"Step {numbers} is undecided"
        own = sum(item.is_settled_in_a_step for item in self.state.questions.open_items)
        note = f"Deciding answers {counted(own, 'question')}" if own else ""
        return LedgerNote(text, step_url(self.state.table.pk, steps[0]), note)

    def note_for(self, blocker: Blocker) -> LedgerNote:
        if blocker.code == "data_destroyed":
            return LedgerNote(blocker.message, reverse("sources:table", args=[self.state.table.pk]), "Source")
        table_id, step, outcome = self.state.table.pk, STEPS[(blocker.step or 1) - 1], self.state.outcome
        query = RowQuery.behind(blocker, outcome) if outcome else None
        rows = rows_url(table_id, query.kind, query.name) if query else ""
        return LedgerNote(blocker.message, step_url(table_id, step.number, blocker.column), step.title, rows)

    @property
    def _map(self) -> SourceMap:
        return self.state.draft.source_map

    def _count(self, label: str, rows: int, kind: RowKind, name: str) -> LedgerCount:
        return LedgerCount(label, rows, rows_url(self.state.table.pk, kind, name))

    def _question(self, item: QuestionItem) -> LedgerNote:
        owner = capfirst(item.awaited)
        return LedgerNote(f"{item.id} {item.wording.text}", question_url(self.state.table.pk, item.id), owner)

    def _shortened(self, entries: list[LedgerNote], total: int, rest: str, page: str) -> list[LedgerNote]:
        if total <= _MAX_ENTRIES + 1:
            return entries
        more = LedgerNote(f"{total - _MAX_ENTRIES:,} more {rest}", reverse(page, args=[self.state.table.pk]), "")
        return [*entries[:_MAX_ENTRIES], more]
