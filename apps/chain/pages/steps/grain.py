"""Step 2's page."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django import forms

from apps.chain.pages.steps.base_forms import AutosaveForm, StepForm, summary_line
from apps.chain.pages.steps.fields import NamesField, text_field, token
from apps.chain.pages.steps.links import source_rows_url
from apps.chain.pages.steps.page import StepPage
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.steps import grain
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.profile.model import Profile

_MAX_OFFERS = 4


class ChooseKey(StepForm):
    action = "key"

    def more_fields(self) -> Mapping[str, forms.Field]:
        return {"columns": NamesField()}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        key = grain.key_state(profile, source_map)
        if set(key.columns) == set(self.columns) and not key.dropped:  # ticks come in the table's order, not the key's
            return source_map
        return grain.set_key(profile, source_map, self.columns, taken_names=self.taken_names)

    def summary(self) -> str:
        return summary_line("Made the key of", self.columns)

    def concerns(self, subject: DecisionSubject) -> bool:
        """Choosing a column for the key also decides, in step 1, to keep it."""
        return subject.step == 1 and subject.name in self.columns


class DescribeGrain(AutosaveForm):
    action = "grain"

    def more_fields(self) -> Mapping[str, forms.Field]:
        def generates(kind: str) -> forms.Field:
            return forms.BooleanField(required=False, initial=self.source_map.generated(kind) is not None)

        sentence = text_field("What one row is", self.source_map.meta.grain, placeholder="one row = one receipt line")
        return {"grain": sentence, "surrogate": generates("surrogate"), "occurrence": generates("occurrence")}

    def edit(self, profile: Profile, source_map: SourceMap) -> SourceMap:
        if self.changed("grain"):
            source_map = grain.set_grain(profile, source_map, self.cleaned_data["grain"])
        for name, generate in (("surrogate", grain.use_surrogate), ("occurrence", grain.set_occurrence)):
            if self.changed(name):
                source_map = generate(profile, source_map, self.cleaned_data[name])
        return source_map

    def summary(self) -> str:
        words = {"grain": "the grain", "surrogate": "the surrogate key", "occurrence": "the occurrence number"}
        return summary_line("Changed", [text for name, text in words.items() if self.changed(name)])


@dataclass(frozen=True)
class _KeyOption:
    offer: grain.KeyOffer
    value: str
    is_chosen: bool
    is_recommended: bool
    rows_url: str


class GrainPage(StepPage):
    step = grain.STEP
    form_classes = (ChooseKey, DescribeGrain)

    @cached_property
    def key(self) -> grain.KeyState:
        return grain.key_state(self.profile, self.source_map)

    @property
    def key_value(self) -> str:
        return ",".join(map(token, self.key.columns))

    @cached_property
    def offers(self) -> list[_KeyOption]:
        best = grain.recommendation(self.profile)
        return [
            _KeyOption(
                offer,
                ",".join(map(token, offer.columns)),
                is_chosen=set(offer.columns) == set(self.key.columns),
                is_recommended=offer == best,
                rows_url="" if offer.is_unique else source_rows_url(self.state, "key_repeats", *offer.columns),
            )
            for offer in grain.offers(self.profile)[:_MAX_OFFERS]
        ]

    @property
    def is_own_key(self) -> bool:
        return not any(offer.is_chosen for offer in self.offers)

    @property
    def candidates(self) -> list[tuple[str, str, bool]]:
        """Each column's name and token, and whether it is ticked."""
        refused = self.refused.cleaned_data.get("columns") if isinstance(self.refused, ChooseKey) else None
        return [(one.name, token(one.name), one.name in (refused or self.key.columns)) for one in self.profile.columns]

    @property
    def grain_form(self) -> StepForm:
        return self.form(DescribeGrain)
