"""Runs each change to a table's questions inside `edit_table`."""

from apps.accounts.models import User
from apps.core.errors import Conflict, Invalid
from apps.questions import services as questions
from apps.questions.models import Question
from apps.questions.question_list import QuestionItem
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState


def answer(
    table_id: str,
    question_id: str,
    *,
    option: str | None = None,
    note: str = "",
    subject: str | None,
    measured_on: str | None = None,
    actor: User,
) -> None:
    """`measured_on` is the key of the dry run beside which the person saw the options' totals."""
    with edit_table(table_id) as state:
        item, editors = _item(state, question_id), state.rounds.editor_ids
        if option and measured_on and measured_on != state.dry_run_key:
            raise Conflict("The map or its data has changed since you opened this page. Read the totals again.")
        questions.answer(state.draft, item, option=option, note=note, subject=subject, actor=actor, editors=editors)


def send_back(table_id: str, question_id: str, *, reason: str, subject: str | None, actor: User) -> None:
    with edit_table(table_id) as state:
        item, editors = _item(state, question_id), state.rounds.editor_ids
        questions.send_back(item, reason=reason, subject=subject, actor=actor, editors=editors)


def ask_again(table_id: str, question_id: str, *, reply: str, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.ask_again(_item(state, question_id), reply=reply, actor=actor)


def raise_by_hand(table_id: str, *, text: str, why: str, default: str = "", owner: str, actor: User) -> Question:
    with edit_table(table_id) as state:
        return questions.raise_by_hand(state.draft.table, text=text, why=why, default=default, owner=owner, actor=actor)


def withdraw(table_id: str, question_id: str, *, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.withdraw(_item(state, question_id), actor=actor)


def refer(table_id: str, question_id: str, *, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.refer(_item(state, question_id), actor=actor)


def take_back(table_id: str, question_id: str, *, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.take_back(_item(state, question_id), actor=actor)


def assign(table_id: str, question_id: str, person: User | None, *, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.assign(_item(state, question_id), person, actor=actor, editors=state.rounds.editor_ids)


def comment(table_id: str, question_id: str, text: str, *, actor: User) -> None:
    with edit_table(table_id) as state:
        questions.comment(_item(state, question_id), text, actor=actor)


def _item(state: TableState, question_id: str) -> QuestionItem:
    if item := state.questions.find(question_id):
        return item
    raise Invalid(f"{state.table} has no question {question_id!r}.")
