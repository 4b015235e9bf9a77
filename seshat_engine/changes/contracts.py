"""What a source promises, and what its consumers rely on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

import pytz  # type: ignore[import-untyped]
from pydantic import field_validator, model_validator

from seshat_engine.changes.form_records import FormRecord, form_field, is_blank, later_field, required_text
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.types import TEXT, TYPE_NAMES, SilverType, parse_constant, parse_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import MEASURES, ColumnProfile, Profile
from seshat_engine.record import Record

_MOST_ALLOWED = 20
_MOST_NAMES = 20
_LEAST_REPEATS = 3  # a value seen less often suggests that others have not been seen yet


def has_order(kind: SilverType) -> bool:
    return kind.kind not in ("text", "boolean")


def zone_named(name: str) -> ZoneInfo | None:
    """A field's time zone is free text, so it may name none."""
    if name not in pytz.all_timezones_set:
        return None
    with pytz.open_resource(name) as rules:  # the system may lack some of the names that a map accepts
        return ZoneInfo.from_file(rules, name)


class ContractField(FormRecord):
    name: str
    type: str = form_field("Type", "A silver type, such as text, date or numeric(12,2).", "text")
    required: bool = form_field("Always filled", None, False)
    is_unique: bool = later_field("No value repeats", None, False)
    description: str = form_field("Meaning")
    unit: str = form_field("Unit or currency")
    time_zone: str = form_field("Time zone")
    minimum: str = form_field("Least value", "A plain number, or an ISO date or time.")
    excludes_minimum: bool = later_field("The least value itself is ruled out", None, False)
    maximum: str = form_field("Greatest value", "A plain number, or an ISO date or time.")
    excludes_maximum: bool = later_field("The greatest value itself is ruled out", None, False)
    allowed: list[str] = form_field("Allowed values", "One on each line. They are exported with the contract.", [])
    is_personal: bool = form_field("Personal", "A personal field has no range or allowed values.", False)

    @field_validator("type")
    @classmethod
    def _is_a_type(cls, written: str) -> str:
        if (found := parse_type(written)) is None:
            raise ValueError(f"Use one of {', '.join(TYPE_NAMES)}")
        return str(found)

    @model_validator(mode="after")
    def _limits_can_be_tested(self) -> Self:
        kind = self.silver_type
        if self.is_personal and self.has_limits:
            raise ValueError("A contract names no value of a personal field. Clear its range and allowed values")
        if (self.minimum or self.maximum) and not has_order(kind):
            raise ValueError("Only a number, a date or a time has a range. Clear it")
        if (self.excludes_minimum and not self.minimum) or (self.excludes_maximum and not self.maximum):
            raise ValueError("A limit that is ruled out needs a value. Give it one, or untick it")
        if any(parse_constant(one, kind) is None for one in (self.minimum, self.maximum, *self.allowed) if one):
            raise ValueError(
                f"A limit or allowed value is not a {kind}. Write a plain number, an ISO date, true or false"
            )
        return self

    @property
    def silver_type(self) -> SilverType:
        return parse_type(self.type) or TEXT

    @property
    def has_limits(self) -> bool:
        return bool(self.minimum or self.maximum or self.allowed)

    @property
    def rules_out_every_value(self) -> bool:
        """Not a validator, because a stored contract with such limits must still open."""
        values: list[Any] = [
            parse_constant(one, self.silver_type) for one in (self.minimum, self.maximum, *self.allowed)
        ]
        least, greatest, *allowed = values

        def is_ordered(low: Any, high: Any, is_strict: bool) -> bool:
            return low is None or high is None or bool(low < high if is_strict else low <= high)

        if not allowed:
            return not is_ordered(least, greatest, self.excludes_minimum or self.excludes_maximum)
        return not any(
            is_ordered(least, one, self.excludes_minimum) and is_ordered(one, greatest, self.excludes_maximum)
            for one in allowed
        )

    @property
    def limits(self) -> dict[str, object]:
        names = "minimum", "excludes_minimum", "maximum", "excludes_maximum", "allowed"
        return {name: getattr(self, name) for name in names}

    @property
    def unlimited(self) -> Self:
        return self.model_copy(update=ContractField(name=self.name).limits)

    @property
    def range_in_words(self) -> str:
        least = self.minimum and f"{'above' if self.excludes_minimum else 'from'} {self.minimum}"
        greatest = self.maximum and f"{'below' if self.excludes_maximum else 'to'} {self.maximum}"
        return f"{least} {greatest}".strip()


