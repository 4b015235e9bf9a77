"""`formula`: a derived number, worked out from other numbers."""

from dataclasses import dataclass

from seshat_engine.maps.document import Term
from seshat_engine.maps.rules.arithmetic import Operand, describe_term, resolve_term, terms_in
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import number_of
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import SilverType


@dataclass(frozen=True)
class Formula(PlannedRule):
    term: Operand
    type: SilverType


class FormulaRule(DerivedRule):
    @property
    def parts(self) -> list[Term]:
        return list(terms_in(self.term))

    @property
    def term(self) -> Term:
        assert self.entry.formula is not None, "only an entry with a formula is of this kind"
        return self.entry.formula

    def describe(self, style: Style = PLAIN) -> str:
        return describe_term(self.term, style)

    def resolve(self, scope: Scope) -> Formula:
        silver_type = self.silver_type(None, "smallint", "integer", "bigint", "numeric")
        return Formula(resolve_term(self.term, lambda name: number_of(name, scope)), silver_type)
