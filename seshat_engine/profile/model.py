"""The profile's data model. Values copied from rows are kept in `ColumnProfile.values` and nowhere else."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer

from seshat_engine.record import Record, added_later
from seshat_engine.source import SourceKind, SourcePart
from seshat_engine.values import NumberFormat

PENDING = "[PENDING LIVE PROFILE]"

Amount = Annotated[Decimal, PlainSerializer("{:f}".format, str, when_used="json")]  # never 0E-9

PiiClass = Literal["personal", "pseudonymous", "staff", "company", "none"]
SENSITIVE: frozenset[PiiClass] = frozenset({"personal", "pseudonymous"})

# What a column is for, judged from its name and its values. `rate` is a number that makes no sense summed.
Role = Literal["identifier", "money", "quantity", "rate", "date", "flag", "label", "loader", "other"]
MEASURES: frozenset[Role] = frozenset({"money", "quantity", "rate"})

# Why a column is ambiguous, other than the order of day and month or the decimal mark.
Doubt = Literal["currency", "sign", "century", "zone"]


class ValueCount(Record):
    value: str
    count: int


class Bin(Record):
    low: str
    high: str
    count: int


class JsonKey(Record):
    path: list[str]
    proposed_type: str


class ColumnValues(Record):
    top: list[ValueCount] = []
    shapes: list[ValueCount] = []  # such as AAA-9999
    minimum: str | None = None  # plain numbers and ISO dates, whatever the source's spelling
    maximum: str | None = None
    histogram: list[Bin] = []
    usual_range: tuple[str, str] | None = None  # outliers lie outside it
    spellings: list[list[ValueCount]] = []  # groups of near-identical values, the commonest first
    json_fields: list[JsonKey] = []  # keys come from the rows, so they are kept and masked as values are


class Reading(Record):
    """One way to read an ambiguous column."""

    proposed_type: str
    date_format: str | None = None
    time_zone: str | None = added_later(None)
    number_format: NumberFormat | None = None
    round: bool = added_later(False)  # the decimals beyond the type's are a float's noise
    sum: Amount | None = None


class ColumnProfile(Record):
    name: str
    landed_type: str = "text"
    readable: bool = True

    # The kit's definitions. None means not measured.
    missing_count: int | None = None
    missing_pct: float | None = None
    distinct_cardinality: int | None = None

    blank_count: int | None = None  # as cleaning sees it, which also trims tabs, line ends and no-break spaces
    distinct_values: int | None = None
    placeholders: dict[str, int] = {}
    min_length: int | None = None
    max_length: int | None = None

    proposed_type: str = "text"
    date_format: str | None = None
    time_zone: str | None = added_later(None)
    number_format: NumberFormat | None = None
    round: bool = added_later(False)
    plain_digits: bool = added_later(False)  # all else is measured after these two, as a map's keys apply them
    unwrap_text: bool = added_later(False)
    true_values: list[str] = []  # from a fixed list of words for yes and no
    false_values: list[str] = []
    ambiguous: bool = False
    doubt: Doubt | None = added_later(None)
    readings: list[Reading] = []
    near_type: Reading | None = None  # a type that fits all but `misfit_rows`, where the proposal had to be text
    misfit_rows: int = 0
    type_note: str = ""  # why a column that looks like dates or numbers stays text
    sum: Amount | None = None
    negative_rows: int = 0

    role: Role = "other"
    pii: PiiClass = "none"
    pii_reason: str = ""

    hidden_whitespace_rows: int = 0
    case_variant_rows: int = 0
    mojibake_rows: int = 0
    leading_zero_rows: int = 0
    outlier_rows: int = 0

    values: ColumnValues | None = None


class KeyProof(Record):
    columns: list[str]
    total: int
    distinct_pk: int
    null_pk: int
    is_unique: bool
    is_unique_after_trim: bool


class NearKey(Record):
    columns: list[str]
    surplus_rows: int
    missing: int = 0


class Entity(Record):
    """Rows per value of an id: lines per order, sales per customer."""

    column: str
    count: int
    mean_rows: float
    max_rows: int


class Dependency(Record):
    determinant: str = Field(alias="from")
    dependent: str = Field(alias="to")
    violating_values: int
    values_tested: int = 0
    rows_to_change: int = 0
    notable: bool = True  # False if it holds only by arithmetic or because values seldom repeat


class CodeLabel(Record):
    code: str
    label: str
    codes: int
    one_to_one_codes: int  # with exactly one label, which no other code has


class Hierarchy(Record):
    levels: list[str]  # the finest first
    children_with_several_parents: int = 0


class NearCopy(Record):
    column: str
    copy_of: str
    same_rows: int
    rows_compared: int = 0  # where at least one of the two has a value


class Identity(Record):
    formula: str
    kind: Literal["product", "sum", "net", "rate"]  # a*b=c, a+b=c, a-b+c=d, a*rate=b
    columns: list[str]  # in the formula's order, the result last
    rows_tested: int
    rows_holding: int
    rate: Decimal | None = None
    lone_gaps: list[int] = []  # for each column, the rows where it alone has no number


class RepeatedAmount(Record):
    """An amount of an order, or another coarser entity, that is written on each of its rows."""

    column: str
    per: list[str]  # the columns that identify the entity
    entities: int
    rows: int  # that have both an entity and an amount
    notable: bool = True  # False for a number that may be no amount at all, such as a code or a latitude
    sum: Amount | None = None  # None if the column is masked, or can be read in two ways
    sum_once: Amount | None = None  # each entity's commonest value once, and every row that has no entity

    @property
    def entity(self) -> str:
        return " + ".join(self.per)

    @property
    def fact(self) -> str:
        counts = f"{self.entities:,} amounts are written on {self.rows:,} rows"
        return f"{self.column} repeats on the rows of each {self.entity}: {counts}."

    def without_totals(self) -> Self:
        return self.model_copy(update={"sum": None, "sum_once": None})

    @property
    def totals(self) -> str:
        if self.sum is None or self.sum_once is None:
            return "Its sum counts each of them several times."
        return (
            f"Over all source rows it adds up to {self.sum:,f}, but to {self.sum_once:,f} once for each {self.entity}."
        )


class FarDates(Record):
    """A column of dates with strays far from the rest, or with an implausibly long span."""

    column: str
    days: int  # from the first date to the last
    stray_rows: int
    early_until: int | None = None  # the year of the latest stray before the usual dates
    late_from: int | None = None  # the year of the earliest stray after them


class ReturnsCandidate(Record):
    column: str
    test: Literal["one_of", "starts_with"]
    markers: list[str]  # from a fixed list of words for a return, or a one-letter prefix
    rows: int
    sign_column: str | None = None
    marked_not_negative: int = 0
    negative_not_marked: int = 0


class Freshness(Record):
    column: str
    earliest: date
    latest: date
    last_complete_month: date | None  # its first day
    last_month_is_partial: bool


class PartDifference(Record):
    part: str
    column: str
    message: str


class Profile(Record):
    table: str
    kind: SourceKind = "db-table"
    row_count: int | None = None  # None for a table scaffolded from typed column names
    column_count: int
    columns: list[ColumnProfile]
    pk: KeyProof | None = None
    duplicate_rows: int | None = None
    row_counters: list[str] = []
    alike_rows: int = 0  # that repeat an earlier row in all but `bookkeeping_columns`, where there are such columns
    keys: list[list[str]] = []
    near_keys: list[NearKey] = []
    entities: list[Entity] = []
    dependencies: list[Dependency] = []
    code_labels: list[CodeLabel] = []
    hierarchies: list[Hierarchy] = []
    near_copies: list[NearCopy] = []
    identities: list[Identity] = []
    repeated_amounts: list[RepeatedAmount] | None = None  # None if they were not looked for
    # The columns that add up the unpivoted ones. It is left out where there is none, so that bundles keep their digest.
    unpivoted_totals: list[str] = Field(default=[], exclude_if=lambda names: not names)
    far_dates: list[FarDates] = []
    returns_candidates: list[ReturnsCandidate] = []
    freshness: list[Freshness] = []  # the likeliest business date first
    parts: list[SourcePart] = []
    part_differences: list[PartDifference] = []
    rows_set_aside: int = 0
    notices: list[str] = []
    warnings: list[str] = []

    @cached_property
    def by_name(self) -> dict[str, ColumnProfile]:
        return {column.name: column for column in self.columns}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    @property
    def is_measured(self) -> bool:
        return self.row_count is not None

    @property
    def sensitive_columns(self) -> set[str]:
        return {column.name for column in self.columns if column.pii in SENSITIVE}

    @property
    def bookkeeping_columns(self) -> list[str]:
        """The columns that say how a row was loaded, and nothing about what happened."""
        return [column.name for column in self.columns if column.role == "loader" or column.name in self.row_counters]

    @property
    def business_keys(self) -> list[list[str]]:
        return [key for key in self.keys if set(key).isdisjoint(self.row_counters)]

    def repeated_amount(self, name: str) -> RepeatedAmount | None:
        return next((found for found in self.repeated_amounts or () if found.column == name), None)

    def is_accidental(self, key: Collection[str]) -> bool:
        """Whether the key includes an amount, and so is unique only by accident."""
        return any(self.by_name[name].role in MEASURES for name in key)

    def values(self) -> dict[str, ColumnValues]:
        return {column.name: column.values for column in self.columns if column.values}

    def with_columns(self, columns: list[ColumnProfile]) -> Self:
        changed = self.model_copy(update={"columns": columns})
        vars(changed).pop("by_name", None)  # the copy would otherwise keep the cached, earlier columns
        return changed

    def with_values(self, values: Mapping[str, ColumnValues], masked: Collection[str]) -> Self:
        """A copy with `values` filled in and all that reveals a `masked` column removed. All masking happens here."""
        columns = [
            column.model_copy(
                update={"values": None, "sum": None, "readings": [], "near_type": None}
                if column.name in masked
                else {"values": values.get(column.name)}
            )
            for column in self.columns
        ]
        repeated = self.repeated_amounts and [
            found.without_totals() if found.column in masked else found for found in self.repeated_amounts
        ]
        hidden = {
            "repeated_amounts": repeated,
            "far_dates": [found for found in self.far_dates if found.column not in masked],
            "freshness": [found for found in self.freshness if found.column not in masked],
            "returns_candidates": [found for found in self.returns_candidates if found.column not in masked],
        }
        return self.with_columns(columns).model_copy(update=hidden)
