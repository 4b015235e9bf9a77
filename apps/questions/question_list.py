"""The current state of a table's questions, computed from its map, decisions and answers."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from django.utils import timezone

from apps.accounts.models import Role
from apps.mapping.draft import Draft
from apps.mapping.models import Decision
from apps.mapping.services import gold_names_of_others, last_edits
from apps.questions.models import Answer, Question
from apps.sources.columns import sensitive_columns
from seshat_engine.bundle import QuestionRecord
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.questions import raise_questions
from seshat_engine.maps.questions.model import RaisedQuestion

Status = Literal["open", "answered", "closed", "withdrawn"]


@dataclass(frozen=True)
class QuestionItem:
    question: Question
    raised: RaisedQuestion | None  # None if a person raised it, or its subject is gone
    last_answer: Answer | None
    decision: Decision | None  # the step's decision, where that answers the analyst's own question
    edited_after_ruling: bool = False  # whoever gave the last ruling went on to edit the map

    @property
    def id(self) -> str:
        return str(self.question)

    @property
    def wording(self) -> RaisedQuestion | Question:
        return self.raised or self.question

    @property
    def owner(self) -> str:
        """The role that must answer. Only an analyst's question can be referred, so a ruling stays with governance."""
        owner = self.wording.owner
        return Role.DATA_OWNER.value if self.question.is_referred and owner == Role.ANALYST else owner

    @property
    def owner_name(self) -> str:
        return str(Role(self.owner).label)

    @property
    def is_ruling(self) -> bool:
        return bool(self.raised and self.raised.is_ruling)

    @property
    def is_settled_in_a_step(self) -> bool:
        return bool(self.raised and self.raised.settled_by and not self.question.is_referred)

    @property
    def can_be_referred(self) -> bool:
        return bool(self.subject) and self.owner == Role.ANALYST and self.status != "withdrawn"

    @property
    def can_be_taken_back(self) -> bool:
        return self.question.is_referred and self.status == "open" and self.last_answer is None

    @property
    def subject(self) -> str:
        """The fingerprint of what is being asked, and of whom. It is empty once there is nothing to ask."""
        if self.question.raised_by_id:
            asked = fingerprint(self.question.text)
        else:
            asked = self.raised.fingerprint if self.raised else ""
        return fingerprint([asked, self.owner]) if asked and self.question.is_referred else asked

    @property
    def answer(self) -> Answer | None:
        """The latest answer, if it still applies. Earlier ones never do, so an edit cannot undo a change of mind."""
        last = self.last_answer
        return last if last and last.stands_for == self.subject and not self.edited_after_ruling else None

    @property
    def status(self) -> Status:
        if self.answer:
            return "withdrawn" if self.answer.kind == Answer.Kind.WITHDRAWN else "answered"
        if self.decision:
            return "answered"
        return "open" if self.subject else "closed"

    def record(self) -> QuestionRecord:
        resolution, by, at = "", None, None
        if answer := self.answer:
            resolution, by, at = f"{answer.resolution} {answer.note}".strip(), answer.answered_by, answer.created_at
        elif self.decision and self.raised:
            resolution, by, at = self.raised.current, self.decision.decided_by, self.decision.created_at
        return QuestionRecord(
            id=self.id,
            text=self.wording.text,
            why=self.wording.why,
            owner=self.owner,
            default=self.wording.default,
            status=self.status,
            resolution=resolution,
            answered_by=str(by or ""),
            answered_on=timezone.localdate(at) if at else None,
        )


@dataclass(frozen=True)
class QuestionList:
    draft: Draft

    @cached_property
    def sensitive(self) -> frozenset[str]:
        return sensitive_columns(self.draft.table)

    @cached_property
    def raised(self) -> dict[str, RaisedQuestion]:
        draft, taken = self.draft, gold_names_of_others(self.draft.table)
        found = raise_questions(draft.run.counts, draft.source_map, sensitive=self.sensitive, taken_names=taken)
        return {raised.key: raised for raised in found}

    @cached_property
    def answers(self) -> list[Answer]:
        """Every answer ever given, the oldest first."""
        return list(Answer.objects.filter(question__table=self.draft.table).select_related("answered_by"))

    @cached_property
    def items(self) -> list[QuestionItem]:
        last_answers = {answer.question_id: answer for answer in self.answers}
        questions = self.draft.table.questions.select_related("assignee", "raised_by")
        return [self._item(question, last_answers.get(question.pk)) for question in questions]

    @property
    def open_items(self) -> list[QuestionItem]:
        return [item for item in self.items if item.status == "open"]

    @cached_property
    def masked(self) -> frozenset[str]:
        """Columns that were ever flagged as personal, less those that a current ruling lets everyone see."""
        shown = [item.raised.column for item in self.items if item.raised and item.raised.unmasks and item.answer]
        return self.sensitive.difference(shown)

    @property
    def fingerprint(self) -> str:
        """A fingerprint of what people asked and answered. Questions raised by a new snapshot alone are left out."""
        return fingerprint(
            [
                [item.id, item.question.is_referred, item.last_answer.pk if item.last_answer else None]
                for item in self.items
                if item.status != "withdrawn"
                and (item.last_answer or item.question.raised_by_id or item.question.is_referred)
            ]
        )

    def find(self, question_id: str) -> QuestionItem | None:
        return next((item for item in self.items if item.id == question_id), None)

    def _item(self, question: Question, last_answer: Answer | None) -> QuestionItem:
        raised = self.raised.get(question.key)
        settled_by = raised.settled_by if raised and not question.is_referred else None
        decision = self.draft.decisions.get(settled_by) if settled_by else None
        edited_after_ruling = bool(raised and raised.is_ruling and last_answer and self._edited_after(last_answer))
        return QuestionItem(question, raised, last_answer, decision, edited_after_ruling)

    def _edited_after(self, answer: Answer) -> bool:
        """Whether the answerer later edited the map. Editors may not rule, even by ruling first."""
        return self._last_edits.get(answer.answered_by_id, answer.created_at) > answer.created_at

    @cached_property
    def _last_edits(self) -> dict[int, datetime]:
        return last_edits(self.draft.table, {answer.answered_by_id for answer in self.answers})
