"""A plan's rules as SQL."""

import copy
from typing import assert_never

from seshat_engine.maps import rules
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.plan import cleaned_of
from seshat_engine.maps.types import Constant, SilverType
from seshat_engine.sql import across_rows, casts, cleaning, dates, joins, texts
from seshat_engine.sql.arithmetic import Fraction, fraction
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.bronze import BronzeReader
from seshat_engine.sql.date_parts import date_part
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import case, constant, ident, in_code_order, literal, literals
from seshat_engine.sql.steps import Steps
from seshat_engine.values import PLAIN_NUMBER

_Cast = rules.Cleaned | rules.Converted
_SIGNS = {"equals": ("=", "<>"), "less_than": ("<", ">="), "greater_than": (">", "<=")}


class RuleWriter:
    def __init__(self, blueprint: Blueprint, dialect: SqlDialect, *, hashes: bool = True) -> None:
        self.bronze, self._dialect = BronzeReader(blueprint, dialect), dialect
        self._steps, self._hashes, self._looked_up_tables = Steps(), hashes, blueprint.looked_up
        self._match_names: dict[rules.Match, str] = {}
        for lookup_id, match in blueprint.matches.items():
            self._match_names.setdefault(match, unique_name(lookup_id[:48], self._match_names.values()))
        self._values: dict[rules.Rule | rules.Text, str] = {}
        columns = blueprint.plan.columns
        self._kept = {column.source: column.name for column in columns if not column.is_derived}
        derived = [column for column in reversed(columns) if column.is_derived]
        self._derived = {part: column.name for column in derived for part in column.rule.walk()}
        self._derived |= {part: one.name for one in derived for part in (one.rule, getattr(one.rule, "of", one.rule))}
        self._formats: dict[tuple[str, object], str] = {}

    def relations(self) -> str:
        """The body of the FROM clause that all the SQL written so far reads."""
        return self._steps.after(self.bronze.relations())

    def value(self, rule: rules.Rule) -> str:
        return self._values.get(rule) or self._values.setdefault(rule, self._value(rule))

    def _value(self, rule: rules.Rule) -> str:
        match rule:
            case rules.Cleaned() | rules.Converted():
                return self._typed(rule)
            case rules.FromIdentity():
                both = (
                    f"coalesce({self.value(rule.of)}, {casts.fitted(self._dialect, self._computed(rule), rule.type)})"
                )
                return self._add_column("completed", rule, both)
            case rules.Filled():
                return self._filled(rule)
            case rules.Rollup():
                return self._cast(self._rolled_up(rule), rules.Cast(rule.type))
            case rules.Flag():
                return f"({self.all_hold(rule.conditions)}) IS TRUE"
            case rules.Formula():
                return casts.fitted(self._dialect, self._formula(rule), rule.type)
            case rules.Share():
                return casts.fitted(self._dialect, self._share(rule), rule.type)
            case rules.DatePart():
                return self._add_column("derived", rule, date_part(self.value(rule.of), rule))
            case rules.DaysBetween():
                days = f"({self.value(rule.end)} - {self.value(rule.start)})::{rule.type}"
                return self._add_column("derived", rule, days)
            case rules.Taken():
                # Ours may be a wider type than theirs.
                cast = f"::{rule.type}" if rule.type.is_number else ""
                return f"{self._row(rule.match)}.{ident(rule.column)}{cast}"
            case rules.Hashed():
                return self.hashed(rule.of)
            case _:
                return self._add_column("derived", rule, self._derived_text(rule))

    def hashed(self, rule: rules.Rule) -> str:
        """The value as silver holds it in a hashed column."""
        if not self._hashes:
            return self.value(rule)
        if isinstance(rule, rules.Filled) and rule.is_sentinel:
            return f"coalesce({self._dialect.hashed(self.value(rule.of))}, {constant(rule.value)})"
        return self._dialect.hashed(self.value(rule))

    def is_unmatched(self, match: rules.Match) -> str:
        return f"{self._row(match)}.{ident(match.their_key[0])} IS NULL"

    def _row(self, match: rules.Match) -> str:
        """The alias of the other table's matching row."""
        name, table = self._match_names[match], self._dialect.table(self._looked_up_tables[match.table])
        ours = [f"({self.value(one)})" if isinstance(one, rules.Flag) else self.value(one) for one in match.ours]
        as_of = self.value(match.as_of) if match.as_of else None
        self._steps.join(match, joins.joins(match, table, name, ours, as_of))
        return joins.row_alias(name)

    def all_hold(self, tests: tuple[rules.Test, ...]) -> str:
        """SQL that is true where all the tests hold, and false or NULL elsewhere."""
        return " AND ".join(map(self._holds, tests))

    def drops(self, row_filter: rules.Filter) -> str:
        """SQL that is true where the filter drops the row."""
        if isinstance(row_filter, rules.Superseded):
            return self._window(row_filter)["superseded"]
        if isinstance(row_filter, rules.Unmatched):
            return self.is_unmatched(row_filter.match)
        tests = [
            f"{self.bronze.copy_number()} > 1" if row_filter.duplicates else "",
            self.all_hold(row_filter.conditions),
        ]
        return " AND ".join(filter(None, tests))

    def filter_faults(self, row_filter: rules.Filter) -> list[tuple[str, str]]:
        """As `faults`, but these hold in dropped rows too."""
        window = self._window(row_filter) if isinstance(row_filter, rules.Superseded) else {}
        why = {"unfit": "goes by a value that does not fit its type", "tied": "finds two latest rows that differ"}
        return [(window[name], words) for name, words in why.items() if name in window]

    def faults(self, rule: rules.Rule) -> list[tuple[str, str]]:
        """SQL tests for the values that the dry run would block, each with the end of its error message."""
        misfit = f"has a value that does not fit {rule.type}"
        match rule:
            case rules.Converted(of=rules.JsonField() as field):
                document = self._parsed(field)
                return [
                    (f"{self.value(field.of)} IS NOT NULL AND {document} IS NULL", "reads a text that is not JSON"),
                    (texts.is_nested(document, field.path), "reads a JSON field that is an object or a list"),
                    *self._cast_faults(rule, misfit),
                ]
            case rules.Cleaned() | rules.Converted() | rules.Rollup():
                return self._cast_faults(rule, misfit)
            case rules.FromIdentity():
                too_large = f"{self._computed(rule)} IS NOT NULL AND {self.value(rule)} IS NULL"
                return [*self.faults(rule.of), (too_large, misfit)]
            case rules.Filled(of=of):
                collision = (f"{self.value(of)} = {constant(rule.value)}", "has its sentinel as a real value")
                return self.faults(of) + ([collision] if rule.is_sentinel else [])
            case rules.Formula():
                return [(f"{self._formula(rule)} IS NOT NULL AND {self.value(rule)} IS NULL", misfit)]
            case rules.Share():
                amount = self.value(rule.amount)
                return [
                    (self._window(rule)["differs"], "spreads an amount that differs between its rows"),
                    (f"round({amount}::numeric, {rule.type.scale}) <> {amount}", misfit),
                    (f"{self._share(rule)} IS NOT NULL AND {self.value(rule)} IS NULL", misfit),
                ]
            case _:
                return []  # its value always fits

    def _cast_faults(self, rule: _Cast | rules.Rollup, misfit: str) -> list[tuple[str, str]]:
        if rule.type.kind == "text":
            return []
        written = self._rolled_up(rule) if isinstance(rule, rules.Rollup) else self._normalized(rule)
        if rule.type.is_number:
            rounds = not isinstance(rule, rules.Rollup) and rule.cast.rounds
            is_exact = casts.is_exact(self._dialect, written, self.value(rule), but_for_rounding=rounds)
            return [(f"NOT {is_exact}", misfit)]
        return [(f"{written} IS NOT NULL AND {self.value(rule)} IS NULL", misfit)]

    def _add_column(self, step: str, rule: rules.Rule | rules.Text, sql: str) -> str:
        return self._steps.add(step, self._name_for(rule), sql, rule)

    def _name_for(self, rule: rules.Rule | rules.Text) -> str:
        if isinstance(rule, rules.Derived):
            return self._derived.get(rule, "tested")  # a part of a filter belongs to no column
        source = rule.source if isinstance(rule, rules.Text) else cleaned_of(rule).text.source
        return self._kept.get(source) or snake_case(source)

    def _trimmed(self, source: rules.Text | rules.Rule) -> str:
        if not isinstance(source, rules.Text):
            return self.value(source)
        if source not in self._values:
            sql = cleaning.text_of(self._dialect, self.bronze.column(source.source), source)
            self._values[source] = self._add_column("trimmed", source, sql)
        return self._values[source]

    def _cleaned(self, rule: _Cast) -> str:
        sql = trimmed = self._trimmed(rule.text if isinstance(rule, rules.Cleaned) else rule.of)
        remaps, letter_case = (rule.remaps, rule.letter_case) if isinstance(rule, rules.Cleaned) else ((), None)
        if table := dict(remaps) | dict.fromkeys(rule.null_tokens):
            sql = _remapped(trimmed, tuple(table.items()), trimmed)
        if letter_case:
            sql = cleaning.in_letter_case(self._dialect, sql, letter_case)
        return sql if sql == trimmed else self._add_column("cleaned", rule, sql)

    def _normalized(self, rule: _Cast) -> str:
        cleaned, spelling = self._cleaned(rule), rule.cast.number_format
        if spelling == PLAIN_NUMBER:
            return cleaned
        sql = casts.respelled(self._dialect, cleaned, spelling, self._function_for("respelled", spelling))
        return self._add_column("spelled", rule, sql)

    def _typed(self, rule: _Cast) -> str:
        sql = self._cast(self._normalized(rule), rule.cast)
        return sql if rule.type.kind == "text" else self._add_column("typed", rule, sql)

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
        return sql if rule.is_sentinel else self._add_column("filled", rule, sql)

    def _computed(self, rule: rules.FromIdentity) -> str:
        result, tests = fraction(rule.term, self.value), [f"{self._cleaned(rule.of)} IS NULL"]
        tests += [result.is_whole] if rule.type.is_integer else []
        sql = case([(" AND ".join(tests), result.value(self._dialect, rule.type.scale))])
        return self._add_column("computed", rule, sql)

    def _formula(self, rule: rules.Formula) -> str:
        sql = fraction(rule.term, self.value).value(self._dialect, rule.type.scale)
        return self._add_column("derived", rule, sql)

    def _rolled_up(self, rule: rules.Rollup) -> str:
        otherwise = of = self.value(rule.of)
        if rule.unmapped is not None:
            real = self.value(rule.of.of) if isinstance(rule.of, rules.Filled) and rule.of.is_sentinel else of
            otherwise = case([(f"{real} IS NOT NULL", literal(rule.unmapped))], None if real == of else of)
        return self._add_column("derived", rule, _remapped(of, rule.table, otherwise))

    def _derived_text(self, rule: rules.DerivedText) -> str:
        match rule:
            case rules.Part():
                return cleaning.trimmed(self._dialect, texts.part(self.value(rule.of), rule))
            case rules.Characters():
                return cleaning.trimmed(self._dialect, texts.characters(self.value(rule.of), rule))
            case rules.JsonField():
                return cleaning.trimmed(self._dialect, texts.json_field(self._parsed(rule), rule.path))
            case rules.Joined():
                return texts.joined(list(map(self.value, rule.parts)), rule.separator)
            case rules.Chosen():
                branches = [(self.all_hold(one.conditions), _text_or_null(one.text)) for one in rule.branches]
                return case(branches, _text_or_null(rule.otherwise))
            case rules.Spelled():
                return texts.spelled(self.value(rule.of), rule.of.type)
            case _:
                assert_never(rule)

    def _parsed(self, rule: rules.JsonField) -> str:
        return self._steps.add(
            "parsed", self._name_for(rule.of), texts.parsed(self._dialect, self.value(rule.of)), rule
        )

    def _window(self, rule: rules.Superseded | rules.Share) -> dict[str, str]:
        """A window is a query around bronze, and so works out the values that it needs in steps of its own."""
        if rule not in self.bronze.windows:
            inner = copy.copy(self)
            inner._steps, inner._values = Steps(), {}
            if isinstance(rule, rules.Share):
                name, columns = self._derived[rule], across_rows.share_columns(rule, inner)
            else:
                name, columns = "row_is", across_rows.latest_columns(rule, inner)
            self.bronze.add_window(rule, name, columns, inner._steps)
        return self.bronze.windows[rule]

    def _share(self, rule: rules.Share) -> str:
        window, places = self._window(rule), rule.type.scale
        running = (
            Fraction(f"{window['amount']}::numeric * {window[end]}", window["total"]) for end in ("through", "before")
        )
        sql = "\n    - ".join(f"round({one.value(self._dialect, places)}, {places})" for one in running)
        return self._add_column("derived", rule, sql)

    def _holds(self, test: rules.Test) -> str:
        match test:
            case rules.TextTest():
                return self._text_test(test)
            case rules.Comparison():
                value = f"({self.value(test.of)})" if isinstance(test.of, rules.Flag) else self.value(test.of)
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
    return case(((literal(old), _text_or_null(new)) for old, new in table), otherwise, of=value)


def _text_or_null(text: str | None) -> str:
    return "NULL" if text is None else literal(text)


def _of_type(value: Constant, silver_type: SilverType) -> str:
    return f"{constant(value)}::{silver_type}" if silver_type.is_number else constant(value)
