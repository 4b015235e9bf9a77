from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.history.entries import entries_for
from apps.chain.pages.reuse import preview
from apps.chain.services import reuse
from apps.chain.services.maps import ReopensReview, require_current_revision
from apps.core.errors import Invalid
from apps.core.input_limits import MAX_INTEGER
from apps.mapping.undo import undo_targets
from apps.workflow.state import state_of

_PAGE_SIZE = 15


class _UndoForm(forms.Form):
    revision = forms.IntegerField(min_value=2, max_value=MAX_INTEGER)  # the latest that the page showed
    redo = forms.BooleanField(required=False)


def revisions(request: Request, table_id: str) -> HttpResponse:
    state = state_of(table_id)
    latest_first = state.draft.table.revisions.select_related("author").reverse()
    page = Paginator(latest_first, _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "state": state,
        "page": page,
        "entries": entries_for(state, list(page)),
        "targets": undo_targets(state.table),
        "can_edit": state.table.can_be_mapped_by(request.user),
    }
    return render(request, "chain/history/revisions.html", context)


@require_POST
def undo(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="change a map")
    state, form = state_of(table_id), _UndoForm(request.POST)
    if not form.is_valid():
        raise Invalid("There is no such change to undo. Reload the history.")
    number, is_redo = form.cleaned_data["revision"], form.cleaned_data["redo"]
    require_current_revision(state.draft, number, besides=None)
    proposal = reuse.redo(state) if is_redo else reuse.undo(state)
    try:
        draft = reuse.apply(proposal, warns_of_review=True, actor=request.user)
    except ReopensReview:
        back = reverse("history:revisions", args=[table_id])
        return preview.show(request, state, proposal, title="Redo a change" if is_redo else "Undo a change", back=back)
    if draft.revision.number == number:
        messages.info(request, "That would change nothing. Go back to an earlier revision instead.")
    else:
        messages.success(request, proposal.summary)
    return redirect("history:revisions", table_id)


def go_back(request: Request, table_id: str, number: int) -> HttpResponse:
    state = state_of(table_id)
    proposal = reuse.from_revision(state, get_object_or_404(state.table.revisions, number=number))
    back = reverse("history:revisions", args=[table_id])
    return preview.show(request, state, proposal, title=f"Go back to revision {number}", back=back)
