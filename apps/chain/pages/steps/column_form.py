"""Step 4's form for one kept column: its name, type, missing values and place in gold."""

from collections.abc import Mapping
from functools import cached_property

from django import forms

from apps.chain.pages.steps.base_forms import AutosaveForm, summary_line
from apps.chain.pages.steps.fields import LinesField, text_field, type_field, with_attributes
from apps.core.forms import Select
from seshat_engine.maps.document import MEASURE, Column, Dimension, SourceMap
from seshat_engine.maps.editing import Edit, get_kept
from seshat_engine.maps.naming import bare
from seshat_engine.maps.profile_facts import blank_rows
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.star.fan_out import REMEDIES, FanOut, fan_outs
from seshat_engine.maps.steps import columns
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.profile.model import ColumnProfile, Profile, Reading
from seshat_engine.values import PLAIN_NUMBER, NumberFormat

_OWN_DATE_DIMENSION = "role"
_DECIMAL_MARKS = {".": "point", ",": "comma"}
_THOUSANDS_MARKS = {"": "none", ",": "comma", ".": "point", " ": "space", "'": "apostrophe"}
_NEGATIVE_SIDES = {"": "not in the source", "CR": "CR is negative", "DR": "DR is negative"}
_NUMBER_FORMAT = ("decimal", "thousands", "accounting", "dash_for_cents", "negative", "zero_padded")
_DATE_FORMAT_HINT = "Such as %d/%m/%Y, excel_serial, epoch_seconds or epoch_milliseconds. Empty is ISO."


