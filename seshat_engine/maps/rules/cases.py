"""`cases`: the value of the first case whose conditions all hold, such as a price band."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.document import Case, Condition
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.cast import Cast
from seshat_engine.maps.rules.conditions import Test, describe_condition, resolve_conditions
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import Converted
from seshat_engine.maps.rules.scope import NeedsAnother, Scope, Unrunnable, require_known_keys
from seshat_engine.maps.types import TEXT, SilverType, format_value, parse_constant
from seshat_engine.values import clean

MAX_CASES = 100


@dataclass(frozen=True)
class Branch(PlannedRule):
    conditions: tuple[Test, ...]
    text: str | None


@dataclass(frozen=True)
class Chosen(PlannedRule):
    branches: tuple[Branch, ...]
    otherwise: str | None
    type: SilverType = TEXT

    @property
    def copied_sources(self) -> set[str]:
        return set()


class CasesRule(DerivedRule):
    reads_its_origin = False

    @property
    def parts(self) -> list[Condition]:
        return [condition for case in self.entry.cases for condition in case.when]

    @property
    def needs_kept(self) -> list[str]:
        return [one.column for one in self.parts if one.test not in ("blank", "one_of", "starts_with")]

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        yield from super().named_values(columns)
        yield from (text or "" for text in (*(case.then for case in self.entry.cases), self.entry.otherwise))

    def describe(self, style: Style = PLAIN) -> str:
        def result(text: str | None) -> str:
            return style.value(text) if text else "NULL"

        cases = (
            f"{result(case.then)} when {' and '.join(describe_condition(one, style) for one in case.when)}"
            for case in self.entry.cases
        )
        return f"{'; else '.join(cases)}; otherwise {result(self.entry.otherwise)}"

    def resolve(self, scope: Scope) -> Converted:
        silver_type = self.silver_type(TEXT)
        if len(self.entry.cases) > MAX_CASES:
            raise Unrunnable(f"it has more than {MAX_CASES} cases. For a long list of values, use a value_map")
        branches = tuple(self._branch(case, silver_type, scope) for case in self.entry.cases)
        return Converted(Chosen(branches, _result(self.entry.otherwise, silver_type)), Cast(silver_type))

    def _branch(self, case: Case, silver_type: SilverType, scope: Scope) -> Branch:
        require_known_keys(case)
        if not case.when:
            raise Unrunnable("one of its cases has no condition. Put that value in otherwise")
        if (tests := resolve_conditions(case.when, scope, self.subject, FixStep.DERIVE)) is None:
            raise NeedsAnother
        return Branch(tests, _result(case.then, silver_type))


def _result(text: str | None, silver_type: SilverType) -> str | None:
    if clean(text) is None:
        return None
    value = parse_constant(text, silver_type)
    if value is None or (isinstance(value, Decimal) and not silver_type.holds(value)):
        raise Unrunnable(f"one of its values is not a {silver_type}. Write a plain number, an ISO date, true or false")
    return format_value(value)
