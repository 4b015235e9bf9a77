"""`fill_from`: computes a kept column's missing numbers from other columns."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.document import Column, Term
from seshat_engine.maps.rules.arithmetic import Operand, describe_term, require_number, resolve_term, terms_in
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, PlannedRule, Style
from seshat_engine.maps.rules.cleaning import Cleaned, before_sentinel, with_policy
from seshat_engine.maps.rules.scope import Scope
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
    def use(self) -> str:
        return f"used to fill {self.entry.source_name}"

    def fingerprint(self, columns: Collection[str]) -> object:
        return self.term.to_plain()

    def describe(self, style: Style = PLAIN) -> str:
        return describe_term(self.term, style)

    def resolve(self, scope: Scope) -> FromIdentity:
        def value_of(column: Column) -> "Rule":
            # Quantity, price and total may each be filled from the other two, so no fill sees another's result.
            cleaned = scope.cleaned[column.source_name]
            return cleaned if column.fill_from else before_sentinel(with_policy(cleaned, column, scope))

        name = self.entry.source_name
        scope.require_unmasked(name)
        require_number(name, scope)
        return FromIdentity(scope.cleaned[name], resolve_term(self.term, scope, value_of))
