"""`when`: a derived boolean, true where all conditions hold."""

from dataclasses import dataclass

from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.document import Condition
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.conditions import Test, describe_condition, resolve_conditions
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import BOOLEAN, SilverType


@dataclass(frozen=True)
class Flag(PlannedRule):
    conditions: tuple[Test, ...]
    type: SilverType = BOOLEAN

    @property
    def copied_sources(self) -> set[str]:
        return set()


class FlagRule(DerivedRule):
    @property
    def parts(self) -> list[Condition]:
        return self.entry.when

    def describe(self, style: Style = PLAIN) -> str:
        return "true when " + " and ".join(describe_condition(one, style) for one in self.entry.when)

    @property
    def note(self) -> str:
        """Exported files spell a negation this way, so it stays."""
        tests = ((one.negate, describe_condition(one.model_copy(update={"negate": False}))) for one in self.entry.when)
        return "true when " + " and ".join(f"not ({words})" if is_negated else words for is_negated, words in tests)

    def resolve(self, scope: Scope) -> Flag | None:
        self.silver_type(BOOLEAN, "boolean")
        tests = resolve_conditions(self.entry.when, scope, self.subject, FixStep.DERIVE)
        return Flag(tests) if tests else None
