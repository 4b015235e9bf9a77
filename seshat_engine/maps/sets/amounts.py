"""The amount of a question: what a table offers, a typed formula, and the type that holds it exactly."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from seshat_engine.errors import InputError
from seshat_engine.maps import formulas, rules
from seshat_engine.maps.document import DROPPED, Column, DerivedColumn, Fact, SourceMap, Star, Term
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.rules.arithmetic import terms_in
from seshat_engine.maps.sets.drafts import TableDraft
from seshat_engine.maps.sets.paths import Reach
from seshat_engine.maps.sets.question import AskedAmount, MemberTable, ReachedColumn
from seshat_engine.maps.types import MAX_PRECISION, SilverType, parse_number
from seshat_engine.plurals import counted
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import ColumnProfile
from seshat_engine.profile.names import ColumnName

_WHOLE_DIGITS = 16
_QUOTIENT_PLACES = 6
_DISCOUNT = frozenset({"discount", "disc", "rabatt", "remise", "descuento", "desconto", "sconto", "korting", "скидка"})
_QUALIFIED = re.compile(r"\b([a-z]\w*)\.([a-z]\w*)")


@dataclass(frozen=True)
class OfferedAmount:
    table: str
    name: str
    formula: str
    fact: str


def offered_amounts(table_id: str, table: MemberTable) -> Iterator[OfferedAmount]:
    """Quantity times price, with and without a discount, and then each column that adds up. It needs the values."""
    names, rows = _typed_names(table), counted(table.profile.row_count or 0)
    numbers = [
        one for one in table.profile.columns if one.name not in table.masked and table.type_of(one.name).is_number
    ]
    summable = [one for one in numbers if one.role in ("money", "quantity")]
    quantities = [one for one in summable if one.role == "quantity" and not ColumnName(one.name).says(vocabulary.LEVEL)]
    prices = [one for one in numbers if ColumnName(one.name).says(vocabulary.PRICE)]
    if len(quantities) == len(prices) == 1 and [quantities[0].name] not in table.profile.keys:
        gross = f"{names[prices[0].name]} * {names[quantities[0].name]}"
        fact = f"Price times quantity, over {rows}."
        for share in filter(_is_discount_share, numbers):
            reason = f"{fact} The {share.name} is always between 0 and 1."
            yield OfferedAmount(table_id, "Net revenue", f"{gross} * (1 - {names[share.name]})", reason)
        yield OfferedAmount(table_id, "Gross revenue", gross, fact)
    for stats in sorted(summable, key=lambda one: one.role != "money"):
        if stats.sum is not None and not table.profile.repeated_amount(stats.name):
            name = names[stats.name]
            fact = f"It adds up to {stats.sum:,f} over {rows}."
            yield OfferedAmount(table_id, name.replace("_", " ").capitalize(), name, fact)


def parse_amount(formula: str, reach: Reach) -> AskedAmount:
    """A column of the table is written in snake_case, and one of a table that it reaches as `table.column`."""
    names = {table_id: _typed_names(table) for table_id, table in reach.tables.items()}
    ways: dict[str, list[ReachedColumn]] = {}
    for one in reach.columns:
        ways.setdefault(f"{one.table}__{names[one.table][one.column]}", []).append(one)
    ways |= {names[one.table][one.column]: [one] for one in reach.columns if not one.path}
    text = _QUALIFIED.sub(r"\1__\2", formula.lower())
    if unknown := [name for name in re.findall(r"\b[a-z]\w*", text) if name not in ways]:
        numbers = [names[one.table][one.column] for one in reach.columns if not one.path and _is_number(one, reach)]
        raise InputError(
            f"{reach.start} neither has nor reaches a column {unknown[0].replace('__', '.')}. "
            f"Its numbers are: {', '.join(numbers[:20]) or 'none'}. Write another table's as table.column."
        )
    term = formulas.parse(text, SourceMap(columns=[Column(source_name=name, rename_to=name) for name in ways]))
    inputs = {name: _checked_input(ways[name], reach) for name in rules.term_columns(term)}
    if not any(not one.path for one in inputs.values()):
        raise InputError(f"The amount needs at least one column of {reach.start} itself.")
    return AskedAmount(table=reach.start, formula=" ".join(formula.split()), term=term, inputs=inputs)


def exact_type(term: Term, type_of: Callable[[str], SilverType]) -> SilverType:
    """It has every decimal that sums and products give. A quotient may have endless ones, so that is rounded."""

    def places(part: Term) -> int:
        if part.column is not None:
            return type_of(part.column).scale
        if part.operator is None:
            return len((part.value or "").partition(".")[2])
        each = [places(operand) for operand in part.operands]
        return {"multiply": sum(each), "divide": each[0] + _QUOTIENT_PLACES}.get(part.operator, max(each))

    scale = min(places(term), MAX_PRECISION - _WHOLE_DIGITS)
    return SilverType("numeric", _WHOLE_DIGITS + scale, scale)


def raw_total_map(amount: AskedAmount, table: MemberTable) -> SourceMap | None:
    """A map with no filter, whose only measure is the amount. None if the amount needs a lookup."""
    if any(one.path for one in amount.inputs.values()):
        return None
    sources = {name: one.column for name, one in amount.inputs.items()}
    draft = TableDraft.of(table, is_fresh=False)
    draft.keep(sources.values(), "")
    as_read = {"fill_from": None, "gold_placement": DROPPED}
    kept = [draft.column(name).model_copy(update=as_read) for name in dict.fromkeys(sources.values())]
    kind = exact_type(amount.term, lambda name: table.type_of(sources[name]))
    name = unique_name("amount", {*draft.map.silver_names, *draft.map.source_names})
    total = DerivedColumn(name=name, type=str(kind), formula=with_columns(amount.term, sources))
    star = Star(fact=Fact(name="fct_amount", measures=[name]))
    return SourceMap(unpivot=draft.map.unpivot, columns=kept, derived_columns=[total], gold_star=star)


def with_columns(term: Term, names: dict[str, str]) -> Term:
    renamed = term.model_copy(deep=True)
    for part in terms_in(renamed):
        part.column = part.column and names[part.column]
    return renamed


def _typed_names(table: MemberTable) -> dict[str, str]:
    names: dict[str, str] = {}
    taken: set[str] = set()
    for stats in table.profile.columns:
        names[stats.name] = unique_name(snake_case(stats.name), taken)
        taken.add(names[stats.name])
    return names


def _is_number(reached: ReachedColumn, reach: Reach) -> bool:
    return reach.tables[reached.table].type_of(reached.column).is_number


def _checked_input(ways: list[ReachedColumn], reach: Reach) -> ReachedColumn:
    first, *others = ways
    if first.column in reach.tables[first.table].masked:
        raise InputError(f"{first.label} is masked as personal data until governance rules that it may be shown.")
    if not _is_number(first, reach):
        raise InputError(f"{first.label} is not read as a number. Change its type in step 4 of {first.table}.")
    if others:
        raise InputError(
            f"{first.table} is reached in more than one way, and a formula cannot say which. "
            f"Reject the relationships that you do not mean, or add the lookup in the map of {reach.start}."
        )
    return first


def _is_discount_share(stats: ColumnProfile) -> bool:
    if not (stats.values and ColumnName(stats.name).says(_DISCOUNT)) or stats.negative_rows or stats.blank_count:
        return False
    largest = parse_number(stats.values.maximum)
    return largest is not None and Decimal(0) < largest <= 1 and stats.role == "rate"
