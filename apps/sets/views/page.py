from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from apps.accounts.http import Request
from apps.sets.models import TableSet


@require_safe
def page(request: Request, set_id: int) -> HttpResponse:
    table_set = get_object_or_404(TableSet, pk=set_id)
    return render(request, "sets/page.html", {"table_set": table_set, "is_ready": bool(table_set.searched_runs)})
