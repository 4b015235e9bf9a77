"""The base class of the step pages: their decisions, questions, departures from defaults and next link."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse

from apps.chain.pages.steps.choices import AcceptAll, Choice, DecideStep, Explain, Unsaved
from apps.chain.pages.steps.ledger import Ledger, LedgerNote
from apps.chain.pages.steps.links import step_url
from apps.mapping.models import Decision
from apps.questions.memo import Item
from apps.workflow.links import Link
from apps.workflow.state import TableState
from seshat_engine.maps.asks import Subject
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.defaults import DEFAULTS, Departure, departures
from seshat_engine.maps.document import Deviation, SourceMap
from seshat_engine.maps.steps.step import Step
from seshat_engine.profile.model import Profile

_Form = TypeVar("_Form", bound=Choice)
_OPEN_FORM = ("column", "add", "edit")


@dataclass(frozen=True)
class Departed:
    """A default that this step departs from."""

    id: str
    default: str
    ways: list[Departure]
    facts: list[str]  # the measured facts that a reason may cite
    record: Deviation
    is_explained: bool  # a person has written the reason
    refused: Choice | None


@dataclass(frozen=True)
class StepPage:
    step: ClassVar[Step]
    choices: ClassVar[tuple[type[Choice], ...]]
    keeps_default: ClassVar[str] = "Keep the default"

    state: TableState
    query: QueryDict
    refused: Choice | None = None
    unsaved: Unsaved | None = None

    @classmethod
    def choice_named(cls, action: str) -> type[Choice] | None:
        offered: list[type[Choice]] = [*cls.choices, AcceptAll, DecideStep, Explain]
        return next((one for one in offered if one.action == action), None)

    @property
    def source_map(self) -> SourceMap:
        return self.state.draft.source_map

    @property
    def profile(self) -> Profile:
        return self.state.counts

    @property
    def effect(self) -> str:
        return self.step.effect(self.profile, self.source_map)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.state)

    def form(self, kind: type[_Form], about: str = "") -> _Form:
        """Returns a new form or, if this one was just refused, the bound form with what was typed in it."""
        if isinstance(self.refused, kind) and self.refused.about == about:
            return self.refused
        return kind(self.state, self.step.number, about)

    @property
    def decide_form(self) -> Choice:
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
    def undecided(self) -> list[Subject]:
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
        return self.state.draft.decisions.get((self.step.number, ""))

    @property
    def next(self) -> Link:
        if self.step is STEPS[-1]:
            return Link("review", reverse("review:page", args=[self.state.table.pk]))
        return Link(STEPS[self.step.number].title.lower(), step_url(self.state.table.pk, self.step.number + 1))

    def after(self, choice: Choice) -> str:
        """The URL to go to once the form is saved."""
        if isinstance(choice, AcceptAll):
            return self.closed_url if self.undecided else self.next.url
        return self.closed_url if choice.closes else self.url

    @cached_property
    def questions(self) -> list[Item]:
        return [item for item in self.state.memo.open_items if item.ask and item.ask.step == self.step.number]

    @property
    def blockers(self) -> list[LedgerNote]:
        return [self.ledger.entry_for(one) for one in self.ledger.faults if one.step == self.step.number]

    @cached_property
    def departed(self) -> list[Departed]:
        ways: dict[str, list[Departure]] = {}
        for departure in departures(self.profile, self.source_map):
            ways.setdefault(departure.id, []).append(departure)
        records = {record.id: record for record in self.source_map.defaults.deviations}
        return [
            self._departed(group, records.get(default) or Deviation(id=default))
            for default, group in ways.items()
            if any(departure.step == self.step.number for departure in group)
        ]

    def _departed(self, ways: list[Departure], record: Deviation) -> Departed:
        drafted = " ".join(dict.fromkeys(way.instead for way in ways))
        return Departed(
            id=record.id,
            default=DEFAULTS[record.id],
            ways=ways,
            facts=list(dict.fromkeys(way.fact for way in ways)),
            record=record,
            is_explained=record.reason not in (None, "", drafted),
            refused=self.refused if isinstance(self.refused, Explain) and self.refused.about == record.id else None,
        )
