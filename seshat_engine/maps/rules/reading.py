"""What a rule gets when it names a column: its value, its text, or just enough to tell its rows apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.rules.base import PlannedRule
from seshat_engine.maps.rules.cast import Cast
from seshat_engine.maps.rules.cleaning import Cleaned, Text, before_sentinel
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.types import TEXT, SilverType, parse_type

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule

MAX_COLUMNS = 32  # in one list of a rule
_TIMES = ("time", "timestamp", "timestamptz")


@dataclass(frozen=True)
class Converted(PlannedRule):
    """A derived text, cast as a source column's is."""

    of: "Rule"
    cast: Cast
    null_tokens: tuple[str, ...] = ()

    @property
    def type(self) -> SilverType:
        return self.cast.type


@dataclass(frozen=True)
class Spelled(PlannedRule):
    """A number, a date or a boolean, written plainly."""

    of: "Rule"
    type: SilverType = TEXT


def value_of(name: str, scope: Scope) -> "Rule":
    """The value that comparisons and formulas see."""
    if scope.is_derived(name):
        return scope.derived_value(name)
    column = scope.readable(name)
    rule = before_sentinel(scope.kept[name].get())
    if rule.type != parse_type(column.silver_type):
        raise Unrunnable(f"{quoted(name)} cannot be cast. Mend its type first")
    return rule


def number_of(name: str, scope: Scope) -> "Rule":
    if not (rule := value_of(name, scope)).type.is_number:
        raise Unrunnable(f"{quoted(name)} is not a number. Give it a numeric type", column=name)
    return rule


def source_text(name: str, scope: Scope) -> Text:
    return Text.of(name, scope.columns.get(name))


def text_of(name: str, scope: Scope) -> "Rule":
    """The trimmed text before any cast, of a dropped column too."""
    scope.require_known(name)
    scope.require_unmasked(name)
    if not scope.is_derived(name):
        return Cleaned(source_text(name, scope))
    rule = scope.derived_value(name)
    if isinstance(rule, Converted):
        return rule.of
    if rule.type.kind in _TIMES:
        raise Unrunnable(f"{quoted(name)} is a time with no text of its own. Compare it, or take a part of it")
    return rule if rule.type == TEXT else Spelled(rule)


def presence_of(name: str, scope: Scope) -> "Rule":
    """What a test for blanks reads of a derived column. One with no text of its own can still be missing."""
    rule = scope.derived_rule(name)
    scope.require_no_sentinel(name, rule)
    has_no_text = scope.is_hash(rule) or (rule.type.kind in _TIMES and not isinstance(rule, Converted))
    return rule if has_no_text else text_of(name, scope)


def grouping_by(names: Sequence[str], scope: Scope) -> tuple["Rule", ...]:
    """Only equality matters here, so a hashed column serves, and a dropped one by its text."""

    def part(name: str) -> "Rule":
        if name not in scope.kept:
            return scope.derived_rule(name) if scope.is_derived(name) else text_of(name, scope)
        if not scope.columns[name].transform:  # which rows share a hash is all that silver tells anyway
            scope.require_unmasked(name)
        return before_sentinel(scope.kept[name].get())

    return tuple(map(part, checked_list(names, "per")))


def checked_list(names: Sequence[str], key: str) -> Sequence[str]:
    if not 0 < len(names) <= MAX_COLUMNS:
        raise Unrunnable(f"its {key} takes 1 to {MAX_COLUMNS} columns")
    return names
