"""Asking a set a question, accepting a table's one page, and answering for several tables at once."""

from collections.abc import Collection, Mapping

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.set_members import raw_tables
from apps.core.errors import Conflict
from apps.mapping import services as mapping
from apps.questions import services as questions
from apps.sets.models import RelationshipVerdict
from apps.sets.question.models import SetQuestion
from apps.sets.question.one_page import OnePage
from apps.sets.question.proposal import QuestionProposal, SetTables
from apps.sets.services import relationships
from apps.sets.services.editing import edit_set
from apps.workflow.editing import edit_table, edit_tables
from apps.workflow.state import state_of
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.sets.question import AskedQuestion
from seshat_engine.maps.star.layout import gold_names


def ask(set_id: int, asked: AskedQuestion, *, seen: str, replacing: int | None = None, actor: User) -> SetQuestion:
    """Writes the maps of the proposal whose fingerprint is `seen`, and confirms the relationships that they follow."""
    actor.require(Role.ANALYST, to="ask a set a question")
    with edit_set(set_id) as table_set:
        question = table_set.questions.filter(pk=replacing).first() if replacing else None
        if replacing and question is None:
            raise Conflict("That question has been removed. Ask it anew.")
        with edit_tables({*asked.tables, *(question.table_ids if question else ())}):
            proposal = QuestionProposal(SetTables(table_set), asked, question)
            if not proposal.tables.with_rows.keys() >= set(asked.tables) or proposal.fingerprint != seen:
                raise Conflict("The tables have changed since you opened this page. Read what is proposed again.")
            question = _save(proposal, actor)
            if followed := [one.pk for one in proposal.followed if one.verdict == RelationshipVerdict.PROPOSED]:
                relationships.confirm(set_id, followed, actor=actor)
            audit.record("set.question_asked", actor=actor, subject=table_set, set=table_set.name, tables=asked.tables)
    _release_gold_names(proposal)
    return question


def remove(set_id: int, question_id: int, *, actor: User) -> None:
    """The maps stay as they are."""
    actor.require(Role.ANALYST, to="remove a set's question")
    with edit_set(set_id) as table_set:
        if question := table_set.questions.filter(pk=question_id).first():
            with edit_tables(question.table_ids, even_if_archived=True):  # their inbox items lead to the set's page
                question.delete()
                audit.record("set.question_removed", actor=actor, subject=table_set, set=table_set.name)


def accept_page(table_id: str, *, ticked: Collection[str], seen: str, actor: User) -> None:
    """Accepts the recommendations in bulk, and each judgment call that the page showed and that was agreed to."""
    actor.require(Role.ANALYST, to="change a map")
    with edit_table(table_id) as state:
        page = OnePage(state)
        if page.fingerprint != seen:
            raise Conflict("The map or its dry run has changed since you opened this page. Read it again.")
        agreed = [one.subject for one in page.calls if one.is_in_the_click or (one.statement and one.key in ticked)]
        for subjects, method in ((page.recommended, DecisionMethod.BULK), (agreed, DecisionMethod.CHOSEN)):
            mapping.decide(state.draft, subjects, method=method, reason="", actor=actor)


def answer_together(
    subjects: Mapping[tuple[str, str], str], *, option: str | None, is_sent_back: bool, note: str, actor: User
) -> None:
    """Gives one answer to questions of several tables, or to none of them. `subjects` are by table and question id."""
    with edit_tables({table_id for table_id, _ in subjects}):
        for (table_id, question_id), subject in subjects.items():
            state = state_of(table_id)  # anew, since an option may have changed this map
            item, editors = state.questions.find(question_id), state.rounds.editor_ids
            if item is None:
                raise Conflict(f"{table_id} has no question {question_id}. Reload the page.")
            if is_sent_back:
                questions.send_back(item, reason=note, subject=subject, actor=actor, editors=editors)
            else:
                questions.answer(
                    state.draft, item, option=option, note=note, subject=subject, actor=actor, editors=editors
                )


def _save(proposal: QuestionProposal, actor: User) -> SetQuestion:
    asked, states, written = proposal.asked, proposal.tables.states, {}
    summary = f"Written for the question “{asked.title}”."
    for pk, source_map in proposal.written.maps.items():
        checked = SourceMap.from_plain(source_map.to_plain())
        written[pk] = mapping.revise(states[pk].draft, checked, summary=summary, author=actor).revision.fingerprint
    for pk in sorted(proposal.fresh - written.keys()):
        draft, summary = states[pk].draft, "Recommended again: the set's question does not need this table."
        again = mapping.revise(draft, mapping.recommended_map(draft.run), summary=summary, author=None)
        written[pk] = again.revision.fingerprint
    question = SetQuestion(
        pk=proposal.replacing.pk if proposal.replacing else None,
        table_set=proposal.tables.table_set,
        asked_json=asked.model_dump_json(),
        columns_json=proposal.written.columns.model_dump_json(),
        table_ids=asked.tables,
        written={pk: written[pk] for pk in proposal.fresh},
        asked_by=actor,
    )
    question.save()
    return question


def _release_gold_names(proposal: QuestionProposal) -> None:
    """A raw table whose recommended map has a name that is now in use is recommended another."""
    in_use = {name for source_map in proposal.written.maps.values() for name in gold_names(source_map)}
    for other in proposal.raw:
        if other.is_profiled and not in_use.isdisjoint(other.draft.revision.gold_names):
            with edit_table(other.table.pk) as state:
                if raw_tables().contains(state.table):
                    summary = "Recommended again: another table of the set builds one of its gold tables."
                    mapping.revise(state.draft, mapping.recommended_map(state.draft.run), summary=summary, author=None)
