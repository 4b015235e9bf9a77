"""Deciding on a relationship, adding one, and the rows behind its counts."""

from typing import cast

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.profile.rows import cells_of, page_number
from apps.core.column_window import ColumnWindow
from apps.core.errors import Conflict, Gone, Invalid
from apps.core.forms import refusals_on
from apps.sets.forms import ColumnPairsForm, TablePairForm
from apps.sets.masks import MaskGuard
from apps.sets.models import RelationshipVerdict, SetRelationship
from apps.sets.services import relationships
from apps.sets.services.proving import rows_of_member
from apps.sets.views.page import set_or_404
from apps.workflow.state import TableState, state_of
from seshat_engine.errors import InputError
from seshat_engine.relationships.model import RelationshipEnd
from seshat_engine.relationships.rows import CountName, relationship_rows

_PER_PAGE = 50
_TITLES: dict[CountName, str] = {
    "orphans": "Orphans: rows of {child} that match no row of {parent}",
    "matched": "Rows of {child} that match a row of {parent}",
    "blank": "Rows of {child} that name no row of {parent}",
    "parent_rows_repeated": "Rows of {parent} that share their key, repeats together",
}


@require_POST
def decide(request: Request, set_id: int) -> HttpResponse:
    request.user.require(Role.ANALYST, to="decide on a relationship")
    table_set, verdict, ids = set_or_404(set_id), request.POST.get("verdict"), request.POST.getlist("relationship")
    if (
        verdict not in RelationshipVerdict.values
        or not ids
        or not all(one.isdecimal() and len(one) < 19 for one in ids)
    ):
        raise Invalid("Choose a relationship, and confirm or reject it.")
    relationships.decide(set_id, [int(one) for one in ids], RelationshipVerdict(verdict), actor=request.user)
    place = f"relationship-{int(ids[0])}" if len(ids) == 1 else "relationships"
    return redirect(reverse("sets:page", args=[table_set.pk], query=request.GET, fragment=place))


def add(request: Request, set_id: int) -> HttpResponse:
    """The tables are in the address, and the columns in the form that it then shows."""
    request.user.require(Role.ANALYST, to="add a relationship")
    table_set = set_or_404(set_id)
    profiled = table_set.tables.exclude(profile_runs=None).values_list("pk", flat=True)
    tables_form, form = TablePairForm(request.GET or None, list(profiled)), None
    if tables_form.is_valid():
        child, parent = (state_of(tables_form.cleaned_data[end]) for end in ("child", "parent"))
        sent = request.POST if request.method == "POST" else None
        form = ColumnPairsForm(sent, child.table.pk, child.draft.run.counts, parent.table.pk, parent.draft.run.counts)
        if form.is_valid():
            with refusals_on(form):
                ours = RelationshipEnd(table=child.table.pk, columns=form.columns("child"))
                theirs = RelationshipEnd(table=parent.table.pk, columns=form.columns("parent"))
                added = relationships.add(set_id, ours, theirs, actor=request.user)
                return redirect(f"{table_set.get_absolute_url()}#relationship-{added.pk}")
    return render(request, "sets/relate.html", {"table_set": table_set, "tables_form": tables_form, "form": form})


@require_safe
def rows(request: Request, set_id: int, relationship_id: int, count: str) -> HttpResponse:
    one = get_object_or_404(SetRelationship, pk=relationship_id, table_set=set_id)
    if count not in _TITLES:
        raise Http404
    count = cast(CountName, count)
    context: dict[str, object] = {
        "table_set": one.table_set,
        "relationship": one,
        "title": _TITLES[count].format(child=one.child_id, parent=one.parent_id),
    }
    try:
        context |= _rows(request, one, count)
    except (Conflict, Gone, InputError) as problem:
        context["problem"] = str(problem)
    return render(request, "sets/rows.html", context)


def _rows(request: Request, one: SetRelationship, count: CountName) -> dict[str, object]:
    if one.measured is None:
        raise Conflict(one.problem or "The relationship is not proven yet. Wait for that.")
    child, parent = TableState(one.child), TableState(one.parent)
    tables = rows_of_member(child), rows_of_member(parent)
    if objection := MaskGuard(child, one.child_end, parent, one.parent_end).objection_to_rows:
        raise Conflict(objection)
    state, involved = (parent, one.parent_columns) if count == "parent_rows_repeated" else (child, one.child_columns)
    names, number = list(state.draft.run.counts.by_name), page_number(request)
    window = ColumnWindow(names, request.GET)
    shown = [*dict.fromkeys([*involved, *window.columns])]
    hidden = state.masked | set(names).difference(shown)  # so that columns outside the window are not read
    offset = (number - 1) * _PER_PAGE
    found = relationship_rows(one.measured, *tables, count, masked=hidden, limit=_PER_PAGE, offset=offset)
    if found.total and not found.rows:
        raise Conflict(f"There are only {found.total:,} such rows. Open the count again from the set.")
    return {
        "window": window,
        "page": Paginator(range(found.total), _PER_PAGE).get_page(number),
        **cells_of(found, shown),
    }
