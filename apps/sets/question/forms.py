from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from apps.chain.pages.questions.forms import SEND_BACK
from apps.core.forms import refusals_on
from apps.core.input_limits import FINGERPRINT_LENGTH
from apps.questions.models import MAX_TEXT_LENGTH
from apps.sets.question.proposal import SetTables
from seshat_engine.maps.sets.amounts import parse_amount
from seshat_engine.maps.sets.paths import Reach
from seshat_engine.maps.sets.question import AskedAmount, AskedQuestion, ReachedColumn
from seshat_engine.plurals import counted

_BREAKDOWNS = ("by", "then_by")


class AmountForm(forms.Form):
    formula = forms.CharField(
        label="Column or formula",
        max_length=300,
        help_text="Such as unit_price * quantity * (1 - discount). Write another table's column as rates.rate.",
    )

    def __init__(self, tables: SetTables, data: QueryDict | None) -> None:
        super().__init__(data)
        self.tables = tables
        by_size = sorted(tables.with_rows, key=lambda pk: -(tables.with_rows[pk].profile.row_count or 0))
        self.fields["table"] = forms.ChoiceField(label="Table", choices=[(pk, pk) for pk in by_size])
        self.order_fields(["table"])

    @cached_property
    def reach(self) -> Reach:
        return self.tables.reach(self.cleaned_data["table"])

    def amount(self) -> AskedAmount | None:
        if self.is_valid():
            with refusals_on(self):
                return parse_amount(self.cleaned_data["formula"], self.reach)
        return None


class BreakdownsForm(forms.Form):
    name = forms.CharField(label="Name of the amount", max_length=48)

    def __init__(self, reach: Reach, data: QueryDict | None, *, name: str, earlier: AskedQuestion | None) -> None:
        self.reach = reach
        self.columns = {one.token: one for one in (*reach.dates, *reach.breakdowns)}
        super().__init__(data, initial=self._initial(name, earlier))
        self.fields["date"] = self._field("Date", reach.dates, "No date")
        self.fields["by"] = self._field("Break down by", reach.breakdowns, "Nothing")
        self.fields["then_by"] = self._field("Then by", reach.breakdowns, "Nothing")

    def question(self, amount: AskedAmount) -> AskedQuestion | None:
        if self.is_valid():
            date, *by = (self.columns.get(self.cleaned_data[name]) for name in ("date", *_BREAKDOWNS))
            with refusals_on(self):
                return self.reach.ask(self.cleaned_data["name"], amount, date, [one for one in by if one])
        return None

    def _initial(self, name: str, earlier: AskedQuestion | None) -> dict[str, str]:
        if earlier is None or earlier.amount.table != self.reach.start:
            return {"name": name, "date": next((one.token for one in self.reach.dates), "")}
        # A question holds its columns as they are reached from the fact, which may be the lines of this table.
        tokens = {one.after(earlier.spread_path).token: one.token for one in self.reach.columns}
        chosen = zip(("date", *_BREAKDOWNS), (earlier.date, *earlier.breakdowns), strict=False)
        return {"name": name or earlier.name} | {key: tokens.get(one.token, one.token) for key, one in chosen if one}

    def _field(self, label: str, columns: Sequence[ReachedColumn], nothing: str) -> forms.ChoiceField:
        groups: dict[str, list[tuple[str, str]]] = {}
        ways: dict[str, int] = {}
        for one in columns:
            ways[one.label] = ways.get(one.label, 0) + 1
        for one in columns:
            values = self.reach.tables[one.table].profile.by_name[one.column].distinct_values or 0
            way = f", {_way_to(one)}" if ways[one.label] > 1 and one.path else ""
            text = f"{one.label}{way} ({counted(values, 'value')})"
            groups.setdefault(self._group_of(one), []).append((one.token, text))
        choices: list[Any] = [("", nothing), *groups.items()]
        return forms.ChoiceField(label=label, choices=choices, required=False)

    def _group_of(self, column: ReachedColumn) -> str:
        spread = f"; the amount is spread over {column.start}" if column.start != self.reach.start else ""
        return f"{column.table}, {_way_to(column)}{spread}" if column.path else f"{column.table}{spread}"


def _way_to(column: ReachedColumn) -> str:
    hops = (hop.child.label + (" as of the date" if hop.as_of else "") for hop in column.path)
    return f"through {', then '.join(hops)}"


class GatheredAnswerForm(forms.Form):
    asked = forms.CharField(max_length=MAX_TEXT_LENGTH)  # its questions' tokens, with spaces between them
    option = forms.CharField(required=False, strip=False, max_length=MAX_TEXT_LENGTH)
    note = forms.CharField(required=False, max_length=MAX_TEXT_LENGTH)

    def clean_asked(self) -> dict[tuple[str, str], str]:
        tokens = [token.split(":") for token in self.cleaned_data["asked"].split()]
        if any(len(parts) != 3 or len(parts[2]) > FINGERPRINT_LENGTH for parts in tokens):
            raise forms.ValidationError("The form is damaged. Reload the page.")
        return {(table_id, question_id): subject for table_id, question_id, subject in tokens}

    def clean_option(self) -> str:
        if "option" not in self.data:  # a note alone may well say "No"
            raise forms.ValidationError("Choose a reading, or send the question back.")
        return str(self.cleaned_data["option"])

    @property
    def is_sent_back(self) -> bool:
        return bool(self.cleaned_data["option"] == SEND_BACK)
