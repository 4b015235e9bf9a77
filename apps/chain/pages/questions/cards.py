"""Each question as one person sees it."""

from collections import defaultdict
from dataclasses import dataclass

from apps.accounts.models import Role, User
from apps.questions import rules
from apps.questions.models import Answer, Comment
from apps.questions.question_list import QuestionItem
from apps.workflow.state import TableState
from seshat_engine.dryrun.option_effects import OptionEffect, QuestionEvidence
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.defaults import DEFAULTS
from seshat_engine.maps.steps.step import Step


@dataclass(frozen=True)
class OptionCard:
    place: int
    key: str  # empty for what the map says now
    label: str
    effect: OptionEffect | None  # None until it has been tried
    current: OptionEffect | None

    @property
    def difference(self) -> str:
        ours, now = self.effect and self.effect.headline, self.current and self.current.headline
        return f"{ours.total - now.total:+,f}" if ours and now and ours != now and ours.name == now.name else ""

    @property
    def new_problems(self) -> list[str]:
        """Those that it adds, and those that it leaves with another count."""
        if not (self.effect and self.current):
            return []
        return [message for message in self.effect.problems.values() if message not in self.current.problems.values()]

    @property
    def fixed_problems(self) -> list[str]:
        if not (self.effect and self.effect.headline and self.current):
            return []
        return [message for cause, message in self.current.problems.items() if cause not in self.effect.problems]


@dataclass(frozen=True)
class QuestionCard:
    item: QuestionItem
    reader: User
    why_cannot_answer: str  # empty if the reader may
    answerers: list[User]
    thread: list[Answer | Comment]  # without the last word, which is shown above it
    evidence: QuestionEvidence | None

    @property
    def options(self) -> list[OptionCard]:
        raised, found = self.item.raised, self.evidence
        if raised is None:
            return []
        current, effects = (found.current, found.options) if found else (None, {})
        return [OptionCard(0, "", raised.current, current, current)] + [
            OptionCard(place, option.key, option.label, effects.get(option.key), current)
            for place, option in enumerate(raised.options, 1)
        ]

    @property
    def replaced_rows(self) -> dict[str, int]:
        """By column, the rows to which the map gives another value than their own."""
        raised, effects = self.item.raised, self.evidence.options if self.evidence else {}
        tried = [(one.keeps_values_of, effects.get(one.key)) for one in (raised.options if raised else ())]
        changes = {name: effect.changes for name, effect in tried if name and effect}
        return {name: found.altered for name, found in changes.items() if found and found.altered}

    @property
    def is_open(self) -> bool:
        return self.item.status == "open"

    @property
    def may_answer(self) -> bool:
        return self.item.is_answerable and not self.why_cannot_answer

    @property
    def is_yours(self) -> bool:
        if self.item.sent_back:
            return self.is_analyst
        assignee = self.item.question.assignee
        return self.is_open and self.may_answer and (assignee == self.reader or assignee not in self.answerers)

    @property
    def may_assign(self) -> bool:
        return self.is_open and bool(self.answerers) and rules.may_assign(self.item, self.reader)

    @property
    def may_withdraw(self) -> bool:
        return self.is_open and rules.may_withdraw(self.item, self.reader)

    @property
    def is_analyst(self) -> bool:
        return self.reader.holds(Role.ANALYST)

    @property
    def step(self) -> Step | None:
        return STEPS[self.item.raised.step - 1] if self.item.raised else None

    @property
    def default_rule(self) -> str:
        return DEFAULTS.get(self.item.raised.default_source, "") if self.item.raised else ""


def cards_for(reader: User, state: TableState, evidence: dict[int, QuestionEvidence]) -> list[QuestionCard]:
    people, editors = list(state.table.readers), state.rounds.editor_ids
    comments = Comment.objects.filter(question__table=state.table).select_related("author")
    entries: list[Answer | Comment] = [*state.questions.answers, *comments]
    threads = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.created_at):
        threads[entry.question_id].append(entry)
    return [
        QuestionCard(
            item,
            reader,
            why_cannot_answer=rules.why_cannot_answer(item, reader, editors),
            answerers=[person for person in people if not rules.why_cannot_answer(item, person, editors)],
            thread=[entry for entry in threads[item.question.pk] if entry != item.last_word],
            evidence=evidence.get(item.question.pk) if item.raised else None,
        )
        for item in state.questions.items
    ]
