"""Step 3's page."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django import forms

from apps.chain.pages.steps.base_forms import AcceptColumns, AutosaveForm, summary_line
from apps.chain.pages.steps.column_list import ColumnListPage, ColumnRow
from apps.chain.pages.steps.fields import NamesField
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.editing import get_column
from seshat_engine.maps.steps import personal
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.profile.model import Profile

_CLASSES = {
    "personal": "personal",
    "pseudonymous": "pseudonymous",
    "staff": "staff name",
    "company": "company name",
    "none": "not personal",
}


class PersonalDataForm(AutosaveForm):
    """Sets the class of personal data, and its handling, for one column or for each ticked one."""

    action = "protect"

    def more_fields(self) -> Mapping[str, forms.Field]:
        holds = forms.ChoiceField(label="What it holds", choices=personal.CLASSES, required=False)
        handling = forms.ChoiceField(choices=personal.HANDLINGS, required=False)
        if self.about:
            column = get_column(self.source_map, self.about)
            holds.initial, handling.initial = personal.class_of(column), personal.handling_of(column)
        return {"holds": holds, "handling": handling, "columns": NamesField(required=not self.about)}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        if self.changed("holds"):
            source_map = personal.classify(profile, source_map, self.columns, self.cleaned_data["holds"])
        if self.changed("handling"):
            handling, taken = self.cleaned_data["handling"], self.taken_names
            source_map = personal.handle(profile, source_map, self.columns, handling, self.reason, taken_names=taken)
        return source_map

    def summary(self) -> str:
        if handled := self.changed("handling") and personal.HANDLED.get(self.cleaned_data["handling"]):
            return summary_line(handled.capitalize(), self.columns)
        return summary_line("Said what is personal in", self.columns)

    def concerns(self, subject: DecisionSubject) -> bool:
        """Dropping or keeping a column here decides step 1 for it too."""
        return subject.name in self.columns and (subject.step == 3 or (subject.step == 1 and self.changed("handling")))


class PersonalPage(ColumnListPage):
    step = personal.STEP
    form_classes = (PersonalDataForm, AcceptColumns)
    detail_class = PersonalDataForm
    sorts_by = ("name", "holds", "evidence", "kept")

    @cached_property
    def all_rows(self) -> list[ColumnRow]:
        """The columns that the profile flags come first. Marking another as personal does not move it."""
        return sorted(super().all_rows, key=lambda row: row.name not in self._proposed)

    @cached_property
    def _proposed(self) -> set[str]:
        return self.profile.sensitive_columns

    def notes_on(self, column: Column) -> dict[str, Any]:
        stats = self.profile.by_name.get(column.source_name)
        return {
            "holds": _CLASSES[personal.class_of(column)],
            "handled": personal.HANDLED[personal.handling_of(column)],
            "is_sensitive": column.source_name in self.state.questions.sensitive,
            "order": (stats.pii_reason if stats else "") or "~",
        }
