"""`date_part` and `days_between`: what a date or a time says about the calendar."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import DateRange
from seshat_engine.maps.rules.base import PLAIN, PlannedRule, Style
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import value_of
from seshat_engine.maps.rules.scope import Scope, Unrunnable, require_known_keys
from seshat_engine.maps.types import SilverType

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule

PartName = Literal["date", "month_start", "year", "quarter", "month", "day", "weekday", "iso_week", "hour"]
DATE_PARTS: dict[PartName, str] = {
    "date": "the date",
    "month_start": "the first day of the month",
    "year": "the year",
    "quarter": "the quarter",
    "month": "the month",
    "day": "the day of the month",
    "weekday": "the day of the week (Monday is 1)",
    "iso_week": "the ISO week",
    "hour": "the hour",
}
_DATE = SilverType("date")


@dataclass(frozen=True)
class DatePart(PlannedRule):
    of: "Rule"
    part: PartName
    zone: str | None  # where a timestamptz is read
    type: SilverType


@dataclass(frozen=True)
class DaysBetween(PlannedRule):
    start: "Rule"  # both are dates
    end: "Rule"
    type: SilverType


class DatePartRule(DerivedRule):
    parts = ()
    reads_one_column = True

    @property
    def use(self) -> str:
        return f"copied in clear, whole or in part, into {self.entry.name}"

    def describe(self, style: Style = PLAIN) -> str:
        part = self.entry.date_part or ""
        return f"{DATE_PARTS.get(cast('PartName', part)) or style.prose(part)} of {style.name(self.read or '')}"

    def resolve(self, scope: Scope) -> DatePart:
        if (part := cast("PartName", self.entry.date_part)) not in DATE_PARTS:
            raise Unrunnable(f"{quoted(part)} is not a part of a date. Use one of {', '.join(DATE_PARTS)}")
        default = type_of_part(part)
        kinds = ["date"] if default == _DATE else ["smallint", "integer", "bigint"]
        return _part(self.read_in(scope), part, self.silver_type(default, *kinds), scope)


class DaysBetweenRule(DerivedRule):
    parts = ()
    reads_its_origin = False

    @property
    def range(self) -> DateRange:
        assert self.entry.days_between is not None, "only an entry with days_between is of this kind"
        return self.entry.days_between

    @property
    def named(self) -> list[str]:
        return [self.range.start, self.range.end]

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        super().rename_inputs(names)
        self.range.start, self.range.end = (names.get(name, name) for name in self.named)

    def describe(self, style: Style = PLAIN) -> str:
        return f"the days from {style.name(self.range.start)} to {style.name(self.range.end)}"

    def resolve(self, scope: Scope) -> DaysBetween:
        require_known_keys(self.range)
        silver_type = self.silver_type(SilverType("integer"), "integer", "bigint")
        start, end = (_part(name, "date", _DATE, scope) for name in self.named)
        return DaysBetween(start, end, silver_type)


def type_of_part(part: str) -> SilverType:
    return _DATE if part in ("date", "month_start") else SilverType("smallint")


def _part(name: str, part: PartName, silver_type: SilverType, scope: Scope) -> DatePart:
    rule = value_of(name, scope)
    if part == "hour" and rule.type.kind not in ("time", "timestamp", "timestamptz"):
        raise Unrunnable(f"{quoted(name)} holds no hour. Make it a time or a timestamp", column=name)
    if part != "hour" and not rule.type.has_day:
        raise Unrunnable(f"{quoted(name)} holds no day. Make it a date or a timestamp", column=name)
    zone = None
    if rule.type.kind == "timestamptz":
        casts = (one.cast for one in rule.walk() if hasattr(one, "cast"))
        zone = next((one.time_zone for one in casts), None) or "UTC"
    return DatePart(rule, part, zone, silver_type)
