"""Form fields that several steps share."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any
from urllib.parse import quote, unquote

from django import forms

from apps.core.forms import Select

_MAX_LENGTH = 2000


def token(name: str) -> str:
    """Percent-encodes a name for a form. Column names can hold line breaks, which browsers would rewrite."""
    return quote(name, safe="")


def column_field(
    names: Iterable[str], label: str = "Column", *, required: bool = True, initial: str | None = None, hint: str = ""
) -> forms.Field:
    offered = dict.fromkeys([*names, *filter(None, [initial])])
    return forms.TypedChoiceField(
        label=label,
        choices=[("", "Choose a column"), *((token(name), name) for name in offered)],
        initial=initial and token(initial),
        help_text=hint,
        coerce=unquote,
        required=required,
        widget=Select,
        error_messages={"invalid_choice": "That column is no longer on offer. Choose another."},
    )


def column_list_fields(
    key: str, names: Sequence[str], labels: tuple[str, str], current: Sequence[str], *, at_least: int = 1
) -> dict[str, forms.Field]:
    """A field for each column of an ordered list, and some to spare. `labels` are the first's and the others'."""
    places = max(len(current), at_least) + 1
    return {
        f"{key}_{place}": column_field(names, labels[place > 0], required=place < at_least, initial=name)
        for place, name in zip_longest(range(places), current)
    }


def column_list(key: str, cleaned_data: Mapping[str, Any]) -> list[str]:
    return [value for name, value in cleaned_data.items() if name.rpartition("_")[0] == key and value]


class NamesField(forms.Field):
    """A list of percent-encoded names. They are not checked here: the edit reports any that the map lacks."""

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": "Tick at least one column first."}

    def to_python(self, value: list[str] | None) -> list[str]:
        return [unquote(part) for one in value or () for part in one.split(",")]


class LinesField(forms.CharField):
    """Texts, one on each line."""

    def __init__(self, label: str, *, initial: Iterable[str] = (), help_text: str = "") -> None:
        lines = list(initial)
        widget = forms.Textarea({"rows": min(max(len(lines), 1), 6), "dir": "auto"})
        super().__init__(
            label=label, initial="\n".join(lines).strip(), help_text=help_text, required=False, widget=widget
        )

    def to_python(self, value: str | None) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def clean(self, value: str | None) -> list[str]:
        return [line for line in super().clean(value).split("\n") if line.strip()]


def text_field(
    label: str, initial: str | None = "", *, required: bool = False, hint: str = "", placeholder: str = ""
) -> forms.Field:
    widget = forms.TextInput({"autocomplete": "off", "dir": "auto", "placeholder": placeholder or False})
    shown = " ".join((initial or "").splitlines()).strip()  # as a browser would send it back
    longest = max(_MAX_LENGTH, len(shown))  # an imported map may hold more, and its form must still save
    return forms.CharField(
        label=label, initial=shown, required=required, help_text=hint, max_length=longest, widget=widget
    )


def with_attributes(field: forms.Field, attributes: dict[str, str]) -> forms.Field:
    field.widget.attrs |= attributes
    return field


def type_field(initial: str | None, *, required: bool = False) -> forms.Field:
    return with_attributes(text_field("Type", initial, required=required), {"list": "types", "class": "code"})