class ColumnForm(AutosaveForm):
    action = "column"
    restores_after_edit = False

    @cached_property
    def column(self) -> Column:
        return get_kept(self.source_map, self.about)

    @cached_property
    def stats(self) -> ColumnProfile:
        return self.state.column_profile(self.about)

    @cached_property
    def place(self) -> str:
        return layout.places(self.source_map).get(self.column.rename_to or "", "")

    @cached_property
    def dimension(self) -> Dimension | None:
        return layout.dimension_named(self.source_map, self.place.removeprefix("dim:"))

    @cached_property
    def fan_out(self) -> FanOut | None:
        return next((one for one in fan_outs(self.state.counts, self.source_map) if one.column == self.about), None)

    @cached_property
    def readings(self) -> list[Reading]:
        """The ways to read a column that had to stay text, and text itself."""
        others = [] if self.column.transform else self.stats.readings or list(filter(None, [self.stats.near_type]))
        return [*others, Reading(proposed_type="text")] if others else []

    def more_fields(self) -> Mapping[str, forms.Field]:
        name = with_attributes(text_field("Silver name", self.column.rename_to), {"class": "code"})
        return {"silver_name": name, **self._type_fields(), **self._missing_fields(), **self._place_fields()}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        typed = Edit(self._set_type)(profile, source_map)
        typed = self.restored(profile, source_map, typed, keeps_formats=self.changed("reading"))
        return Edit(self._set_the_rest)(profile, typed)

    def summary(self) -> str:
        changed = [str(field.label).lower() for field in self.changes.values()]
        return summary_line(f"Changed {self.about}:", changed or ["reason"])

    def _type_fields(self) -> dict[str, forms.Field]:
        column, kind = self.column, self.column.silver_type
        fields = {"silver_type": type_field(kind)}
        if self.readings:
            now = next((str(n) for n, one in enumerate(self.readings) if _is_read_as(column, one)), "")
            fields["reading"] = _select("Reading", {str(n): "" for n in range(len(self.readings))}, now)
        if is_day_type(kind) or kind == "time":
            fields["date_format"] = text_field("Date format", column.date_format, hint=_DATE_FORMAT_HINT)
        if kind == "timestamptz":
            fields["time_zone"] = text_field("Time zone", column.time_zone, hint="Such as Africa/Cairo.")
        if is_number_type(kind):
            spelling = column.number_format or PLAIN_NUMBER
            fields["decimal"] = _select("Decimal mark", _DECIMAL_MARKS, spelling.decimal)
            fields["thousands"] = _select("Thousands mark", _THOUSANDS_MARKS, spelling.thousands or "")
            fields["symbol"] = text_field(
                "Symbol in the source", columns.symbols_text(spelling), hint="Put | between several."
            )
            fields["negative"] = _select("CR and DR", _NEGATIVE_SIDES, spelling.negative or "")
            fields["currency"] = text_field("Currency", column.currency, placeholder="such as EUR")
            fields["unit"] = text_field("Unit", column.unit, placeholder="such as kg")
        if self.about not in self.masked:
            fields["null_tokens"] = LinesField(
                "Texts that mean missing", initial=column.null_tokens, help_text="One on each line."
            )
        if kind == "boolean" and self.about not in self.masked:
            fields["true_values"] = LinesField("Texts that mean true", initial=column.true_values)
            fields["false_values"] = LinesField("Texts that mean false", initial=column.false_values)
        if is_number_type(kind):
            fields["accounting"] = _checkbox("(5) and 5- are negative", spelling.accounting)
            fields["dash_for_cents"] = _checkbox(f"5{spelling.decimal}- is 5", spelling.dash_for_cents)
            fields["zero_padded"] = _checkbox("007 is 7", spelling.zero_padded)
            fields["round"] = _checkbox("Round to the type's decimals", column.round)
        fields["plain_digits"] = _checkbox("Read other scripts' digits as 0 to 9", column.plain_digits)
        fields["unwrap_text"] = _checkbox("""Unwrap ="007" and '-5""", column.unwrap_text)
        if self.stats.mojibake_rows or column.repair_encoding:
            fields["repair_encoding"] = _checkbox("Repair garbled letters", column.repair_encoding)
        return fields

    def _missing_fields(self) -> dict[str, forms.Field]:
        """The fields for missing values, shown only if the column has some, or might."""
        policy, text = self.column.missing_rule
        is_whole = self.state.counts.is_measured and not (blank_rows(self.stats) or self.column.null_tokens)
        if is_whole and policy == "null":
            return {}
        kind = self.column.silver_type
        usual = "0" if is_number_type(kind) else "false" if kind == "boolean" else ""
        return {
            "missing": _select("Missing values", dict.fromkeys(("null", "sentinel", "fill"), ""), policy),
            "sentinel": _inline_text_field("Label for the unknown", text if policy == "sentinel" else "UNKNOWN"),
            "fill": _inline_text_field("Value to store", text if policy == "fill" else usual),
        }

    def _place_fields(self) -> dict[str, forms.Field]:
        silver, fact = self.column.rename_to, self.source_map.gold_star.fact
        places = dict(edits.place_choices(self.source_map))
        if fact and is_day_type(self.column.silver_type):
            places[_OWN_DATE_DIMENSION] = "a date dimension of its own"
        fields = {
            "place": _select("Place in gold", places, self.place),
            "new_dimension": text_field("New dimension", placeholder="such as dim_store"),
        }
        if fact and self.place == MEASURE:
            fields["is_money"] = _checkbox("Money that adds up across rows", silver in fact.additive_money_measures)
        if self.dimension and len(self.dimension.attributes) > 1:
            fields["in_key"] = _checkbox(
                f"Part of the key of {bare(self.dimension.name)}", silver in self.dimension.key_names
            )
        if self.fan_out or (self.dimension and silver != self.dimension.attributes[0]):
            now = self.fan_out.remedy if self.fan_out else self.dimension and self.dimension.fan_out
            fields["remedy"] = _select("Remedy for fan-out", REMEDIES, now or "")
        return fields

    def _set_type(self, profile: Profile, draft: SourceMap) -> None:
        data, name = self.cleaned_data, self.about
        if self.changed("reading") and data["reading"]:
            reading = self.readings[int(data["reading"])]
            columns.choose_reading.on_draft(profile, draft, name, reading, taken_names=self.taken_names)
        if self.changed("silver_type"):
            columns.set_type.on_draft(profile, draft, [name], data["silver_type"])
        if self.changed("null_tokens"):
            columns.set_null_tokens.on_draft(profile, draft, name, data["null_tokens"])
        if self.changed("repair_encoding"):
            columns.repair_encoding.on_draft(profile, draft, name, data["repair_encoding"])
        if self.changed("plain_digits", "unwrap_text"):
            columns.set_respelling.on_draft(
                profile, draft, name, plain_digits=data["plain_digits"], unwrap_text=data["unwrap_text"]
            )

    def _set_the_rest(self, profile: Profile, draft: SourceMap) -> None:
        for part in (self._set_format, self._set_place, self._set_role, self._set_missing):
            part(profile, draft)
        if self.changed("silver_name"):
            columns.rename.on_draft(profile, draft, self.about, self.cleaned_data["silver_name"])

    def _set_format(self, profile: Profile, draft: SourceMap) -> None:
        data, name, kind = self.cleaned_data, self.about, get_kept(draft, self.about).silver_type or "text"
        if self.changed("date_format"):
            columns.set_type.on_draft(profile, draft, [name], kind, date_format=data["date_format"])
        if self.changed("round"):
            columns.set_rounding.on_draft(profile, draft, name, data["round"])
        if self.changed("symbol", *_NUMBER_FORMAT):
            parts = {part: data[part] for part in _NUMBER_FORMAT if data[part]}
            spelling = NumberFormat.model_validate(parts | columns.symbols_in(data["symbol"]))
            columns.set_type.on_draft(profile, draft, [name], kind, number_format=spelling)
        if self.changed("time_zone"):
            columns.set_time_zone.on_draft(profile, draft, name, data["time_zone"])
        if self.changed("true_values", "false_values"):
            columns.set_boolean_texts.on_draft(profile, draft, name, data["true_values"], data["false_values"])
        if self.changed("unit", "currency"):
            columns.set_unit.on_draft(profile, draft, [name], unit=data["unit"], currency=data["currency"])

    def _set_place(self, profile: Profile, draft: SourceMap) -> None:
        data, name = self.cleaned_data, self.about
        if new := data["new_dimension"]:
            edits.place.on_draft(profile, draft, [name], f"dim:{new}", taken_names=self.taken_names)
        elif self.changed("place") and data["place"] == _OWN_DATE_DIMENSION:
            edits.add_date_dimension.on_draft(profile, draft, name, taken_names=self.taken_names)
        elif self.changed("place"):
            edits.place.on_draft(profile, draft, [name], data["place"], taken_names=self.taken_names)

    def _set_role(self, profile: Profile, draft: SourceMap) -> None:
        data, silver = self.cleaned_data, self.column.rename_to or ""
        if self.changed("is_money"):
            edits.set_money.on_draft(profile, draft, silver, data["is_money"])
        if self.dimension and self.changed("in_key"):
            key = [part for part in self.dimension.key_names if part != silver] + ([silver] if data["in_key"] else [])
            edits.set_dimension_key.on_draft(profile, draft, self.dimension.name, key)
        home = self.fan_out.dimension if self.fan_out else self.dimension and self.dimension.name
        if home and self.changed("remedy"):
            edits.remedy_fan_out.on_draft(profile, draft, home, self.about, data["remedy"])

    def _set_missing(self, profile: Profile, draft: SourceMap) -> None:
        policy = self.cleaned_data.get("missing")
        if policy and self.changed("missing", policy):
            columns.set_missing.on_draft(profile, draft, [self.about], policy, self.cleaned_data.get(policy, ""))


def _select(label: str, choices: Mapping[str, str], initial: str) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, initial=initial, required=False, widget=Select)


def _inline_text_field(label: str, initial: str) -> forms.Field:
    return with_attributes(text_field(label, initial), {"aria-label": label})


def _checkbox(label: str, initial: bool) -> forms.Field:
    return forms.BooleanField(label=label, initial=initial, required=False)


def _is_read_as(column: Column, reading: Reading) -> bool:
    formats = [(one.date_format, one.number_format or PLAIN_NUMBER) for one in (column, reading)]
    is_in_its_zone = reading.time_zone in (None, column.time_zone)
    return column.silver_type == reading.proposed_type and formats[0] == formats[1] and is_in_its_zone
