"""The three ways to tables: files, a warehouse's schema, and tables that the app has. Each serves a new set too."""

from collections import Counter
from typing import cast

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.sources.browse import listed_tables
from apps.chain.pages.sources.uploads import offered_sources
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.sets.forms import SetNameForm
from apps.sets.models import MAX_NAME_LENGTH, TableSet
from apps.sets.services import files, members
from apps.sets.views.page import set_or_404
from apps.sources.models import Connection, Table
from apps.sources.upload_handler import ReceivedFile
from seshat_engine.errors import InputError


def upload(request: Request, set_id: int | None = None) -> HttpResponse:
    table_set, form = _set_and_form(request, set_id)
    if form.is_valid():
        received = cast(list[ReceivedFile], request.FILES.getlist("files"))
        with refusals_on(form), transaction.atomic():
            if not received:
                raise Invalid("Choose the files to upload.")
            target = table_set or _new_set(request, form, files.name_after([one.name for one in received]))
            for problem in files.receive(target.pk, received, actor=request.user):
                messages.error(request, f"{problem} The other files are kept.")
            url = reverse("sets:files", args=[target.pk])
            return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
    context = {"table_set": table_set, "form": form, **offered_sources(request.user)}
    return render(request, "sets/add.html", context)


def schema(request: Request, connection_id: int, set_id: int | None = None) -> HttpResponse:
    table_set, form = _set_and_form(request, set_id)
    connection = get_object_or_404(Connection, pk=connection_id)
    connection.require_open_to(request.user)
    catalog, problem = [], ""
    try:
        catalog = [one for one in listed_tables(connection) if one.entry.readable]
    except InputError as failure:
        problem = str(failure)
    schemas = Counter(one.entry.schema_name for one in catalog)
    chosen = next(iter(schemas)) if len(schemas) == 1 else request.GET.get("schema", "")
    inside = set(table_set.tables.values_list("pk", flat=True)) if table_set else set()
    others = Table.objects.exclude(pk__in=Table.objects.offered_to(request.user))
    left_out = inside | set(others.values_list("pk", flat=True))
    offered = [one for one in catalog if one.entry.schema_name == chosen and one.added_as not in left_out]
    picked = set(request.POST.getlist("tables")) if form.is_bound else {one.key for one in offered}
    if form.is_valid() and not problem:
        with refusals_on(form), transaction.atomic():
            if not (relations := [one.entry.name for one in offered if one.key in picked]):
                raise Invalid("Tick at least one table.")
            target = table_set or _new_set(request, form, chosen[:MAX_NAME_LENGTH])
            members.add_from_schema(target.pk, connection, chosen, relations, actor=request.user)
            return redirect(target)
    context = {
        "table_set": table_set,
        "form": form,
        "connection": connection,
        "problem": problem,
        "schemas": list(schemas.items()),
        "schema": chosen if chosen in schemas else "",
        "offered": offered,
        "picked": picked,
    }
    return render(request, "sets/schema.html", context)


def existing(request: Request, set_id: int | None = None) -> HttpResponse:
    table_set, form = _set_and_form(request, set_id)
    picked = request.POST.getlist("tables")
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            if not picked:
                raise Invalid("Tick at least one table.")
            target = table_set or _new_set(request, form, files.name_after(picked))
            members.add_tables(target.pk, picked, actor=request.user)
            return redirect(target)
    offered = Table.objects.offered_to(request.user).select_related("tablestatus", "owner")
    context = {
        "table_set": table_set,
        "form": form,
        "offered": offered.exclude(sets=table_set) if table_set else offered,
        "picked": set(picked),
    }
    return render(request, "sets/existing.html", context)


def _set_and_form(request: Request, set_id: int | None) -> tuple[TableSet | None, forms.Form]:
    request.user.require(Role.ANALYST, to="add tables to a set")
    sent = request.POST if request.method == "POST" else None
    return (None, SetNameForm(sent)) if set_id is None else (set_or_404(set_id), forms.Form(sent))


def _new_set(request: Request, form: forms.Form, default_name: str) -> TableSet:
    return members.make_set(form.cleaned_data["name"] or default_name, actor=request.user)
