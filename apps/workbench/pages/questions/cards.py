"""Each question as one person sees it."""

from collections import defaultdict
from dataclasses import dataclass

from apps.accounts.models import Role, User
from apps.engine.maps.chain import STEPS
from apps.engine.maps.defaults import DEFAULTS
from apps.engine.maps.steps.step import Step
from apps.questions import rules
from apps.questions.memo import Item
from apps.questions.models import Answer, Comment
from apps.workbench.state import TableState


@dataclass(frozen=True)
class Card:
    item: Item
    reader: User
    bar: str  # why the reader may not answer
    answerers: list[User]
    thread: list[Answer | Comment]  # without the answer that stands

    @property
    def is_open(self) -> bool:
        return self.item.status == "open"

    @property
    def is_live(self) -> bool:
        return bool(self.item.subject) and self.item.status != "withdrawn"

    @property
    def may_answer(self) -> bool:
        return self.is_live and not self.bar

    @property
    def is_yours(self) -> bool:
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
        return STEPS[self.item.ask.step - 1] if self.item.ask else None

    @property
    def default_rule(self) -> str:
        return DEFAULTS.get(self.item.ask.default_source, "") if self.item.ask else ""


def cards_for(reader: User, state: TableState) -> list[Card]:
    people, editors = list(User.objects.filter(is_active=True)), state.rounds.editor_ids
    comments = Comment.objects.filter(question__table=state.table).select_related("author")
    said: list[Answer | Comment] = [*state.memo.answers, *comments]
    threads = defaultdict(list)
    for entry in sorted(said, key=lambda entry: entry.created_at):
        threads[entry.question_id].append(entry)
    return [
        Card(
            item,
            reader,
            bar=rules.bar_to_answering(item, reader, editors),
            answerers=[person for person in people if not rules.bar_to_answering(item, person, editors)],
            thread=[entry for entry in threads[item.question.pk] if entry != item.answer],
        )
        for item in state.memo.items
    ]
