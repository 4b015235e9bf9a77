"""Step 6's forms."""

import csv
import io
from collections.abc import Mapping
from typing import ClassVar

from django import forms

from apps.chain.pages.steps.base_forms import StepForm
from apps.chain.pages.steps.conditions import ConditionsForm
from apps.chain.pages.steps.fields import NamesField, column_field, text_field, token, type_field
from seshat_engine.dryrun.queries import RowKind
from seshat_engine.errors import InputError
from seshat_engine.maps import column_sheet, formulas, rules, value_pairs
from seshat_engine.maps.document import RETURN_FLAG, DerivedColumn, SourceMap, Term
from seshat_engine.maps.editing import get_kept
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import derive
from seshat_engine.maps.types import is_number_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile

_MAX_TABLE_BYTES = 5 * 2**20
_FORMULA_HINT = "Silver names and numbers, with + - * / and brackets."


class AdditionForm(StepForm):
    """One of the tabs that add a rule."""

    title: ClassVar[str]
    closes_on_save = True


class DerivedForm(AdditionForm):
    """Adds or changes one kind of derived column."""

    kind: ClassVar[type[rules.DerivedRule]]
    count: ClassVar[tuple[str, RowKind]] = ("NULL", "nulls")  # the figure that step 6 shows beside the column


class FlagForm(DerivedForm, ConditionsForm):
    action = "flag"
    title = "Add a flag"
    kind = rules.FlagRule
    count = ("true", "flag")

    def more_fields(self) -> Mapping[str, forms.Field]:
        flag = self.source_map.derived_named(self.about)
        fields = self.condition_fields(
            [column.source_name for column in self.source_map.kept], flag.when if flag else []
        )
        return {"name": text_field("Name of the flag", self.about, required=True, placeholder="is_online"), **fields}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        if source_map.derived_named(self.about):
            source_map = derive.remove_derived(profile, source_map, self.about)
        return derive.add_flag(profile, source_map, self.cleaned_data["name"], self.conditions(), masked=self.masked)

    def summary(self) -> str:
        return f"Set the flag {self.cleaned_data['name']}."


class _TableForm(AdditionForm):
    """Takes a column, and a two-column table that is typed, pasted or uploaded."""

    def table_fields(self, source: str, pairs: Mapping[str, str]) -> dict[str, forms.Field]:
        column = column_field(one.source_name for one in self.source_map.kept if one.source_name not in self.masked)
        column.initial = token(source)
        typed = forms.CharField(
            label="Each value, and what it becomes",
            initial=_as_lines(pairs),
            required=False,
            strip=False,
            help_text="One pair on each line, split by ->, a comma or a tab. Two columns pasted from a sheet work too.",
            widget=forms.Textarea({"rows": 7, "class": "code", "placeholder": "Coffee -> Drinks"}),
        )
        file = forms.FileField(label="Or a file", required=False, help_text="CSV or Excel: two columns under a header.")
        return {"column": column, "pairs": typed, "file": file}

    def pairs(self) -> dict[str, str]:
        if not (file := self.cleaned_data["file"]):
            return value_pairs.parse_pairs(self.cleaned_data["pairs"])
        if file.size > _MAX_TABLE_BYTES:
            raise InputError(f"{file.name} is larger than 5 MB. Check that it is the two-column table.")
        return value_pairs.pairs_from_rows(column_sheet.read_rows(file.name, file.read()), has_header=True)


class RemapForm(_TableForm):
    action = "remap"
    title = "Remap values"

    def more_fields(self) -> Mapping[str, forms.Field]:
        column = None if self.about in self.masked else self.source_map.column(self.about)
        self._shown = {one.old: one.new for one in column.value_map} if column else {}
        return self.table_fields(self.about, self._shown)

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name = self.cleaned_data["column"]
        undone = {old: old for old in self._shown} if name == self.about else {}  # undoes the lines that were deleted
        return derive.remap(profile, source_map, name, undone | self.pairs(), masked=self.masked)

    def summary(self) -> str:
        return f"Remapped values of {self.cleaned_data['column']}."


