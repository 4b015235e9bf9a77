"""Step 4's page."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms

from apps.chain.pages.steps.base_forms import AcceptColumns, StepForm, summary_line
from apps.chain.pages.steps.column_form import ColumnForm
from apps.chain.pages.steps.column_list import ColumnListPage
from apps.chain.pages.steps.fields import NamesField, text_field, type_field
from apps.chain.pages.steps.ledger import LedgerCount
from apps.chain.pages.steps.links import rows_url, source_rows_url
from apps.core.forms import Select
from seshat_engine.errors import InputError
from seshat_engine.maps import profile_facts
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.questions.values import describe_reading
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.star.fan_out import REMEDIES
from seshat_engine.maps.steps import columns
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile, Reading

_ALWAYS_SHOWN = {
    *("silver_name", "silver_type", "place", "is_money", "reason"),
    *("reading", "remedy", "missing", "sentinel", "fill"),
}
_REMEDY_NOTES = {
    "composite": "Nothing is lost. Each pair becomes a member of its own.",
    "latest": "The earlier values reach no report, so the data owner is asked.",
    "commonest": "The rarer values reach no report, so the data owner is asked.",
    "on_fact": "Nothing is lost. Each row keeps the value that it was recorded with.",
}


class ChangeColumns(StepForm):
    """The same type, place or rule for missing values for each ticked column."""

    action = "columns"
    restores_after_edit = False

    def more_fields(self) -> Mapping[str, forms.Field]:
        places = {"": "as it is", **dict(edits.place_choices(self.source_map))}
        policies = {"": "as it is", "null": "store NULL", "sentinel": "group as UNKNOWN"}
        return {
            "columns": NamesField(),
            "silver_type": type_field(""),
            "place": forms.ChoiceField(label="Gold", choices=places, required=False, widget=Select),
            "missing": forms.ChoiceField(label="Missing", choices=policies, required=False, widget=Select),
        }

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        silver_type, place, policy = (self.cleaned_data[name] for name in ("silver_type", "place", "missing"))
        if not (silver_type or place or policy):
            raise InputError("Choose a type, a place or a rule for missing values to give the ticked columns.")
        if silver_type:
            typed = columns.set_type(profile, source_map, self.columns, silver_type)
            source_map = self.restored(profile, source_map, typed)
        if place:
            source_map = edits.place(profile, source_map, self.columns, place, taken_names=self.taken_names)
        return columns.set_missing(profile, source_map, self.columns, policy, "UNKNOWN") if policy else source_map

    def summary(self) -> str:
        return summary_line("Changed", self.columns)


class RenameTable(StepForm):
    action = "rename_table"

    def more_fields(self) -> Mapping[str, forms.Field]:
        tables = {name: name for name in sorted(layout.gold_names(self.source_map))}
        old = forms.ChoiceField(label="Gold table", choices=tables, widget=Select)
        return {"old": old, "new": text_field("New name", required=True)}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        old, new = self.cleaned_data["old"], self.cleaned_data["new"]
        return edits.rename_gold_table(profile, source_map, old, new, taken_names=self.taken_names)

    def summary(self) -> str:
        return f"Renamed {self.cleaned_data['old']} to {bare(self.cleaned_data['new'])}."


class ProposeStar(StepForm):
    action = "propose_star"

    only_a_dimension = forms.BooleanField(required=False)

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        is_lone = self.cleaned_data["only_a_dimension"]
        return edits.propose_star(profile, source_map, only_a_dimension=is_lone, taken_names=self.taken_names)

    def summary(self) -> str:
        return "Made the table one dimension." if self.cleaned_data["only_a_dimension"] else "Laid the star out afresh."


@dataclass(frozen=True)
class RadioOption:
    value: str
    label: str
    note: str


class ColumnsPage(ColumnListPage):
    step = columns.STEP
    form_classes = (ColumnForm, ChangeColumns, RenameTable, ProposeStar, AcceptColumns)
    detail_class = ColumnForm
    sorts_by = ("name", "missing", "silver", "type", "gold")

    @cached_property
    def _places(self) -> dict[str, str]:
        return layout.places(self.source_map)

    def notes_on(self, column: Column) -> dict[str, Any]:
        place, calendar = self._places.get(column.rename_to or "", ""), self.source_map.gold_star.date_dimension
        return {"place": bare(calendar.name) if calendar and place == layout.CALENDAR else layout.describe_place(place)}

    @property
    def bulk_form(self) -> StepForm:
        return self.form(ChangeColumns)

    @property
    def rename_form(self) -> StepForm:
        return self.form(RenameTable)

    @cached_property
    def open_column(self) -> "OpenColumn | None":
        return OpenColumn(self.detail_form) if isinstance(self.detail_form, ColumnForm) else None


@dataclass(frozen=True)
class OpenColumn:
    """The measured facts to show beside each field of the open column's form."""

    form: ColumnForm

    @property
    def type_fact(self) -> str:
        return columns.type_fact(self.form.state.counts, self.form.stats)

    @property
    def repeated_fact(self) -> str:
        found = self.form.state.counts.repeated_amount(self.form.stats.name)
        return f"{found.fact} {found.totals}" if found and found.notable else ""

    @property
    def missing_fact(self) -> str:
        return profile_facts.missing_fact(self.form.state.counts, self.form.stats)

    @property
    def readings(self) -> list[RadioOption]:
        return [
            RadioOption(
                str(number),
                f"Read it as {describe_reading(reading, self.form.stats.doubt)}",
                self._reading_note(reading),
            )
            for number, reading in enumerate(self.form.readings)
        ]

    @property
    def has_placeholders(self) -> bool:
        return bool(self.form.stats.placeholders) and "null_tokens" in self.form.fields

    @property
    def advanced_fields(self) -> list[forms.BoundField]:
        elsewhere = {*_ALWAYS_SHOWN, "null_tokens"} if self.has_placeholders else _ALWAYS_SHOWN
        return [field for field in self.form.visible_fields() if field.name not in elsewhere]

    @property
    def takes_sentinel(self) -> bool:
        return bool(self.form.dimension) or self.form.column.missing_rule[0] == "sentinel"

    @property
    def remedies(self) -> list[RadioOption]:
        """The fan-out remedies, offered if the profile or the dry run found a member with several values."""
        form = self.form
        is_blocked = any(one.code == "dimension_fan_out" and one.column == form.about for one in form.state.blockers)
        if "remedy" not in form.fields or not (form.fan_out or is_blocked or form["remedy"].value()):
            return []
        return [RadioOption(remedy, label, _REMEDY_NOTES[remedy]) for remedy, label in REMEDIES.items()]

    @property
    def fan_out_url(self) -> str:
        fan_out = self.form.fan_out
        return source_rows_url(self.form.state, "dependency", fan_out.key, fan_out.column) if fan_out else ""

    @property
    def shares_of_true(self) -> tuple[str, str] | None:
        """A boolean column's share of true: first if blanks are unknown, then if they mean false."""
        column, stats, rows = self.form.column, self.form.stats, self.form.state.counts.row_count or 0
        top = stats.values.top if stats.values and column.silver_type == "boolean" else []
        words = [
            {text.lower() for text in texts}
            for texts in (["true", *column.true_values], ["false", *column.false_values])
        ]
        yes, no = (sum(one.count for one in top if one.value.lower() in texts) for texts in words)
        if not yes or yes + no + profile_facts.unknown_rows(stats) != rows:
            return None
        return (
            f"{yes / (yes + no):.1%} of the {yes + no:,} known rows are true",
            f"{yes / rows:.1%} of all {rows:,} rows are true",
        )

    @property
    def effects(self) -> list[LedgerCount]:
        state, name = self.form.state, self.form.column.rename_to or ""
        if not (effect := state.outcome and state.outcome.columns.get(name)):
            return []
        counts = [
            LedgerCount("NULL in silver", effect.nulls, rows_url(state.table.pk, "nulls", name)),
            LedgerCount("Filled in", effect.filled, rows_url(state.table.pk, "filled", name)),
            LedgerCount("Remapped", effect.remapped, rows_url(state.table.pk, "remapped", name)),
            LedgerCount("Rounded", effect.rounded, rows_url(state.table.pk, "rounded", name)),
        ]
        return [count for count in counts if count.rows]

    def _reading_note(self, reading: Reading) -> str:
        if reading.proposed_type == "text":
            return "Nothing is guessed, but it cannot be summed or put on a calendar."
        if reading is self.form.stats.near_type:
            return f"{counted(self.form.stats.misfit_rows, 'row')} will need a remap, a null token or a filter."
        total = "" if reading.sum is None else f", and they add up to {reading.sum:,f}"
        return f"It fits every value{total}."
