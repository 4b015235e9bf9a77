"""Step 6's forms for columns that are taken from texts and dates, chosen by cases, or spread over an order's lines."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from django import forms

from apps.chain.pages.steps.base_forms import DerivedForm
from apps.chain.pages.steps.conditions import ConditionsForm
from apps.chain.pages.steps.fields import (
    LinesField,
    column_field,
    column_list,
    column_list_fields,
    text_field,
    type_field,
)
from apps.core.forms import Select
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import (
    Allocation,
    Case,
    Concat,
    Condition,
    DateRange,
    DerivedColumn,
    SourceMap,
    Split,
    Substring,
)
from seshat_engine.maps.rules.date_parts import type_of_part
from seshat_engine.maps.rules.texts import MAX_POSITION
from seshat_engine.maps.steps import derive, spreading, suggestions
from seshat_engine.maps.types import TEXT, is_day_type, is_number_type, parse_type
from seshat_engine.profile.model import Profile
from seshat_engine.values import PLAIN_NUMBER

_DECIMAL_MARKS = {".": "Point: 12.50", ",": "Comma: 12,50"}
_THOUSANDS_MARKS = {"": "None", ",": "Comma", ".": "Point", " ": "Space", "'": "Apostrophe"}
_LISTS = {"null_tokens": "Texts that mean missing", "true_values": "Texts for true", "false_values": "Texts for false"}
_NULL = "NULL"
_MOST_LINES = 200


class NewColumnForm(DerivedForm):
    """It starts from the column that `about` names, from the suggestion that it names, or empty."""

    example: ClassVar[str]  # of a name
    default_type: ClassVar[str] = "text"
    optional: ClassVar[tuple[str, ...]] = ()  # the fields that the page folds away

    @cached_property
    def now(self) -> DerivedColumn:
        found = self.source_map.derived_named(self.about)
        if self.about and not found:
            suggested = suggestions.suggestion(self.state.profile, self.source_map, self.about, self.masked)
            found = suggested.derived if suggested else None
        is_of_kind = found and isinstance(rules.derived_rule(found), self.kind)
        return found if found and is_of_kind else DerivedColumn(name="", type=self.default_type)

    def rule_fields(self) -> Mapping[str, forms.Field]:
        raise NotImplementedError

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def more_fields(self) -> Mapping[str, forms.Field]:
        name = text_field("Name of the new column", self.now.name, required=True, placeholder=self.example)
        return {"name": name, **self.rule_fields()}

    @property
    def field_groups(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        shown = [one for one in self.visible_fields() if one.name != "reason"]
        return [one for one in shown if one.name not in self.optional], [self[name] for name in self.optional]

    @property
    def has_options(self) -> bool:
        return any(self[name].value() not in (None, "", False, ".") for name in self.optional)

    def entry(self) -> DerivedColumn:
        entry, data = self.now.model_copy(deep=True), self.cleaned_data
        entry.name = data["name"]
        if "silver_type" in self.changed_data:
            entry.type = data["silver_type"]
        if "column" in data and data["column"] != rules.derived_rule(self.now).read:
            entry.derived_from, entry.reads = data["column"], None
        self.write(entry, data)
        return entry

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        replacing = self.about if self.now is self.source_map.derived_named(self.about) else ""
        return derive.add_derived(profile, source_map, self.entry(), replacing=replacing, masked=self.masked)

    def summary(self) -> str:
        return f"Derived {self.cleaned_data['name']}."

    def read_field(self, names: list[str], label: str) -> forms.Field:
        return column_field(names, label, initial=rules.derived_rule(self.now).read)


class _TextForm(NewColumnForm):
    optional = ("date_format", "time_zone", "decimal", "thousands", "symbol", "round", *_LISTS)

    def more_fields(self) -> Mapping[str, forms.Field]:
        now, spelling = self.now, self.now.number_format or PLAIN_NUMBER
        is_hidden = rules.derived_rule(now).reads_any(self.hidden)
        return {
            **super().more_fields(),
            "silver_type": type_field(now.type or self.default_type, required=True),
            "date_format": text_field("Date format", now.date_format, hint="Such as %d/%m/%Y %H:%M. Empty is ISO."),
            "time_zone": text_field("Time zone", now.time_zone, hint="Such as Africa/Cairo."),
            "decimal": _choice("Decimal mark", _DECIMAL_MARKS, spelling.decimal),
            "thousands": _choice("Thousands mark", _THOUSANDS_MARKS, spelling.thousands or ""),
            "symbol": text_field("Currency symbol", spelling.symbol),
            "round": forms.BooleanField(label="Round to the type's decimals", initial=now.round, required=False),
            **{key: LinesField(label, initial=[] if is_hidden else getattr(now, key)) for key, label in _LISTS.items()},
        }

    def entry(self) -> DerivedColumn:
        entry, data = super().entry(), self.cleaned_data
        kind = parse_type(entry.type) or TEXT
        marks = {
            "decimal": data["decimal"] or ".",
            "thousands": data["thousands"] or None,
            "symbol": data["symbol"] or None,
        }
        spelling = (entry.number_format or PLAIN_NUMBER).model_copy(update=marks)
        entry.number_format = spelling if kind.is_number and spelling != PLAIN_NUMBER else None
        entry.round = kind.is_number and data["round"]
        entry.date_format = (data["date_format"] or None) if kind.has_day or kind.kind == "time" else None
        entry.time_zone = (data["time_zone"] or None) if kind.kind == "timestamptz" else None
        for key in _LISTS.keys() & self.changed_data:
            setattr(entry, key, data[key])
        if kind.kind != "boolean":
            entry.true_values, entry.false_values = [], []
        return entry


class SplitForm(_TextForm):
    action = "split"
    title = "Split a text"
    kind = rules.SplitRule
    example = "colour"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now = self.now.split or Split(separator="", part=1)
        return {
            "column": self.read_field(self.column_names(), "Split"),
            "separator": _separator_field("At each", now.separator, required=True),
            "part": _position_field("And take part", now.part, "1 is the first, and -1 the last."),
        }

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        entry.split = Split(separator=data["separator"], part=data["part"])


class SubstringForm(_TextForm):
    action = "substring"
    title = "Take characters"
    kind = rules.SubstringRule
    example = "family"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now = self.now.substring or Substring(start=1)
        return {
            "column": self.read_field(self.column_names(), "From"),
            "start": _position_field("Start at character", now.start, "1 is the first, and -3 the third from the end."),
            "length": _position_field("How many", now.length, "Empty reads to the end.", required=False),
        }

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        entry.substring = Substring(start=data["start"], length=data["length"])


class JsonForm(_TextForm):
    action = "json"
    title = "Read a JSON field"
    kind = rules.JsonRule
    example = "total_cents"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        hint = "With dots, as in lines.0.sku: a list's positions count from 0. Or one key on each line."
        path, is_hidden = self.now.json_path, rules.derived_rule(self.now).reads_any(self.masked)
        has_dots = any("." in key for key in path)
        field = LinesField("Field", initial=[] if is_hidden else path if has_dots else [".".join(path)], help_text=hint)
        return {"column": self.read_field(self.column_names(), "From"), "path": field}

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        if "path" in self.changed_data:
            lines = data["path"]
            entry.json_path = lines[0].removeprefix("$.").split(".") if len(lines) == 1 else lines
        if not entry.json_path:
            raise InputError("Name the field, such as totals.cents.")


class ConcatForm(_TextForm):
    action = "concat"
    title = "Join columns"
    kind = rules.ConcatRule
    example = "sold_at"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now = self.now.concat or Concat(columns=[], separator=" ")
        return {
            **column_list_fields("part", self.column_names(), ("Join", "And"), now.columns, at_least=2),
            "separator": _separator_field("With this between", now.separator, required=False),
        }

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        entry.concat = Concat(columns=column_list("part", data), separator=data["separator"])


class DatePartForm(NewColumnForm):
    action = "date_part"
    title = "Take part of a date"
    kind = rules.DatePartRule
    example = "order_hour"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        names = self.column_names(suits=lambda kind: is_day_type(kind) or kind == "time")
        parts: dict[str, str] = {part: words[0].upper() + words[1:] for part, words in rules.DATE_PARTS.items()}
        part = _choice("Take", parts, self.now.date_part or "year", required=True)
        return {"part": part, "column": self.read_field(names, "Of")}

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        if data["part"] != entry.date_part:
            entry.date_part, entry.type = data["part"], str(type_of_part(data["part"]))


class DaysBetweenForm(NewColumnForm):
    action = "days_between"
    title = "Count days between"
    kind = rules.DaysBetweenRule
    example = "days_to_ship"
    default_type = "integer"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now, names = self.now.days_between or DateRange(start="", end=""), self.column_names(suits=is_day_type)
        return {
            "start": column_field(names, "From", initial=now.start),
            "end": column_field(names, "To", initial=now.end, hint="Times of day do not count."),
        }

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        entry.days_between = DateRange(start=data["start"], end=data["end"])


class AllocationForm(NewColumnForm):
    action = "allocate"
    title = "Spread an amount"
    kind = rules.AllocationRule
    example = "freight_share"
    default_type = "numeric(18,2)"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now, numbers = self.now.allocate or Allocation(amount="", per=[]), self.column_names(suits=is_number_type)
        return {
            "amount": column_field(numbers, "Spread", initial=now.amount, hint="It is then no longer summed itself."),
            **column_list_fields("per", self.column_names(), ("Over the rows of each", "And each"), now.per),
            "by": column_field(numbers, "In proportion to", required=False, initial=now.by, hint="Or else equally."),
            "silver_type": type_field(self.now.type or self.default_type, required=True),
        }

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        entry.allocate = Allocation(amount=data["amount"], per=column_list("per", data), by=data["by"] or None)

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        if self.source_map.derived_named(self.about):
            return super().edit(profile, source_map)
        return spreading.add_share(profile, source_map, self.entry(), masked=self.masked)


class CasesForm(NewColumnForm, ConditionsForm):
    """A line that gives nothing adds its condition to the next line's."""

    action = "cases"
    title = "Sort into bands"
    kind = rules.CasesRule
    example = "size_band"

    def rule_fields(self) -> Mapping[str, forms.Field]:
        now = [(test, case) for case in self.now.cases for test in case.when]
        used = max((number + 1 for number in range(_MOST_LINES) if self.data.get(f"column_{number}")), default=0)
        spare = max(used - len(now), 0) + 2
        fields = dict(self.condition_fields(self.column_names(), [test for test, _ in now], spare_lines=spare))
        gives = [(case.then or _NULL) if test is case.when[-1] else "" for test, case in now]
        for number in range(len(fields) // 3):
            fields[f"column_{number}"].label = "Else when" if number else "When"
            fields[f"then_{number}"] = text_field("Gives", gives[number] if number < len(gives) else "")
        fields["otherwise"] = text_field("Every other row gets", self.now.otherwise, hint="Empty leaves it NULL.")
        return fields | {"silver_type": type_field(self.now.type or "text", required=True)}

    @property
    def case_lines(self) -> list[list[forms.BoundField]]:
        return [[*line, self[f"then_{number}"]] for number, line in enumerate(self.lines)]

    def write(self, entry: DerivedColumn, data: Mapping[str, Any]) -> None:
        tests: list[Condition] = []
        entry.cases, entry.otherwise = [], data["otherwise"] or None
        for number in range(len(self.lines)):
            tests += filter(None, [self.condition(number)])
            if gives := data[f"then_{number}"]:
                if not tests:
                    raise InputError(f"Choose the column and the test that give “{gives}”.")
                entry.cases.append(Case(when=tests, then=None if gives == _NULL else gives))
                tests = []
        if tests or not entry.cases:
            raise InputError("Say what the last condition gives.")


def _choice(label: str, choices: Mapping[str, str], initial: str, *, required: bool = False) -> forms.Field:
    return forms.ChoiceField(label=label, choices=dict(choices), initial=initial, required=required, widget=Select)


def _separator_field(label: str, initial: str, *, required: bool) -> forms.Field:
    field = text_field(label, required=required, hint="A space counts too.")
    assert isinstance(field, forms.CharField)
    field.strip, field.initial = False, initial
    return field


def _position_field(label: str, initial: int | None, hint: str, *, required: bool = True) -> forms.Field:
    return forms.IntegerField(
        label=label, initial=initial, help_text=hint, required=required, min_value=-MAX_POSITION, max_value=MAX_POSITION
    )
