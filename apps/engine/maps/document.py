"""`source-map.yaml`: the kit's format plus a closed vocabulary of rules. It holds no SQL.

Only the shape is checked here. A map that is well formed but wrong still loads, and the dry run lists its blockers.
"""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, ValidationError, model_serializer

from apps.engine.errors import InputError
from apps.engine.fingerprints import fingerprint
from apps.engine.profile.model import PiiClass
from apps.engine.values import NumberFormat

MEASURE, DEGENERATE, DROPPED = "fact_measure", "degenerate_dim", "dropped"


class _Part(BaseModel):
    """Keeps keys it does not know. Leaves out its own when unused, so a new one never changes an old map's hash."""

    model_config = ConfigDict(extra="allow", populate_by_name=True, coerce_numbers_to_str=True)
    always_written: ClassVar[tuple[str, ...]] = ()

    @model_serializer(mode="wrap")
    def _without_unused(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        plain: dict[str, Any] = handler(self)
        for name, field in type(self).model_fields.items():
            if name not in self.always_written and getattr(self, name) == field.default:
                plain.pop(field.alias or name, None)
        return plain

    def to_plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


class Condition(_Part):
    column: str  # a source name
    test: str = Field(alias="is")  # blank, one_of, starts_with, equals, less_than, greater_than
    value: str | None = None
    values: list[str] = []
    negate: bool = False


class Remap(_Part):
    old: str = Field(alias="from")
    new: str = Field(alias="to")


class Term(_Part):
    """Arithmetic: a kept column's cast value, a constant, or an operator over terms."""

    column: str | None = None  # a source name
    value: str | None = None
    operator: Literal["add", "subtract", "multiply", "divide"] | None = None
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
    null_tokens: list[str] = []
    letter_case: Literal["upper", "lower"] | None = None
    value_map: list[Remap] = []
    date_format: str | None = None
    time_zone: str | None = None  # where a timestamptz without an offset was written
    number_format: NumberFormat | None = None
    true_values: list[str] = []
    false_values: list[str] = []
    fill_from: Term | None = None  # computes a missing value from an identity
    transform: str | None = None  # hmac_sha256

    @property
    def is_kept(self) -> bool:
        return self.decision != "drop"


class RowFilter(_Part):
    id: str
    reason: str | None = None
    drop_when: list[Condition] = []
    drop_duplicates: bool = False


class DerivedColumn(_Part):
    name: str
    type: str | None = None
    derived_from: str | list[str] | None = None
    inputs: list[str] = []
    rule: str | None = None  # prose for the reader; one of the four below is what runs
    when: list[Condition] = []
    value_map: list[Remap] = []
    formula: Term | None = None
    generate: Literal["surrogate", "occurrence"] | None = None
    unmapped_default: str | None = None
    mapping_source: str | None = None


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


class Dimension(_Part):
    always_written = ("has_unknown_member", "attributes")

    name: str
    surrogate_key: str
    has_unknown_member: bool = True
    attributes: list[str] = []
    natural_key: list[str] = []  # default: the first attribute
    fan_out: Literal["latest", "commonest"] | None = None  # which value a member keeps when it has several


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


class SourceMap(_Part):
    always_written = ("meta", "defaults", "row_filters", "derived_columns", "gold_star")

    meta: Meta = Meta()
    defaults: Defaults = Defaults()
    columns: list[Column]
    row_filters: list[RowFilter] = []
    derived_columns: list[DerivedColumn] = []
    gold_star: Star = Star()

    @classmethod
    def from_plain(cls, plain: object) -> Self:
        try:
            return cls.model_validate(plain)
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc'])) or 'the map'}: {e['msg']}" for e in error.errors()[:5]]
            raise InputError(f"This is not a source map. {'; '.join(problems)}.") from None

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.to_plain())

    @property
    def kept(self) -> list[Column]:
        return [column for column in self.columns if column.is_kept]

    def column(self, source_name: str) -> Column | None:
        return next((column for column in self.columns if column.source_name == source_name), None)
