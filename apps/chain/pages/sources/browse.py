"""The tables of a warehouse, to add some or to pick one as a table's new source."""

import json
from collections import Counter
from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.services import tables
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.sources.connections import tables_in
from apps.sources.models import Connection, Table
from apps.workflow.state import table_or_404
from seshat_engine.errors import InputError
from seshat_engine.readers.catalog import TableEntry

_PER_PAGE = 100


@dataclass(frozen=True)
class ListedTable:
    entry: TableEntry
    added_as: str | None

    @property
    def key(self) -> str:
        """The checkbox's value. JSON, because a name may hold a dot, or a line break that a browser would rewrite."""
        return json.dumps([self.entry.schema_name, self.entry.name])

    def matches(self, schema: str, search: str) -> bool:
        name = f"{self.entry.schema_name}.{self.entry.name}".casefold()
        return schema in ("", self.entry.schema_name) and all(word in name for word in search.casefold().split())


def browse(request: Request, connection_id: int, table_id: str | None = None) -> HttpResponse:
    request.user.require(Role.ANALYST, to="browse a warehouse")
    connection = get_object_or_404(Connection, pk=connection_id)
    connection.require_open_to(request.user)
    table = table_or_404(table_id) if table_id else None
    # Searching and paging post the form too, so that ticked boxes stay ticked.
    params, is_adding = request.POST or request.GET, request.method == "POST" and "page" not in request.POST
    form, picked = forms.Form(params if is_adding else None), set(request.POST.getlist("tables"))
    catalog, problem = [], ""
    try:
        catalog = listed_tables(connection)
    except InputError as failure:
        problem = str(failure)
    if form.is_valid() and not problem:
        with refusals_on(form):
            return _save(request, connection, [listed for listed in catalog if listed.key in picked], table)
    schema, search = params.get("schema", ""), params.get("q", "")
    found = [listed for listed in catalog if listed.matches(schema, search)]
    page = Paginator(found, _PER_PAGE).get_page(params.get("page"))
    elsewhere = set() if table else picked - {listed.key for listed in page}
    context = {
        "connection": connection,
        "table": table,
        "form": form,
        "problem": problem,
        "picked": picked,
        "schemas": list(Counter(listed.entry.schema_name for listed in catalog).items()),
        "picked_elsewhere": [listed for listed in catalog if listed.key in elsewhere],
        "schema": schema,
        "search": search,
        "page": page,
    }
    return render(request, "chain/sources/browse.html", context)


def listed_tables(connection: Connection) -> list[ListedTable]:
    added = {(one.schema, one.relation): one.pk for one in connection.tables.all()}
    return [ListedTable(entry, added.get((entry.schema_name, entry.name))) for entry in tables_in(connection)]


def _save(request: Request, connection: Connection, picked: list[ListedTable], table: Table | None) -> HttpResponse:
    places = [(listed.entry.schema_name, listed.entry.name) for listed in picked if not listed.added_as]
    if not places:
        raise Invalid("Choose at least one table that is in the warehouse and not here yet.")
    if table:
        tables.read_from_warehouse(table.pk, connection, *places[0], actor=request.user)
        return redirect(table)
    jobs = [tables.add_warehouse_table(connection, *place, actor=request.user) for place in places]
    if len(jobs) == 1:
        return redirect("table", jobs[0].table_id)
    messages.success(request, f"Added {len(jobs):,} tables. They are being profiled, {connection.max_reads} at a time.")
    return redirect("home")
