"""Writes to a table's questions. The caller holds the table's lock."""

from collections.abc import Collection

from apps.accounts.models import User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.mapping import services as mapping
from apps.mapping.draft import Draft
from apps.questions.memo import Item, Memo
from apps.questions.models import Answer, Question


def number_new_questions(memo: Memo) -> None:
    known = list(memo.draft.table.questions.values_list("key", flat=True))
    new = [ask for key, ask in memo.asks.items() if key not in known]
    Question.objects.bulk_create(
        Question(
            table=memo.draft.table,
            number=number,
            key=ask.key,
            text=ask.text,
            why=ask.why,
            default=ask.default,
            column=ask.column or "",
            owner=ask.owner,
        )
        for number, ask in enumerate(new, len(known) + 1)
    )


def check_may_answer(item: Item, actor: User, editor_ids: Collection[int]) -> None:
    actor.require_in_person(to="answer a question")
    actor.require(item.owner, to=f"answer {item.id}")
    if item.ask and item.ask.is_ruling and actor.pk in editor_ids:
        raise Forbidden("You have edited this map, so someone else in governance must rule on its personal data.")


def answer(
    memo: Memo, item: Item, *, option: str | None, note: str, subject: str | None, actor: User, editors: Collection[int]
) -> None:
    """Confirms what the map says or, given one of the question's options, changes the map to that reading."""
    check_may_answer(item, actor, editors)
    if item.status in ("closed", "withdrawn"):
        raise Conflict(f"{item.id} no longer needs an answer.")
    if subject is not None and subject != item.subject:
        raise Conflict(f"What {item.id} asks about has changed since you opened it. Read it again.")
    if item.question.raised_by_id and not note.strip():
        raise Invalid(f"Write your answer to {item.id}.")
    given = Answer(question=item.question, kind=Answer.Kind.CONFIRMED, note=note.strip(), answered_by=actor)
    if option is None:
        given.resolution, given.stands_for = item.ask.current if item.ask else "", item.subject
    else:
        given.kind = Answer.Kind.CHOSE
        given.resolution, given.stands_for = _apply(memo.draft, item, option, actor)
    save_valid(given)
    audit.record("question.answered", actor=actor, subject=memo.draft.table, question=item.id, option=option)


def _apply(draft: Draft, item: Item, key: str, actor: User) -> tuple[str, str]:
    """Returns the reading's words, and the question's fingerprint afterwards (empty if it has gone)."""
    option = next((one for one in (item.ask.options if item.ask else ()) if one.key == key), None)
    if option is None:
        raise Invalid(f"{item.id} does not offer that reading. Reload the page.")
    reason = f"{item.id}: {option.label}"
    changed = mapping.revise(draft, option.apply(draft.source_map), summary=reason, author=actor, is_edit=False)
    # The answer takes the place of the decisions that it overturned; the analyst need not make them again.
    overturned = [one for one in changed.undecided if (one.step, one.name) in draft.decisions]
    mapping.decide(changed, overturned, reason=reason, actor=actor, is_edit=False)
    ask = Memo(changed).asks.get(item.question.key)
    return option.label, ask.fingerprint if ask else ""
