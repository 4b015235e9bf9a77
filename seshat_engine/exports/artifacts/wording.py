"""The map's rules as markdown sentences. They are worded from what runs, never from a rule's own prose."""

from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, Condition, DerivedColumn, RowFilter, Term
from seshat_engine.maps.rules import missing_rule
from seshat_engine.markup import markdown as md
from seshat_engine.plurals import counted
from seshat_engine.values import NumberFormat

_TESTS = {
    "blank": ("is blank", "is not blank"),
    "one_of": ("is one of", "is none of"),
    "starts_with": ("starts with", "does not start with"),
    "equals": ("equals", "does not equal"),
    "less_than": ("is less than", "is not less than"),
    "greater_than": ("is greater than", "is not greater than"),
}
_OPERATORS = {"add": " + ", "subtract": " - ", "multiply": " x ", "divide": " / "}
_PLACES = {MEASURE: "measure on the fact", DEGENERATE: "carried on the fact", DROPPED: "silver only"}
_GENERATED = {
    "surrogate": "numbers the surviving rows",
    "occurrence": "numbers the rows that are otherwise alike: 1, 2, 3...",
}


def row_filter(rule: RowFilter) -> str:
    repeats = ["it repeats an earlier row in every column"] if rule.drop_duplicates else []
    return " and ".join([*repeats, *map(_condition, rule.drop_when)]) or "no rule that can run"


def derivation(column: DerivedColumn) -> str:
    sources = [column.derived_from] if isinstance(column.derived_from, str) else column.derived_from or []
    if column.when:
        return "true when " + " and ".join(map(_condition, column.when))
    if column.formula:
        return _term(column.formula)
    if column.generate:
        return _GENERATED[column.generate]
    if column.value_map:
        rest = "pass through" if column.unmapped_default is None else f"become {md.code(column.unmapped_default)}"
        return f"{md.codes(sources)} through the value map below; other values {rest}"
    return f"no rule that can run: {md.text(column.rule)}".rstrip(": ")


def cleaning(column: Column) -> str:
    policy, constant = missing_rule(column)
    steps = [
        column.repair_encoding and "repair encoding damage",
        column.null_tokens and f"{md.codes(column.null_tokens)} read as NULL",
        column.letter_case and f"{column.letter_case} case",
        column.value_map and f"{counted(len(column.value_map), 'value')} replaced",
        column.date_format and f"dates as {md.code(column.date_format)}",
        column.time_zone and f"written in {md.code(column.time_zone)}",
        column.number_format and _number_format(column.number_format),
        column.true_values and f"true is {md.codes(column.true_values)}",
        column.false_values and f"false is {md.codes(column.false_values)}",
        column.fill_from and f"missing is computed as {_term(column.fill_from)}",
        f"missing becomes {md.code(constant)} ({policy})" if policy != "null" else "missing stays NULL",
        column.transform and f"stored as {md.code(column.transform)}",
    ]
    return "; ".join(step for step in steps if isinstance(step, str) and step)


def placement(column: Column) -> str:
    return _PLACES.get(column.gold_placement) or md.code(column.gold_placement.removeprefix("dim:"))


def _condition(condition: Condition) -> str:
    unknown = md.text(condition.test)
    test = _TESTS.get(condition.test, (unknown, f"not {unknown}"))[condition.negate]
    operands = condition.values or ([] if condition.value is None else [condition.value])
    return f"{md.code(condition.column)} {test} {md.codes(operands)}".rstrip()


def _term(term: Term) -> str:
    if term.operator is None:
        return md.code(term.column or term.value or "")
    parts = (f"({_term(operand)})" if operand.operator else _term(operand) for operand in term.operands)
    return _OPERATORS[term.operator].join(parts)


def _number_format(style: NumberFormat) -> str:
    marks = {"decimal mark": style.decimal, "thousands mark": style.thousands, "symbol": style.symbol}
    parts = [f"{name} {'space' if mark == ' ' else md.code(mark)}" for name, mark in marks.items() if mark]
    return ", ".join(parts + (["`(5)` is -5"] if style.accounting or style.symbol else []))
