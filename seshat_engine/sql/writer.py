"""A plan's rules as SQL. Each step of the transform order is a subquery that later steps read by name."""

from typing import assert_never

from seshat_engine.maps import rules
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.plan import cleaned_of
from seshat_engine.maps.types import Constant, SilverType
from seshat_engine.sql import casts, cleaning, dates
from seshat_engine.sql.arithmetic import fraction
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.bronze import BronzeReader
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import case, comment, constant, ident, in_code_order, indented, listed, literal, literals
from seshat_engine.values import PLAIN_NUMBER

_STEPS = {
    "trimmed": "Trim, and make blanks NULL. Tests on text read this step.",
    "cleaned": "Null tokens, remaps and letter case.",
    "spelled": "Numbers in plain spelling.",
    "typed": "Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.",
    "filled": "What a missing value means.",
    "computed": "Missing values, from the columns that they follow from.",
    "completed": "With those values.",
    "derived": "Formulas and groupings.",
}
_SIGNS = {"equals": ("=", "<>"), "less_than": ("<", ">="), "greater_than": (">", "<=")}


class RuleWriter:
    def __init__(self, blueprint: Blueprint, dialect: SqlDialect) -> None:
        self.bronze, self._dialect = BronzeReader(blueprint, dialect), dialect
        self._steps: dict[str, dict[str, str]] = {step: {} for step in _STEPS}  # each column's name, by its SQL
        self._names: dict[str, set[str]] = {step: set() for step in _STEPS}
        self._values: dict[rules.Cleaned, str] = {}
        self._texts: dict[rules.Text, str] = {}
        self._kept = {column.source: column.name for column in blueprint.plan.columns if not column.is_derived}
        self._derived = {column.rule: column.name for column in reversed(blueprint.plan.columns)}
        self._formats: dict[tuple[str, object], str] = {}

    def relations(self) -> list[str]:
        def lateral(step: str) -> str:
            columns = listed(f"{sql} AS {ident(name)}" for sql, name in self._steps[step].items())
            query = f"SELECT\n{columns}\nOFFSET 0"
            return f"{comment(_STEPS[step])}\nLATERAL (\n{indented(query)}\n) AS {step}"

        return [*self.bronze.relations(), *(lateral(step) for step in _STEPS if self._steps[step])]

    def value(self, rule: rules.Rule) -> str:
        match rule:
            case rules.Cleaned():
                return self._values.get(rule) or self._values.setdefault(rule, self._typed(rule))
            case rules.FromIdentity():
                both = (
                    f"coalesce({self.value(rule.of)}, {casts.fitted(self._dialect, self._computed(rule), rule.type)})"
                )
                return self._add_column("completed", self._name_for(rule.of.text.source), both)
            case rules.Filled():
                return self._filled(rule)
            case rules.Lookup():
                return self._cast(self._looked_up(rule), rules.Cast(rule.type))
            case rules.Flag():
                return f"({self.all_hold(rule.conditions)}) IS TRUE"
            case rules.Formula():
                return casts.fitted(self._dialect, self._formula(rule), rule.type)
            case _:
                assert_never(rule)

    def all_hold(self, tests: tuple[rules.Test, ...]) -> str:
        """SQL that is true where all the tests hold, and false or NULL elsewhere."""
        return " AND ".join(map(self._holds, tests))

    def faults(self, rule: rules.Rule) -> list[tuple[str, str]]:
        """SQL tests for the values that the dry run would block, each with the end of its error message."""
        misfit = f"has a value that does not fit {rule.type}"
        match rule:
            case rules.Cleaned() | rules.Lookup():
                if rule.type.kind == "text":
                    return []
                written = self._normalized(rule) if isinstance(rule, rules.Cleaned) else self._looked_up(rule)
                if rule.type.is_number:
                    rounds = isinstance(rule, rules.Cleaned) and rule.cast.rounds
                    is_exact = casts.is_exact(self._dialect, written, self.value(rule), but_for_rounding=rounds)
                    return [(f"NOT {is_exact}", misfit)]
                return [(f"{written} IS NOT NULL AND {self.value(rule)} IS NULL", misfit)]
            case rules.FromIdentity():
                too_large = f"{self._computed(rule)} IS NOT NULL AND {self.value(rule)} IS NULL"
                return [*self.faults(rule.of), (too_large, misfit)]
            case rules.Filled(of=of):
                collision = (f"{self.value(of)} = {constant(rule.value)}", "has its sentinel as a real value")
                return self.faults(of) + ([collision] if rule.is_sentinel else [])
            case rules.Formula():
                return [(f"{self._formula(rule)} IS NOT NULL AND {self.value(rule)} IS NULL", misfit)]
            case rules.Flag():
                return []
            case _:
                assert_never(rule)

    def _add_column(self, step: str, name: str, sql: str) -> str:
        columns = self._steps[step]
        if sql not in columns:
            columns[sql] = unique_name(name, self._names[step])
            self._names[step].add(columns[sql])
        return f"{step}.{ident(columns[sql])}"

    def _name_for(self, source: str) -> str:
        return self._kept.get(source) or snake_case(source)

    def _trimmed(self, source: rules.Text) -> str:
        if source not in self._texts:
            raw = self.bronze.column(source.source)
            raw = cleaning.repaired(self._dialect, raw) if source.repair_encoding else raw
            trimmed = cleaning.trimmed(self._dialect, raw)
            self._texts[source] = self._add_column("trimmed", self._name_for(source.source), trimmed)
        return self._texts[source]

    def _cleaned(self, rule: rules.Cleaned) -> str:
        sql = trimmed = self._trimmed(rule.text)
        if table := dict(rule.remaps) | dict.fromkeys(rule.null_tokens):
            sql = _remapped(trimmed, tuple(table.items()), trimmed)
        if rule.letter_case:
            sql = cleaning.in_letter_case(self._dialect, sql, rule.letter_case)
        return sql if sql == trimmed else self._add_column("cleaned", self._name_for(rule.text.source), sql)

    def _normalized(self, rule: rules.Cleaned) -> str:
        cleaned, spelling = self._cleaned(rule), rule.cast.number_format
        if spelling == PLAIN_NUMBER:
            return cleaned
        sql = casts.respelled(self._dialect, cleaned, spelling, self._function_for("respelled", spelling))
        return self._add_column("spelled", self._name_for(rule.text.source), sql)

    def _typed(self, rule: rules.Cleaned) -> str:
        sql = self._cast(self._normalized(rule), rule.cast)
        return sql if rule.type.kind == "text" else self._add_column("typed", self._name_for(rule.text.source), sql)

    def _cast(self, value: str, cast: rules.Cast) -> str:
        match cast.type.kind:
            case "smallint" | "integer" | "bigint" | "numeric":
                return casts.number(self._dialect, value, cast.type)
            case "boolean":
                return casts.boolean(self._dialect, value, cast)
            case "text":
                return value
            case "date" | "time" | "timestamp" | "timestamptz":
                function_name = self._function_for(f"read_{cast.type}", cast) if cast.date_format else ""
                return dates.cast_temporal(self._dialect, value, cast, function_name)
            case _:
                assert_never(cast.type.kind)

    def _function_for(self, prefix: str, format_key: object) -> str:
        """Names the SQL function that reads a format. Columns with the same format share one."""
        return self._formats.setdefault((prefix, format_key), unique_name(prefix, self._formats.values()))

    def _filled(self, rule: rules.Filled) -> str:
        of, cleaned = rule.of, cleaned_of(rule)
        value, fill = self.value(of), _of_type(rule.value, rule.type)
        if rule.is_sentinel or rule.type.kind == "text":
            sql = f"coalesce({value}, {fill})"
        elif isinstance(of, rules.FromIdentity):
            # A value that does not fit is not missing, so it is never filled.
            is_missing = f"{self._cleaned(cleaned)} IS NULL AND {self._computed(of)} IS NULL"
            return case([(is_missing, fill)], value)
        else:
            sql = case([(f"{self._cleaned(cleaned)} IS NULL", fill)], value)
        return sql if rule.is_sentinel else self._add_column("filled", self._name_for(cleaned.text.source), sql)

    def _computed(self, rule: rules.FromIdentity) -> str:
        result, tests = fraction(rule.term, self.value), [f"{self._cleaned(rule.of)} IS NULL"]
        tests += [result.is_whole] if rule.type.is_integer else []
        sql = case([(" AND ".join(tests), result.value(self._dialect, rule.type.scale))])
        return self._add_column("computed", self._name_for(rule.of.text.source), sql)

    def _formula(self, rule: rules.Formula) -> str:
        sql = fraction(rule.term, self.value).value(self._dialect, rule.type.scale)
        return self._add_column("derived", self._derived[rule], sql)

    def _looked_up(self, rule: rules.Lookup) -> str:
        otherwise = of = self.value(rule.of)
        if rule.unmapped is not None:
            real = self.value(rule.of.of) if isinstance(rule.of, rules.Filled) and rule.of.is_sentinel else of
            otherwise = case([(f"{real} IS NOT NULL", literal(rule.unmapped))], None if real == of else of)
        return self._add_column("derived", self._derived[rule], _remapped(of, rule.table, otherwise))

    def _holds(self, test: rules.Test) -> str:
        match test:
            case rules.TextTest():
                return self._text_test(test)
            case rules.Comparison():
                value = self.value(test.of)
                value = value if test.test == "equals" else in_code_order(value, test.of.type)
                return f"{value} {_SIGNS[test.test][test.negate]} {constant(test.value)}"
            case _:
                assert_never(test)

    def _text_test(self, test: rules.TextTest) -> str:
        value = self._trimmed(test.text)
        match test.test:
            case "blank":
                return f"{value} IS {'NOT ' if test.negate else ''}NULL"
            case "one_of":
                holds = f"{value} IN ({literals(test.values)})"
            case "starts_with":
                holds = f"starts_with({value}, {literals(test.values)})"
            case _:
                assert_never(test.test)
        return f"({holds}) IS NOT TRUE" if test.negate else holds


def _remapped(value: str, table: rules.ValueTable, otherwise: str) -> str:
    return case(((literal(old), "NULL" if new is None else literal(new)) for old, new in table), otherwise, of=value)


def _of_type(value: Constant, silver_type: SilverType) -> str:
    return f"{constant(value)}::{silver_type}" if silver_type.is_number else constant(value)
