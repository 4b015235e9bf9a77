"""Reading a map's rules: the columns that they use, and what they say in words."""

from collections.abc import Collection, Iterator

from seshat_engine.maps.document import Column, Condition, DerivedColumn, RowFilter, SourceMap, Term
from seshat_engine.maps.facts import listed
from seshat_engine.maps.types import parse_missing_policy
from seshat_engine.plurals import counted
from seshat_engine.profile.model import SENSITIVE

RETURN_FLAG = "is_return"
TEXT_TESTS = {"blank": "is blank", "one_of": "is one of", "starts_with": "starts with"}
VALUE_TESTS = {"equals": "equals", "less_than": "is less than", "greater_than": "is greater than"}
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


def is_flagged(column: Column) -> bool:
    return column.pii or column.pii_class in SENSITIVE


def missing_rule(column: Column) -> tuple[str, str]:
    """`null`, `sentinel` or `fill`, and its text."""
    policy = parse_missing_policy(column.missing_policy)
    return (policy.kind, policy.value or "") if policy else ("null", "")


def term_columns(term: Term | None) -> Iterator[str]:
    if term is not None:
        if term.column is not None:
            yield term.column
        for operand in term.operands:
            yield from term_columns(operand)


def inputs_of(derived: DerivedColumn) -> list[str]:
    origin = [derived.derived_from] if isinstance(derived.derived_from, str) else derived.derived_from or []
    named = [*origin, *derived.inputs, *(test.column for test in derived.when), *term_columns(derived.formula)]
    return list(dict.fromkeys(named))


def derived_named(source_map: SourceMap, name: str) -> DerivedColumn | None:
    return next((derived for derived in source_map.derived_columns if derived.name == name), None)


def generated(source_map: SourceMap, kind: str) -> DerivedColumn | None:
    """The kit's own maps mark their surrogate by its name alone."""
    found = next((derived for derived in source_map.derived_columns if derived.generate == kind), None)
    fact = source_map.gold_star.fact
    return found or (derived_named(source_map, fact.surrogate_name) if fact and kind == "surrogate" else None)


def only_numbers_rows(source_map: SourceMap, derived: DerivedColumn) -> bool:
    fact = source_map.gold_star.fact
    is_generated = derived.generate or (fact and derived.name == fact.surrogate_name)
    return bool(is_generated) and not (derived.when or derived.value_map or derived.formula)


def derivations(source_map: SourceMap) -> list[DerivedColumn]:
    """The derived columns of step 6. Generated numbers belong to the key."""
    return [derived for derived in source_map.derived_columns if not only_numbers_rows(source_map, derived)]


def names_for(source_map: SourceMap, name: str) -> set[str]:
    """A rule should name the source column, but an imported one may use the silver name."""
    silver = {column.rename_to for column in source_map.columns if column.source_name == name and column.rename_to}
    return {name} | (silver - {column.source_name for column in source_map.columns})


def silver_names(source_map: SourceMap) -> set[str]:
    """Every name in use. A dropped key part holds on to its name until it is restored or the key changes."""
    named = {column.rename_to for column in source_map.columns if column.rename_to}
    return named | {derived.name for derived in source_map.derived_columns}


def taken_silver_names(source_map: SourceMap) -> set[str]:
    """What a new name must avoid. The kit would take a dropped column's name for that column."""
    return silver_names(source_map) | {column.source_name for column in source_map.columns if not column.is_kept}


def key_columns(source_map: SourceMap) -> list[Column]:
    """The source columns of the natural key, dropped ones too."""
    by_silver = {c.rename_to: c for c in sorted(source_map.columns, key=lambda column: column.is_kept)}
    return [by_silver[name] for name in source_map.meta.primary_key if name in by_silver]


def describe_condition(test: Condition, hidden: Collection[str] = ()) -> str:
    operands = ["(hidden)"] if test.column in hidden else [f"“{one}”" for one in test.values or [test.value or ""]]
    words = f"{test.column} {(TEXT_TESTS | VALUE_TESTS).get(test.test, test.test)}"
    words = words if test.test == "blank" else f"{words} {', '.join(operands)}"
    return f"not ({words})" if test.negate else words


def describe_filter(rule: RowFilter, hidden: Collection[str] = ()) -> str:
    tests = [describe_condition(test, hidden) for test in rule.drop_when]
    return " and ".join(["the row repeats an earlier one", *tests] if rule.drop_duplicates else tests) or "(no rule)"


def describe_term(term: Term, *, is_inner: bool = False) -> str:
    if term.operator is None:
        return term.column or term.value or ""
    words = f" {_SIGNS[term.operator]} ".join(describe_term(operand, is_inner=True) for operand in term.operands)
    return f"({words})" if is_inner else words


def describe_derived(derived: DerivedColumn, hidden: Collection[str] = ()) -> str:
    if derived.generate == "surrogate":
        return "numbers the surviving rows in key order"
    if derived.generate == "occurrence":
        return "numbers the rows that share a key, so it cannot detect a double load"
    if derived.when:
        return f"true when {' and '.join(describe_condition(test, hidden) for test in derived.when)}"
    if derived.formula:
        return describe_term(derived.formula)
    if derived.value_map:
        others = f"become {derived.unmapped_default}" if derived.unmapped_default else "pass through"
        return f"maps {counted(len(derived.value_map), 'value')} of {listed(inputs_of(derived))}; others {others}"
    return derived.rule or "(no rule)"
