"""Where the tables that a set's questions need stand, and the one thing to do next."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse

from apps.chain.pages.steps.ledger import Ledger
from apps.sets.question.models import SetQuestion
from apps.sets.question.one_page import OnePage
from apps.sets.question.open_questions import GatheredQuestion, gather
from apps.sets.question.proposal import SetTables
from apps.workflow.links import Link, review_together_url
from apps.workflow.models import Stage, TableStatus
from apps.workflow.state import TableState
from apps.workflow.status import status_of
from seshat_engine.maps.sets.joining import follow_hashes
from seshat_engine.maps.sets.paths import refused_in
from seshat_engine.plurals import join_names

_APPROVED = (Stage.APPROVED, Stage.EXPORTED)
_SUBMITTABLE_OR_LATER = (Stage.READY, Stage.REVIEW, *_APPROVED)


@dataclass(frozen=True)
class TableProgress:
    state: TableState
    set_id: int

    @cached_property
    def status(self) -> TableStatus:
        return status_of(self.state)

    @property
    def is_undecided(self) -> bool:
        return bool(self.state.draft.undecided)

    @cached_property
    def is_being_tried(self) -> bool:
        ledger = Ledger(self.state)
        return ledger.is_behind and not (ledger.failure or ledger.outage)

    @property
    def standing(self) -> str:
        return "To check" if self.is_undecided and not self.state.table.archived_at else self.status.label

    @property
    def obstacle(self) -> str:
        if self.awaited_rulings:
            return f"Its lookups wait for governance's ruling in {join_names(self.awaited_rulings)}."
        return "" if self.is_undecided or self.status.stage in _APPROVED else self.status.blocker

    @cached_property
    def awaited_rulings(self) -> list[str]:
        """The tables that it looks up and on whose ids governance has still to rule. Its figures wait for that."""
        outcome, reached = self.state.outcome, self.state.looked_up.items()
        if outcome and not any(one.code in ("ruling_pending", "lookup_blocked") for one in outcome.blockers):
            return []
        return [pk for pk, other in reached if any(item.is_ruling for item in other.questions.open_items)]

    @property
    def page_url(self) -> str:
        return reverse("sets:table", args=[self.set_id, self.state.table.pk])

    @property
    def action(self) -> Link:
        if self.is_undecided and (self.state.outcome is None or OnePage(self.state).has_work):
            return Link(f"Check {self.state.table}", self.page_url)
        return Link(f"{self.state.table}: {self.status.next_action}", self.status.next_url, note=self.status.blocker)


@dataclass(frozen=True)
class QuestionStanding:
    question: SetQuestion
    problem: str  # why its maps have to be written again, or the question changed
    fact: TableState | None  # None with a problem

    @property
    def is_answered(self) -> bool:
        """An approval from before the question was asked lacks its columns."""
        in_force = self.fact.rounds.in_force if self.fact else None
        approved = in_force.submission.revision.source_map.silver_names if in_force else set()
        return approved.issuperset(self.question.columns.names)

    @property
    def total(self) -> Decimal | None:
        outcome = self.fact.outcome if self.fact else None
        return outcome.sums.get(self.question.columns.amount) if outcome else None

    @property
    def change_url(self) -> str:
        asked = self.question.asked
        chosen = {"question": self.question.pk, "table": asked.amount.table, "formula": asked.amount.formula}
        return f"{reverse('sets:ask', args=[self.question.table_set_id])}?{urlencode(chosen)}"


@dataclass(frozen=True)
class SetProgress:
    tables: SetTables

    @cached_property
    def questions(self) -> list[QuestionStanding]:
        states = self.tables.states
        return [
            QuestionStanding(one, problem, None if problem else states[one.asked.fact])
            for one in self.tables.table_set.questions.all()
            for problem in [self._problem(one)]
        ]

    @cached_property
    def states(self) -> dict[str, TableState]:
        """The tables that the questions need, and any that their maps look up besides, the facts last."""
        members = self.tables.states
        asked = [members[pk] for one in self.questions for pk in one.question.table_ids if pk in members]
        found: dict[str, TableState] = {}
        for state in (one for one in asked if one.is_profiled):
            reached = {pk: members.get(pk, other) for pk, other in state.looked_up.items() if other.is_profiled}
            found |= reached | {state.table.pk: state}
        return found

    @cached_property
    def needed(self) -> list[TableProgress]:
        return [TableProgress(state, self.tables.table_set.pk) for state in self.states.values()]

    @cached_property
    def open_questions(self) -> list[GatheredQuestion]:
        return gather(self.states, self.tables.relationships)

    @property
    def is_being_tried(self) -> bool:
        return any(one.is_being_tried for one in self.needed)

    @cached_property
    def next_action(self) -> Link | None:
        """None once every table is approved, or while a dry run has to say what comes next."""
        if stale := next((one for one in self.questions if one.problem), None):
            return Link("Update the question", stale.change_url)
        undecided = [one for one in self.needed if one.is_undecided]
        if ready := next((one for one in undecided if not one.awaited_rulings), None):
            return ready.action
        if self.open_questions:
            owners = dict.fromkeys(one.first.item.awaited_role.label for one in self.open_questions)
            url = reverse("sets:open_questions", args=[self.tables.table_set.pk])
            count = len(self.open_questions)
            title = f"See the {count:,} open questions" if count > 1 else "See the open question"
            return Link(title, url, note=f"Waiting for {' and '.join(owners)}.")
        if undecided:
            return undecided[0].action
        if self.is_being_tried and not all(one.status.stage in (Stage.REVIEW, *_APPROVED) for one in self.needed):
            return None
        if stuck := next((one for one in self.needed if one.status.stage not in _SUBMITTABLE_OR_LATER), None):
            return stuck.action
        url = review_together_url(dict.fromkeys(one.question.asked.fact for one in self.questions))
        if any(one.status.stage not in (Stage.REVIEW, *_APPROVED) for one in self.needed):
            return Link("Submit the set", url)
        if waiting := next((one for one in self.needed if one.status.stage == Stage.REVIEW), None):
            return Link("Open the review", url, note=waiting.status.blocker)
        return None

    def _problem(self, question: SetQuestion) -> str:
        asked, members = question.asked, self.tables.with_rows
        if gone := [pk for pk in question.table_ids if pk not in members]:
            return f"{gone[0]} has left the set, or has no rows. Add it again or give it data, or change the question."
        standing = {one.label for one in self.tables.relationships}
        if lost := [one.label for one in asked.relationships if one.label not in standing]:
            return f"It follows {lost[0]}, which has been rejected or cannot be proven. Change the question."
        if refused := next(filter(None, (refused_in(one, members) for one in asked.relationships)), None):
            return f"Governance has ruled that {refused} is dropped, so no lookup can match on it. Change the question."
        fact = members[asked.fact].source_map
        if missing := [name for name in question.columns.names if name not in fact.silver_names]:
            return f"The map of {asked.fact} has no column {missing[0]} any more. Have its maps written again."
        for pk in question.table_ids:
            followed = members[pk].source_map.model_copy(deep=True)
            follow_hashes(followed, {other: one.source_map for other, one in members.items()})
            if followed != members[pk].source_map:
                return f"An id that {pk} looks up is now kept as a hash. Have its maps written again."
        return ""
