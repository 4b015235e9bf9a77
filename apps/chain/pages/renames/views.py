from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.http import Request
from apps.chain.pages.renames.pairs import LeftColumn, declared_renames, left_columns
from apps.chain.services import renames
from apps.chain.services.maps import review_warning
from apps.core.errors import Conflict
from apps.core.forms import refusals_on
from apps.core.input_limits import MAX_INTEGER
from apps.workflow.state import state_of, table_or_404


class _UndoForm(forms.Form):
    rename = forms.IntegerField(min_value=1, max_value=MAX_INTEGER)


@require_http_methods(["GET", "HEAD", "POST"])
def declare(request: Request, table_id: str) -> HttpResponse:
    state, form = state_of(table_id), forms.Form(request.POST if request.method == "POST" else None)
    left = left_columns(state)
    if form.is_bound:
        renames.require_declarer(request.user)
        with refusals_on(form):
            renames.declare(table_id, _chosen(request, left), actor=request.user)
            return redirect("renames:declare", table_id)
    context = {
        "state": state,
        "form": form,
        "left": [(one, request.POST.get(one.field, "")) for one in left],
        "declared": declared_renames(state),
        "job": next((job for job in state.unfinished_jobs if job.kind == "profile"), None),
        "can_edit": state.table.can_be_mapped_by(request.user),
        "review_warning": review_warning(state) if state.is_profiled else "",
    }
    return render(request, "chain/renames/declare.html", context)


@require_POST
def undo(request: Request, table_id: str) -> HttpResponse:
    renames.require_declarer(request.user)
    table, form = table_or_404(table_id), _UndoForm(request.POST)
    if form.is_valid():
        renames.undo(table.pk, form.cleaned_data["rename"], actor=request.user)
        messages.success(request, "The rename is undone. They are two columns again.")
    return redirect("renames:declare", table_id)


def _chosen(request: Request, left: list[LeftColumn]) -> dict[str, str]:
    sent = {field: str(token) for field, token in request.POST.items() if field.startswith("left-") and token}
    pairs = {one.name: new for one in left if (new := one.chosen(sent.get(one.field, "")))}
    if len(pairs) < len(sent):
        raise Conflict("The table's columns changed after you opened this page. Look at them again.")
    return pairs
