"""The columns that a metric may use, and checks that a formula uses them correctly."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from seshat_engine.dryrun.lookup_counts import only_lookups_in
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import RETURN_FLAG, SourceMap
from seshat_engine.maps.plan import Plan, SilverColumn, resolve
from seshat_engine.maps.rules import Filled, Hashed, PlannedRule, Rule, Taken, counts_on_every_row
from seshat_engine.maps.rules.cleaning import before_sentinel
from seshat_engine.maps.types import Constant, SilverType, parse_constant
from seshat_engine.metrics.definitions import AGGREGATIONS, TESTS, Clause, MeasureTerm, MetricFormula
from seshat_engine.profile.model import RepeatedAmount

MOST_BREAKDOWNS = 2

_DAY = SilverType("date")
_EXAMPLES = {"boolean": "true or false", "date": "a day such as 2024-03-01", "time": "a time such as 09:30"}


class LookedUpMap(NamedTuple):
    source_map: SourceMap
    masked: Collection[str] = ()


@dataclass(frozen=True)
class Field:
    name: str
    type: SilverType  # a timestamp is seen as its day
    source: str | None
    sources: frozenset[str]  # the source columns whose values can be seen in it
    is_measure: bool
    rule: Rule = field(repr=False, compare=False)
    sentinel: Constant | None = None
    taken_from: str | None = None  # the table that has `source`, if that is not this one

    @classmethod
    def of(cls, column: SilverColumn) -> "Field":
        rule = column.rule
        seen_as, source = _DAY if rule.type.has_day else rule.type, None if column.is_derived else column.source
        sentinel = rule.value if isinstance(rule, Filled) and rule.is_sentinel else None
        return cls(column.name, seen_as, source, frozenset(rule.sources), column.is_measure, rule, sentinel)

    @property
    def shared_with(self) -> str | None:
        """The looked-up table whose number this is, on every row that matches. A measure is proven not to repeat."""
        return next((match.table for match in only_lookups_in(self.rule) if not self.is_measure), None)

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
    """A map's silver columns, except those that could reveal a personal value.

    `looked_up` has the tables that the map reaches. What is taken from a table that it lacks is withheld.
    """

    def __init__(
        self,
        source_map: SourceMap,
        masked: Collection[str] = (),
        plan: Plan | None = None,
        looked_up: Mapping[str, LookedUpMap] | None = None,
    ) -> None:
        plan = plan or resolve(source_map, [column.source_name for column in source_map.columns])[0]
        self._masked, self._sources = frozenset(masked), {one.name: one.rule.sources for one in plan.columns}
        self._personal = {column.source_name for column in source_map.columns if column.pii}
        further = {table: one for table, one in (looked_up or {}).items() if table != source_map.meta.table_id}
        self._others = {
            table: Fields(*further[table], looked_up=further) for table in source_map.looks_up if table in further
        }
        self._withheld = {
            one.name
            for one in plan.columns
            if one.is_hashed or self._masked & self._sources[one.name] or self._is_personal(one.rule)
        }
        self.by_name = {one.name: self._field(one) for one in plan.columns if one.name not in self._withheld}
        ids = {rule for lookup in plan.lookups if lookup.match for rule in lookup.match.ours}
        self.matched = {one.name for one in plan.columns if ids and before_sentinel(one.rule) in ids}  # by a lookup
        self.fact_date = plan.fact_date.name if plan.fact_date and plan.fact_date.name in self.by_name else None

    def _is_personal(self, rule: PlannedRule) -> bool:
        """A customer's country is not personal for having been found by the customer's id. That id, taken back, is."""
        if isinstance(rule, Taken):
            theirs, match = self._others.get(rule.match.table), rule.match
            if theirs is None or rule.column not in theirs.by_name:
                return True
            shown = theirs[rule.column].sources
            pairs = zip(match.ours, match.theirs, strict=True)
            return any(self._is_personal(ours) for ours, name in pairs if shown & theirs._sources.get(name, shown))
        if any(isinstance(part, Taken) for part in rule.walk()):
            return any(map(self._is_personal, rule.children))
        return isinstance(rule, Hashed) or bool(self._personal & rule.sources)

    def _field(self, column: SilverColumn) -> Field:
        own, rule = Field.of(column), column.rule
        if not isinstance(rule, Taken):
            return own
        theirs = self._others[rule.match.table][rule.column]
        table = theirs.taken_from or rule.match.table
        return replace(own, source=theirs.source, sentinel=theirs.sentinel, taken_from=table)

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
        taken = (
            f"This counts {name} once for every row here, not once for each row of {table}."
            for name in summed
            if name in self.by_name and (table := self.by_name[name].shared_with)
        )
        return " ".join(dict.fromkeys([*warnings, *taken]))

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
        if term.column and term.aggregation == "sum" and (table := self[term.column].shared_with):
            raise InputError(
                f"{quoted(term.column)} is taken from {table}, so a sum would count it again on every row that shares "
                f"it. Spread it over those rows in step 6 and add up the shares, or define the metric on {table}."
            )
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
