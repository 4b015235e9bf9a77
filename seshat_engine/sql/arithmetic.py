"""A formula as one exact fraction. PostgreSQL rounds every division, and the map rounds only once."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from seshat_engine.maps import rules
from seshat_engine.maps.types import Operator
from seshat_engine.sql.dialects import Function, SqlDialect
from seshat_engine.sql.quoting import constant

_QUOTIENT = Function(
    "quotient",
    "Cut off one place past the last that is kept, so that rounding it is the same as rounding the exact result.",
    "numeric",
    "div(dividend * ('1e' || places + 1)::numeric, divisor) * ('1e-' || places + 1)::numeric",
    ("dividend numeric", "divisor numeric", "places integer"),
)


@dataclass(frozen=True)
class Fraction:
    above: str
    below: str | None = None

    def value(self, dialect: SqlDialect, scale: int) -> str:
        return self.above if self.below is None else dialect.call(_QUOTIENT, self.above, self.below, str(scale))

    @property
    def is_whole(self) -> str:
        return f"mod({self.above}, {self.below or 1}) = 0"


def fraction(term: rules.Operand, value_of: Callable[[rules.Rule], str]) -> Fraction:
    if isinstance(term, Decimal):
        return Fraction(constant(term) + ("" if "." in constant(term) else "::numeric"))
    if isinstance(term, rules.Operation):
        operands = (fraction(operand, value_of) for operand in term.operands)
        return reduce(lambda left, right: _applied(term.operator, left, right), operands)
    return Fraction(value_of(term) + ("::numeric" if term.type.is_integer else ""))


def _applied(operator: Operator, left: Fraction, right: Fraction) -> Fraction:
    if operator == "divide":
        return Fraction(_times(left.above, right.below), _times(f"nullif({right.above}, 0)", left.below))
    below = _times(left.below, right.below) if left.below else right.below
    if operator == "multiply":
        return Fraction(_times(left.above, right.above), below)
    sign = {"add": "+", "subtract": "-"}[operator]
    return Fraction(f"({_times(left.above, right.below)} {sign} {_times(right.above, left.below)})", below)


def _times(left: str, right: str | None) -> str:
    return f"{left} * {right}" if right else left
