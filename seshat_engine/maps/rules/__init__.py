"""The map's vocabulary, with a module for each kind of rule. docs/map-format.md says what each means."""

from collections.abc import Collection, Iterator

from seshat_engine.maps.document import DerivedColumn, SourceMap
from seshat_engine.maps.rules.allocation import AllocationRule, Share, counts_on_every_row
from seshat_engine.maps.rules.arithmetic import Operand, Operation, describe_term, term_columns
from seshat_engine.maps.rules.base import ColumnUse, PlannedRule, Style, WrittenRule, parts_of
from seshat_engine.maps.rules.cases import CasesRule, Chosen
from seshat_engine.maps.rules.cast import Cast
from seshat_engine.maps.rules.cleaning import Cleaned, CleaningRule, Filled, Text
from seshat_engine.maps.rules.conditions import (
    COMPARISONS,
    TESTS,
    Comparison,
    ComparisonName,
    Test,
    TextTest,
    describe_condition,
)
from seshat_engine.maps.rules.date_parts import DATE_PARTS, DatePart, DatePartRule, DaysBetween, DaysBetweenRule
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.fill import FillRule, FromIdentity
from seshat_engine.maps.rules.flag import Flag, FlagRule
from seshat_engine.maps.rules.formula import Formula, FormulaRule
from seshat_engine.maps.rules.lookup import UNMATCHED, Hashed, LookupRule, Match, Unmatched
from seshat_engine.maps.rules.reading import Converted, Spelled
from seshat_engine.maps.rules.rollup import Rollup, RollupRule
from seshat_engine.maps.rules.row_filter import Filter, FilterRule, Superseded
from seshat_engine.maps.rules.row_number import Numbering, RowNumberRule
from seshat_engine.maps.rules.taken import Taken, TakeRule, holds_all
from seshat_engine.maps.rules.texts import (
    Characters,
    ConcatRule,
    Joined,
    JsonField,
    JsonRule,
    Part,
    SplitRule,
    SubstringRule,
    TextRule,
)
from seshat_engine.maps.rules.unclear import UnclearRule
from seshat_engine.maps.rules.value_lists import ValueTable

__all__ = [
    "COMPARISONS",
    "DATE_PARTS",
    "TESTS",
    "UNMATCHED",
    "AllocationRule",
    "CasesRule",
    "Cast",
    "Characters",
    "Chosen",
    "Cleaned",
    "CleaningRule",
    "ColumnUse",
    "Comparison",
    "ComparisonName",
    "ConcatRule",
    "Converted",
    "DatePart",
    "DatePartRule",
    "DaysBetween",
    "DaysBetweenRule",
    "Derived",
    "DerivedRule",
    "DerivedText",
    "FillRule",
    "Filled",
    "Filter",
    "FilterRule",
    "Flag",
    "FlagRule",
    "Formula",
    "FormulaRule",
    "FromIdentity",
    "Hashed",
    "Joined",
    "JsonField",
    "JsonRule",
    "LookupRule",
    "Match",
    "Numbering",
    "Operand",
    "Operation",
    "Part",
    "PlannedRule",
    "Rollup",
    "RollupRule",
    "RowNumberRule",
    "Rule",
    "Share",
    "Spelled",
    "SplitRule",
    "Style",
    "SubstringRule",
    "Superseded",
    "TakeRule",
    "Taken",
    "Test",
    "Text",
    "TextRule",
    "TextTest",
    "UnclearRule",
    "Unmatched",
    "ValueTable",
    "WrittenRule",
    "all_rules",
    "built_on",
    "column_uses",
    "counts_on_every_row",
    "derived_rule",
    "describe_condition",
    "describe_term",
    "holds_all",
    "masking",
    "parts_of",
    "term_columns",
]

# All that can give a silver column its values. The evaluator and the SQL writer have a case for each.
DerivedText = Part | Characters | JsonField | Joined | Chosen | Spelled
Derived = Rollup | Flag | Formula | DerivedText | Converted | DatePart | DaysBetween | Share | Taken | Hashed
Rule = Cleaned | FromIdentity | Filled | Derived

# The kinds of derived column, by the key that declares each.
DERIVED_KINDS: dict[str, type[DerivedRule]] = {
    "when": FlagRule,
    "formula": FormulaRule,
    "generate": RowNumberRule,
    "value_map": RollupRule,
    "split": SplitRule,
    "substring": SubstringRule,
    "json_path": JsonRule,
    "concat": ConcatRule,
    "cases": CasesRule,
    "date_part": DatePartRule,
    "days_between": DaysBetweenRule,
    "allocate": AllocationRule,
    "take": TakeRule,
}


def derived_rule(entry: DerivedColumn, within: SourceMap | None = None) -> DerivedRule:
    """Pass the map to run or describe the rule: the kit declares a surrogate by the fact's name alone."""
    if within and within.is_row_number(entry):
        return RowNumberRule(entry)
    kinds = [kind(entry) for key, kind in DERIVED_KINDS.items() if getattr(entry, key) not in (None, [])]
    if entry.lookup is not None and entry.take is None:
        kinds.append(TakeRule(entry))
    if len(kinds) == 1:
        return kinds[0]
    return UnclearRule(entry, kinds, keys=[key for key in DerivedColumn.model_fields if key in DERIVED_KINDS])


def column_uses(source_map: SourceMap) -> Iterator[ColumnUse]:
    """Every lookup, filter, derived column and fill."""
    yield from map(LookupRule, source_map.lookups)
    yield from map(FilterRule, source_map.row_filters)
    yield from map(derived_rule, source_map.derived_columns)
    yield from (FillRule(column, column.fill_from) for column in source_map.columns if column.fill_from)


def built_on(source_map: SourceMap, names: Collection[str]) -> set[str]:
    """These columns, and every derived column that is made from them, under each name that a rule may use."""
    sources = {column.source_name for column in source_map.columns}
    aliases = (one.rename_to for one in source_map.columns if one.source_name in names)
    found = {*names, *(alias for alias in aliases if alias and alias not in sources)}
    inputs = {one.name: derived_rule(one).inputs for one in source_map.readable_derivations}
    while more := {name for name, read in inputs.items() if name not in found and not found.isdisjoint(read)}:
        found |= more
    return found


def masking(source_map: SourceMap, masked: Collection[str]) -> Style:
    """The style that leaves out the values of these columns, and of those made from them."""
    return Style(masked=built_on(source_map, masked))


def all_rules(source_map: SourceMap) -> list[WrittenRule]:
    return [*map(CleaningRule, source_map.columns), *column_uses(source_map)]
