"""`source-map.yaml`: the kit's format plus a closed vocabulary of rules. It holds no SQL.

Only the shape is checked here. A map that is well formed but wrong still loads, and the dry run lists its blockers.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.limits import require_storable
from seshat_engine.maps.types import Operator, parse_missing_policy
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import SENSITIVE, PiiClass
from seshat_engine.values import NumberFormat

MEASURE, DEGENERATE, DROPPED = "fact_measure", "degenerate_dim", "dropped"
HMAC_SHA256 = "hmac_sha256"
RETURN_FLAG = "is_return"

# A value as the map's author wrote it. JSON's true and false are the texts that they look like.
_ScalarText = Annotated[str, BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)]


def _nothing_ignored(spelling: object) -> object:
    if isinstance(spelling, dict) and not spelling.keys() <= NumberFormat.model_fields.keys():
        raise ValueError(f"its keys are {', '.join(NumberFormat.model_fields)}")
    return spelling


_StrictNumberFormat = Annotated[NumberFormat | None, BeforeValidator(_nothing_ignored)]


def bare_name(table: str) -> str:
    return table.removeprefix("gold.")


class _Part(BaseModel):
    """Keeps keys it does not know. Leaves out its own when unused, so a new one never changes an old map's hash."""

    model_config = ConfigDict(extra="allow", populate_by_name=True, coerce_numbers_to_str=True)
    always_written: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _null_is_unused(cls, plain: object) -> object:
        """`row_filters:` with nothing after it means no filters."""
        if not isinstance(plain, dict):
            return plain
        unused = [key for key in cls._never_null() & plain.keys() if plain[key] is None]
        return {key: value for key, value in plain.items() if key not in unused} if unused else plain

    @classmethod
    @cache
    def _never_null(cls) -> set[str]:
        return {name for name, field in cls.__pydantic_fields__.items() if field.default is not None}

    @model_serializer(mode="wrap")
    def _without_unused(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        plain: dict[str, Any] = handler(self)
        held = vars(self)
        for name, key, default in self._optional_keys():
            if held[name] == default:
                plain.pop(key, None)
        return plain

    @classmethod
    @cache
    def _optional_keys(cls) -> list[tuple[str, str, object]]:
        fields = cls.model_fields.items()
        return [(name, one.alias or name, one.default) for name, one in fields if name not in cls.always_written]

    def to_plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


class Condition(_Part):
    column: str  # a source column or, if the source has none of that name, a derived one
    test: str = Field(alias="is")  # blank, one_of, starts_with, equals, less_than, greater_than
    value: _ScalarText | None = None
    values: list[_ScalarText] = []
    negate: bool = False


class Remap(_Part):
    old: _ScalarText = Field(alias="from")
    new: _ScalarText = Field(alias="to")  # blank makes the value missing

    @field_validator("new", mode="before")
    @classmethod
    def _null_is_blank(cls, new: object) -> object:
        return "" if new is None else new


class Term(_Part):
    """Arithmetic: a kept or derived column's value, a constant, or an operator over terms."""

    column: str | None = None
    value: str | None = None
    operator: Operator | None = None
    operands: list["Term"] = []


class Column(_Part):
    always_written = ("decision", "reason", "rename_to", "silver_type", "missing_policy", "pii", "gold_placement")

    source_name: str
    decision: Literal["keep", "drop", "derive"] = "keep"
    reason: str | None = None
    rename_to: str | None = None
    silver_type: str | None = None
    missing_policy: str | None = None  # null, sentinel:'X' or fill:'X'
    pii: bool = False
    pii_class: PiiClass | None = None
    deviation_ref: str | None = None
    gold_placement: str = DROPPED  # or fact_measure, degenerate_dim, dim:<dimension>.<attribute>
    silver_only: bool = False
    unit: str | None = None
    currency: str | None = None

    repair_encoding: bool = False
    plain_digits: bool = False  # digits of other scripts become 0 to 9
    unwrap_text: bool = False  # ="00123" is 00123, and '-30 is -30
    null_tokens: list[_ScalarText] = []
    letter_case: Literal["upper", "lower"] | None = None
    value_map: list[Remap] = []
    date_format: str | None = None
    time_zone: str | None = None  # where a timestamptz without an offset was written
    number_format: _StrictNumberFormat = None
    round: bool = False  # decimals that the type cannot hold are rounded, half away from zero
    true_values: list[_ScalarText] = []
    false_values: list[_ScalarText] = []
    fill_from: Term | None = None  # computes a missing value from an identity
    transform: str | None = None  # hmac_sha256

    @property
    def name_in_rules(self) -> str:
        return self.source_name

    @property
    def silver_name(self) -> str:
        return self.rename_to or ""

    @property
    def is_kept(self) -> bool:
        return self.decision != "drop"

    @property
    def is_flagged(self) -> bool:
        return self.pii or self.pii_class in SENSITIVE

    @property
    def missing_rule(self) -> tuple[str, str]:
        """`null`, `sentinel` or `fill`, and its text."""
        policy = parse_missing_policy(self.missing_policy)
        return (policy.kind, policy.value or "") if policy else ("null", "")


class KeepLatest(_Part):
    per: list[str]
    by: list[str]  # the first decides, and the next breaks its ties


class RowFilter(_Part):
    id: str
    reason: str | None = None
    drop_when: list[Condition] = []
    drop_duplicates: bool = False
    keep_latest: KeepLatest | None = None

    @property
    def what_runs(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, include=type(self).model_fields.keys() - {"id", "reason"})


class AsOf(_Part):
    column: str  # ours
    valid_from: str = Field(alias="from")  # theirs


class TableLookup(_Part):
    """Finds, for each row, at most one of another table's silver rows. Derived columns take its values."""

    id: str
    table: str
    match: dict[str, str] = {}  # our column, and their silver name
    as_of: AsOf | None = None
    unmatched: Literal["block", "keep", "drop"] = "block"
    reason: str | None = None


class Split(_Part):
    separator: str
    part: int  # from 1; -1 is the last


class Substring(_Part):
    start: int  # from 1; -1 is the last character
    length: int | None = None  # to the end, if absent


class Concat(_Part):
    columns: list[str]
    separator: str = ""


class Case(_Part):
    when: list[Condition]
    then: _ScalarText | None = None


class DateRange(_Part):
    start: str = Field(alias="from")
    end: str = Field(alias="to")


class Allocation(_Part):
    amount: str
    per: list[str]
    by: str | None = None  # equal shares, if absent


class DerivedColumn(_Part):
    name: str
    type: str | None = None
    derived_from: str | list[str] | None = None
    inputs: list[str] = []
    rule: str | None = None  # prose for the reader; one of the keys below is what runs
    when: list[Condition] = []
    value_map: list[Remap] = []
    formula: Term | None = None
    generate: Literal["surrogate", "occurrence"] | None = None
    unmapped_default: str | None = None
    mapping_source: str | None = None

    reads: str | None = None  # the column that a rule on one column reads, if that is not `derived_from`
    split: Split | None = None
    substring: Substring | None = None
    json_path: list[_ScalarText] = []
    concat: Concat | None = None
    cases: list[Case] = []
    otherwise: _ScalarText | None = None
    date_part: str | None = None
    days_between: DateRange | None = None
    allocate: Allocation | None = None
    lookup: str | None = None  # the id of the lookup whose row has the value
    take: str | None = None  # its silver name there

    # How the text of a split, a substring, a JSON field or a concatenation is cast. They are as in `Column`.
    null_tokens: list[_ScalarText] = []
    date_format: str | None = None
    time_zone: str | None = None
    number_format: _StrictNumberFormat = None
    round: bool = False
    true_values: list[_ScalarText] = []
    false_values: list[_ScalarText] = []

    gold_placement: str | None = None  # the star's lists decide, except that only this can name the calendar

    @property
    def name_in_rules(self) -> str:
        return self.name

    @property
    def silver_name(self) -> str:
        return self.name

    @property
    def silver_type(self) -> str | None:
        return self.type

    @property
    def what_runs(self) -> dict[str, Any]:
        """The keys that determine its values. They are found by exclusion, so a new key is included by default."""
        others = {"name", "type", "derived_from", "inputs", "rule", "mapping_source", "generate", "gold_placement"}
        return self.model_dump(mode="json", include=type(self).model_fields.keys() - others)


class Unpivot(_Part):
    """Makes a row of each listed cell that is not blank. The rest of the map is about those rows."""

    always_written = ("columns", "name_to", "value_to")

    columns: list[_ScalarText] = Field(max_length=5000)  # source names
    name_to: str  # the new column that holds the cell's header
    value_to: str  # the new column that holds the cell

    @property
    def makes(self) -> tuple[str, str]:
        return self.name_to, self.value_to

    @property
    def what_runs(self) -> tuple[tuple[str, ...], str, str]:
        return tuple(self.columns), self.name_to, self.value_to

    def origins(self, name: str) -> list[str]:
        """The source's own columns that a mapped one is made from. A cell decides if its header is there too."""
        return self.columns if name in self.makes else [name]

    def describe(self, name: Callable[[str], str] = str, limit: int = 6) -> str:
        return (
            f"Each cell of {join_names(map(name, self.columns), limit)} becomes a row, with its header in "
            f"{name(self.name_to)} and its value in {name(self.value_to)}. A blank cell gives no row."
        )


class Deviation(_Part):
    id: str  # RC1 to RC16
    reason: str | None = None
    fact: str | None = None  # the measurement that it cites
    detail_in: str | None = None


class Defaults(_Part):
    always_written = ("adopted", "deviations")

    adopted: list[str] = []
    deviations: list[Deviation] = []


class Meta(_Part):
    always_written = ("table_id", "grain", "primary_key")

    table_id: str = ""
    grain: str | None = None
    primary_key: list[str] = []  # silver names: the natural key, even beside a surrogate
    source_system: str | None = None


class Fact(_Part):
    always_written = ("business_key", "measures", "additive_money_measures")

    name: str
    grain: str | None = None
    business_key: str | list[str] = []
    measures: list[str] = []
    additive_money_measures: list[str] = []

    @property
    def key_names(self) -> list[str]:
        return [self.business_key] if isinstance(self.business_key, str) else self.business_key

    @property
    def surrogate_name(self) -> str:
        """The kit gives every fact a key of this name."""
        return f"{bare_name(self.name)}_sk"


class Dimension(_Part):
    always_written = ("has_unknown_member", "attributes")

    name: str
    surrogate_key: str
    has_unknown_member: bool = True
    attributes: list[str] = []
    natural_key: list[str] = []  # default: the first attribute
    fan_out: Literal["latest", "commonest"] | None = None  # which value a member keeps when it has several
    lookup: str | None = None  # it is shared: the table that this lookup reads builds it

    @property
    def key_names(self) -> list[str]:
        return self.natural_key or self.attributes[:1]


class DateDimension(_Part):
    always_written = ("surrogate_key", "method", "contiguous")

    name: str
    surrogate_key: str = "date_sk"
    method: str = "generate_series"
    contiguous: bool = True


class Star(_Part):
    always_written = ("dimensions", "degenerate_dimensions")

    fact: Fact | None = None  # absent for a table that is only a dimension
    dimensions: list[Dimension] = []
    degenerate_dimensions: list[str] = []
    date_dimension: DateDimension | None = None

    def placements(self) -> dict[str, list[str]]:
        """Where the lists put each silver name, spelled as `gold_placement` is."""
        listed = [(name, MEASURE) for name in (self.fact.measures if self.fact else [])]
        for dimension in self.dimensions:
            listed += [(name, f"dim:{bare_name(dimension.name)}.{name}") for name in dimension.attributes]
        listed += [(name, DEGENERATE) for name in self.degenerate_dimensions]
        places: dict[str, list[str]] = {}
        for name, place in listed:
            places.setdefault(name, []).append(place)
        return places


class SourceMap(_Part):
    always_written = ("meta", "defaults", "row_filters", "derived_columns", "gold_star")

    meta: Meta = Meta()
    defaults: Defaults = Defaults()
    unpivot: Unpivot | None = None
    columns: list[Column] = Field(max_length=5000)
    lookups: list[TableLookup] = Field(default=[], max_length=50)
    row_filters: list[RowFilter] = Field(default=[], max_length=200)
    derived_columns: list[DerivedColumn] = Field(default=[], max_length=500)
    gold_star: Star = Star()

    @classmethod
    def from_plain(cls, plain: object) -> Self:
        require_storable(plain)
        return cls.from_stored(plain)

    @classmethod
    def from_stored(cls, plain: object) -> Self:
        """Skips the limits, which a stored map has passed, and which take a while for a wide one."""
        try:
            source_map = cls.model_validate(plain)
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc'])) or 'the map'}: {e['msg']}" for e in error.errors()[:5]]
            raise InputError(f"This is not a source map. {'; '.join(problems)}.") from None
        # The kit lets a column leave its placement to the star's lists.
        places = source_map.gold_star.placements()
        for column in source_map.kept:
            if "gold_placement" not in column.model_fields_set and column.rename_to in places:
                column.gold_placement = places[column.rename_to][0]
        return source_map

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.to_plain())

    @property
    def kept(self) -> list[Column]:
        return [column for column in self.columns if column.decision != "drop"]

    @property
    def looks_up(self) -> list[str]:
        """The ids of the tables that its own lookups read."""
        return sorted({lookup.table for lookup in self.lookups})

    def lookup_named(self, lookup_id: str | None) -> TableLookup | None:
        return next((lookup for lookup in self.lookups if lookup.id == lookup_id), None)

    def taken_through(self, lookup_id: str) -> list[DerivedColumn]:
        return [derived for derived in self.derived_columns if derived.lookup == lookup_id]

    @property
    def silver_columns(self) -> list[Column | DerivedColumn]:
        return [*self.kept, *self.derived_columns]

    @property
    def date_columns(self) -> list[Column | DerivedColumn]:
        """The columns placed in the calendar. A valid star has exactly one, or no calendar."""
        calendar = self.gold_star.date_dimension
        prefix = f"dim:{bare_name(calendar.name)}." if calendar else None
        return [one for one in self.silver_columns if prefix and (one.gold_placement or "").startswith(prefix)]

    def column(self, source_name: str) -> Column | None:
        return next((column for column in self.columns if column.source_name == source_name), None)

    def by_source(self) -> dict[str, Column]:
        """What `column` gives for each name. Looking up every column one by one is slow on a wide table."""
        return {column.source_name: column for column in reversed(self.columns)}

    def by_landed(self) -> dict[str, Column]:
        """The entry that decides about each of the source's own columns. For an unpivoted one it is the value's."""
        columns = self.by_source()
        if self.unpivot and (value := columns.get(self.unpivot.value_to)):
            columns |= dict.fromkeys(self.unpivot.columns, value)
        return columns

    @property
    def source_names(self) -> set[str]:
        """Every column that it names: those with an entry, and those that it unpivots."""
        return {*(column.source_name for column in self.columns), *(self.unpivot.columns if self.unpivot else ())}

    def derived_named(self, name: str) -> DerivedColumn | None:
        return next((derived for derived in self.derived_columns if derived.name == name), None)

    def named(self, name: str) -> Column | DerivedColumn | None:
        """The column that a rule means by this name."""
        return self.column(name) or self.derived_named(name)

    def generated(self, kind: str) -> DerivedColumn | None:
        """The generated row number of this kind, if any. The kit's own maps mark a surrogate by its name alone."""
        found = next((derived for derived in self.derived_columns if derived.generate == kind), None)
        fact = self.gold_star.fact
        return found or (self.derived_named(fact.surrogate_name) if fact and kind == "surrogate" else None)

    def is_row_number(self, derived: DerivedColumn) -> bool:
        fact = self.gold_star.fact
        is_generated = derived.generate or (fact and derived.name == fact.surrogate_name)
        return bool(is_generated) and derived.what_runs.keys() <= {"unmapped_default"}

    @property
    def derivations(self) -> list[DerivedColumn]:
        """The derived columns of step 6. Generated numbers belong to the key."""
        return [derived for derived in self.derived_columns if not self.is_row_number(derived)]

    @property
    def readable_derivations(self) -> list[DerivedColumn]:
        """Those that another rule can name. A source column of the same name would be meant instead."""
        sources = {column.source_name for column in self.columns}
        return [derived for derived in self.derivations if derived.name not in sources]

    def names_for(self, source_name: str) -> set[str]:
        """The names that a rule may use for the column: its source name or, in an imported map, its silver name."""
        silver = {one.rename_to for one in self.columns if one.source_name == source_name and one.rename_to}
        return {source_name} | (silver - {column.source_name for column in self.columns})

    @property
    def silver_names(self) -> set[str]:
        """Every name in use. A dropped key part holds on to its name until it is restored or the key changes."""
        named = {column.rename_to for column in self.columns if column.rename_to}
        return named | {derived.name for derived in self.derived_columns}

    @property
    def taken_silver_names(self) -> set[str]:
        """The names that a new column must avoid. The kit would mistake a dropped column's name for that column."""
        return self.silver_names | {column.source_name for column in self.columns if not column.is_kept}

    @property
    def key_columns(self) -> list[Column]:
        """The source columns of the natural key, dropped ones too."""
        by_silver = {one.rename_to: one for one in sorted(self.columns, key=lambda column: column.is_kept)}
        return [by_silver[name] for name in self.meta.primary_key if name in by_silver]
