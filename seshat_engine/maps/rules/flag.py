"""`when`: a derived boolean, true where all conditions hold."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from seshat_engine.maps.blockers import Mend
from seshat_engine.maps.rules.base import PLAIN, Hide, PlannedRule, Style
from seshat_engine.maps.rules.conditions import (
    Test,
    condition_values,
    describe_condition,
    hide_conditions,
    rename_conditions,
    resolve_conditions,
)
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.scope import Scope
from seshat_engine.maps.types import BOOLEAN, SilverType


@dataclass(frozen=True)
class Flag(PlannedRule):
    conditions: tuple[Test, ...]
    type: SilverType = BOOLEAN

    @property
    def parts(self) -> tuple[Test, ...]:
        return self.conditions


class FlagRule(DerivedRule):
    @property
    def own_inputs(self) -> list[str]:
        return [one.column for one in self.entry.when]

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        return condition_values(self.entry.when, columns)

    def hide_own_values(self, columns: Collection[str], hide: Hide) -> None:
        hide_conditions(self.entry.when, columns, hide)

    def rename_own_inputs(self, names: Mapping[str, str]) -> None:
        rename_conditions(self.entry.when, names)

    def describe(self, style: Style = PLAIN) -> str:
        return "true when " + " and ".join(describe_condition(one, style) for one in self.entry.when)

    @property
    def note(self) -> str:
        said = ((one.negate, describe_condition(one.model_copy(update={"negate": False}))) for one in self.entry.when)
        return "true when " + " and ".join(f"not ({words})" if is_negated else words for is_negated, words in said)

    def resolve(self, scope: Scope) -> Flag | None:
        self.silver_type(BOOLEAN, "boolean")
        tests = resolve_conditions(self.entry.when, scope, self.subject, Mend.DERIVE)
        return Flag(tests) if tests else None
