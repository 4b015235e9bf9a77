"""`fill_from`: computes a kept column's missing numbers from other columns."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import Column, Term
from seshat_engine.maps.rules.arithmetic import Operand, describe_term, resolve_term, terms_in
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, PlannedRule, Style
from seshat_engine.maps.rules.cleaning import Cleaned, before_sentinel, with_policy
from seshat_engine.maps.rules.reading import number_of
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.types import SilverType

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class FromIdentity(PlannedRule):
    """A fill, as planned."""

    of: Cleaned
    term: Operand

    @property
    def type(self) -> SilverType:
        return self.of.type


@dataclass(frozen=True)
class FillRule(ColumnUse):
    entry: Column
    term: Term

    @property
    def parts(self) -> list[Term]:
        return list(terms_in(self.term))

    @property
    def subject(self) -> str:
        return f"The identity that fills {quoted(self.entry.source_name)}"

    @property
    def use(self) -> str:
        return f"used to fill {self.entry.source_name}"

    def fingerprint(self, columns: Collection[str]) -> object:
        return self.term.to_plain()

    def describe(self, style: Style = PLAIN) -> str:
        return describe_term(self.term, style)

    def resolve(self, scope: Scope) -> FromIdentity:
        def value_of(name: str) -> "Rule":
            if scope.is_derived(name):
                return number_of(name, scope)
            # Quantity, price and total may each be filled from the other two, so no fill sees another's result.
            column, cleaned = scope.readable(name), _cleaned_number(name, scope)
            return cleaned if column.fill_from else before_sentinel(with_policy(cleaned, column, scope))

        name = self.entry.source_name
        scope.require_unmasked(name)
        return FromIdentity(_cleaned_number(name, scope), resolve_term(self.term, value_of))


def _cleaned_number(name: str, scope: Scope) -> Cleaned:
    if not scope.cleaned[name].type.is_number:
        raise Unrunnable(f"{quoted(name)} is not a number. Give it a numeric type", column=name)
    return scope.cleaned[name]
