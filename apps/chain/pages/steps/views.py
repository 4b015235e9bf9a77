"""The one view for all steps: GET shows a step's page, and POST saves any of its forms."""

from contextlib import suppress
from urllib.parse import unquote

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, replace_url

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.steps.choices import Choice, Unsaved
from apps.chain.pages.steps.columns import ColumnsPage
from apps.chain.pages.steps.derive import DerivePage
from apps.chain.pages.steps.filters import FiltersPage
from apps.chain.pages.steps.grain import GrainPage
from apps.chain.pages.steps.keep import KeepPage
from apps.chain.pages.steps.page import StepPage
from apps.chain.pages.steps.personal import PersonalPage
from apps.chain.services import maps
from apps.core.errors import Conflict, Invalid
from apps.workflow.lookup import state_of
from apps.workflow.state import TableState
from seshat_engine.errors import InputError

_PAGES: dict[str, type[StepPage]] = {
    page.step.slug: page for page in (KeepPage, GrainPage, PersonalPage, ColumnsPage, FiltersPage, DerivePage)
}


@require_http_methods(["GET", "HEAD", "POST"])
def step(request: Request, table_id: str, slug: str) -> HttpResponse:
    if slug not in _PAGES:
        raise Http404
    state = state_of(table_id)
    if not state.is_profiled:
        return redirect(state.table)
    if request.method == "POST":
        return _choose(request, _PAGES[slug], state)
    return _show(request, _PAGES[slug](state, request.GET))


def _choose(request: Request, page: type[StepPage], state: TableState) -> HttpResponse:
    request.user.require(Role.ANALYST, to="change a map")
    if (kind := page.choice_named(request.POST.get("do", ""))) is None:
        raise Invalid("This step has no such choice. Reload the page and try again.")
    try:
        choice = _save(request, kind, page.step.number, state)
    except (Conflict, InputError) as refusal:
        return _show(request, page(TableState(state.table), request.GET, unsaved=Unsaved(str(refusal), request.POST)))
    now = TableState(state.table)
    if choice.errors:
        return _show(request, page(now, request.GET, refused=choice))
    destination = page(now, request.GET).after(choice)
    if request.htmx and not destination.startswith(request.path):
        return HttpResponseClientRedirect(destination)
    return redirect(destination)


def _save(request: Request, kind: type[Choice], step: int, state: TableState) -> Choice:
    """Saves the form. Raises if it no longer fits the map; any other refusal becomes the form's error."""
    # Checked first: a form validated against a map that its author has not seen would fail for the wrong reason.
    with suppress(KeyError, ValueError):
        maps.require_seen(state.draft, int(request.POST["revision"]), besides=request.user)
    choice = kind(state, step, unquote(request.POST.get("about", "")), request.POST, request.FILES)
    if choice.is_valid():
        try:
            choice.save(request.user)
        except (Invalid, InputError) as refusal:
            choice.add_error(None, str(refusal))
    return choice


def _show(request: Request, work: StepPage) -> HttpResponse:
    context = {
        "work": work,
        "state": work.state,
        "can_edit": request.user.holds(Role.ANALYST),
        "frame": f"chain/steps/{'_fragment' if request.htmx else '_page'}.html",
    }
    response = render(request, f"chain/steps/{work.step.slug}.html", context)
    if work.refused or work.unsaved:
        response["X-Refused"] = "true"  # so that the page does not send the changes queued behind it
    return replace_url(response, request.get_full_path()) if request.htmx else response
