import io
from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from apps.core.errors import Invalid
from apps.metrics.forms.fields import ConditionForm, day_field, set_choices
from apps.metrics.models import Purpose, Version
from apps.metrics.services.reconciling import ClaimedFigure
from apps.metrics.table_metrics import TableMetrics
from seshat_engine.metrics.comparison import WIDEST_PERCENT, Reference, ReferenceFigure, Tolerance
from seshat_engine.metrics.periods import PERIODS
from seshat_engine.metrics.reference_sheet import read_figure, read_sheet
from seshat_engine.metrics.results import Query
from seshat_engine.readers.inputs import InputFile

_MOST_SHEET_BYTES = 5 * 2**20


class AskForm(ConditionForm):
    metric = forms.ChoiceField()
    segment = forms.ChoiceField(required=False)
    breakdown = forms.ChoiceField(label="Break down by", required=False)
    then_by = forms.ChoiceField(label="Then by", required=False)
    period = forms.ChoiceField(label="Over time by", required=False)
    start = day_field("From", required=False)
    end = day_field("To", required=False)

    def __init__(self, data: QueryDict | None, metrics: TableMetrics) -> None:
        super().__init__(data, columns=metrics.data.fields.by_name)
        self._catalog = metrics.catalog
        set_choices(self, "metric", metrics.catalog.metrics)
        set_choices(self, "segment", metrics.catalog.segments, "All rows")
        for name in ("breakdown", "then_by"):
            set_choices(self, name, metrics.data.fields.breakdowns, "Nothing")
        set_choices(self, "period", PERIODS, "Nothing")

    @property
    def breakdowns(self) -> list[str]:
        return [self.cleaned_data[name] for name in ("breakdown", "then_by") if self.cleaned_data[name]]

    @property
    def has_filter(self) -> bool:
        return any(self[name].value() or self[name].errors for name in ("segment", "column", "values"))

    def query(self) -> Query:
        given, by = self.cleaned_data, self.breakdowns
        return Query(
            formula=self._catalog.formula(given["metric"]),
            where=[*self._catalog.clauses(given["segment"]), *self.clauses()],
            by=by,
            breakdown=by[0] if len(by) == 1 else None,
            **{name: given[name] or None for name in ("start", "end", "period")},
        )


class ReferenceForm(forms.Form):
    figure = forms.CharField(required=False, max_length=60)
    start = day_field("From", required=False)
    end = day_field("To", required=False)
    sheet = forms.FileField(required=False, label="Sheet")
    source = forms.CharField(max_length=200, help_text="Who drew it up, and from what: the ledger's March close, say.")
    dated = day_field("Drawn up on")
    tolerance = forms.CharField(
        initial="0",
        max_length=60,
        help_text=f"An amount such as 0.50, or a share such as 0.1%. No line may be out by over {WIDEST_PERCENT}%.",
    )
    mark = forms.ChoiceField(label="Numbers are written as", choices=[(".", "1,234.56"), (",", "1.234,56")])

    def claim(self, metrics: TableMetrics, metric: Version) -> ClaimedFigure:
        given = self.cleaned_data
        if bool(given["figure"]) == bool(given["sheet"]):
            raise Invalid("Type a figure or choose a sheet, one of the two.")
        if given["sheet"] and (given["start"] or given["end"]):
            raise Invalid("A sheet gives its own dates. Clear From and To, and choose the sheet again.")
        tolerance = Tolerance(size=self._number("tolerance"), is_percent="%" in given["tolerance"])
        if given["figure"]:
            reference = Reference(
                entries=[ReferenceFigure(value=self._number("figure"))], start=given["start"], end=given["end"]
            )
        else:
            formula = metrics.catalog.formula(metric.key)
            names = [metric.name, *metric.synonyms, formula.top.column or metric.name]
            reference = read_sheet(_file(given["sheet"]), formula, metrics.data.fields, names=names, mark=given["mark"])
        return ClaimedFigure(_ending_with_total(reference, metrics, metric), given["source"], given["dated"], tolerance)

    def _number(self, name: str) -> Decimal:
        number = read_figure(self.cleaned_data[name], self.cleaned_data["mark"])
        if number is None:
            raise Invalid(f"The {name} is not a number. Check it, and how numbers are written.")
        return number


class ExplanationForm(forms.Form):
    text = forms.CharField(
        label="Explanation",
        max_length=4000,
        widget=forms.Textarea({"rows": 2}),
        help_text="It stays with this receipt for good, so quote no personal data. It changes no label.",
    )


class PurposeForm(forms.Form):
    text = forms.CharField(label="Question", max_length=200, help_text="Such as: what were net sales each month?")
    metric = forms.ChoiceField(label="The metric that answers it", required=False)
    column = forms.ChoiceField(label="Until then, the total of", required=False, help_text="Taken from the dry run.")

    def __init__(self, data: QueryDict | None, metrics: TableMetrics, purpose: Purpose, measures: list[str]) -> None:
        initial: dict[str, Any] = {"text": purpose.text, "metric": purpose.metric_id, "column": purpose.column}
        super().__init__(data, initial=initial)
        self._purpose = purpose
        set_choices(self, "metric", metrics.catalog.metrics, "None yet")
        set_choices(self, "column", measures, "Nothing")

    def purpose(self) -> Purpose:
        given, purpose = self.cleaned_data, self._purpose
        purpose.text, purpose.metric_id, purpose.column = given["text"], given["metric"] or None, given["column"]
        return purpose


def _ending_with_total(reference: Reference, metrics: TableMetrics, metric: Version) -> Reference:
    """Gives a rate's reference with no last day the same end as the rate's total: before the incomplete month."""
    formula = metrics.catalog.formula(metric.key)
    if reference.end or not (formula.is_rate and formula.time_column):
        return reference
    if (result := metrics.numbers([metric])[0].answer.result) is None:
        raise Invalid("This rate is not worked out yet, so its last complete month is unknown. Give the last day.")
    is_cut = result.left_out and (reference.start or date.min) <= result.days.end
    return reference.model_copy(update={"end": result.days.end}) if is_cut else reference


def _file(upload: UploadedFile) -> InputFile:
    content = upload.read(_MOST_SHEET_BYTES + 1)
    if len(content) > _MOST_SHEET_BYTES:
        raise Invalid("A reference is at most 5 MB. Add it up by day or by month first.")
    return InputFile(upload.name or "The sheet", lambda: io.BytesIO(content))
