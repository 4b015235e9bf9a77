"""`row_filters`: drops the rows where all conditions hold, or that repeat an earlier row."""

from collections.abc import Collection
from dataclasses import dataclass

from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import Condition, RowFilter
from seshat_engine.maps.rules.base import PLAIN, ColumnUse, PlannedRule, Style
from seshat_engine.maps.rules.conditions import Test, describe_condition, resolve_conditions
from seshat_engine.maps.rules.scope import Scope, Unrunnable


@dataclass(frozen=True)
class Filter(PlannedRule):
    conditions: tuple[Test, ...] = ()
    duplicates: bool = False


@dataclass(frozen=True)
class FilterRule(ColumnUse):
    entry: RowFilter

    @property
    def parts(self) -> list[Condition]:
        return self.entry.drop_when

    @property
    def values_read(self) -> list[str]:
        return [one.column for one in self.parts if one.test != "blank"]

    @property
    def use(self) -> str:
        return f"tested by filter {self.entry.id}"

    def fingerprint(self, columns: Collection[str]) -> object:
        return [one.to_plain() for one in self.parts if one.test != "blank" and one.column in columns]

    def describe(self, style: Style = PLAIN) -> str:
        repeats = ["it repeats an earlier row in every column"] if self.entry.drop_duplicates else []
        tests = [describe_condition(one, style) for one in self.entry.drop_when]
        return " and ".join(repeats + tests) or "no rule that can run"

    def resolve(self, scope: Scope) -> Filter | None:
        entry, subject = self.entry, f"Filter {quoted(self.entry.id)}"
        with scope.trying(subject, FixStep.FILTERS):
            if not entry.drop_when and not entry.drop_duplicates:
                raise Unrunnable("give it drop_when or drop_duplicates. Prose cannot be tried")
            if (tests := resolve_conditions(entry.drop_when, scope, subject, FixStep.FILTERS)) is not None:
                return Filter(tests, entry.drop_duplicates)
        return None
