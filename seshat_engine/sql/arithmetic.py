"""A formula as one exact fraction. PostgreSQL rounds every division, and the map rounds only once."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from seshat_engine.maps import rules
from seshat_engine.maps.types import Operator
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import constant

_QUOTIENT = SqlFunction(
    "quotient",
    "Cut off one place past the last that is kept, so that rounding it is the same as rounding the exact result.",
    "numeric",
    "div(dividend * ('1e' || places + 1)::numeric, divisor) * ('1e-' || places + 1)::numeric",
    ("dividend numeric", "divisor numeric", "places integer"),
)


@dataclass(frozen=True)
class Fraction:
    top: str
    bottom: str | None = None

    def value(self, dialect: SqlDialect, scale: int) -> str:
        return self.top if self.bottom is None else dialect.call(_QUOTIENT, self.top, self.bottom, str(scale))

    @property
    def is_whole(self) -> str:
        return f"mod({self.top}, {self.bottom or 1}) = 0"


def fraction(term: rules.Operand, value_of: Callable[[rules.Rule], str]) -> Fraction:
    if isinstance(term, Decimal):
        return Fraction(constant(term) + ("" if "." in constant(term) else "::numeric"))
    if isinstance(term, rules.Operation):
        operands = (fraction(operand, value_of) for operand in term.operands)
        return reduce(lambda left, right: _applied(term.operator, left, right), operands)
    return Fraction(value_of(term) + ("::numeric" if term.type.is_integer else ""))


def _applied(operator: Operator, left: Fraction, right: Fraction) -> Fraction:
    if operator == "divide":
        return Fraction(_times(left.top, right.bottom), _times(f"nullif({right.top}, 0)", left.bottom))
    bottom = _times(left.bottom, right.bottom) if left.bottom else right.bottom
    if operator == "multiply":
        return Fraction(_times(left.top, right.top), bottom)
    sign = {"add": "+", "subtract": "-"}[operator]
    return Fraction(f"({_times(left.top, right.bottom)} {sign} {_times(right.top, left.bottom)})", bottom)


def _times(left: str, right: str | None) -> str:
    return f"{left} * {right}" if right else left
