"""What the uploader chooses about a delivery, apart from how its files are read."""

from typing import Any

from django import forms

from apps.chain.services.delivering import DeliveryChoices, period_columns
from apps.chain.services.delivery_fit import DeliveryFit
from apps.core.forms import Select
from apps.core.input_limits import MAX_INTEGER
from apps.sources.models import Mode
from seshat_engine.source import DELIVERY_COLUMN, FILE_COLUMN

_MOST_RENAMES = 50


class AddedColumnsForm(forms.Form):
    file_column = forms.BooleanField(
        label=f"Add the column “{FILE_COLUMN}”",
        help_text="Each row's file name, for when only the name says which store or day a file is for.",
        required=False,
    )
    delivery_column = forms.BooleanField(
        label=f"Add the column “{DELIVERY_COLUMN}”",
        help_text="The number of the delivery that brought each row: 1, 2, 3 and so on.",
        required=False,
    )

    @property
    def added(self) -> list[str]:
        asked = {"file_column": FILE_COLUMN, "delivery_column": DELIVERY_COLUMN}
        return [column for name, column in asked.items() if self.cleaned_data[name]]


class TableIdForm(forms.Form):
    table_id = forms.CharField(
        max_length=63,
        help_text="Its folder's name in git, so it never changes. Lower-case letters, digits and _.",
        widget=forms.TextInput({"class": "code", "autocomplete": "off", "spellcheck": "false"}),
    )


class NewTableForm(TableIdForm, AddedColumnsForm):
    pass


class DeliveryNumberForm(forms.Form):
    number = forms.IntegerField(required=False, min_value=1, max_value=MAX_INTEGER)


class _DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class DeliveryForm(forms.Form):
    """Offers only what applies. `lacking` and `arriving` are the columns in which the files differ from the table."""

    mode = forms.ChoiceField(choices=Mode.choices, required=False)
    period_column = forms.ChoiceField(label="Date column", required=False, widget=Select)
    first = _DayField(label="First day", required=False)
    last = _DayField(label="Last day", required=False)
    only_same_files = forms.BooleanField(label="Only in earlier files of the same name", required=False)
    allows_same_rows = forms.BooleanField(label="It is another file, whose rows happen to be the same", required=False)

    def __init__(
        self, data: Any, fit: DeliveryFit, shown: DeliveryChoices, lacking: list[str], arriving: list[str]
    ) -> None:
        self._lacking = lacking[:_MOST_RENAMES] if arriving else []
        renamed = {_rename_field(place): shown.new_names.get(old) for place, old in enumerate(self._lacking)}
        super().__init__(data, initial=shown.model_dump() | renamed)
        self._unsaid_mode = Mode(fit.delivery.mode)
        self.dates = [reading.column for reading in period_columns(fit.state)]
        self.fields["period_column"].choices = [(name, name) for name in self.dates]  # type: ignore[attr-defined]
        for place, old in enumerate(self._lacking):
            choices = [("", "It was not renamed"), *((name, f"It is now {name}") for name in arriving)]
            self.fields[_rename_field(place)] = forms.ChoiceField(
                label=old, choices=choices, required=False, widget=Select
            )

    @property
    def rename_fields(self) -> list[forms.BoundField]:
        return [self[_rename_field(place)] for place in range(len(self._lacking))]

    @property
    def choices(self) -> DeliveryChoices:
        typed = self.cleaned_data
        mode = Mode(typed["mode"] or self._unsaid_mode)
        period = ("period_column", "first", "last", "only_same_files") if mode == Mode.PERIOD else ()
        return DeliveryChoices(
            mode=mode,
            new_names={field.label: typed[field.name] for field in self.rename_fields if typed[field.name]},
            **{name: typed[name] for name in (*period, "allows_same_rows")},
        )


def _rename_field(place: int) -> str:
    return f"rename-{place}"
