"""A form's conditions, for filters, flags and cases alike."""

from collections.abc import Mapping, Sequence

from django import forms

from apps.chain.pages.steps.base_forms import RuleForm
from apps.chain.pages.steps.fields import LinesField, column_field, token
from apps.core.forms import Select
from seshat_engine.errors import InputError
from seshat_engine.maps.document import Condition
from seshat_engine.maps.rules import TESTS
from seshat_engine.maps.steps import filters

_MIN_LINES, _NOT = 3, "not_"
_TESTS = {name: words for name, (words, _) in TESTS.items()} | {
    _NOT + name: words for name, (_, words) in TESTS.items()
}


class ConditionsForm(RuleForm):
    def condition_fields(
        self, names: Sequence[str], current: Sequence[Condition], *, spare_lines: int = 1
    ) -> Mapping[str, forms.Field]:
        hidden = self.hidden
        fields: dict[str, forms.Field] = {}
        self._current, names = current, list(dict.fromkeys([*names, *(test.column for test in current)]))
        for line in range(max(len(current) + spare_lines, _MIN_LINES)):
            now = current[line] if line < len(current) else Condition(column="", test="blank")
            column = column_field(names, "And column" if line else "Column", required=not line)
            column.initial = token(now.column)
            test = forms.ChoiceField(label="Test", choices=_TESTS, required=False, widget=Select)
            test.initial = _NOT + now.test if now.negate else now.test
            values = [] if now.column in hidden else now.values or list(filter(None, [now.value]))
            fields |= {
                f"column_{line}": column,
                f"test_{line}": test,
                f"values_{line}": LinesField("Value", initial=values),
            }
        return fields

    @property
    def lines(self) -> list[list[forms.BoundField]]:
        count = sum(name.startswith("column_") for name in self.fields)
        return [[self[f"{part}_{line}"] for part in ("column", "test", "values")] for line in range(count)]

    def conditions(self) -> list[Condition]:
        return [found for number in range(len(self.lines)) if (found := self.condition(number))]

    def condition(self, number: int) -> Condition | None:
        line = [f"{part}_{number}" for part in ("column", "test", "values")]
        # A form cannot show every condition exactly: a masked column's values are left out, for one.
        if number < len(self._current) and not any(name in self.changed_data for name in line):
            return self._current[number]
        column, test, values = (self.cleaned_data[name] for name in line)
        if values and (not column or test.endswith("blank")):
            raise InputError("A value needs a column, and a test that compares with it, such as “is one of”.")
        if not column:
            return None
        return filters.condition(column, test.removeprefix(_NOT), values, negate=test.startswith(_NOT))
