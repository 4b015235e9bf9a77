"""Definitions of segments, measures and metrics. They refer to columns by silver name and to each other by id."""

from typing import Annotated, Literal, Self

from pydantic import Field

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.document import RETURN_FLAG
from seshat_engine.maps.rules import ComparisonName
from seshat_engine.record import Record

Aggregation = Literal["sum", "count", "count_distinct", "average", "min", "max"]
Test = Literal["is", "is_not", "at_least", "at_most", "above", "below", "unknown", "known"]

AGGREGATIONS: dict[Aggregation, str] = {
    "sum": "sum",
    "count": "count",
    "count_distinct": "distinct count",
    "average": "average",
    "min": "least",
    "max": "greatest",
}
TESTS: dict[Test, str] = {
    "is": "is",
    "is_not": "is not",
    "at_least": "is at least",
    "at_most": "is at most",
    "above": "is above",
    "below": "is below",
    "unknown": "is unknown",
    "known": "is known",
}
# Each test as the map's comparison, and whether it is negated. Both sets of names are stored, so both must stay.
COMPARISONS: dict[Test, tuple[ComparisonName, bool]] = {
    "is": ("equals", False),
    "is_not": ("equals", True),
    "below": ("less_than", False),
    "at_least": ("less_than", True),
    "above": ("greater_than", False),
    "at_most": ("greater_than", True),
}


class Clause(Record):
    """A test on one column. `is_not` is the exact complement of `is`. NULL and sentinels count as unknown."""

    column: str
    test: Test
    values: list[str] = []

    def __str__(self) -> str:
        return f"{self.column} {TESTS[self.test]} {' or '.join(self.values)}".strip()


SALES = Clause(column=RETURN_FLAG, test="is_not", values=["true"])
RETURNS = Clause(column=RETURN_FLAG, test="is", values=["true"])


class Segment(Record):
    kind: Literal["segment"] = "segment"
    where: list[Clause]

    @property
    def uses(self) -> list[str]:
        return []


class Measure(Record):
    kind: Literal["measure"] = "measure"
    aggregation: Aggregation
    column: str | None = None  # a count with none counts rows
    segment: str | None = None
    flip_sign: bool = False  # so that returns booked as negatives read as an amount

    @property
    def uses(self) -> list[str]:
        return [self.segment] if self.segment else []


class Metric(Record):
    kind: Literal["metric"] = "metric"
    measure: str
    per: str | None = None  # a second measure makes it a ratio
    segment: str | None = None
    time_column: str | None = None
    is_percent: bool = False

    @property
    def uses(self) -> list[str]:
        return [one for one in (self.measure, self.per, self.segment) if one]


Body = Annotated[Segment | Measure | Metric, Field(discriminator="kind")]


class MeasureTerm(Record):
    """A measure, with its segment's id replaced by that segment's clauses."""

    aggregation: Aggregation
    column: str | None = None
    where: list[Clause] = []
    flip_sign: bool = False

    def __str__(self) -> str:
        words = f"{'minus ' if self.flip_sign else ''}the {AGGREGATIONS[self.aggregation]} of {self.column or 'rows'}"
        return f"{words} where {describe_clauses(self.where)}" if self.where else words


class MetricFormula(Record):
    """A metric with every id resolved. It holds all that its value depends on, and nothing else."""

    top: MeasureTerm
    bottom: MeasureTerm | None = None
    where: list[Clause] = []
    time_column: str | None = None
    is_percent: bool = False

    @classmethod
    def sum_of(cls, column: str, time_column: str | None) -> Self:
        return cls(top=MeasureTerm(aggregation="sum", column=column), time_column=time_column)

    def __str__(self) -> str:
        words = f"{self.top}, divided by {self.bottom}" if self.bottom else str(self.top)
        words += ", as a percentage" if self.is_percent else ""
        return f"{words}, over the rows where {describe_clauses(self.where)}" if self.where else words

    @property
    def terms(self) -> list[MeasureTerm]:
        return [self.top, self.bottom] if self.bottom else [self.top]

    @property
    def clauses(self) -> list[Clause]:
        return [*self.where, *(clause for term in self.terms for clause in term.where)]

    @property
    def is_additive(self) -> bool:
        return self.bottom is None and self.top.aggregation in ("sum", "count")

    @property
    def is_rate(self) -> bool:
        return self.bottom is not None or self.top.aggregation == "average"

    @property
    def fingerprint(self) -> str:
        # Without defaults, so that a field added later leaves old receipts current.
        return fingerprint(self.model_dump(mode="json", exclude_defaults=True))


def describe_clauses(clauses: list[Clause]) -> str:
    return " and ".join(map(str, clauses))
