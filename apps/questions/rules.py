"""Who may do what with a question. Pages ask these before they draw a button, and services before they write."""

from collections.abc import Collection

from apps.accounts.models import Role, User
from apps.questions.question_list import QuestionItem


def why_cannot_answer(item: QuestionItem, person: User, editor_ids: Collection[int]) -> str:
    """Why this person may not answer, or "". Naming an assignee does not shut out the rest of the role."""
    if item.is_ruling and person.pk in editor_ids:
        return "You have edited this map, so someone else in governance must rule on its personal data."
    if not person.holds(item.owner):
        return f"You need the {item.owner_name} role to answer {item.id}."
    return ""


def may_assign(item: QuestionItem, person: User) -> bool:
    return person.holds(Role.ANALYST, Role.ADMIN, item.owner) or person.pk == item.question.raised_by_id


def may_withdraw(item: QuestionItem, person: User) -> bool:
    """Only the person who raised a question may withdraw it. Others have to answer it."""
    return person.pk == item.question.raised_by_id
