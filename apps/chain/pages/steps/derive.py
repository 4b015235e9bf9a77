"""Step 6's page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from apps.chain.pages.steps import derive_forms as forms
from apps.chain.pages.steps.base_forms import DerivedForm, StepForm
from apps.chain.pages.steps.ledger import LedgerCount
from apps.chain.pages.steps.links import rows_url, source_rows_url, step_url, value_table_url
from apps.chain.pages.steps.lookup_forms import LookupForm
from apps.chain.pages.steps.page import StepPage
from apps.chain.pages.steps.table_forms import RemapForm
from apps.workflow.links import Link
from seshat_engine.dryrun.queries import RowKind
from seshat_engine.maps import rules
from seshat_engine.maps.document import MEASURE, RETURN_FLAG, Column, DerivedColumn
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import derive, derive_offers, suggestions
from seshat_engine.maps.types import is_day_type
from seshat_engine.plurals import counted, join_names

_MAX_CLUSTERS, _MAX_SUGGESTIONS = 30, 60


@dataclass(frozen=True)
class _RuleLine:
    kind: str  # as `RemoveRule` names it
    name: str
    words: str
    count: LedgerCount | None = None
    edit_url: str = ""
    place: str = ""
    is_money: bool | None = None  # None unless it is a measure
    table_url: str = ""
    places: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class _SuggestionLine:
    suggestion: suggestions.Suggestion
    words: str
    form_url: str


@dataclass(frozen=True)
class _ReturnsOption:
    offer: derive_offers.ReturnsOffer
    is_chosen: bool
    rows_url: str


class DerivePage(StepPage):
    step = derive.STEP
    default_label = "Derive nothing"
    form_classes = (
        *forms.ADDITION_FORMS,
        *(forms.ChooseReturns, forms.UnifySpellings, forms.TakeFill, forms.TakeAmount, forms.TakeSuggestion),
        *(forms.PlaceDerived, forms.MarkMoney, forms.RemoveRule),
    )

    @cached_property
    def return_flag(self) -> DerivedColumn | None:
        return self.source_map.derived_named(RETURN_FLAG)

    @cached_property
    def returns_options(self) -> list[_ReturnsOption]:
        now = self.return_flag.when if self.return_flag else []
        return [
            _ReturnsOption(
                offer, now == [offer.condition], source_rows_url(self.state, "returns", offer.condition.column)
            )
            for offer in derive_offers.returns_offers(self.profile)
        ]

    @property
    def spellings(self) -> list[derive_offers.SpellingOffer]:
        return derive_offers.spelling_offers(self.state.profile, self.source_map)[:_MAX_CLUSTERS]

    @property
    def fills(self) -> list[derive_offers.FillOffer]:
        """The fills on offer, except for columns whose missing values are all in dropped rows."""
        effects = self.state.outcome.columns if self.state.outcome else {}
        whole = {
            c.source_name for c in self.source_map.kept if (one := effects.get(c.rename_to or "")) and not one.nulls
        }
        return [
            offer for offer in derive_offers.fill_offers(self.profile, self.source_map) if offer.column not in whole
        ]

    @property
    def amount(self) -> derive_offers.AmountOffer | None:
        return derive_offers.amount_offer(self.profile, self.source_map)

    @property
    def suggested(self) -> list[_SuggestionLine]:
        found = suggestions.suggestions(self.state.profile, self.source_map, self.state.masked)
        return [
            _SuggestionLine(one, rule.describe(), self._form_url(form, one.key))
            for one in found[:_MAX_SUGGESTIONS]
            for rule in [rules.derived_rule(one.derived)]
            for form in _forms_of(rule)
        ]

    @property
    def rule_lines(self) -> list[_RuleLine]:
        in_place = (rule for column in derive.changed_in_place(self.source_map) for rule in self._in_place(column))
        return [*map(self._derived, self.source_map.derivations), *in_place]

    @property
    def numberings(self) -> list[DerivedColumn]:
        return [one for one in self.source_map.derived_columns if self.source_map.is_row_number(one)]

    @property
    def additions(self) -> dict[str, list[Link]]:
        chosen = self.query.get("add")
        return {
            heading: [Link(one.title, self._form_url(one), one.action == chosen) for one in group]
            for heading, group in forms.ADDITIONS.items()
        }

    @cached_property
    def open_form(self) -> StepForm | None:
        kind = next((one for one in forms.ADDITION_FORMS if one.action == self.query.get("add")), None)
        return self.form(kind, self.query.get("edit", "")) if kind else None

    def _form_url(self, kind: type[StepForm], about: str | None = None) -> str:
        return f"{self.url_with(add=kind.action, edit=about)}#open"

    def _derived(self, derived: DerivedColumn) -> _RuleLine:
        name, fact = derived.name, self.source_map.gold_star.fact
        place, count, edit_url = layout.places(self.source_map).get(name, ""), None, ""
        rule = rules.derived_rule(derived)
        for form in _forms_of(rule):
            count, edit_url = self._count(*form.count, name), self._form_url(form, name)
        if derived.lookup:
            query = urlencode({"add": LookupForm.action, "edit": derived.lookup})
            count, edit_url = self._count("NULL", "nulls", name), f"{step_url(self.state.table.pk, 5)}?{query}#open"
        is_money = name in fact.additive_money_measures if fact and place == MEASURE else None
        words = rule.describe(self.style)
        table_url = self._table_url(name, rule.inputs) if isinstance(rule, rules.RollupRule) else ""
        offered = edits.place_choices(self.source_map)
        places = [one for one in offered if one[0] != layout.CALENDAR or is_day_type(derived.type)]
        return _RuleLine("derived", name, words, count, edit_url, place, is_money, table_url, places)

    def _in_place(self, column: Column) -> Iterator[_RuleLine]:
        name, silver = column.source_name, column.rename_to or ""
        if column.value_map:
            pairs = join_names((f"“{one.old}” to “{one.new}”" for one in column.value_map), limit=4)
            words = f"remaps {counted(len(column.value_map), 'value') if name in self.state.masked else pairs}"
            count, edit_url = self._count("remapped", "remapped", silver), self._form_url(RemapForm, name)
            yield _RuleLine("remap", name, words, count, edit_url, table_url=self._table_url(silver, [name]))
        if column.letter_case:
            yield _RuleLine("letter_case", name, f"is written in {column.letter_case} case")
        if column.fill_from:
            words = f"where missing, is {rules.describe_term(column.fill_from)}"
            yield _RuleLine("fill", name, words, self._count("filled", "filled", silver))

    def _table_url(self, silver: str, inputs: list[str]) -> str:
        state = self.state
        has_run = state.outcome and silver in state.outcome.columns and not state.is_destroyed
        return value_table_url(state.table.pk, silver) if has_run and set(inputs).isdisjoint(self.style.masked) else ""

    def _count(self, label: str, kind: RowKind, silver: str) -> LedgerCount | None:
        outcome = self.state.outcome
        if outcome is None or silver not in outcome.columns:
            return None
        rows = outcome.flags.get(silver) if kind == "flag" else getattr(outcome.columns[silver], kind)
        return None if rows is None else LedgerCount(label, rows, rows_url(self.state.table.pk, kind, silver))


def _forms_of(rule: rules.DerivedRule) -> list[type[DerivedForm]]:
    """The form that edits this kind of rule, if there is one."""
    return [one for one in forms.ADDITION_FORMS if issubclass(one, DerivedForm) and isinstance(rule, one.kind)]
