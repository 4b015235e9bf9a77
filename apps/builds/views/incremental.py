from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds.forms import IncrementalForm
from apps.builds.services.incremental import choose_column
from apps.builds.states import incremental_state
from apps.builds.views.page import BuildPage
from apps.core.forms import refusals_on
from seshat_engine.exports.draft_files import incremental_path
from seshat_engine.sql.incremental.choice import refusals


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: Request, table_id: str) -> HttpResponse:
    is_choice = request.method == "POST"
    if is_choice:
        request.user.require(Role.ANALYST, to="choose an incremental build")
    page = BuildPage(request, table_id, "rehearsal", "test_run")
    build = page.build
    form = IncrementalForm(build, request.POST if is_choice else None)
    if form.is_valid():
        with refusals_on(form):
            choose_column(table_id, column := form.cleaned_data["column"], actor=request.user)
            said = f"The incremental build goes by {column}." if column else "Only the full build is drafted."
            messages.success(request, said)
            return redirect("builds:incremental", table_id)
    return page.show(
        "incremental",
        form=form,
        stage=incremental_state(build),
        reasons=refusals(build.blueprint),
        path=incremental_path(table_id),
    )
