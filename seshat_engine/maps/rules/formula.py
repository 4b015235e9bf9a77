"""`formula`: a derived number, worked out from kept numbers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from seshat_engine.maps.document import Term
from seshat_engine.maps.rules.arithmetic import Operand, describe_term, rename_term, resolve_term, term_columns
from seshat_engine.maps.rules.base import PLAIN, Hide, PlannedRule, Style
from seshat_engine.maps.rules.cleaning import before_sentinel
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import SilverType


@dataclass(frozen=True)
class Formula(PlannedRule):
    term: Operand
    type: SilverType

    @property
    def parts(self) -> tuple[Operand]:
        return (self.term,)


class FormulaRule(DerivedRule):
    @property
    def term(self) -> Term:
        assert self.entry.formula is not None, "only an entry with a formula is of this kind"
        return self.entry.formula

    @property
    def own_inputs(self) -> list[str]:
        return term_columns(self.term)

    def rename_own_inputs(self, names: Mapping[str, str]) -> None:
        rename_term(self.term, names)

    def describe(self, style: Style = PLAIN) -> str:
        return describe_term(self.term, style)

    def resolve(self, scope: Scope) -> Formula:
        silver_type = self.silver_type(None, "smallint", "integer", "bigint", "numeric")
        term = resolve_term(self.term, scope, lambda column: before_sentinel(scope.kept[column.source_name]))
        return Formula(term, silver_type)

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        return iter(())

    def hide_own_values(self, columns: Collection[str], hide: Hide) -> None:
        """Its constants are not values of any column."""
