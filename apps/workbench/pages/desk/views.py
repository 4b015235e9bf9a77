from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.http import Request
from apps.workbench.lookup import state_of


def home(request: Request, **_: str) -> HttpResponse:
    return render(request, "base.html")


def table(request: Request, table_id: str) -> HttpResponse:
    return render(request, "workbench/table_base.html", {"state": state_of(table_id)})