class ContractTerms(FormRecord):
    """The part of a contract that no measurement can give."""

    optional: ClassVar = ("freshness_hours",)

    cadence: str = form_field("Cadence", "How often the source delivers, such as daily by 06:00 UTC.")
    delivery: Literal["", "whole", "increment"] = form_field(
        "Each delivery holds", "The whole table, or only what is new."
    )
    freshness_days: int | None = form_field(
        "Freshness, in days", "How old the newest row may be.", None, ge=0, le=36500
    )
    freshness_hours: int | None = later_field(
        "Freshness, in hours", "Where days are too coarse. The team's days then do not apply.", None, ge=0, le=876000
    )
    late_days: int | None = form_field(
        "Late rows, in days", "How long a day's rows may still change.", None, ge=0, le=36500
    )
    duplicates: Literal["", "never", "exact_copies"] = form_field("Duplicate rows", "May a row be delivered twice?")
    deletions: Literal["", "never", "until_late", "any_time"] = form_field(
        "Deleted rows", "When may a row be taken back?"
    )
    replay: str = form_field("Replay", "How a delivery can be had again.")
    retention: str = form_field("Retention", "How long the source keeps its rows.")
    access: str = form_field("Access", "Who may read the source.")
    compatibility: Literal["", "additive_only", "with_notice"] = form_field(
        "Compatibility policy", "Only additions, or any change that its consumers acknowledge."
    )
    fixture: str = form_field("Fixture", "The approved data that stands for this source in tests.")

    @property
    def has_freshness(self) -> bool:
        return self.freshness_days is not None or self.freshness_hours is not None

    def blanks(self) -> list[str]:
        if self.freshness_hours is None:
            return super().blanks()
        return [title for title in super().blanks() if title != ContractTerms.model_fields["freshness_days"].title]

    def filled_from(self, defaults: FormRecord) -> Self:
        """Freshness is one term in two units, so a default in one unit does not join a value in the other."""
        own = {"freshness_days": self.freshness_days, "freshness_hours": self.freshness_hours}
        filled = super().filled_from(defaults)
        return filled.model_copy(update=own) if self.has_freshness else filled


class SourceContract(FormRecord):
    optional: ClassVar = ("event_field", "deletion_field")

    table_id: str
    owner: str = form_field("Owner", "The contract is a draft until it has one.")
    version: str = form_field("Version", "Change it whenever the contract changes.")
    key: list[str] = form_field("Key", "The fields that tell one row from another.", [])
    event_field: str = form_field("Business date", "The field by which freshness and lateness are judged.")
    deletion_field: str = form_field("Deletion flag", "A true-or-false field, if the source marks deleted rows.")
    fields: list[ContractField]
    terms: ContractTerms = ContractTerms()

    @model_validator(mode="after")
    def _names_its_own_fields(self) -> Self:
        types = {field.name: field.silver_type for field in self.fields}
        if len(types) < len(self.fields):
            raise ValueError("Two fields have the same name. Keep one")
        if unknown := {*self.key, self.event_field, self.deletion_field} - {"", *types}:
            raise ValueError(f"The contract has no field {min(unknown)!r}. Choose one of its fields")
        if self.event_field and not types[self.event_field].has_day:
            raise ValueError("The business date must be a date or a timestamp")
        if self.deletion_field and types[self.deletion_field].kind != "boolean":
            raise ValueError("The deletion flag must be a boolean")
        return self

    @property
    def status(self) -> Literal["draft", "active"]:
        return "draft" if is_blank(self.owner) or is_blank(self.version) else "active"


class ImportReport(Record):
    """What a contract does not hold of the file that it was imported from."""

    contract_hash: str
    notes: list[str]


class ConsumerContract(FormRecord):
    name: str = required_text("Consumer", "A team, report or system that relies on this table.")
    owner: str = form_field("Owner", "Who acknowledges changes for it.")
    version: str = form_field("Version", None, "1.0")
    purpose: str = form_field("Purpose")
    reads: list[str] = form_field("Reads", "Fields, metrics or dashboards, as the lineage names them.", [])
    compatibility: Literal["additive_only", "with_notice"] = form_field("Compatibility policy", None, "with_notice")
    watches: str = form_field("Watches after release", "What its owner will check once the change is out.")


