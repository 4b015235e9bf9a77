"""Step 1's page."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django import forms

from apps.chain.pages.steps.base_forms import AcceptColumns, StepForm, summary_line
from apps.chain.pages.steps.column_list import ColumnListPage
from apps.chain.pages.steps.fields import NamesField
from apps.chain.pages.steps.unpivot import LeaveAsColumns, RemoveUnpivot, UnpivotCard, UnpivotForm
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.steps import keep
from seshat_engine.profile.model import Profile

_VERBS = {"keep": "Kept", "drop": "Dropped", "forget": "Forgot"}


class KeepOrDrop(StepForm):
    action = "keep_or_drop"

    def more_fields(self) -> Mapping[str, forms.Field]:
        column = self.source_map.column(self.about)
        now = "keep" if column and column.is_kept else "drop"
        decision = forms.ChoiceField(choices=_VERBS, initial=now)
        return {"decision": decision, "columns": NamesField(required=not self.about)}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        match self.cleaned_data["decision"]:
            case "keep":
                return keep.keep(profile, source_map, self.columns, self.reason, taken_names=self.taken_names)
            case "drop":
                return keep.drop(profile, source_map, self.columns, self.reason)
        return keep.forget(profile, source_map, self.columns)

    def summary(self) -> str:
        return summary_line(_VERBS[self.cleaned_data["decision"]], self.columns)


class KeepPage(ColumnListPage):
    step = keep.STEP
    form_classes = (KeepOrDrop, AcceptColumns, UnpivotForm, RemoveUnpivot, LeaveAsColumns)
    detail_class = KeepOrDrop
    sorts_by = ("name", "missing", "distinct", "why", "kept")

    @cached_property
    def unpivot_card(self) -> UnpivotCard:
        return UnpivotCard(self.state)

    @cached_property
    def unpivot_form(self) -> UnpivotForm | None:
        is_open = self.query.get("add") == UnpivotForm.action or isinstance(self.refused, UnpivotForm)
        return self.form(UnpivotForm) if is_open else None

    @cached_property
    def _advice(self) -> dict[str, keep.KeepAdvice]:
        key = [column.source_name for column in self.source_map.key_columns]
        return keep.recommendations(self.profile, key)

    def notes_on(self, column: Column) -> dict[str, Any]:
        advice = self._advice.get(column.source_name)
        return {"advice": advice, "order": advice.kind if advice else ""}
