"""A map once its names, types and constants are resolved. It knows no SQL dialect; docs/map-format.md is its meaning.

A rule holds everything that its result depends on and nothing else, not even its silver name. Equal rules therefore
give equal columns, which is what lets a dry run reuse its work.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from seshat_engine.maps.types import BOOLEAN, TEXT, Constant, SilverType
from seshat_engine.values import PLAIN_NUMBER, NumberFormat

Table = tuple[tuple[str, str | None], ...]  # from, to; no `from` repeats


@dataclass(frozen=True)
class Text:
    """A source column, trimmed, and NULL where blank."""

    source: str
    repair_encoding: bool = False


@dataclass(frozen=True)
class Cast:
    type: SilverType = TEXT
    number_format: NumberFormat = PLAIN_NUMBER
    date_format: str | None = None
    time_zone: str | None = None
    true_values: tuple[str, ...] = ()
    false_values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cleaned:
    """The fields apply in their order."""

    text: Text
    null_tokens: tuple[str, ...] = ()
    remaps: Table = ()
    letter_case: Literal["upper", "lower"] | None = None
    cast: Cast = Cast()

    @property
    def type(self) -> SilverType:
        return self.cast.type


@dataclass(frozen=True)
class FromIdentity:
    of: Cleaned
    term: "Term"

    @property
    def type(self) -> SilverType:
        return self.of.type


@dataclass(frozen=True)
class Filled:
    of: "Rule"
    value: Constant
    is_sentinel: bool = False
    is_masked: bool = False  # then the value is never compared with the column's own

    @property
    def type(self) -> SilverType:
        return self.of.type


@dataclass(frozen=True)
class Lookup:
    of: "Rule"  # always text
    table: Table
    unmapped: str | None
    type: SilverType


@dataclass(frozen=True)
class Flag:
    conditions: tuple["Test", ...]
    type: SilverType = BOOLEAN


@dataclass(frozen=True)
class Formula:
    term: "Term"
    type: SilverType


@dataclass(frozen=True)
class Operation:
    operator: Literal["add", "subtract", "multiply", "divide"]
    operands: tuple["Term", ...]  # two or more, taken from the left


@dataclass(frozen=True)
class TextTest:
    text: Text
    test: Literal["blank", "one_of", "starts_with"]
    values: tuple[str, ...] = ()
    negate: bool = False


@dataclass(frozen=True)
class Comparison:
    of: "Rule"
    test: Literal["equals", "less_than", "greater_than"]
    value: Constant
    negate: bool = False


Rule = Cleaned | FromIdentity | Filled | Lookup | Flag | Formula
Term = Rule | Decimal | Operation
Test = TextTest | Comparison


@dataclass(frozen=True)
class Filter:
    conditions: tuple[Test, ...] = ()
    duplicates: bool = False


@dataclass(frozen=True)
class SilverColumn:
    name: str
    rule: Rule
    source: str | None  # the source column that a blocker points at
    is_derived: bool = False
    is_measure: bool = False
    is_hashed: bool = False


@dataclass(frozen=True)
class Numbering:
    """A column that depends on which rows survive, so it is made last."""

    name: str
    kind: Literal["surrogate", "occurrence"]
    type: SilverType


@dataclass(frozen=True)
class Dimension:
    name: str  # without its schema
    key: tuple[SilverColumn, ...]  # where the first is NULL, the fact gets the key -1
    others: tuple[SilverColumn, ...]
    remedy: Literal["latest", "commonest"] | None = None


@dataclass(frozen=True)
class Plan:
    """Whatever could not be resolved is left out, so a plan is whole only if it came with no blocker."""

    columns: tuple[SilverColumn, ...]  # kept, then derived, each in the map's order
    numberings: tuple[Numbering, ...]
    filters: tuple[tuple[str, Filter | None], ...]  # by id
    key: tuple[SilverColumn, ...] | None  # without its occurrence number
    key_has_occurrence: bool
    dimensions: tuple[Dimension, ...]
    fact_date: SilverColumn | None
    calendar_zone: str = "UTC"  # where a timestamptz is read as a day


def sources_of(part: Term | Test) -> set[str]:
    """The source columns whose values show through. A test for blanks shows none."""
    match part:
        case Cleaned(text=text):
            return {text.source}
        case TextTest(text=text, test=test):
            return set() if test == "blank" else {text.source}
        case FromIdentity(of=of, term=term):
            return sources_of(of) | sources_of(term)
        case Filled(of=inner) | Lookup(of=inner) | Comparison(of=inner):
            return sources_of(inner)
        case Formula(term=term):
            return sources_of(term)
        case Flag(conditions=inputs) | Operation(operands=inputs):
            return {source for one in inputs for source in sources_of(one)}
    return set()
