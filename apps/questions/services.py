"""Writes to a table's questions. The caller holds the table's lock."""

from collections.abc import Collection, Sequence

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.mapping.models import Revision
from apps.questions import rules
from apps.questions.models import Answer, CarriedAnswer, Comment, Question
from apps.questions.question_list import QuestionItem, QuestionList
from apps.sources.models import Table
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.questions import renamed_key
from seshat_engine.maps.questions.model import RaisedQuestion
from seshat_engine.maps.renaming import Names, reversed_names
from seshat_engine.markup.escaping import without_passwords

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


def rename_questions(table: Table, names: Names) -> None:
    """The questions on renamed columns keep their numbers. Those that the new names had raised are closed for good."""
    stored = list(table.questions.exclude(key=""))
    moving = {one.pk: key for one in stored if (key := renamed_key(one.key, names)) != one.key}
    arrivals = reversed_names(names)
    for one in stored:
        if one.pk not in moving and renamed_key(one.key, arrivals) != one.key:
            Question.objects.filter(pk=one.pk).update(key=f"renamed:{one.number}", chosen_over=None)
    for one in stored:
        if one.pk in moving or one.column in names:
            column = names.get(one.column, one.column)
            Question.objects.filter(pk=one.pk).update(key=moving.get(one.pk, one.key), column=column)


def carry_answers(standing: Sequence[QuestionItem], draft: Draft) -> int:
    """Makes these questions' last words stand for the draft, whose revision renames. Returns how many moved."""
    after, carried = QuestionList(draft), []
    questions = draft.table.questions.in_bulk()
    for item in standing:
        question, word = questions[item.question.pk], item.last_word
        subject = after.unanswered(question).subject
        if word and subject and (subject != item.subject or question.key != item.question.key):
            carried.append(CarriedAnswer(answer=word, revision=draft.revision, stands_for=subject))
    return len(CarriedAnswer.objects.bulk_create(carried))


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
    _check_may_answer(item, subject, actor, editors)
    note = note.strip()
    if item.question.raised_by_id and not note:
        raise Invalid(f"Write your answer to {item.id}.")
    standing = None if item.is_not_carried_out else item.answer
    if option is None and standing and (standing.answered_by, standing.note) == (actor, note):
        return  # a second click must not withdraw a submission
    _remember_map(item, draft.revision if option else None)
    given = Answer(question=item.question, kind=Answer.Kind.CONFIRMED, note=note, answered_by=actor)
    if option is None:
        given.resolution, given.stands_for = item.raised.current if item.raised else "", item.subject
    else:
        given.kind = Answer.Kind.CHOSE
        given.resolution, given.stands_for = _apply_option(draft, item, option, actor)
    save_valid(given)
    _record("answered", item.question, actor, option=option)


def send_back(item: QuestionItem, *, reason: str, subject: str | None, actor: User, editors: Collection[int]) -> None:
    """Disagrees with every reading. The question stays open, and waits for an analyst to change the map or reply."""
    _check_may_answer(item, subject, actor, editors)
    if not (reason := reason.strip()):
        raise Invalid(f"Say why you are sending {item.id} back, so that the analyst knows what to change.")
    if item.sent_back and (item.sent_back.answered_by, item.sent_back.note) == (actor, reason):
        return
    _remember_map(item, None)
    _leave_open(item, Answer.Kind.SENT_BACK, reason, actor)
    _record("sent_back", item.question, actor, reason=without_passwords(reason))


def ask_again(item: QuestionItem, *, reply: str, actor: User) -> None:
    """Returns a question that was sent back to its owner, with the map as it is."""
    actor.require(Role.ANALYST, to="ask a question again")
    if not item.sent_back:
        raise Conflict(f"{item.id} is not waiting for an analyst.")
    if not (reply := reply.strip()):
        raise Invalid(f"Write your reply to {item.sent_back.answered_by}.")
    _leave_open(item, Answer.Kind.REPLIED, reply, actor)
    _record("asked_again", item.question, actor, reason=without_passwords(reply))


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


def _check_may_answer(item: QuestionItem, subject: str | None, actor: User, editors: Collection[int]) -> None:
    actor.require_in_person(to="answer a question")
    if reason := rules.why_cannot_answer(item, actor, editors):
        raise Forbidden(reason)
    if not item.is_answerable:
        raise Conflict(f"{item.id} no longer needs an answer.")
    if subject is not None and subject != item.subject:
        raise Conflict(f"What {item.id} asks about has changed since you opened it. Read it again.")


def _leave_open(item: QuestionItem, kind: Answer.Kind, note: str, actor: User) -> None:
    save_valid(Answer(question=item.question, kind=kind, note=note, stands_for=item.subject, answered_by=actor))


def _remember_map(item: QuestionItem, replaced: Revision | None) -> None:
    """Keeps the map from before the first of a run of choices. The run ends when someone else changes the rules."""
    question = item.question
    if not (question.chosen_over_id and (item.last_word or item.is_held_over)):
        question.chosen_over = replaced
        question.save(update_fields=["chosen_over"])


def _apply_option(draft: Draft, item: QuestionItem, key: str, actor: User) -> tuple[str, str]:
    """Applies an option to the map. Returns its label, and the fingerprint of the question's subject afterwards."""
    option = next((one for one in (item.raised.options if item.raised else ()) if one.key == key), None)
    if option is None:
        raise Invalid(f"{item.id} does not offer that reading. Reload the page.")
    reason = f"{item.id}: {option.label}"
    # An analyst who settles their own question is doing a step's work, whichever page they do it on.
    is_edit = item.wording.owner == Role.ANALYST and actor.holds(Role.ANALYST)
    changed = mapping.revise(draft, option.apply(draft.source_map), summary=reason, author=actor, is_edit=is_edit)
    before, after = QuestionList(draft), QuestionList(changed)
    # The answer takes the place of the decisions that it overturned, but not where that would answer another question.
    for_analyst = _settling_changed_questions(before, after, besides=item.question.key)
    overturned = [one for one in changed.undecided if (one.step, one.name) in draft.decisions.keys() - for_analyst]
    mapping.decide(changed, overturned, method=DecisionMethod.ANSWER, reason=reason, actor=actor, is_edit=is_edit)
    return option.label, after.subject_after_choice(item.question, option.label)


def _settling_changed_questions(before: QuestionList, after: QuestionList, *, besides: str) -> set[tuple[int, str]]:
    """The steps' subjects that settle a question which is new, or which asks something else than it did."""
    asked = {key: one.subject_in(before.draft.source_map) for key, one in before.raised.items()}
    return {
        one.settled_by
        for key, one in after.raised.items()
        if one.settled_by and key != besides and asked.get(key) != one.subject_in(after.draft.source_map)
    }


def _wording_of(question: RaisedQuestion | Question) -> dict[str, str]:
    return {name: getattr(question, name) for name in _WORDING_FIELDS}


def _record(what: str, question: Question, actor: User, **details: str | None) -> None:
    audit.record(f"question.{what}", actor=actor, subject=question.table, question=str(question), **details)
