from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from apps.accounts.models import User
from apps.core.forms import Select
from apps.mapping.models import Revision
from apps.sources.models import Table
from seshat_engine.maps.chain import STEPS

_MAX_MEGABYTES = 8


class _SmallFile(forms.FileField):
    """Cleans to the file's name and content."""

    def clean(self, data: Any, initial: Any = None) -> tuple[str, bytes]:
        file = super().clean(data, initial)
        if file.size > _MAX_MEGABYTES * 2**20:
            raise forms.ValidationError(f"This file is over {_MAX_MEGABYTES} MB. Check that it is the right one.")
        return file.name, file.read()


class MapImportForm(forms.Form):
    map_file = _SmallFile(label="Source map", widget=forms.FileInput({"accept": ".yaml,.yml,.json"}))


class SheetForm(forms.Form):
    sheet = _SmallFile(label="Edited sheet", widget=forms.FileInput({"accept": ".xlsx,.csv"}))


class TableForm(forms.Form):
    other = forms.ModelChoiceField(Table.objects.none(), label="Table", empty_label="Choose a table", widget=Select)

    def __init__(self, table: Table, person: User, data: Any = None) -> None:
        super().__init__(data)
        has_a_map = Exists(Revision.objects.filter(table=OuterRef("pk")))
        self.others = Table.objects.offered_to(person).exclude(pk=table.pk).filter(has_a_map)
        self.fields["other"].queryset = self.others  # type: ignore[attr-defined]


class DefaultForm(forms.Form):
    step = forms.TypedChoiceField(choices=[(step.number, f"{step.number}. {step.title}") for step in STEPS], coerce=int)
    name = forms.CharField(max_length=80, help_text="Use a name again to save its next version.")
