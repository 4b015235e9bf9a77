"""Writes to a table's questions. The caller holds the table's lock."""

from collections.abc import Collection
from dataclasses import replace

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.questions import rules
from apps.questions.models import Answer, Comment, Question
from apps.questions.question_list import QuestionItem, QuestionList
from apps.sources.models import Table
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.questions.model import RaisedQuestion

_WORDING_FIELDS = ("text", "why", "default")


def number_new_questions(questions: QuestionList) -> None:
    """Stores and numbers new questions, and updates the wording of old ones, which is shown after they close."""
    table = questions.draft.table
    stored = list(table.questions.all())
    known = {question.key for question in stored}
    new = [raised for key, raised in questions.raised.items() if key not in known]
    Question.objects.bulk_create(
        Question(table=table, number=number, key=one.key, column=one.column or "", owner=one.owner, **_wording_of(one))
        for number, one in enumerate(new, len(stored) + 1)
    )
    reworded = [
        Question(pk=question.pk, **_wording_of(raised))
        for question in stored
        if (raised := questions.raised.get(question.key)) and _wording_of(raised) != _wording_of(question)
    ]
    Question.objects.bulk_update(reworded, _WORDING_FIELDS)


def raise_by_hand(table: Table, *, text: str, why: str, default: str, owner: str, actor: User) -> Question:
    number = table.questions.count() + 1
    question = Question(table=table, number=number, text=text, why=why, default=default, owner=owner, raised_by=actor)
    save_valid(question)
    _record("raised", question, actor, owner=owner)
    return question


def answer(
    draft: Draft,
    item: QuestionItem,
    *,
    option: str | None,
    note: str,
    subject: str | None,
    actor: User,
    editors: Collection[int],
) -> None:
    """Confirms what the map says or, given one of the question's options, applies that option to the map."""
    actor.require_in_person(to="answer a question")
    if reason := rules.why_cannot_answer(item, actor, editors):
        raise Forbidden(reason)
    if not item.subject or item.status == "withdrawn":
        raise Conflict(f"{item.id} no longer needs an answer.")
    if subject is not None and subject != item.subject:
        raise Conflict(f"What {item.id} asks about has changed since you opened it. Read it again.")
    note = note.strip()
    if item.question.raised_by_id and not note:
        raise Invalid(f"Write your answer to {item.id}.")
    if option is None and item.answer and (item.answer.answered_by, item.answer.note) == (actor, note):
        return  # a second click must not withdraw a submission
    given = Answer(question=item.question, kind=Answer.Kind.CONFIRMED, note=note, answered_by=actor)
    if option is None:
        given.resolution, given.stands_for = item.raised.current if item.raised else "", item.subject
    else:
        given.kind = Answer.Kind.CHOSE
        given.resolution, given.stands_for = _apply_option(draft, item, option, actor)
    save_valid(given)
    _record("answered", item.question, actor, option=option)


def withdraw(item: QuestionItem, *, actor: User) -> None:
    if not rules.may_withdraw(item, actor):
        raise Forbidden("Only the person who raised a question can withdraw it. Its owner can answer it.")
    if item.status != "open":
        raise Conflict(f"{item.id} is {item.status} already.")
    Answer.objects.create(
        question=item.question, kind=Answer.Kind.WITHDRAWN, stands_for=item.subject, answered_by=actor
    )
    _record("withdrawn", item.question, actor)


def refer(item: QuestionItem, *, actor: User) -> None:
    """Passes a question to the data owner. A step's decision or an analyst's earlier answer no longer settles it."""
    actor.require(Role.ANALYST, to="pass a question to the data owner")
    if not item.can_be_referred:
        raise Conflict(f"{item.id} is not the analyst's to pass on.")
    if not item.question.table.readers.filter(roles__contains=[Role.DATA_OWNER]).exists():
        raise Conflict("Nobody has the data owner role yet, of those who can open this table. Ask an admin.")
    Question.objects.filter(pk=item.question.pk).update(is_referred=True, assignee=None)
    _record("referred", item.question, actor)


def take_back(item: QuestionItem, *, actor: User) -> None:
    actor.require(Role.ANALYST, to="take a question back")
    if not item.can_be_taken_back:
        raise Conflict(f"{item.id} can be taken back only while the data owner has it and nobody has answered.")
    Question.objects.filter(pk=item.question.pk).update(is_referred=False, assignee=None)
    _record("taken_back", item.question, actor)


def assign(item: QuestionItem, person: User | None, *, actor: User, editors: Collection[int]) -> None:
    if not rules.may_assign(item, actor):
        raise Forbidden(f"An analyst or the question's owner decides who is asked {item.id}.")
    if person and (rules.why_cannot_answer(item, person, editors) or not item.question.table.readers.contains(person)):
        raise Invalid(f"{person} may not answer {item.id}. Choose someone else.")
    Question.objects.filter(pk=item.question.pk).update(assignee=person)
    _record("assigned", item.question, actor, to=person.username if person else None)


def comment(item: QuestionItem, text: str, *, actor: User) -> None:
    save_valid(Comment(question=item.question, text=text.strip(), author=actor))
    _record("discussed", item.question, actor)


def _apply_option(draft: Draft, item: QuestionItem, key: str, actor: User) -> tuple[str, str]:
    """Applies an option to the map. Returns its label, and the fingerprint of the question's subject afterwards."""
    option = next((one for one in (item.raised.options if item.raised else ()) if one.key == key), None)
    if option is None:
        raise Invalid(f"{item.id} does not offer that reading. Reload the page.")
    reason = f"{item.id}: {option.label}"
    # An analyst who settles their own question is doing a step's work, whichever page they do it on.
    is_edit = item.wording.owner == Role.ANALYST and actor.holds(Role.ANALYST)
    changed = mapping.revise(draft, option.apply(draft.source_map), summary=reason, author=actor, is_edit=is_edit)
    # The answer takes the place of the decisions that it overturned; the analyst need not make them again.
    overturned = [one for one in changed.undecided if (one.step, one.name) in draft.decisions]
    mapping.decide(changed, overturned, method=DecisionMethod.ANSWER, reason=reason, actor=actor, is_edit=is_edit)
    raised = QuestionList(changed).raised.get(item.question.key)
    # Choosing an option never unmasks a column. If the map still would (it may list the column twice), ask again.
    return option.label, "" if raised and raised.unmasks else replace(item, raised=raised).subject


def _wording_of(question: RaisedQuestion | Question) -> dict[str, str]:
    return {name: getattr(question, name) for name in _WORDING_FIELDS}


def _record(what: str, question: Question, actor: User, **details: str | None) -> None:
    audit.record(f"question.{what}", actor=actor, subject=question.table, question=str(question), **details)