class RollupForm(DerivedForm, _TableForm):
    action = "rollup"
    title = "Add a rollup"
    kind = rules.RollupRule
    count = ("UNMAPPED", "unmapped")

    def more_fields(self) -> Mapping[str, forms.Field]:
        now = self.source_map.derived_named(self.about) or DerivedColumn(name="")
        source = next(iter(rules.derived_rule(now).inputs), "")
        pairs = {} if source in self.masked else {one.old: one.new for one in now.value_map}
        hint = "Such as who keeps it. Values that it does not list become UNMAPPED, and are counted."
        return {
            "name": text_field("Name of the new column", now.name, required=True, placeholder="product_group"),
            **self.table_fields(source, pairs),
            "origin": text_field("Where the table comes from", now.mapping_source, required=True, hint=hint),
        }

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name, source, origin = (self.cleaned_data[part] for part in ("name", "column", "origin"))
        if self.about and {"name", "column"} & set(self.changed_data):
            source_map = derive.remove_derived(profile, source_map, self.about)
        return derive.add_rollup(profile, source_map, name, source, self.pairs(), origin, masked=self.masked)

    def summary(self) -> str:
        return f"Rolled {self.cleaned_data['column']} up into {self.cleaned_data['name']}."


class FormulaForm(DerivedForm):
    action = "formula"
    title = "Compute a column"
    kind = rules.FormulaRule

    def more_fields(self) -> Mapping[str, forms.Field]:
        now = self.source_map.derived_named(self.about) or DerivedColumn(name="", type="numeric(18,2)")
        written = _as_typed(now.formula, self.source_map) if now.formula else ""
        return {
            "name": text_field("Name of the new column", now.name, required=True, placeholder="line_total"),
            "formula": text_field("Formula", written, required=True, hint=_formula_hint(self.source_map)),
            "silver_type": type_field(now.type, required=True),
        }

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name, formula, silver_type = (self.cleaned_data[part] for part in ("name", "formula", "silver_type"))
        if self.about:
            source_map = derive.remove_derived(profile, source_map, self.about)
        return derive.add_formula(profile, source_map, name, formula, silver_type, masked=self.masked)

    def summary(self) -> str:
        return f"Computed {self.cleaned_data['name']}."


class FillForm(AdditionForm):
    action = "fill"
    title = "Fill by formula"

    def more_fields(self) -> Mapping[str, forms.Field]:
        numbers = [one.source_name for one in self.source_map.kept if is_number_type(one.silver_type)]
        formula = text_field("Where it is missing, use", required=True, hint=_formula_hint(self.source_map))
        return {"column": column_field(numbers), "formula": formula}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        term = formulas.parse(self.cleaned_data["formula"], source_map)
        return derive.fill_from(profile, source_map, self.cleaned_data["column"], term, masked=self.masked)

    def summary(self) -> str:
        return f"Computed the missing values of {self.cleaned_data['column']}."


class LetterCaseForm(AdditionForm):
    action = "letter_case"
    title = "Unify letter case"

    def more_fields(self) -> Mapping[str, forms.Field]:
        texts = [one.source_name for one in self.source_map.kept if one.silver_type == "text"]
        case = forms.ChoiceField(label="Write it in", choices={"upper": "UPPER CASE", "lower": "lower case"})
        return {"column": column_field(texts), "case": case}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return derive.set_letter_case(profile, source_map, self.cleaned_data["column"], self.cleaned_data["case"])

    def summary(self) -> str:
        return f"Unified the letter case of {self.cleaned_data['column']}."


# The page's tabs, in order.
ADDITIONS: tuple[type[AdditionForm], ...] = (FlagForm, RemapForm, RollupForm, FormulaForm, FillForm, LetterCaseForm)


