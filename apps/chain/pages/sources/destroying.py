"""Governance destroys a table's uploads and snapshots."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.accounts.http import Request
from apps.chain.services import destroyed_names, tables
from apps.core.forms import refusals_on
from apps.reviews.models import PinnedTable
from apps.sources import destruction
from apps.workflow.state import TableState, state_of


class _DestroyForm(forms.Form):
    reason = forms.CharField(label="Why", max_length=500, help_text="It goes in the audit log, so name nobody.")
    table_id = forms.CharField(label="Type the table's id to confirm", widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, table_id: str, data: Any) -> None:
        super().__init__(data)
        self._table_id = table_id

    def clean_table_id(self) -> str:
        if self.cleaned_data["table_id"] != self._table_id:
            raise forms.ValidationError(f"This table's id is {self._table_id}.")
        return self._table_id


def destroy(request: Request, table_id: str) -> HttpResponse:
    destruction.check_may_destroy(request.user)
    state = state_of(table_id)
    form = _DestroyForm(table_id, request.POST or None)
    picked, picked_headers = request.POST.getlist("copies"), request.POST.getlist("headers")
    if form.is_valid():
        with refusals_on(form):
            reason = form.cleaned_data["reason"]
            tables.destroy_data(table_id, picked, picked_headers, reason=reason, actor=request.user)
            messages.success(request, "The data is destroyed. Backups that were made before now still hold it.")
            return redirect("sources:table", table_id)
    copies = [(copy, _uses(copy, state)) for copy in destruction.copies_of(state.table)]
    context = {"state": state, "form": form, "copies": copies, "picked": picked}
    context |= {"headers": destroyed_names.headers_of(state.table), "picked_headers": picked_headers}
    return render(request, "chain/sources/destroy.html", context)


def _uses(copy: destruction.DataCopy, state: TableState) -> list[str]:
    in_force, pending = state.rounds.in_force, state.rounds.pending
    needed_by = {
        "current profile": state.is_profiled and state.draft.run.snapshot_id,
        "approval in force": in_force and in_force.submission.snapshot_id,
        "waiting for review": pending and pending.submission.snapshot_id,
    }
    held = {snapshot.pk for snapshot in copy.snapshots}
    uses = [use for use, snapshot_id in needed_by.items() if snapshot_id in held]
    if PinnedTable.objects.filter(snapshot__in=held, submission__ending=None).exists():
        uses.append("looked up by another table's signed map")
    return uses
