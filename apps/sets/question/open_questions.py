"""The open questions of several tables. Rulings on an id that relationships link are gathered into one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.accounts.models import User
from apps.chain.pages.steps.ledger import Ledger
from apps.chain.pages.steps.lookup_lines import LookupLine
from apps.chain.services.maps import review_warning
from apps.questions.question_list import QuestionItem
from apps.questions.rules import why_cannot_answer
from apps.workflow.inbox import is_ready_to_ask
from apps.workflow.state import TableState
from seshat_engine.maps.questions.lookups import KEY as UNMATCHED
from seshat_engine.maps.steps.personal import HANDLINGS
from seshat_engine.relationships.model import Relationship

_ColumnId = tuple[str, str]  # a table's id and a source name
_RULING_OPTIONS = {"drop": "Drop it, and every rule that reads it", "hash": HANDLINGS["hash"]}


@dataclass(frozen=True)
class TableQuestion:
    state: TableState
    item: QuestionItem
    used_by: Sequence[str] = ()  # what other tables' lookups do with the column of a ruling

    @property
    def table_id(self) -> str:
        return self.state.table.pk

    @property
    def token(self) -> str:
        """Names the question, and what it asked when the page was drawn."""
        return f"{self.table_id}:{self.item.id}:{self.item.subject}"

    @property
    def options(self) -> dict[str, str]:
        return {one.key: one.label for one in (self.item.raised.options if self.item.raised else ())}

    @property
    def unmatched(self) -> LookupLine | None:
        """The counts behind a question on unmatched rows."""
        lines = Ledger(self.state).lookups if self.item.question.key.startswith(UNMATCHED) else []
        return next((one for one in lines if one.effect and UNMATCHED + one.lookup.id == self.item.question.key), None)

    @property
    def warning(self) -> str:
        return review_warning(self.state)


@dataclass(frozen=True)
class GatheredQuestion:
    members: list[TableQuestion]

    @property
    def first(self) -> TableQuestion:
        return self.members[0]

    @property
    def anchor(self) -> str:
        return f"{self.first.table_id}-{self.first.item.id}"

    @property
    def options(self) -> dict[str, str]:
        """Those that every one of its tables offers."""
        if len(self.members) == 1:
            return self.first.options
        return {key: text for key, text in _RULING_OPTIONS.items() if all(key in one.options for one in self.members)}

    @property
    def unmasks(self) -> bool:
        return any(one.item.raised and one.item.raised.unmasks for one in self.members)

    @cached_property
    def answerers(self) -> list[User]:
        readers = [set(one.state.table.readers) for one in self.members]
        return sorted((one for one in set.intersection(*readers) if not self.why_cannot_answer(one)), key=str)

    def why_cannot_answer(self, person: User) -> str:
        for one in self.members:
            if reason := why_cannot_answer(one.item, person, one.state.rounds.editor_ids):
                return f"{one.table_id}: {reason}" if len(self.members) > 1 else reason
        return ""


def gather(states: Mapping[str, TableState], relationships: Sequence[Relationship]) -> list[GatheredQuestion]:
    """It leaves out those that deciding a step answers, and those that the analyst may still change in every table."""
    ids, groups, ready = _linked_columns(relationships), dict[object, list[TableQuestion]](), set()
    for state in states.values():
        undecided = {(one.step, one.name) for one in state.draft.undecided}
        for item in (one for one in state.questions.open_items if not one.is_settled_in_a_step):
            column = (state.table.pk, item.question.column)
            key = ids.get(column, column) if item.is_ruling and not item.sent_back else item.question
            uses = list(_uses(state, item, states)) if item.is_ruling else []
            groups.setdefault(key, []).append(TableQuestion(state, item, uses))
            if is_ready_to_ask(item, undecided):
                ready.add(key)
    return [GatheredQuestion(members) for key, members in groups.items() if key in ready]


def _uses(state: TableState, ruling: QuestionItem, states: Mapping[str, TableState]) -> Iterator[str]:
    column = state.draft.source_map.column(ruling.question.column)
    name = column and column.silver_name
    for table_id, other in states.items():
        source_map = other.draft.source_map
        for lookup in (one for one in source_map.lookups if one.table == state.table.pk):
            if name in lookup.match.values():
                yield f"{table_id} matches on it."
            if any(one.take == name for one in source_map.taken_through(lookup.id)):
                yield f"{table_id} takes it into its own rows."


def _linked_columns(relationships: Iterable[Relationship]) -> dict[_ColumnId, frozenset[_ColumnId]]:
    """For each column, all that hold the same id."""
    linked: dict[_ColumnId, frozenset[_ColumnId]] = {}
    for one in relationships:
        for ours, theirs in zip(one.child.columns, one.parent.columns, strict=True):
            pair = [(one.child.table, ours), (one.parent.table, theirs)]
            merged = frozenset(pair).union(*(linked.get(column, ()) for column in pair))
            linked |= dict.fromkeys(merged, merged)
    return linked
