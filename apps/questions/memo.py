"""A table's questions as they stand now."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.utils import timezone

from apps.engine.bundle import QuestionRecord
from apps.engine.fingerprints import fingerprint
from apps.engine.maps.asks import Ask
from apps.engine.maps.questions import raise_questions
from apps.mapping.draft import Draft
from apps.mapping.models import Decision
from apps.questions.models import Answer, Question
from apps.sources.columns import sensitive_columns

Status = Literal["open", "answered", "closed", "withdrawn"]


@dataclass(frozen=True)
class Item:
    question: Question
    ask: Ask | None  # None if a person raised it, or its subject is gone
    last_answer: Answer | None
    decision: Decision | None  # the step's decision, where that answers the analyst's own question

    @property
    def id(self) -> str:
        return str(self.question)

    @property
    def words(self) -> Ask | Question:
        return self.ask or self.question

    @property
    def owner(self) -> str:
        return self.question.owner if self.question.is_referred else self.words.owner

    @property
    def subject(self) -> str:
        """The fingerprint of what is being asked."""
        if self.question.raised_by_id:
            return fingerprint(self.question.text)
        return self.ask.fingerprint if self.ask else ""

    @property
    def answer(self) -> Answer | None:
        """The answer that stands. Only the latest can, so a change of mind is never undone by an edit."""
        last = self.last_answer
        return last if last and last.stands_for == self.subject else None

    @property
    def status(self) -> Status:
        if self.answer:
            return "withdrawn" if self.answer.kind == Answer.Kind.WITHDRAWN else "answered"
        if self.decision:
            return "answered"
        return "open" if self.subject else "closed"

    def record(self) -> QuestionRecord:
        resolution, by, at = "", "", None
        if answer := self.answer:
            resolution, by, at = f"{answer.resolution} {answer.note}".strip(), answer.answered_by, answer.created_at
        elif self.decision and self.ask:
            resolution, by, at = self.ask.current, self.decision.decided_by, self.decision.created_at
        return QuestionRecord(
            id=self.id,
            text=self.words.text,
            why=self.words.why,
            owner=self.owner,
            default=self.words.default,
            status=self.status,
            resolution=resolution,
            answered_by=str(by),
            answered_on=timezone.localdate(at) if at else None,
        )


@dataclass(frozen=True)
class Memo:
    draft: Draft

    @cached_property
    def sensitive(self) -> frozenset[str]:
        return sensitive_columns(self.draft.table)

    @cached_property
    def asks(self) -> dict[str, Ask]:
        raised = raise_questions(self.draft.run.counts, self.draft.source_map, sensitive=self.sensitive)
        return {ask.key: ask for ask in raised}

    @cached_property
    def items(self) -> list[Item]:
        answers = Answer.objects.filter(question__table=self.draft.table).select_related("answered_by")
        last_answers = {answer.question_id: answer for answer in answers}
        questions = self.draft.table.questions.select_related("assignee", "raised_by")
        return [self._item(question, last_answers.get(question.pk)) for question in questions]

    @property
    def open_items(self) -> list[Item]:
        return [item for item in self.items if item.status == "open"]

    @cached_property
    def masked(self) -> frozenset[str]:
        """Columns that were ever flagged, less those that a standing ruling lets everyone see."""
        return self.sensitive - {
            item.ask.column for item in self.items if item.ask and item.ask.unmasks and item.answer
        }

    @property
    def fingerprint(self) -> str:
        """Of what people have asked and answered. What a new snapshot alone raises is left out."""
        return fingerprint(
            [
                [item.id, item.question.is_referred, item.last_answer.pk if item.last_answer else None]
                for item in self.items
                if item.status != "withdrawn"
                and (item.last_answer or item.question.raised_by_id or item.question.is_referred)
            ]
        )

    def find(self, question_id: str) -> Item | None:
        return next((item for item in self.items if item.id == question_id), None)

    def _item(self, question: Question, last_answer: Answer | None) -> Item:
        ask = self.asks.get(question.key)
        settled_by = ask.settled_by if ask and not question.is_referred else None
        return Item(question, ask, last_answer, self.draft.decisions.get(settled_by) if settled_by else None)
