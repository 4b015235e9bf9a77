"""The map's vocabulary, with a module for each kind of rule. docs/map-format.md says what each means."""

from collections.abc import Iterator

from seshat_engine.maps.document import DerivedColumn, SourceMap
from seshat_engine.maps.rules.arithmetic import Operand, Operation, describe_term, term_columns
from seshat_engine.maps.rules.base import ColumnUse, PlannedRule, Style, WrittenRule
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
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.fill import FillRule, FromIdentity
from seshat_engine.maps.rules.flag import Flag, FlagRule
from seshat_engine.maps.rules.formula import Formula, FormulaRule
from seshat_engine.maps.rules.rollup import Lookup, RollupRule
from seshat_engine.maps.rules.row_filter import Filter, FilterRule
from seshat_engine.maps.rules.row_number import Numbering, RowNumberRule
from seshat_engine.maps.rules.unclear import UnclearRule
from seshat_engine.maps.rules.value_lists import ValueTable

__all__ = [
    "COMPARISONS",
    "TESTS",
    "Cast",
    "Cleaned",
    "CleaningRule",
    "ColumnUse",
    "Comparison",
    "ComparisonName",
    "DerivedRule",
    "FillRule",
    "Filled",
    "Filter",
    "FilterRule",
    "Flag",
    "FlagRule",
    "Formula",
    "FormulaRule",
    "FromIdentity",
    "Lookup",
    "Numbering",
    "Operand",
    "Operation",
    "PlannedRule",
    "RollupRule",
    "RowNumberRule",
    "Rule",
    "Style",
    "Test",
    "Text",
    "TextTest",
    "UnclearRule",
    "ValueTable",
    "WrittenRule",
    "all_rules",
    "column_uses",
    "derived_rule",
    "describe_condition",
    "describe_term",
    "term_columns",
]

# All that can give a silver column its values. The evaluator and the SQL writer have a case for each.
Rule = Cleaned | FromIdentity | Filled | Lookup | Flag | Formula

# The kinds of derived column, by the key that declares each.
DERIVED_KINDS: dict[str, type[DerivedRule]] = {
    "when": FlagRule,
    "formula": FormulaRule,
    "generate": RowNumberRule,
    "value_map": RollupRule,
}


def derived_rule(entry: DerivedColumn, within: SourceMap | None = None) -> DerivedRule:
    """Pass the map to run or describe the rule: the kit declares a surrogate by the fact's name alone."""
    if within and within.is_row_number(entry):
        return RowNumberRule(entry)
    kinds = [kind(entry) for key, kind in DERIVED_KINDS.items() if getattr(entry, key) not in (None, [])]
    if len(kinds) == 1:
        return kinds[0]
    return UnclearRule(entry, kinds, keys=[key for key in DerivedColumn.model_fields if key in DERIVED_KINDS])


def column_uses(source_map: SourceMap) -> Iterator[ColumnUse]:
    """Every filter, derived column and fill."""
    yield from map(FilterRule, source_map.row_filters)
    yield from map(derived_rule, source_map.derived_columns)
    yield from (FillRule(column, column.fill_from) for column in source_map.columns if column.fill_from)


def all_rules(source_map: SourceMap) -> list[WrittenRule]:
    return [*map(CleaningRule, source_map.columns), *column_uses(source_map)]
