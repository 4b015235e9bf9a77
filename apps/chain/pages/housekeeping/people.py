"""Who may open a table."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.chain.pages.sources.forms import PeopleForm
from apps.chain.services import named_people
from apps.core.forms import refusals_on
from apps.sources.models import Table


@require_safe
def limited_tables(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN, to="see which tables are limited")
    tables = Table.with_removed.exclude(people=None).select_related("owner").prefetch_related("people")
    return render(request, "chain/housekeeping/limited.html", {"tables": tables})


def edit(request: Request, limited_id: str) -> HttpResponse:
    table, person = get_object_or_404(Table.with_removed, pk=limited_id), request.user
    named_people.check_may_limit(table, person)
    form = PeopleForm(request.POST if request.method == "POST" else None, initial={"people": table.people.all()})
    if form.is_valid():
        with refusals_on(form):
            people = form.cleaned_data["people"]
            named_people.limit_table(table.pk, people, actor=person)
            named = f"is open only to {', '.join(map(str, people))}" if people else "has no limit of its own"
            messages.success(request, f"{table} {named}.")
            return (
                redirect("housekeeping:table", table.pk)
                if _is_open(table, request)
                else redirect("housekeeping:limited")
            )
    context = {"table": table, "form": form, "is_open": _is_open(table, request)}
    return render(request, "chain/housekeeping/people.html", context)


def _is_open(table: Table, request: Request) -> bool:
    return Table.objects.open_to(request.user).filter(pk=table.pk).exists()
