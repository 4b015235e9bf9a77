"""A column's own rule: its text is cleaned and cast, and what is missing may be filled."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.document import Column, DerivedColumn, Remap
from seshat_engine.maps.rules.arithmetic import describe_term
from seshat_engine.maps.rules.base import PLAIN, Hide, PlannedRule, Style, WrittenRule
from seshat_engine.maps.rules.cast import Cast, describe_date_format, names_a_value, resolve_cast
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.rules.value_lists import ValueTable, distinct_texts, remap_table
from seshat_engine.maps.types import TYPE_NAMES, Constant, SilverType, parse_constant, parse_missing_policy, parse_type
from seshat_engine.plurals import counted
from seshat_engine.record import repr_without_unused
from seshat_engine.values import NumberFormat

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


@dataclass(frozen=True)
class Text(PlannedRule):
    """A source column, trimmed, and NULL where blank."""

    source: str
    repair_encoding: bool = False
    plain_digits: bool = False
    unwrap_text: bool = False

    @classmethod
    def of(cls, source: str, column: Column | None) -> "Text":
        return cls(source, column.repair_encoding, column.plain_digits, column.unwrap_text) if column else cls(source)

    def __repr__(self) -> str:
        return repr_without_unused(self, "plain_digits", "unwrap_text")

    @property
    def sources(self) -> set[str]:
        return {self.source}

    @property
    def copied_sources(self) -> set[str]:
        return {self.source}


@dataclass(frozen=True)
class Cleaned(PlannedRule):
    """A column's text, cleaned and cast. The fields are applied in the order listed."""

    text: Text
    null_tokens: tuple[str, ...] = ()
    remaps: ValueTable = ()
    letter_case: Literal["upper", "lower"] | None = None
    cast: Cast = field(default_factory=Cast)

    @property
    def type(self) -> SilverType:
        return self.cast.type

    @property
    def sources(self) -> set[str]:
        return self.text.sources


@dataclass(frozen=True)
class Filled(PlannedRule):
    of: "Rule"
    value: Constant
    is_sentinel: bool = False
    is_masked: bool = False  # then the value is never compared with the column's own

    @property
    def type(self) -> SilverType:
        return self.of.type


@dataclass(frozen=True)
class CleaningRule(WrittenRule):
    entry: Column

    @property
    def parts(self) -> list[Remap]:
        return self.entry.value_map

    @property
    def inputs(self) -> list[str]:
        return [self.entry.source_name]

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        if self.reads_any(columns):
            yield from (*self.entry.null_tokens, *super().named_values(columns))

    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        column = self.entry
        if self.reads_any(columns):
            super().hide_values(columns, hide)
            for values in (column.null_tokens, column.true_values, column.false_values):
                values[:] = map(hide, values)
            policy, text = column.missing_rule
            if text:
                column.missing_policy = f"{policy}:'{hide(text)}'"

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        self.entry.source_name = names.get(self.entry.source_name, self.entry.source_name)

    def describe(self, style: Style = PLAIN) -> str:
        return "; ".join(self.steps(style))

    def steps(self, style: Style = PLAIN) -> list[str]:
        column, (policy, constant) = self.entry, self.entry.missing_rule
        steps = [
            column.repair_encoding and "repair encoding damage",
            column.plain_digits and "digits of other scripts read as 0 to 9",
            column.unwrap_text and "a spreadsheet's wrapping of text removed",
            column.null_tokens and f"{style.values(column.null_tokens)} read as NULL",
            column.letter_case and f"{column.letter_case} case",
            column.value_map and style.is_artifact and f"{counted(len(column.value_map), 'value')} replaced",
            *describe_cast(column, style),
            column.fill_from and f"missing is computed as {describe_term(column.fill_from, style)}",
            policy != "null" and f"missing becomes {style.value(constant)} ({policy})",
            policy == "null" and style.is_artifact and "missing stays NULL",
            column.transform and f"stored as {style.name(column.transform) if style.is_artifact else 'a keyed hash'}",
        ]
        return [step for step in steps if isinstance(step, str) and step]

    def resolve(self, scope: Scope) -> Cleaned:
        """A part that cannot run is left out, so that the column's other faults are still found."""
        column, name = self.entry, self.entry.source_name
        rule = Cleaned(Text.of(name, column), letter_case=column.letter_case)
        if column.null_tokens or column.value_map:
            with scope.trying(f"The list of null tokens or remaps of {quoted(name)}", FixStep.COLUMNS, name):
                scope.require_unmasked(name)
                tokens, remaps = distinct_texts(column.null_tokens), remap_table(column.value_map)
                rule = replace(rule, null_tokens=tokens, remaps=remaps)
        if not column.is_kept:
            return rule
        if silver_type := parse_type(column.silver_type):
            with scope.trying(f"The cast of {quoted(name)}", FixStep.COLUMNS, name):
                resolved = resolve_cast(column, silver_type)
                if names_a_value(resolved):
                    scope.require_unmasked(name)
                rule = replace(rule, cast=resolved)
        else:
            message = f"{quoted(name)} needs one of the silver types: {', '.join(TYPE_NAMES)}. Choose one."
            scope.blockers.append(blocker("bad_type", FixStep.COLUMNS, message, name))
        return rule


def with_policy(rule: "Rule", column: Column, scope: Scope) -> "Rule":
    policy = parse_missing_policy(column.missing_policy)
    if policy is None:
        raise Unrunnable("write null, sentinel:'VALUE' or fill:'VALUE'")
    if policy.value is None:
        return rule
    value = parse_constant(policy.value, rule.type)
    if value is None or (isinstance(value, Decimal) and not rule.type.holds(value)):
        raise Unrunnable(f"its {policy.kind} is not a {rule.type}. Write a plain number, an ISO date, true or false")
    return Filled(rule, value, policy.kind == "sentinel", column.source_name in scope.masked)


def before_sentinel(rule: "Rule") -> "Rule":
    return rule.of if isinstance(rule, Filled) and rule.is_sentinel else rule


def describe_cast(column: Column | DerivedColumn, style: Style) -> list[str]:
    steps = [
        column.date_format and f"dates as {describe_date_format(column.date_format, style)}",
        column.time_zone and f"written in {style.name(column.time_zone)}",
        column.number_format and _describe_number_format(column.number_format, style),
        column.round and f"rounded to {column.silver_type}, half away from zero",
        column.true_values and f"true is {style.values(column.true_values)}",
        column.false_values and f"false is {style.values(column.false_values)}",
    ]
    return [step for step in steps if isinstance(step, str) and step]


def _describe_number_format(spelling: NumberFormat, style: Style) -> str:
    marks = {"decimal mark": spelling.decimal, "thousands mark": spelling.thousands, "symbol": spelling.symbol}
    parts = [f"{name} {'space' if mark == ' ' else style.value(mark)}" for name, mark in marks.items() if mark]
    if spelling.accounting or spelling.symbol:
        parts.append(f"{style.value('(5)')} is -5")
    parts += [f"{style.values(spelling.other_symbols)} read as the same currency"] if spelling.other_symbols else []
    parts += [f"{style.value(f'5{spelling.decimal}-')} is 5"] if spelling.dash_for_cents else []
    parts += [f"{style.value('007')} is 7"] if spelling.zero_padded else []
    parts += [f"{style.value(f'5 {spelling.negative}')} is -5"] if spelling.negative else []
    return ", ".join(parts)
