from typing import Any

from django import forms

from apps.dashboards.board import Dates
from apps.dashboards.layout import KINDS, LONGEST_DESCRIPTION, LONGEST_NAME, Card, Layout
from apps.dashboards.suggestion import dated_metrics
from apps.metrics.forms.fields import day_field, set_choices
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.periods import PERIODS

_PERIODS = [(period, period.capitalize()) for period in PERIODS]


class DatesForm(forms.Form):
    start = day_field("From", required=False)
    end = day_field("To", required=False)
    period = forms.ChoiceField(label="By", choices=_PERIODS)

    def __init__(self, given: dict[str, Any], layout: Layout) -> None:
        super().__init__({"period": layout.period} | given)

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and start > end:
            self.add_error("end", "The last day is before the first. Swap them.")

    def dates(self) -> Dates:
        return Dates(**self.cleaned_data)


class NameForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)


class DashboardDetailsForm(NameForm):
    prefix = "about"

    description = forms.CharField(max_length=LONGEST_DESCRIPTION, required=False, widget=forms.Textarea({"rows": 2}))
    period = forms.ChoiceField(label="Opens by", choices=_PERIODS)


class CardForm(forms.Form):
    prefix = "card"

    kind = forms.ChoiceField(label="Show", choices=list(KINDS.items()))
    metric = forms.ChoiceField(help_text="Those with a time column, so that the dates reach every card.")
    by = forms.ChoiceField(
        label="Broken down by", required=False, help_text="For a breakdown. Never a personal column."
    )

    def __init__(self, given: Any, metrics: TableMetrics) -> None:
        super().__init__(given)
        set_choices(self, "metric", dated_metrics(metrics))
        set_choices(self, "by", metrics.data.fields.breakdowns, "No column")

    def card(self) -> Card:
        return Card(**self.cleaned_data)
