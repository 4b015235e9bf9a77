"""Resolving what reads other columns: identities, conditions, arithmetic and derived columns."""

from dataclasses import replace
from typing import Literal, cast

from seshat_engine.maps import document
from seshat_engine.maps.blockers import Mend, quoted
from seshat_engine.maps.plan import rules
from seshat_engine.maps.plan.columns import cleaned_column, remap_table, require_known_keys, texts, with_policy
from seshat_engine.maps.plan.scope import Scope, Unrunnable
from seshat_engine.maps.types import (
    BIGINT,
    BOOLEAN,
    TEXT,
    TYPE_NAMES,
    SilverType,
    parse_constant,
    parse_missing_policy,
    parse_number,
    parse_type,
)
from seshat_engine.values import clean

TEXT_TESTS = ("blank", "one_of", "starts_with")
COMPARISONS = ("equals", "less_than", "greater_than")

_MAX_TERMS = 50


class Expressions:
    def __init__(self, source_map: document.SourceMap, scope: Scope) -> None:
        self._scope = scope
        self._fact = source_map.gold_star.fact
        self._source_of = {column.rename_to: column.source_name for column in source_map.kept}
        present = [column for name, column in reversed(scope.columns.items()) if name in scope.names]
        self._cleaned = {column.source_name: cleaned_column(column, scope) for column in present if column.is_kept}
        self.kept = {column.source_name: self._kept(column) for column in present if column.is_kept}

    def conditions(self, written: list[document.Condition], subject: str, step: Mend) -> tuple[rules.Test, ...] | None:
        tests = []
        for condition in written:
            with self._scope.trying(subject, step, condition.column):
                tests.append(self._condition(condition))
        return tuple(tests) if len(tests) == len(written) else None

    def derived(self, column: document.DerivedColumn, subject: str) -> rules.Rule | rules.Numbering | None:
        generate = column.generate
        ways = sum(map(bool, (column.when, column.value_map, column.formula, generate)))
        if not ways and self._fact and column.name == self._fact.surrogate_name:
            generate, ways = "surrogate", 1  # the kit's own way to declare one
        if ways != 1:
            raise Unrunnable("give it exactly one of when, value_map, formula and generate. Prose cannot be tried")
        if generate:
            return rules.Numbering(column.name, generate, _derived_type(column, BIGINT, "smallint integer bigint"))
        if column.formula:
            silver_type = _derived_type(column, None, "smallint integer bigint numeric")
            return rules.Formula(self._arithmetic(column.formula, for_identity=False), silver_type)
        if column.value_map:
            return self._lookup(column)
        _derived_type(column, BOOLEAN, "boolean")
        tests = self.conditions(column.when, subject, Mend.DERIVE)
        return rules.Flag(tests) if tests else None

    def origin(self, column: document.DerivedColumn) -> str | None:
        """The source name behind `derived_from`, where the kit also takes a silver name."""
        name = column.derived_from
        if not isinstance(name, str):
            return None
        return name if name in self._scope.names else self._source_of.get(name, name)

    def _kept(self, column: document.Column) -> rules.Rule:
        name = column.source_name
        rule: rules.Rule = self._cleaned[name]
        if column.fill_from:
            with self._scope.trying(f"The identity that fills {quoted(name)}", Mend.DERIVE, name):
                self._scope.require_unmasked(name)
                _require_number(rule, name)
                rule = rules.FromIdentity(self._cleaned[name], self._arithmetic(column.fill_from, for_identity=True))
        with self._scope.trying(f"The missing policy of {quoted(name)}", Mend.COLUMNS, name):
            return with_policy(rule, column, self._scope)
        return rule

    def _condition(self, condition: document.Condition) -> rules.Test:
        require_known_keys(condition)
        name, test, value = condition.column, condition.test, condition.value
        self._scope.require_known(name)
        if test not in (*TEXT_TESTS, *COMPARISONS):
            raise Unrunnable(f"{quoted(test)} is not a test. Use one of {', '.join(TEXT_TESTS + COMPARISONS)}")
        if test != "blank":
            self._scope.require_unmasked(name)
        takes = {"blank": "no value", "one_of": "a list of values"}.get(test, "one value")
        if (bool(texts(condition.values)), bool(clean(value))) != (test == "one_of", takes == "one value"):
            raise Unrunnable(f"the test {test} takes {takes}. To find blanks, use the test blank")
        if test in COMPARISONS:
            return self._comparison(condition)
        column = self._scope.columns.get(name)
        text = rules.Text(name, bool(column and column.repair_encoding))
        values = (value,) if value and test == "starts_with" else texts(condition.values)
        return rules.TextTest(text, cast("Literal['blank', 'one_of', 'starts_with']", test), values, condition.negate)

    def _comparison(self, condition: document.Condition) -> rules.Comparison:
        column = self._scope.readable(condition.column)
        rule = _before_sentinel(self.kept[column.source_name])
        if rule.type != parse_type(column.silver_type):
            raise Unrunnable(f"{quoted(column.source_name)} cannot be cast. Mend its type first")
        if (value := parse_constant(condition.value, rule.type)) is None:
            raise Unrunnable(f"its value is not a {rule.type}. Write a plain number, an ISO date, true or false")
        test = cast("Literal['equals', 'less_than', 'greater_than']", condition.test)
        return rules.Comparison(rule, test, value, condition.negate)

    def _arithmetic(self, term: document.Term, *, for_identity: bool) -> rules.Term:
        if _size(term) > _MAX_TERMS:
            raise Unrunnable(f"it has more than {_MAX_TERMS} terms. Shorten it")
        return self._term(term, for_identity)

    def _term(self, term: document.Term, for_identity: bool) -> rules.Term:
        require_known_keys(term)
        given = sum(part is not None for part in (term.column, term.value, term.operator))
        if given != 1 or not (len(term.operands) >= 2 if term.operator else not term.operands):
            raise Unrunnable("make each term a column, a value, or an operator with two or more operands")
        if term.operator:
            return rules.Operation(term.operator, tuple(self._term(one, for_identity) for one in term.operands))
        if term.column is not None:
            return self._operand(self._scope.readable(term.column), for_identity)
        if (number := parse_number(term.value)) is None:
            raise Unrunnable("one of its values is not a number. Write it plainly, such as 0.14")
        return number

    def _operand(self, column: document.Column, for_identity: bool) -> rules.Rule:
        cleaned = self._cleaned[column.source_name]
        _require_number(cleaned, column.source_name)
        if not for_identity:
            return _before_sentinel(self.kept[column.source_name])
        # Quantity, price and total may each be filled from the other two, so no identity sees another's result.
        return cleaned if column.fill_from else _before_sentinel(with_policy(cleaned, column, self._scope))

    def _lookup(self, derived: document.DerivedColumn) -> rules.Lookup:
        if (name := self.origin(derived)) is None:
            raise Unrunnable("a value_map needs one column in derived_from. Name it")
        self._scope.require_known(name)
        self._scope.require_unmasked(name)
        column = self._scope.columns.get(name)
        text: rules.Rule
        if column and column.is_kept:
            self._scope.readable(name)
            text = replace(self._cleaned[name], cast=rules.Cast())
            if (policy := parse_missing_policy(column.missing_policy)) and policy.value:
                text = rules.Filled(text, policy.value, policy.kind == "sentinel")
        else:
            text = cleaned_column(column, self._scope) if column else rules.Cleaned(rules.Text(name))
        table = remap_table(derived.value_map)
        return rules.Lookup(text, table, clean(derived.unmapped_default), _derived_type(derived, TEXT))


def _before_sentinel(rule: rules.Rule) -> rules.Rule:
    return rule.of if isinstance(rule, rules.Filled) and rule.is_sentinel else rule


def _require_number(rule: rules.Rule, name: str) -> None:
    if not rule.type.is_number:
        raise Unrunnable(f"{quoted(name)} is not a number. Give it a numeric type", column=name)


def _size(term: document.Term) -> int:
    return 1 + sum(map(_size, term.operands))


def _derived_type(column: document.DerivedColumn, default: SilverType | None, kinds: str = "") -> SilverType:
    silver_type = default if column.type is None else parse_type(column.type)
    if silver_type is None or (kinds and silver_type.kind not in kinds.split()):
        names = [name for name in TYPE_NAMES if not kinds or name.partition("(")[0] in kinds.split()]
        raise Unrunnable(f"its type must be {' or '.join(names)}. Change it", "bad_type")
    return silver_type
