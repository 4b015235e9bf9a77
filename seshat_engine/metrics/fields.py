"""The columns that a metric may use, and checks that a formula uses them correctly."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import RETURN_FLAG, SourceMap
from seshat_engine.maps.plan import Plan, SilverColumn, resolve
from seshat_engine.maps.rules import Rule, counts_on_every_row
from seshat_engine.maps.types import Constant, SilverType, parse_constant
from seshat_engine.metrics.definitions import AGGREGATIONS, TESTS, Clause, MeasureTerm, MetricFormula
from seshat_engine.profile.model import RepeatedAmount

MOST_BREAKDOWNS = 2

_DAY = SilverType("date")
_EXAMPLES = {"boolean": "true or false", "date": "a day such as 2024-03-01", "time": "a time such as 09:30"}


@dataclass(frozen=True)
class Field:
    name: str
    type: SilverType  # a timestamp is seen as its day
    source: str | None
    sources: frozenset[str]  # the source columns whose values can be seen in it
    is_measure: bool
    rule: Rule = field(repr=False, compare=False)

    @classmethod
    def of(cls, column: SilverColumn) -> "Field":
        seen_as = _DAY if column.rule.type.has_day else column.rule.type
        source = None if column.is_derived else column.source
        return cls(column.name, seen_as, source, frozenset(column.rule.sources), column.is_measure, column.rule)

    def repeats(self, amounts: Iterable[RepeatedAmount]) -> list[RepeatedAmount]:
        """Those of the amounts that it is made from, such as an order's freight that stands on each of its lines."""
        return [found for found in amounts if counts_on_every_row(self.rule, found.column, found.per)]

    def constant(self, text: str) -> Constant:
        value = parse_constant(text, self.type)
        if value is None:
            example = "a plain number such as -1234.5" if self.type.is_number else _EXAMPLES.get(self.type.kind, "text")
            raise InputError(f"Compare {quoted(self.name)} with {example}.")
        return value


class Fields:
    """A map's silver columns, except those that could reveal a personal value."""

    def __init__(self, source_map: SourceMap, masked: Collection[str] = (), plan: Plan | None = None) -> None:
        plan = plan or resolve(source_map, [column.source_name for column in source_map.columns])[0]
        personal = {*masked, *(column.source_name for column in source_map.columns if column.pii)}
        self._withheld = {one.name for one in plan.columns if one.is_hashed or personal & one.rule.sources}
        self.by_name = {one.name: Field.of(one) for one in plan.columns if one.name not in self._withheld}
        self.fact_date = plan.fact_date.name if plan.fact_date and plan.fact_date.name in self.by_name else None

    def __getitem__(self, name: str) -> Field:
        if name in self._withheld:
            raise InputError(f"{quoted(name)} holds personal data, so no metric may use it. Choose another column.")
        if name not in self.by_name:
            raise InputError(f"The approved map has no column {quoted(name)}. Use one of its silver names.")
        return self.by_name[name]

    @property
    def days(self) -> list[str]:
        return [name for name, field in self.by_name.items() if field.type.has_day]

    @property
    def breakdowns(self) -> list[str]:
        return [name for name, field in self.by_name.items() if not field.is_measure and not field.type.has_day]

    @property
    def has_returns(self) -> bool:
        return RETURN_FLAG in self.by_name and self.by_name[RETURN_FLAG].type.kind == "boolean"

    def overcounting(self, terms: Iterable[MeasureTerm], amounts: Collection[RepeatedAmount]) -> str:
        """A warning if any of the terms adds up one of these amounts."""
        summed = [term.column for term in terms if term.aggregation in ("sum", "average")]
        found = [one for name, field in self.by_name.items() if name in summed for one in field.repeats(amounts)]
        warnings = (f"This counts {one.column} on every row of one {one.entity}. {one.totals}" for one in found)
        return " ".join(dict.fromkeys(warnings))

    def require_formula(self, formula: MetricFormula) -> None:
        for term in formula.terms:
            self.require_term(term)
        self.require_clauses(formula.where)
        if formula.time_column and not self[formula.time_column].type.has_day:
            raise InputError(f"{quoted(formula.time_column)} is not a date. Choose a date as the time column.")
        if formula.is_percent and not formula.bottom:
            raise InputError("Only a ratio can be a percentage. Choose a measure to divide by.")

    def require_breakdowns(self, names: Sequence[str]) -> None:
        if len(names) > MOST_BREAKDOWNS:
            raise InputError(f"Break down by at most {MOST_BREAKDOWNS} columns. A filter can stand in for another.")
        for name in names:
            if self[name].name not in self.breakdowns:
                raise InputError(f"{name} is an amount or a date. Break down by a column that names things.")
            if names.count(name) > 1:
                raise InputError(f"Both breakdowns are {name}. Choose two different columns.")

    def require_term(self, term: MeasureTerm) -> None:
        words = AGGREGATIONS[term.aggregation]
        if term.column is None and term.aggregation != "count":
            raise InputError(f"Choose the column to take the {words} of.")
        is_count = term.aggregation in ("count", "count_distinct")
        if term.column is not None and not self[term.column].type.is_number and not is_count:
            raise InputError(f"{quoted(term.column)} is not a number, so it has no {words}. It can be counted.")
        self.require_clauses(term.where)

    def require_clauses(self, clauses: Iterable[Clause]) -> None:
        for clause in clauses:
            field, start = self[clause.column], f"“{clause.column} {TESTS[clause.test]}”"
            if clause.test in ("unknown", "known"):
                if clause.values:
                    raise InputError(f"{start} takes no value. Clear it.")
            elif not clause.values:
                raise InputError(f"{start} needs a value.")
            elif clause.test not in ("is", "is_not") and (clause.values[1:] or field.type.kind in ("text", "boolean")):
                raise InputError(f"{start} needs a column of numbers or dates, and one value.")
            for value in clause.values:
                field.constant(value)
