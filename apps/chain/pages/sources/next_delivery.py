"""The part of the preview for a table that exists: how the files compare with it, and what they are to do to it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.sources.delivery_forms import DeliveryForm
from apps.chain.services import delivering
from apps.chain.services.delivering import DeliveryChoices
from apps.chain.services.delivery_effects import DeliveryTrial
from apps.chain.services.delivery_fit import DeliveryFit
from apps.core.errors import Conflict, Gone, Invalid
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.holdings import Holdings
from apps.sources.models import Delivery
from apps.workflow.state import TableState, state_of
from seshat_engine.errors import InputError
from seshat_engine.profile.holds.successors import candidates
from seshat_engine.profile.model import Profile

_DIFFERENCES_SHOWN = 5


@dataclass
class NextDelivery:
    state: TableState
    delivery: Delivery
    first_rows: Profile | None = None

    @property
    def choices(self) -> DeliveryChoices:
        return DeliveryChoices.of(self.delivery)

    @cached_property
    def fit(self) -> DeliveryFit:
        return self.choices.fit(self.state, self.delivery)

    @cached_property
    def trial(self) -> DeliveryTrial | None:
        """None where there is nothing to compare with, or the files are refused."""
        can_run = self.state.is_profiled and self.state.draft.run.snapshot and not self.refusal
        return DeliveryTrial(self.state, self.delivery, self.choices) if can_run else None

    @cached_property
    def changed_columns(self) -> tuple[list[str], list[str]]:
        fit = DeliveryFit(self.state, self.delivery, self.choices.mode)
        try:
            return fit.lacking, fit.arriving
        except (InputError, Gone):  # `refusal` says why
            return [], []

    @property
    def lacking(self) -> list[str]:
        return [name for name in self.changed_columns[0] if name not in self.fit.new_names]

    @property
    def arriving(self) -> list[str]:
        return [name for name in self.changed_columns[1] if name not in self.fit.new_names.values()]

    @property
    def shares_nothing(self) -> bool:
        """Then it is most likely the wrong file, and no rename is recommended."""
        return len(self.changed_columns[0]) == len(self.fit.table_columns)

    @cached_property
    def refusal(self) -> str:
        try:
            self.fit.check()
        except (Conflict, Gone, Invalid, InputError) as refusal:
            return str(refusal)
        return ""

    @cached_property
    def differences(self) -> list[str]:
        return list(islice(self.fit.differences(), _DIFFERENCES_SHOWN))

    @property
    def has_modes(self) -> bool:
        return bool(self.fit.holdings.held) and not self.delivery.corrects_id

    @cached_property
    def form(self) -> DeliveryForm:
        form = DeliveryForm(None, self.fit, self.choices, *self.changed_columns)
        if form.rename_fields and self.first_rows and self.state.is_profiled and not self.shares_nothing:
            before, left = (
                self.state.draft.run.profile(masked=self.state.masked),
                [str(field.label) for field in form.rename_fields],
            )
            found = candidates(before, self.first_rows, left, self.changed_columns[1])
            for old, field in zip(left, form.rename_fields, strict=True):
                best = found[old][0]
                lead = f"Recommended: {best.name}." if best.is_recommended else f"The closest is {best.name}."
                field.help_text = f"{lead} {best.fact}"
        return form

    def save(self, request: Request) -> bool:
        """Saves the choices that were posted, and says whether they are those that the page had shown."""
        form, shown = DeliveryForm(request.POST, self.fit, self.choices, *self.changed_columns), self.choices
        if not form.is_valid():
            messages.error(request, "Some choices no longer fit the files, or a day is no date. Choose again.")
            return False
        deliveries.set_choices(self.delivery, form.choices.to_plain(), actor=request.user)
        return "mode" not in request.POST or form.choices.effects == shown.effects

    def confirm(self, request: Request) -> Job:
        choices, effect = self.choices, self.trial.effect if self.trial else None
        if effect and effect.period:  # days that were left blank are those that the page showed
            choices = choices.model_copy(update={"first": effect.period[0], "last": effect.period[1]})
        return delivering.confirm(self.state.table.pk, self.delivery, choices, actor=request.user)


def effect(request: Request, delivery_id: UUID) -> HttpResponse:
    """Polled by the preview until the effect is measured."""
    delivery = get_object_or_404(deliveries.unconfirmed_by(request.user), pk=delivery_id, meant_for__isnull=False)
    if not request.htmx:
        return redirect(delivery)
    state = state_of(delivery.meant_for_id or "")
    trial = DeliveryTrial(state, delivery, DeliveryChoices.of(delivery))
    return render(request, "chain/sources/_effect.html", {"delivery": delivery, "trial": trial})


def take_back(request: Request, table_id: str, number: int) -> HttpResponse:
    request.user.require(Role.ANALYST, to="take a delivery back")
    state = state_of(table_id)
    holdings = Holdings(state.table)
    if (delivery := holdings.numbered(number)) is None:
        raise Http404
    if request.method == "POST":
        if not delivery.taken_back_at:  # otherwise a second click, or a second person
            delivering.take_back(table_id, number, actor=request.user)
        messages.success(request, f"Delivery {number} is taken back.")
        return redirect("table", table_id)
    parts = state.draft.run.counts.parts if state.is_profiled else []
    context = {
        "state": state,
        "delivery": delivery,
        "rows": sum(part.row_count for part in parts if part.delivery == number),
        "objection": delivering.objection_to_taking_back(delivery, holdings),
        "returning": [one for one in holdings.without(delivery).held if one not in holdings.held],
    }
    return render(request, "chain/sources/take_back.html", context)