class Acknowledgment(Record):
    consumer: str
    digest: str  # of the revision
    contract_hash: str  # of the consumer's contract
    by: str
    on: date

    def holds_for(self, consumer: ConsumerContract, digest: str) -> bool:
        return (self.consumer, self.contract_hash, self.digest) == (consumer.name, consumer.hash, digest)


def draft_contract(
    profile: Profile,
    source_map: SourceMap,
    *,
    terms: ContractTerms | None = None,
    earlier: SourceContract | None = None,
) -> SourceContract:
    """Drafts a contract. Limits come from the values in `profile`, if any. What people wrote in `earlier` stays."""
    written = {field.name: field for field in earlier.fields} if earlier else {}
    columns = source_map.by_landed()
    fields = [_field(one, columns.get(one.name), written.get(one.name)) for one in profile.columns]
    days = [field.name for field in fields if field.silver_type.has_day and not field.is_personal]
    flags = [field.name for field in fields if field.type == "boolean"]
    wanted = [earlier.event_field if earlier else "", *(column.name_in_rules for column in source_map.date_columns)]
    contract = SourceContract(
        table_id=source_map.meta.table_id,
        owner=earlier.owner if earlier else "",
        version=earlier.version if earlier else "1.0",
        key=[one.source_name for one in source_map.key_columns if one.source_name in profile.by_name],
        event_field=next((name for name in (*wanted, *days) if name in days), ""),
        deletion_field=earlier.deletion_field if earlier and earlier.deletion_field in flags else "",
        fields=fields,
        terms=(earlier.terms if earlier else ContractTerms()).filled_from(terms or ContractTerms()),
    )
    if earlier and contract.hash != earlier.hash:
        return contract.model_copy(update={"version": next_version(earlier.version)})
    return contract


def lost_by_drafting(earlier: SourceContract, drafted: SourceContract) -> list[str]:
    """What `earlier` promises and its new draft does not, other than types."""
    later = {field.name: field for field in drafted.fields}
    names: dict[str, list[str]] = defaultdict(list)
    for field in earlier.fields:
        for loss in _field_losses(field, later.get(field.name)):
            names[loss].append(field.name)
    chosen = {
        "key": (", ".join(earlier.key), ", ".join(drafted.key)),
        "business date": (earlier.event_field, drafted.event_field),
        "deletion flag": (earlier.deletion_field, drafted.deletion_field),
    }
    return [
        *(f"{join_names(fields, _MOST_NAMES)}: {loss}" for loss, fields in names.items()),
        *(f"The {what} is no longer {was}." for what, (was, now) in chosen.items() if was and was != now),
    ]


def _field_losses(earlier: ContractField, later: ContractField | None) -> Iterator[str]:
    if later is None:
        yield "The field goes, since the approved snapshot has no such column."
        return
    why = "the field is personal" if later.is_personal else f"the type becomes {later.type}"
    if earlier.range_in_words and not later.range_in_words:
        yield f"The range goes, since {why}."
    if earlier.allowed and not later.allowed:
        yield f"The allowed values go, since {why}."
    if earlier.unit not in ("", later.unit):
        yield f"The unit becomes the map's, {later.unit}."
    if earlier.time_zone not in ("", later.time_zone):
        yield f"The time zone becomes the map's, {later.time_zone}."


def without_values_of(contract: SourceContract, personal: Collection[str]) -> SourceContract:
    """Clears the limits of personal fields, which an imported contract or one older than the flag may have."""
    fields = [
        one.unlimited.model_copy(update={"is_personal": True}) if one.name in personal else one
        for one in contract.fields
    ]
    return contract.model_copy(update={"fields": fields})


def next_version(version: str) -> str:
    return re.sub(r"[0-9]{1,9}(?=[^0-9]*$)", lambda last: str(int(last[0]) + 1), version, count=1)


def offered_limits(contract: SourceContract, profile: Profile) -> Iterator[ContractField]:
    """Fields with the range or values seen, for the author to take or leave. `profile` comes already masked."""
    for field in contract.fields:
        if (found := profile.by_name.get(field.name)) and (limited := _limited(field, found)):
            yield limited


def _limited(field: ContractField, found: ColumnProfile) -> ContractField | None:
    if field.is_personal or not (seen := found.values):
        return None
    if field.silver_type.is_number and found.sum is not None and seen.minimum and seen.maximum:
        low, high = _widened(seen.minimum, seen.maximum) if found.role in MEASURES else (seen.minimum, seen.maximum)
        inclusive = {"excludes_minimum": False, "excludes_maximum": False}
        return field.model_copy(update={"minimum": low, "maximum": high, **inclusive})
    if field.type == "text" and 0 < (found.distinct_values or 0) <= min(len(seen.top), _MOST_ALLOWED):
        return field.model_copy(update={"allowed": sorted(one.value for one in seen.top)})
    return None


