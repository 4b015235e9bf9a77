"""Form fields that several of these pages share."""

from collections.abc import Iterable
from typing import Any

from django import forms

from apps.metrics.models import Version
from seshat_engine.metrics.definitions import TESTS, Clause


def day_field(label: str, **options: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def set_choices(form: forms.BaseForm, name: str, choices: Iterable[str | Version], blank: str | None = None) -> None:
    """Fills a select with columns or definitions."""
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    pairs = [(one, one) if isinstance(one, str) else (one.key, one.name) for one in dict.fromkeys(choices)]
    field.choices = pairs if blank is None else [("", blank), *pairs]


class ConditionForm(forms.Form):
    column = forms.ChoiceField(required=False)
    test = forms.ChoiceField(choices=list(TESTS.items()), required=False)
    values = forms.CharField(required=False, max_length=4000, widget=forms.Textarea({"rows": 1}))

    def __init__(self, *arguments: Any, columns: Iterable[str], **options: Any) -> None:
        super().__init__(*arguments, **options)
        set_choices(self, "column", columns, "No condition")

    @staticmethod
    def initial_for(clause: Clause) -> dict[str, str]:
        return {"column": clause.column, "test": clause.test, "values": "\n".join(clause.values)}

    def clean(self) -> None:
        if self.cleaned_data.get("values") and self.cleaned_data.get("column") == "":
            self.add_error("column", "Choose the column that these values belong to.")

    def clauses(self) -> list[Clause]:
        given = self.cleaned_data
        values = [line.strip() for line in given["values"].split("\n") if line.strip()]
        return [Clause(column=given["column"], test=given["test"] or "is", values=values)] if given["column"] else []