class ChooseReturns(StepForm):
    action = "returns"

    offer = NamesField()  # an offer's label, or `none`

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        label = self.cleaned_data["offer"][0]
        if offer := next((one for one in derive.returns_offers(profile) if one.label == label), None):
            return derive.flag_returns(profile, source_map, [offer.condition], masked=self.masked)
        if label != "none":
            raise InputError("That mark of a return is no longer on offer. Choose again.")
        is_flagged = source_map.derived_named(RETURN_FLAG)
        return derive.remove_derived(profile, source_map, RETURN_FLAG) if is_flagged else source_map

    def summary(self) -> str:
        return "Left returns unflagged." if self.cleaned_data["offer"] == ["none"] else "Flagged returns."


class UnifySpellings(StepForm):
    action = "unify"

    spelling = NamesField()  # the one to keep

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        wanted = self.cleaned_data["spelling"][0]
        for offer in derive.spelling_offers(profile, source_map):
            if offer.column == self.about and wanted in (spellings := [one.value for one in offer.spellings]):
                return derive.remap(
                    profile, source_map, self.about, dict.fromkeys(spellings, wanted), masked=self.masked
                )
        raise InputError("Those spellings are no longer on offer. They may be unified already.")

    def summary(self) -> str:
        return f"Unified spellings in {self.about}."


class TakeFill(StepForm):
    action = "take_fill"

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        for offer in derive.fill_offers(profile, source_map):
            if offer.column == self.about:
                return derive.fill_from(profile, source_map, self.about, offer.term, masked=self.masked)
        raise InputError(f"No formula for {self.about} is on offer now. The map may have it already.")

    def summary(self) -> str:
        return f"Computed the missing values of {self.about}."


class TakeAmount(StepForm):
    action = "take_amount"

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return derive.add_amount(profile, source_map, masked=self.masked)

    def summary(self) -> str:
        return "Computed each row's amount."


class PlaceDerived(StepForm):
    action = "place_derived"

    place = forms.CharField()

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return edits.place(profile, source_map, [self.about], self.cleaned_data["place"], taken_names=self.taken_names)

    def summary(self) -> str:
        return f"Moved {self.about}."


class MarkMoney(StepForm):
    action = "mark_money"

    is_money = forms.BooleanField(required=False)

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return edits.set_money(profile, source_map, self.about, self.cleaned_data["is_money"])

    def summary(self) -> str:
        return f"Said whether {self.about} is money."


class RemoveRule(StepForm):
    action = "remove_rule"
    closes_on_save = True

    rule = forms.ChoiceField(choices={name: name for name in ("derived", "remap", "letter_case", "fill")})

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        match self.cleaned_data["rule"]:
            case "remap":
                undone = {one.old: one.old for one in get_kept(source_map, self.about).value_map}
                return derive.remap(profile, source_map, self.about, undone) if undone else source_map
            case "letter_case":
                return derive.set_letter_case(profile, source_map, self.about, None)
            case "fill":
                return derive.fill_from(profile, source_map, self.about, None)
        return derive.remove_derived(profile, source_map, self.about)

    def summary(self) -> str:
        return (
            f"Removed {self.about}." if self.cleaned_data["rule"] == "derived" else f"Removed a rule of {self.about}."
        )


def _formula_hint(source_map: SourceMap) -> str:
    numbers = [column.rename_to or "" for column in source_map.kept if is_number_type(column.silver_type)]
    return f"{_FORMULA_HINT} The numbers here: {join_names(numbers, limit=12) or 'none yet'}."


def _as_lines(pairs: Mapping[str, str]) -> str:
    """The pairs as tab-separated lines, quoted so that any value reads back unchanged."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(pairs.items())
    return text.getvalue()


def _as_typed(term: Term, source_map: SourceMap) -> str:
    """Writes the formula with silver names, as people type it. It is stored with source names."""
    silver = {column.source_name: column.rename_to or "" for column in reversed(source_map.columns)}
    return rules.describe_term(term, rules.Style(name=lambda name: silver.get(name, name)))
