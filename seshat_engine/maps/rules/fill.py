"""`fill_from`: computes a kept column's missing numbers from other columns."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.document import Column, Term
from seshat_engine.maps.rules.arithmetic import (
    Operand,
    describe_term,
    rename_term,
    require_number,
    resolve_term,
    term_columns,
)
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, Hide, PlannedRule, Style
from seshat_engine.maps.rules.cleaning import Cleaned, before_sentinel, with_policy
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import SilverType

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class FromIdentity(PlannedRule):
    of: Cleaned
    term: Operand

    @property
    def type(self) -> SilverType:
        return self.of.type

    @property
    def parts(self) -> tuple[Cleaned, Operand]:
        return self.of, self.term


@dataclass(frozen=True)
class FillRule(ColumnUse):
    entry: Column
    term: Term

    @property
    def inputs(self) -> list[str]:
        return term_columns(self.term)

    @property
    def use(self) -> str:
        return f"used to fill {self.entry.source_name}"

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        return iter(())

    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        """Its constants are not values of any column."""

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        rename_term(self.term, names)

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
