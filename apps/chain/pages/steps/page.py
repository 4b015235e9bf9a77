"""The base class of the step pages: their decisions, questions, departures from defaults and next link."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse

from apps.accounts.models import User
from apps.chain.pages.steps.base_forms import AcceptAll, DecideStep, ExplainDeviation, RuleForm, StepForm, UnsavedPost
from apps.chain.pages.steps.ledger import Ledger, LedgerNote
from apps.chain.pages.steps.links import step_url
from apps.chain.pages.steps.preview import RulePreview, preview_of
from apps.chain.services.maps import review_warning
from apps.mapping.models import Decision
from apps.questions.question_list import QuestionItem
from apps.workflow.links import Link
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.maps import rules
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.cited_counts import outdated_texts
from seshat_engine.maps.defaults import DEFAULTS, Departure, departures
from seshat_engine.maps.document import Deviation, SourceMap
from seshat_engine.maps.steps.step import DecisionSubject, Step
from seshat_engine.profile.model import Profile

_Form = TypeVar("_Form", bound=StepForm)
_OPEN_FORM = ("column", "add", "edit")


@dataclass(frozen=True)
class DeviationCard:
    """A default that this step departs from."""

    id: str
    default: str
    cases: list[Departure]
    facts: list[str]  # the measured facts that a reason may cite
    record: Deviation
    is_explained: bool  # a person has written the reason
    refused: StepForm | None

    @property
    def earlier_fact(self) -> str:
        """What the record cites, if that is not what the profile measures now."""
        return "" if self.record.fact in (*self.facts, " ".join(self.facts)) else self.record.fact or ""


@dataclass(frozen=True)
class StepPage:
    step: ClassVar[Step]
    form_classes: ClassVar[tuple[type[StepForm], ...]]
    default_label: ClassVar[str] = "Keep the default"

    state: TableState
    query: QueryDict
    viewer: User
    refused: StepForm | None = None
    unsaved: UnsavedPost | None = None

    @classmethod
    def form_class_for(cls, action: str) -> type[StepForm] | None:
        offered: list[type[StepForm]] = [*cls.form_classes, AcceptAll, DecideStep, ExplainDeviation]
        return next((one for one in offered if one.action == action), None)

    @property
    def source_map(self) -> SourceMap:
        return self.state.draft.source_map

    @property
    def profile(self) -> Profile:
        return self.state.counts

    @cached_property
    def style(self) -> rules.Style:
        return rules.masking(self.source_map, hidden_in(self.state, self.source_map))

    @property
    def effect(self) -> str:
        return self.step.effect(self.profile, self.source_map)

    @cached_property
    def review_warning(self) -> str:
        return review_warning(self.state)

    @cached_property
    def outdated(self) -> frozenset[str]:
        return outdated_texts(self.profile, self.source_map)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.state)

    def form(self, form_class: type[_Form], about: str = "") -> _Form:
        """Returns a new form or, if this one was just refused, the bound form with what was typed in it."""
        if isinstance(self.refused, form_class) and self.refused.about == about:
            return self.refused
        return form_class(self.state, self.step.number, about, viewer=self.viewer)

    @cached_property
    def open_form(self) -> StepForm | None:
        """The form that adds or changes a rule, while it is open."""
        return None

    @cached_property
    def preview(self) -> RulePreview | None:
        form = self.open_form
        return preview_of(form) if isinstance(form, RuleForm) and form.has_preview else None

    @property
    def decide_form(self) -> StepForm:
        return self.form(DecideStep)

    @cached_property
    def path(self) -> str:
        return step_url(self.state.table.pk, self.step.number)

    def url_with(self, **changes: str | None) -> str:
        parameters = {name: value for name, value in (self.query.dict() | changes).items() if value is not None}
        return f"{self.path}?{urlencode(parameters)}" if parameters else self.path

    @cached_property
    def url(self) -> str:
        return self.url_with()

    @property
    def closed_url(self) -> str:
        return self.url_with(**dict.fromkeys(_OPEN_FORM))

    @cached_property
    def undecided(self) -> list[DecisionSubject]:
        return [subject for subject in self.state.draft.undecided if subject.step == self.step.number]

    @property
    def recommended(self) -> int:
        return sum(not subject.is_judgment for subject in self.undecided)

    @property
    def judgment_calls(self) -> int:
        return len(self.undecided) - self.recommended

    @property
    def decision(self) -> Decision | None:
        """The decision on the step, for steps that are decided as a whole."""
        whole_step = self.step.number, ""
        return self.state.draft.decisions_on([whole_step]).get(whole_step)

    @property
    def next(self) -> Link:
        if self.step is STEPS[-1]:
            return Link("review", reverse("review:page", args=[self.state.table.pk]))
        return Link(STEPS[self.step.number].title.lower(), step_url(self.state.table.pk, self.step.number + 1))

    def url_after(self, form: StepForm) -> str:
        """The URL to go to once the form is saved."""
        if isinstance(form, AcceptAll):
            return self.closed_url if self.undecided else self.next.url
        return self.closed_url if form.closes_on_save else self.url

    @cached_property
    def questions(self) -> list[QuestionItem]:
        return [
            item for item in self.state.questions.open_items if item.raised and item.raised.step == self.step.number
        ]

    @property
    def blockers(self) -> list[LedgerNote]:
        return [self.ledger.note_for(one) for one in self.ledger.to_fix if one.step == self.step.number]

    @cached_property
    def deviations(self) -> list[DeviationCard]:
        cases: dict[str, list[Departure]] = {}
        for departure in departures(self.profile, self.source_map):
            cases.setdefault(departure.id, []).append(departure)
        records = {record.id: record for record in self.source_map.defaults.deviations}
        return [
            self._deviation_card(group, records.get(default) or Deviation(id=default))
            for default, group in cases.items()
            if any(departure.step == self.step.number for departure in group)
        ]

    def _deviation_card(self, cases: list[Departure], record: Deviation) -> DeviationCard:
        drafted = " ".join(dict.fromkeys(case.instead for case in cases))
        refused = self.refused if isinstance(self.refused, ExplainDeviation) else None
        return DeviationCard(
            id=record.id,
            default=DEFAULTS[record.id],
            cases=cases,
            facts=list(dict.fromkeys(case.fact for case in cases)),
            record=record,
            is_explained=record.reason not in (None, "", drafted),
            refused=refused if refused and refused.about == record.id else None,
        )
