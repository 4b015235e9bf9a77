"""Step 6's forms."""

from collections.abc import Mapping

from django import forms

from apps.chain.pages.steps import new_column_forms as new
from apps.chain.pages.steps.base_forms import AdditionForm, DerivedForm, StepForm
from apps.chain.pages.steps.conditions import ConditionsForm
from apps.chain.pages.steps.fields import NamesField, column_field, text_field, type_field
from apps.chain.pages.steps.table_forms import RemapForm, RollupForm
from seshat_engine.errors import InputError
from seshat_engine.maps import formulas, rules
from seshat_engine.maps.document import RETURN_FLAG, DerivedColumn, SourceMap
from seshat_engine.maps.editing import get_kept
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import derive, derive_offers, suggestions
from seshat_engine.maps.types import is_number_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile

_FORMULA_HINT = "Silver names and numbers, with + - * / and brackets."


class FlagForm(DerivedForm, ConditionsForm):
    action = "flag"
    title = "Add a flag"
    kind = rules.FlagRule
    count = ("true", "flag")

    def more_fields(self) -> Mapping[str, forms.Field]:
        flag = self.source_map.derived_named(self.about)
        fields = self.condition_fields(self.column_names(kept_only=True), flag.when if flag else [])
        return {"name": text_field("Name of the flag", self.about, required=True, placeholder="is_online"), **fields}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name, tests = self.cleaned_data["name"], self.conditions()
        return derive.add_flag(profile, source_map, name, tests, replacing=self.about, masked=self.masked)

    def summary(self) -> str:
        return f"Set the flag {self.cleaned_data['name']}."


class FormulaForm(DerivedForm):
    action = "formula"
    title = "Compute a column"
    kind = rules.FormulaRule

    def more_fields(self) -> Mapping[str, forms.Field]:
        now = self.source_map.derived_named(self.about) or DerivedColumn(name="", type="numeric(18,2)")
        written = formulas.as_typed(now.formula, self.source_map) if now.formula else ""
        return {
            "name": text_field("Name of the new column", now.name, required=True, placeholder="line_total"),
            "formula": text_field("Formula", written, required=True, hint=_formula_hint(self.source_map)),
            "silver_type": type_field(now.type, required=True),
        }

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        name, formula, silver_type = (self.cleaned_data[part] for part in ("name", "formula", "silver_type"))
        return derive.add_formula(
            profile, source_map, name, formula, silver_type, replacing=self.about, masked=self.masked
        )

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
ADDITIONS: dict[str, tuple[type[AdditionForm], ...]] = {
    "Mend values": (RemapForm, FillForm, LetterCaseForm),
    "Group rows": (FlagForm, RollupForm, new.CasesForm),
    "From texts": (new.SplitForm, new.SubstringForm, new.JsonForm, new.ConcatForm),
    "From numbers and dates": (FormulaForm, new.AllocationForm, new.DatePartForm, new.DaysBetweenForm),
}
ADDITION_FORMS = [form for group in ADDITIONS.values() for form in group]


class ChooseReturns(StepForm):
    action = "returns"

    offer = NamesField()  # an offer's label, or `none`

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        label = self.cleaned_data["offer"][0]
        if offer := next((one for one in derive_offers.returns_offers(profile) if one.label == label), None):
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
        for offer in derive_offers.spelling_offers(profile, source_map):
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
        for offer in derive_offers.fill_offers(profile, source_map):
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


class TakeSuggestion(StepForm):
    action = "take_suggestion"

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return suggestions.take(profile, source_map, self.about, masked=self.masked)

    def summary(self) -> str:
        return "Derived a column that the profile suggested."


class PlaceDerived(StepForm):
    action = "place_derived"

    place = text_field("Place", required=True)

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
    numbers = [one.rename_to or "" for one in source_map.kept if is_number_type(one.silver_type)]
    numbers += [one.name for one in source_map.readable_derivations if is_number_type(one.type)]
    return f"{_FORMULA_HINT} The numbers here: {join_names(numbers, limit=12) or 'none yet'}."
