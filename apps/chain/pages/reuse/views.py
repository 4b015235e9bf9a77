from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.reuse import preview
from apps.chain.pages.reuse.forms import DefaultForm, MapImportForm, SheetForm, TableForm
from apps.chain.services import reuse
from apps.chain.services.maps import ReopensReview
from apps.core.downloads import attachment
from apps.core.errors import Conflict
from apps.core.forms import refusals_on
from apps.mapping import team_defaults
from apps.workflow.state import TableState, state_of, table_or_404
from seshat_engine.exports.artifacts.source_map import render as render_map
from seshat_engine.maps import column_sheet

_SHEETS = {
    "csv": (column_sheet.write_csv, "text/csv; charset=utf-8"),
    "xlsx": (column_sheet.write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def start(request: Request, table_id: str) -> HttpResponse:
    return start_page(request, state_of(table_id))


def start_page(request: Request, state: TableState, **refused: forms.Form) -> HttpResponse:
    defaults = team_defaults.open_to(request.user).select_related("saved_by", "revision").defer("revision__document")
    context = {
        "state": state,
        "revision": state.draft.revision,
        "can_edit": state.table.can_be_mapped_by(request.user),
        "may_retire": request.user.holds(Role.ANALYST, Role.ADMIN),
        "defaults": defaults,
        "import_form": MapImportForm(),
        "table_form": TableForm(state.table, request.user),
        "sheet_form": SheetForm(),
        "default_form": DefaultForm(),
    }
    return render(request, "chain/reuse/start.html", context | refused)


@require_POST
def import_map(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="import a map")
    state, form = state_of(table_id), MapImportForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            name, content = form.cleaned_data["map_file"]
            return _preview(request, state, reuse.from_file(state, content), f"Import {name}")
    return start_page(request, state, import_form=form)


def start_from_table(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    form = TableForm(state.table, request.user, request.GET)
    if form.is_valid():
        with refusals_on(form):
            other = form.cleaned_data["other"]
            return _preview(request, state, reuse.from_table(state, other), f"Start from {other}")
    return start_page(request, state, table_form=form)


@require_POST
def upload_sheet(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="upload a column sheet")
    state, form = state_of(table_id), SheetForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            name, content = form.cleaned_data["sheet"]
            return _preview(request, state, reuse.from_sheet(state, name, content), f"Apply {name}")
    return start_page(request, state, sheet_form=form)


@require_POST
def apply(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="change a map")
    back = reverse("reuse:start", args=[table_or_404(table_id).pk])
    try:
        proposal, back = preview.posted_proposal(request, table_id)
        draft = reuse.apply(proposal, warns_of_review="unwarned" in request.POST, actor=request.user)
    except ReopensReview:  # it was submitted after the preview was made
        return preview.show(request, state_of(table_id), proposal, title="Apply the changes", back=back)
    except Conflict as refusal:  # the preview of an upload cannot be loaded again, so this goes to where it began
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"{proposal.summary} The map is now at revision {draft.revision.number}.")
    return redirect(back)


def download_map(request: Request, table_id: str) -> HttpResponse:
    content = render_map(state_of(table_id).draft.source_map).encode()
    return attachment(content, "source-map.yaml", "application/yaml")


def download_sheet(request: Request, table_id: str, kind: str) -> HttpResponse:
    state, (write, content_type) = state_of(table_id), _SHEETS[kind]
    content = write(state.profile, state.draft.source_map, reuse.sheet_stamp(state.draft.revision))
    return attachment(content, f"{table_id}-columns.{kind}", content_type)


def _preview(request: Request, state: TableState, proposal: reuse.MapProposal, title: str) -> HttpResponse:
    return preview.show(request, state, proposal, title=title, back=reverse("reuse:start", args=[state.table.pk]))
