"""The terms of a formula, which derived columns and filled columns share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, TypeAlias

from seshat_engine.maps.document import Term
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.scope import Unrunnable, require_known_keys
from seshat_engine.maps.types import Operator, parse_number

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


Operand: TypeAlias = "Rule | Decimal | Operation"

_MAX_TERMS = 50


@dataclass(frozen=True)
class Operation(PlannedRule):
    operator: Operator
    operands: tuple[Operand, ...]  # two or more, taken from the left


def term_columns(term: Term | None) -> list[str]:
    return [part.column for part in terms_in(term) if part.column is not None]


def describe_term(term: Term, style: Style = PLAIN) -> str:
    if term.operator is None:
        return style.name(term.column or term.value or "")
    parts = (f"({describe_term(one, style)})" if one.operator else describe_term(one, style) for one in term.operands)
    signs = {"add": "+", "subtract": "-", "multiply": style.times, "divide": "/"}
    return f" {signs[term.operator]} ".join(parts)


def resolve_term(term: Term, value_of: Callable[[str], "Rule"]) -> Operand:
    """Resolves a formula. `value_of` gives a column's rule at the stage of cleaning that the formula should read."""

    def resolve(part: Term) -> Operand:
        require_known_keys(part)
        given = sum(one is not None for one in (part.column, part.value, part.operator))
        if given != 1 or not (len(part.operands) >= 2 if part.operator else not part.operands):
            raise Unrunnable("make each term a column, a value, or an operator with two or more operands")
        if part.operator:
            return Operation(part.operator, tuple(map(resolve, part.operands)))
        if part.column is not None:
            return value_of(part.column)
        if (number := parse_number(part.value)) is None:
            raise Unrunnable("one of its values is not a number. Write it plainly, such as 0.14")
        return number

    if len(list(terms_in(term))) > _MAX_TERMS:
        raise Unrunnable(f"it has more than {_MAX_TERMS} terms. Shorten it")
    return resolve(term)


def terms_in(term: Term | None) -> Iterator[Term]:
    """The term and all those inside it."""
    if term is not None:
        yield term
        for operand in term.operands:
            yield from terms_in(operand)
