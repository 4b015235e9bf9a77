"""The conditions that filters, flags and cases share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast, get_args

from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import Condition
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.cleaning import Text
from seshat_engine.maps.rules.reading import presence_of, source_text, text_of, value_of
from seshat_engine.maps.rules.scope import Scope, Unrunnable, require_known_keys
from seshat_engine.maps.rules.value_lists import distinct_texts
from seshat_engine.maps.types import Constant, parse_constant
from seshat_engine.values import clean

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


TextTestName = Literal["blank", "one_of", "starts_with"]
ComparisonName = Literal["equals", "less_than", "greater_than"]
COMPARISONS = get_args(ComparisonName)
TESTS = {  # in words: as it is, and negated
    "blank": ("is blank", "is not blank"),
    "one_of": ("is one of", "is none of"),
    "starts_with": ("starts with", "does not start with"),
    "equals": ("equals", "does not equal"),
    "less_than": ("is less than", "is not less than"),
    "greater_than": ("is greater than", "is not greater than"),
}


@dataclass(frozen=True)
class TextTest(PlannedRule):
    text: "Text | Rule"  # a source column's, or a derived one's
    test: TextTestName
    values: tuple[str, ...] = ()
    negate: bool = False

    @property
    def sources(self) -> set[str]:
        shows_no_value = self.test == "blank" and isinstance(self.text, Text)
        return set() if shows_no_value else self.text.sources

    @property
    def source(self) -> str | None:
        """The source column that it tests, unless it tests a derived one."""
        return self.text.source if isinstance(self.text, Text) else None


@dataclass(frozen=True)
class Comparison(PlannedRule):
    of: "Rule"
    test: ComparisonName
    value: Constant
    negate: bool = False


Test = TextTest | Comparison


def describe_condition(condition: Condition, style: Style = PLAIN) -> str:
    unknown = style.prose(condition.test)
    test = TESTS.get(condition.test, (unknown, f"not {unknown}"))[condition.negate]
    values = condition.values or ([] if condition.value is None else [condition.value])
    shown = "(hidden)" if values and condition.column in style.masked else style.values(values)
    return f"{style.name(condition.column)} {test} {shown}".rstrip()


def resolve_conditions(
    conditions: list[Condition], scope: Scope, subject: str, step: FixStep
) -> tuple[Test, ...] | None:
    """Resolves the conditions. If any cannot run, adds a blocker for each of those and returns None."""
    tests = []
    for condition in conditions:
        with scope.trying(subject, step, condition.column):
            tests.append(_resolve(condition, scope))
    return tuple(tests) if len(tests) == len(conditions) else None


def _resolve(condition: Condition, scope: Scope) -> Test:
    require_known_keys(condition)
    name, test, value = condition.column, condition.test, condition.value
    scope.require_known(name)
    if test not in TESTS:
        raise Unrunnable(f"{quoted(test)} is not a test. Use one of {', '.join(TESTS)}")
    if test != "blank":
        scope.require_unmasked(name)
    takes = {"blank": "no value", "one_of": "a list of values"}.get(test, "one value")
    if (bool(distinct_texts(condition.values)), bool(clean(value))) != (test == "one_of", takes == "one value"):
        raise Unrunnable(f"the test {test} takes {takes}. To find blanks, use the test blank")
    if test in COMPARISONS:
        return _comparison(condition, scope)
    read = presence_of if test == "blank" else text_of
    text = read(name, scope) if scope.is_derived(name) else source_text(name, scope)
    values = (value,) if value and test == "starts_with" else distinct_texts(condition.values)
    return TextTest(text, cast("TextTestName", test), values, condition.negate)


def _comparison(condition: Condition, scope: Scope) -> Comparison:
    rule = value_of(condition.column, scope)
    if (value := parse_constant(condition.value, rule.type)) is None:
        raise Unrunnable(f"its value is not a {rule.type}. Write a plain number, an ISO date, true or false")
    return Comparison(rule, cast("ComparisonName", condition.test), value, condition.negate)
