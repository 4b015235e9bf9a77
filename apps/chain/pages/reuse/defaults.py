"""Saving, previewing and retiring team defaults."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.reuse.forms import DefaultForm
from apps.chain.pages.reuse.preview import show
from apps.chain.pages.reuse.views import start_page
from apps.chain.pages.steps.links import step_url
from apps.chain.services import reuse
from apps.core.forms import refusals_on
from apps.mapping import team_defaults
from apps.mapping.models import TeamDefault
from apps.workflow.state import state_of


@require_POST
def save(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="save a team default")
    state, form = state_of(table_id), DefaultForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            saved = team_defaults.save(state.draft, **form.cleaned_data, actor=request.user)
            messages.success(request, f"Saved {saved}. Other tables are offered it in step {saved.step}.")
            if "on_step" in request.POST:
                return redirect(step_url(table_id, saved.step))
            return redirect("reuse:start", table_id)
    return start_page(request, state, default_form=form)


def preview(request: Request, table_id: str, default_id: int) -> HttpResponse:
    state, default = state_of(table_id), get_object_or_404(TeamDefault, pk=default_id)
    proposal = reuse.from_default(state, default)
    return show(request, state, proposal, title=f"Apply {default}", back=step_url(table_id, default.step))


@require_POST
def retire(request: Request, table_id: str, default_id: int) -> HttpResponse:
    default = get_object_or_404(TeamDefault, pk=default_id)
    team_defaults.retire(default, actor=request.user)
    messages.success(request, f"Retired {default}. Tables that took it keep their maps.")
    return redirect("reuse:start", table_id)
