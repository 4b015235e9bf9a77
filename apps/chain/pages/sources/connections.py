from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.sources.forms import ConnectionForm, PeopleForm
from apps.chain.set_members import unconfirmed_outside_sets
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.sources import connections
from apps.sources.models import Connection


def overview(request: Request) -> HttpResponse:
    is_admin = request.user.holds(Role.ADMIN)
    listed = Connection.objects.all() if is_admin else Connection.objects.open_to(request.user)
    context = {
        "connections": listed.annotate(table_count=Count("tables")).order_by("name").prefetch_related("people"),
        "waiting": unconfirmed_outside_sets(request.user),
        "is_admin": is_admin,
        "is_analyst": request.user.holds(Role.ANALYST),
    }
    return render(request, "chain/sources/list.html", context)


def edit(request: Request, connection_id: int | None = None) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage connections")
    stored = None if connection_id is None else get_object_or_404(Connection, pk=connection_id)
    # The form writes into its instance even when it is refused, so it gets one of its own.
    form = ConnectionForm(request.POST or None, instance=stored and Connection.objects.get(pk=stored.pk))
    if stored:
        form.adapt_for_editing()
    if form.is_valid():
        with refusals_on(form):
            secrets = {name: form.cleaned_data[name] for name in ("url", "password")}
            connection = connections.save_connection(form.instance, **secrets, actor=request.user)
            messages.success(request, f"{connection} answers, and is saved.")
            return redirect(connection)
    people = PeopleForm(initial={"people": stored.people.all() if stored else []})
    context = {"form": form, "people": people, "connection": stored, "is_analyst": request.user.holds(Role.ANALYST)}
    return render(request, "chain/sources/connection.html", context)


@require_POST
def limit(request: Request, connection_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN, to="say who may use a connection")
    connection, form = get_object_or_404(Connection, pk=connection_id), PeopleForm(request.POST)
    if not form.is_valid():
        raise Invalid("Choose people from the list.")
    people = form.cleaned_data["people"]
    connections.limit_to(connection, people, actor=request.user)
    named = f"only to {', '.join(map(str, people))}" if people else "to everyone"
    messages.success(request, f"{connection} and its tables are open {named}.")
    return redirect(connection)


@require_POST
def check(request: Request, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=connection_id)
    connections.recheck_connection(connection, actor=request.user)
    return redirect(connection)


@require_POST
def remove(request: Request, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=connection_id)
    connections.remove_connection(connection, actor=request.user)
    messages.success(request, f"{connection} and its password are removed.")
    return redirect("sources:list")
