from apps.accounts.models import User
from apps.core.errors import Invalid
from apps.questions import services as questions
from apps.workbench.actions.turn import turn_on


def answer(
    table_id: str, question_id: str, *, option: str | None = None, note: str = "", subject: str | None, actor: User
) -> None:
    with turn_on(table_id) as state:
        item = state.memo.find(question_id)
        if item is None:
            raise Invalid(f"{table_id} has no question {question_id!r}.")
        editors = state.rounds.editor_ids
        questions.answer(state.memo, item, option=option, note=note, subject=subject, actor=actor, editors=editors)
