"""Writes the maps that answer a question. Writing it a second time changes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from seshat_engine.maps import origins, rules
from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Allocation, DerivedColumn, SourceMap
from seshat_engine.maps.naming import bare, entity_of, snake_case, unique_name
from seshat_engine.maps.sets.amounts import exact_type, with_columns
from seshat_engine.maps.sets.breakdowns import add_breakdown
from seshat_engine.maps.sets.drafts import TableDraft, gold_names_besides
from seshat_engine.maps.sets.joining import PathJoiner, SilverEntry, follow_hashes
from seshat_engine.maps.sets.matching import avoid_name, make_alike
from seshat_engine.maps.sets.question import AskedQuestion, MemberTable
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import spreading
from seshat_engine.maps.types import TEXT, SilverType, parse_type
from seshat_engine.profile import vocabulary
from seshat_engine.profile.names import ColumnName
from seshat_engine.record import Record
from seshat_engine.relationships.model import Relationship


class AnswerColumns(Record):
    """Silver names in the fact."""

    amount: str
    date: str | None
    breakdowns: list[str]

    @property
    def names(self) -> list[str]:
        return [self.amount, *filter(None, [self.date]), *self.breakdowns]


@dataclass(frozen=True)
class WrittenMaps:
    maps: dict[str, SourceMap]  # in the order of the question's tables
    columns: AnswerColumns
    to_change: list[str]  # what only a person may, because somebody has decided otherwise


def write_maps(
    question: AskedQuestion,
    tables: Mapping[str, MemberTable],
    *,
    fresh: Collection[str],
    relationships: Sequence[Relationship] = (),
    taken_names: Collection[str] = (),
    calendar: str | None = None,
) -> WrittenMaps:
    """The `fresh` tables' maps are written anew, and the others only added to.

    `taken_names` are the gold names of tables that the question does not need. `calendar` is that of the set.
    """
    drafts = {name: TableDraft.of(tables[name], is_fresh=name in fresh) for name in question.tables}
    fact, needed = drafts[question.fact], _needed_columns(question)
    for draft in drafts.values():
        follow_hashes(draft.map, {name: one.map for name, one in drafts.items()})
        draft.keep(needed[draft.id], f"The question on {question.name} needs it.")
    to_change = _prepare_lookups(question, drafts, needed)
    for draft in (one for one in drafts.values() if one.is_fresh and one is not fact):
        draft.become_a_dimension(gold_names_besides(draft, drafts, taken_names))
    taken = gold_names_besides(fact, drafts, taken_names)
    references = [name for one in relationships if one.child.table == fact.id for name in one.child.columns]
    fact.become_a_fact(needed[fact.id], references, taken)

    joiner = PathJoiner(drafts)
    date = _add_date(joiner, fact, question, taken, calendar)
    breakdowns = [add_breakdown(joiner, fact, one, taken) for one in question.breakdowns]
    columns = AnswerColumns(amount=_add_amount(joiner, fact, question), date=date, breakdowns=breakdowns)
    for draft in drafts.values():
        if draft.is_fresh:
            draft.map.defaults.deviations = []
            record_deviations(draft.profile, None, draft.map)
        elif draft.map != tables[draft.id].source_map:
            record_deviations(draft.profile, tables[draft.id].source_map, draft.map)
    return WrittenMaps({name: draft.map for name, draft in drafts.items()}, columns, to_change)


def _needed_columns(question: AskedQuestion) -> dict[str, list[str]]:
    needed: dict[str, list[str]] = {table: [] for table in question.tables}
    for hop in question.relationships:
        needed[hop.child.table] += hop.child.columns
        needed[hop.parent.table] += _key_of(hop)
    for column in question.columns:
        needed[column.table].append(column.column)
    return needed


def _key_of(hop: Relationship) -> list[str]:
    return [*hop.parent.columns, *filter(None, [hop.as_of])]


def _prepare_lookups(
    question: AskedQuestion, drafts: Mapping[str, TableDraft], needed: Mapping[str, list[str]]
) -> list[str]:
    """Settles keys, types and names before any lookup is written, since lookups copy them."""
    fact, to_change = drafts[question.fact], list[str]()
    for hop in {hop.parent.table: hop for hop in reversed(question.relationships)}.values():
        if (parent := drafts[hop.parent.table]).is_fresh:
            parent.keep_only(needed[parent.id], _key_of(hop))
    for hop in question.relationships:
        child, parent = drafts[hop.child.table], drafts[hop.parent.table]
        to_change += make_alike(hop, child, parent)
        for ours, theirs in zip(hop.child.columns, hop.parent.columns, strict=True):
            is_alike = child.column(ours).silver_name == parent.column(theirs).silver_name
            if not is_alike:
                avoid_name(parent, theirs, fact, _role_of(parent.id, question))
    for breakdown in (one for one in question.breakdowns if one.path):
        avoid_name(drafts[breakdown.table], breakdown.column, fact, _role_of(breakdown.table, question))
    return to_change


def _role_of(table: str, question: AskedQuestion) -> str:
    """What the columns that refer to the table call it, such as `product`. If they disagree, its id."""
    ends = (hop.child for hop in question.relationships if hop.parent.table == table)
    roles = {entity_of(snake_case(name)) for end in ends for name in end.columns}
    return roles.pop() if len(roles) == 1 else table


def _add_date(
    joiner: PathJoiner, fact: TableDraft, question: AskedQuestion, taken: Collection[str], calendar: str | None
) -> str | None:
    if question.date is None:
        return None
    date, feeding = joiner.reach(fact, question.date.path, question.date.column), layout.calendar_column(fact.map)
    joiner.as_of = date.name_in_rules
    if fact.is_fresh and feeding:
        fact.move(feeding.silver_name, DEGENERATE)
    if fact.map.gold_star.date_dimension is None and (fact.is_fresh or _place_of(fact, date) == DROPPED):
        fact.move(date.silver_name, layout.CALENDAR, taken=taken)
        if calendar and (own := fact.map.gold_star.date_dimension):
            layout.rename_table(fact.map, bare(own.name), bare(calendar))
    elif _place_of(fact, date) == DROPPED:
        fact.move(date.silver_name, DEGENERATE)
    return date.silver_name


def _add_amount(joiner: PathJoiner, fact: TableDraft, question: AskedQuestion) -> str:
    inputs = {name: joiner.reach(fact, one.path, one.column) for name, one in question.inputs.items()}
    term, name = question.amount.term, snake_case(question.name)
    if term.column is not None:
        amount = inputs[term.column]
    else:
        kind = exact_type(term, lambda name: _type_of(inputs[name]))
        formula = with_columns(term, {name: one.name_in_rules for name, one in inputs.items()})
        whole = f"{name}_whole" if question.spread_path else name
        read = list(dict.fromkeys(rules.term_columns(formula)))
        amount = _derive(fact, DerivedColumn(name=whole, type=str(kind), formula=formula, inputs=read))
    if question.spread_path:
        amount = _spread(joiner, fact, question.spread_path, amount, name)
    if _place_of(fact, amount) != MEASURE:
        stats = [joiner.drafts[one.table].profile.by_name[one.column] for one in question.inputs.values()]
        is_money = any(one.role == "money" or ColumnName(one.name).says(vocabulary.PRICE) for one in stats)
        fact.move(amount.silver_name, MEASURE, is_money=is_money)
    return amount.silver_name


def _spread(
    joiner: PathJoiner, fact: TableDraft, path: Sequence[Relationship], amount: SilverEntry, name: str
) -> DerivedColumn:
    per = [joiner.reach(fact, path[:-1], column).name_in_rules for column in path[-1].child.columns]
    if shares := spreading.shares_of(fact.map, amount.name_in_rules):
        return shares[0]
    allocation = Allocation(amount=amount.name_in_rules, per=per, by=spreading.weight_for(fact.profile, fact.map))
    kind = amount.silver_type if _type_of(amount).scale >= 2 else "numeric(21,2)"
    return _derive(fact, DerivedColumn(name=f"{name}_share", type=kind, allocate=allocation))


def _derive(fact: TableDraft, derived: DerivedColumn) -> DerivedColumn:
    """The map's column with this rule, which is added if there is none."""
    if known := next((one for one in fact.map.derivations if one.what_runs == derived.what_runs), None):
        return known
    derived.name = unique_name(derived.name, {*fact.map.taken_silver_names, *fact.map.source_names})
    origins.set_origin(fact.map, derived)
    derived.rule = rules.derived_rule(derived).note
    fact.map.derived_columns.append(derived)
    return derived


def _place_of(table: TableDraft, column: SilverEntry) -> str:
    return layout.places(table.map)[column.silver_name]


def _type_of(column: SilverEntry) -> SilverType:
    return parse_type(column.silver_type) or TEXT
