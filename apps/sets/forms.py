import json
from collections.abc import Sequence
from typing import Any

from django import forms

from apps.core.forms import Select
from apps.sets.models import MAX_NAME_LENGTH
from seshat_engine.profile.model import Profile

_MOST_PAIRS = 6


class SetNameForm(forms.Form):
    name = forms.CharField(
        label="Name of the set",
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="Left empty, it is named after what you choose.",
    )


class TablePairForm(forms.Form):
    child = forms.ChoiceField(label="Rows of", widget=Select)
    parent = forms.ChoiceField(label="refer to rows of", widget=Select)

    def __init__(self, data: Any, table_ids: Sequence[str]) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.choices = [("", "Choose a table"), *((one, one) for one in table_ids)]  # type: ignore[attr-defined]


class ColumnPairsForm(forms.Form):
    """A choice's value is the name as JSON, because a browser would rewrite a line break in it."""

    def __init__(self, data: Any, child_id: str, child: Profile, parent_id: str, parent: Profile) -> None:
        super().__init__(data)
        for number in range(1, _MOST_PAIRS + 1):
            for end, table_id, profile in (("child", child_id, child), ("parent", parent_id, parent)):
                columns = [(json.dumps(one.name), f"{one.name} ({one.proposed_type})") for one in profile.columns]
                self.fields[f"{end}_{number}"] = forms.ChoiceField(
                    label=f"Column {number} of {table_id}" if number > 1 else f"Column of {table_id}",
                    choices=[("", "Choose a column" if number == 1 else "None"), *columns],
                    required=number == 1,
                    widget=Select,
                )

    @property
    def pairs(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"child_{number}"], self[f"parent_{number}"]) for number in range(1, _MOST_PAIRS + 1)]

    @property
    def is_composite(self) -> bool:
        return any(field.value() for pair in self.pairs[1:] for field in pair)

    def clean(self) -> None:
        if not self.errors and any(bool(ours.value()) != bool(theirs.value()) for ours, theirs in self.pairs):
            raise forms.ValidationError("One pair has only one column. Choose its other column, or neither.")

    def columns(self, end: str) -> list[str]:
        return [json.loads(value) for name, value in self.cleaned_data.items() if name.startswith(end) and value]