def _widened(least: str, greatest: str) -> tuple[str, str]:
    """Widens a range to a power of ten: it allows new extremes, catches a wrong unit or sign, and quotes no row."""
    low, high = Decimal(least), Decimal(greatest)
    bound = 10 ** max((2 * max(abs(low), abs(high))).adjusted() + 1, 0)
    return str(-bound if low < 0 else 0), str(bound)


def _has_lasting_limits(found: ColumnProfile, column: Column) -> bool:
    """Whether limits would outlast a load. Ids, dates, counters and loader columns drift; dropped ones are unread."""
    if not (column.is_kept and found.values) or found.pii not in ("none", "company"):
        return False
    if found.role == "label":
        return all(one.count >= _LEAST_REPEATS for one in found.values.top)
    return found.role in MEASURES and (parse_type(column.silver_type) or TEXT).is_number


def _field(found: ColumnProfile, column: Column | None, earlier: ContractField | None) -> ContractField:
    is_personal = column.is_flagged if column else found.pii in ("personal", "pseudonymous")
    # Nothing reads a dropped column as a type, so the contract promises none.
    kind = (parse_type(column.silver_type) if column and column.is_kept else None) or TEXT
    is_never_negative = kind.is_number and found.role in ("money", "quantity") and found.sum and not found.negative_rows
    field = ContractField(
        name=found.name,
        type=str(kind),
        required=found.blank_count == 0 and not (column and column.null_tokens),
        unit=(column.currency or column.unit or "") if column else "",
        time_zone=(column.time_zone or "") if column else "",
        minimum="0" if is_never_negative and not is_personal else "",
        is_personal=is_personal,
    )
    if earlier is None:
        return (_limited(field, found) or field) if column and _has_lasting_limits(found, column) else field
    kept: dict[str, object] = {
        "description": earlier.description,
        "required": earlier.required,
        "is_unique": earlier.is_unique,
        "is_personal": is_personal or earlier.is_personal,
    }
    kept |= {"unit": field.unit or earlier.unit, "time_zone": field.time_zone or earlier.time_zone}
    if not is_personal:
        kept |= _limits_as(kind, earlier.model_copy(update={"time_zone": kept["time_zone"]}))
    return field.model_copy(update=kept)


def _limits_as(kind: SilverType, field: ContractField) -> dict[str, object]:
    """A field's limits under another type, less those that the type cannot express."""
    before = field.silver_type
    if before.kind == kind.kind or (before.is_number and kind.is_number):
        return field.limits
    limits = field.unlimited.limits
    if before.has_day and kind.has_day:
        for end in ("minimum", "maximum"):
            if getattr(field, end):
                limits[end], limits[f"excludes_{end}"] = _day_limit_as(kind, field, end)
    elif all(parse_constant(one, kind) is not None for one in field.allowed):
        limits["allowed"] = field.allowed
    return limits


def _day_limit_as(kind: SilverType, field: ContractField, end: str) -> tuple[str, bool]:
    """One end of a range as a date or a moment, and whether it is ruled out. Days are those of the field's zone."""
    limit: Any = parse_constant(getattr(field, end), field.silver_type)
    is_excluded, zone = getattr(field, f"excludes_{end}"), zone_named(field.time_zone) or UTC
    is_upper_edge = (end == "maximum") != is_excluded  # "to" and "above" a day both mean its last moment
    if not isinstance(limit, datetime):
        limit = datetime.combine(limit, time.max if is_upper_edge else time.min)
    elif limit.tzinfo and date.min < limit.date() < date.max:  # the calendar's ends cannot be shifted
        limit = limit.astimezone(zone)
    if kind.kind == "date":
        return str(limit.date()), is_excluded and limit.time() == (time.max if is_upper_edge else time.min)
    if kind.kind == "timestamp":
        return str(limit.replace(tzinfo=None)), is_excluded
    # An offset with seconds, as zones had long ago, is no ISO offset; nor does the calendar's end take every offset.
    zoned = str(limit.replace(tzinfo=zone))
    return zoned if parse_constant(zoned, kind) else str(limit), is_excluded
