"""Step 5's page."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django import forms

from apps.chain.pages.steps.base_forms import RuleForm, StepForm
from apps.chain.pages.steps.conditions import ConditionsForm
from apps.chain.pages.steps.fields import NamesField, column_list, column_list_fields, text_field
from apps.chain.pages.steps.links import rows_url, source_rows_url
from apps.chain.pages.steps.lookup_forms import LookupForm, RemoveLookup
from apps.chain.pages.steps.lookup_lines import LookupLine, lookup_lines
from apps.chain.pages.steps.page import StepPage
from apps.sources.models import Table
from seshat_engine.maps import rules
from seshat_engine.maps.document import KeepLatest, RowFilter, SourceMap
from seshat_engine.maps.outcome import FilterEffect, MeasureTotal
from seshat_engine.maps.steps import change_feed, derive_offers, filters
from seshat_engine.profile.model import Profile

_MAX_OFFERS = 40


class _AnyFilterForm(RuleForm):
    """Adds a filter, or changes the one that `about` names."""

    @cached_property
    def now(self) -> RowFilter:
        return next((rule for rule in self.source_map.row_filters if rule.id == self.about), RowFilter(id=""))

    def reason_field(self, default: str = "") -> Mapping[str, forms.Field]:
        needs_a_reason = bool(self.now.reason) or not self.now.id  # an imported filter may have none
        reason = self.now.reason if self.now.id else default
        is_required = needs_a_reason and "preview" not in self.data
        return {"reason": text_field("Why these rows are dropped", reason, required=is_required)}

    @property
    def reason(self) -> str:
        return super().reason or ("Only tried." if "preview" in self.data else "")

    def entry_in(self, edited: SourceMap) -> RowFilter:
        return next((rule for rule in edited.row_filters if rule.id == self.about), edited.row_filters[-1])

    def summary(self) -> str:
        return f"Changed filter {self.about}." if self.now.id else "Added a filter."


class FilterForm(_AnyFilterForm, ConditionsForm):
    action = "filter"

    def more_fields(self) -> Mapping[str, forms.Field]:
        fields = dict(self.condition_fields(self.column_names(), self.now.drop_when))
        fields["column_0"].required = not self.now.drop_duplicates
        return {**fields, **self.reason_field()}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        tests = self.conditions()
        if self.about:
            reason = self.reason if "reason" in self.changed_data else None
            return filters.change_filter(profile, source_map, self.about, tests, reason, masked=self.masked)
        return filters.add_filter(profile, source_map, tests, self.reason, masked=self.masked)


class LatestForm(_AnyFilterForm):
    action = "latest"

    def more_fields(self) -> Mapping[str, forms.Field]:
        offers = change_feed.offers(self.state.counts, self.source_map, self.masked)
        offered = (one.rule.keep_latest for one in offers if one.key == (self.about or change_feed.LATEST))
        now = self.now.keep_latest or next(offered, None) or KeepLatest(per=[], by=[])
        return {
            **column_list_fields("per", self.column_names(), ("For each", "And each"), now.per),
            **column_list_fields("by", self.column_names(kept_only=True), ("Keep the last by", "Then by"), now.by),
            **self.reason_field("A later row replaces these."),
        }

    @property
    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name != "reason"]

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        latest = KeepLatest(per=column_list("per", self.cleaned_data), by=column_list("by", self.cleaned_data))
        if self.now.id or (self.about and not self.about.startswith("latest:")):
            return filters.change_latest(profile, source_map, self.about, latest, self.reason, masked=self.masked)
        rule = RowFilter(id="", keep_latest=latest)
        return filters.add_rule(profile, source_map, rule, self.reason, masked=self.masked)


class TakeFeedFilter(StepForm):
    action = "take_feed_filter"

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return change_feed.take(profile, source_map, self.about, masked=self.masked, taken_names=self.taken_names)

    def summary(self) -> str:
        return "Added a filter that the profile suggested for a change feed."


class TakeFilter(StepForm):
    action = "take_filter"

    offer = NamesField()

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return filters.take_offer(profile, source_map, self.cleaned_data["offer"][0])

    def summary(self) -> str:
        return "Added a filter that the profile suggested."


class RemoveFilter(StepForm):
    action = "remove_filter"
    closes_on_save = True

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        return filters.remove_filter(profile, source_map, self.about)

    def summary(self) -> str:
        return f"Removed filter {self.about}."


@dataclass(frozen=True)
class _FilterLine:
    rule: RowFilter
    words: str
    effect: FilterEffect | None
    money: Decimal | None
    rows_url: str
    only_url: str


class FiltersPage(StepPage):
    step = filters.STEP
    form_classes = (LookupForm, RemoveLookup, FilterForm, LatestForm, TakeFilter, TakeFeedFilter, RemoveFilter)
    default_label = "Keep every row"

    @cached_property
    def headline(self) -> MeasureTotal | None:
        return next(iter(self.ledger.totals), None)

    @property
    def lookup_lines(self) -> list[LookupLine]:
        return lookup_lines(self.state, self.state.outcome, self.headline.name if self.headline else "")

    @property
    def other_tables(self) -> list[Table]:
        return list(Table.objects.offered_to(self.viewer).exclude(pk=self.state.table.pk).exclude(revisions=None))

    @property
    def lines(self) -> list[_FilterLine]:
        effects = {one.id: one for one in self.state.outcome.filters if one.was_tried} if self.state.outcome else {}
        return [self._line(rule, effects.get(rule.id)) for rule in self.source_map.row_filters]

    @property
    def shared_rows(self) -> int:
        """The number of rows that more than one filter drops."""
        outcome = self.state.outcome
        return outcome.dropped_rows - sum(one.only_this for one in outcome.filters) if outcome else 0

    @cached_property
    def offers(self) -> list[tuple[filters.FilterOffer, str]]:
        return [(one, self._rows_of(one)) for one in filters.offers(self.profile, self.source_map)[:_MAX_OFFERS]]

    @cached_property
    def fillable(self) -> set[str]:
        """The columns whose missing values can be computed, so that their rows need not be dropped."""
        filled = {column.source_name for column in self.source_map.kept if column.fill_from}
        return filled | {offer.column for offer in derive_offers.fill_offers(self.profile, self.source_map)}

    @cached_property
    def feed_offers(self) -> list[change_feed.FeedOffer]:
        return change_feed.offers(self.state.profile, self.source_map, self.state.masked)

    @cached_property
    def open_form(self) -> StepForm | None:
        if "add" not in self.query and "edit" not in self.query:
            return None
        about = self.query.get("edit", "")
        if self.query.get("add") == LookupForm.action:
            return self.form(LookupForm, about)
        is_latest = any(rule.keep_latest for rule in self.source_map.row_filters if rule.id == about)
        return self.form(LatestForm if is_latest or self.query.get("add") == LatestForm.action else FilterForm, about)

    def _line(self, rule: RowFilter, effect: FilterEffect | None) -> _FilterLine:
        table_id = self.state.table.pk
        words = rules.FilterRule(rule).describe(self.style)
        money = effect.sums.get(self.headline.name) if effect and self.headline else None
        return _FilterLine(
            rule, words, effect, money, rows_url(table_id, "filter", rule.id), rows_url(table_id, "only_this", rule.id)
        )

    def _rows_of(self, offer: filters.FilterOffer) -> str:
        if not offer.conditions:
            return source_rows_url(self.state, "duplicates")
        test = offer.conditions[0]
        return source_rows_url(self.state, "blank" if test.test == "blank" else "placeholder", test.column)
