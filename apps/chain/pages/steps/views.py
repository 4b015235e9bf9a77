"""The one view for all steps, where GET shows a step's page and POST saves any of its forms, and their sidebar."""

from contextlib import suppress
from urllib.parse import unquote

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import HttpResponseClientRedirect, replace_url

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.steps.base_forms import StepForm, UnsavedPost
from apps.chain.pages.steps.columns import ColumnsPage
from apps.chain.pages.steps.derive import DerivePage
from apps.chain.pages.steps.filters import FiltersPage
from apps.chain.pages.steps.grain import GrainPage
from apps.chain.pages.steps.keep import KeepPage
from apps.chain.pages.steps.page import StepPage
from apps.chain.pages.steps.personal import PersonalPage
from apps.chain.services import maps
from apps.core.errors import Conflict, Invalid
from apps.workflow.state import TableState, state_of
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
        return _handle_post(request, _PAGES[slug], state)
    return _render_page(request, _PAGES[slug](state, request.GET, request.user))


def _handle_post(request: Request, page_class: type[StepPage], state: TableState) -> HttpResponse:
    request.user.require(Role.ANALYST, to="change a map")
    if (form_class := page_class.form_class_for(request.POST.get("do", ""))) is None:
        raise Invalid("This step has no such choice. Reload the page and try again.")
    try:
        form = _save(request, form_class, page_class.step.number, state)
    except (Conflict, InputError) as refusal:
        unsaved = UnsavedPost(str(refusal), request.POST, isinstance(refusal, maps.ReopensReview), bool(request.FILES))
        return _render_page(request, page_class(TableState(state.table), request.GET, request.user, unsaved=unsaved))
    now = TableState(state.table)
    if form.errors or "preview" in request.POST:
        return _render_page(request, page_class(now, request.GET, request.user, refused=form))
    if form.notice:
        messages.info(request, form.notice)
    destination = page_class(now, request.GET, request.user).url_after(form)
    if request.htmx and not destination.startswith(request.path):
        return HttpResponseClientRedirect(destination)
    return redirect(destination)


def _save(request: Request, form_class: type[StepForm], step: int, state: TableState) -> StepForm:
    """Saves or only tries the form. Raises if it no longer fits the map; any other refusal is the form's error."""
    # Checked first: a form validated against a map that its author has not seen would fail for the wrong reason.
    with suppress(KeyError, ValueError):
        maps.require_current_revision(state.draft, int(request.POST["revision"]), besides=request.user)
    form = form_class(
        state, step, unquote(request.POST.get("about", "")), request.POST, request.FILES, viewer=request.user
    )
    if form.is_valid():
        try:
            if "preview" in request.POST:
                form.edit(state.profile, state.draft.source_map)
            else:
                form.save(request.user)
        except (Invalid, InputError) as refusal:
            form.add_error(None, str(refusal))
    return form


def _render_page(request: Request, page: StepPage) -> HttpResponse:
    context = {
        "step_page": page,
        "state": page.state,
        "can_edit": page.state.table.can_be_mapped_by(request.user),
        "frame": f"chain/steps/{'_fragment' if request.htmx else '_page'}.html",
    }
    response = render(request, f"chain/steps/{page.step.slug}.html", context)
    if page.refused or page.unsaved:
        response["X-Refused"] = "true"  # so that the page does not send the changes queued behind it
    return replace_url(response, request.get_full_path()) if request.htmx else response


@require_safe
def sidebar(request: Request, table_id: str) -> HttpResponse:
    return render(request, "chain/steps/_sidebar.html", {"state": state_of(table_id)})
