from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.builds.forms import RowForm, TestRemovalForm, TransformTestForm
from apps.builds.models import CaseVersion
from apps.builds.services import transform_tests
from apps.builds.views.page import BuildPage, redirect_back
from apps.core.column_window import ColumnWindow
from apps.core.errors import Invalid
from apps.core.forms import refusals_on
from apps.workflow.signed_rows import signed_rows
from apps.workflow.state import table_or_404
from seshat_engine.dryrun.rows import ColumnPair, column_pairs, sample_rows

_PROPOSALS_AT_A_TIME = 100


@require_safe
def index(request: Request, table_id: str) -> HttpResponse:
    page = BuildPage(request, table_id, "test_run", "test_proposals")
    removed = [version for version in page.build.latest_versions if version.is_removal or version.snapshot.is_destroyed]
    proposals = Paginator(page.build.proposals or [], _PROPOSALS_AT_A_TIME).get_page(request.GET.get("page"))
    return page.show("tests", removed=removed, proposals=proposals)


@require_POST
def run(request: Request, table_id: str) -> HttpResponse:
    transform_tests.run_tests(table_or_404(table_id).pk, actor=request.user)
    return redirect_back(request, "builds:tests", table_id)


@require_POST
def propose(request: Request, table_id: str) -> HttpResponse:
    transform_tests.propose_tests(table_or_404(table_id).pk, actor=request.user)
    return redirect("builds:tests", table_id)


@require_POST
def confirm(request: Request, table_id: str) -> HttpResponse:
    transform_tests.confirm_tests(table_or_404(table_id).pk, request.POST.getlist("proposal"), actor=request.user)
    return redirect("builds:tests", table_id)


@require_safe
def rows(request: Request, table_id: str) -> HttpResponse:
    page = BuildPage(request, table_id)
    build = page.build
    blueprint = build.blueprint
    pairs = [pair for pair in column_pairs(blueprint.plan, blueprint.mapped) if pair.silver]
    window = ColumnWindow(pairs, request.GET)
    only = [ColumnPair(None, pair.silver) for pair in window.columns]
    found = sample_rows(signed_rows(build.submission), blueprint.source_map, masked=build.masked, pending=(), only=only)
    return page.show("rows", found=found, window=window)


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: Request, table_id: str) -> HttpResponse:
    request.user.require(Role.ANALYST, to="write a transform test")
    page, asked = BuildPage(request, table_id), RowForm(request.GET)
    if not asked.is_valid():
        raise Invalid("A row's number is a whole number, from 1.")
    row = asked.cleaned_data["row"]
    is_posted = request.method == "POST"
    start = transform_tests.from_row(page.build, row) if row and not is_posted else None
    form = TransformTestForm.of(page.build, start, request.POST if is_posted else None, request.GET)
    if form.is_valid():
        with refusals_on(form):
            number = transform_tests.add_test(table_id, form.test(), row=row, actor=request.user)
            return redirect("builds:test", table_id, number)
    return page.show("test", form=form, row=row)


@require_http_methods(["GET", "HEAD", "POST"])
def detail(request: Request, table_id: str, number: int) -> HttpResponse:
    is_posted = request.method == "POST"
    if is_posted:
        request.user.require(Role.ANALYST, to="change a transform test")
    # A job that ends reloads the page, which would lose a grid that has not been saved.
    page = BuildPage(request, table_id) if is_posted else BuildPage(request, table_id, "test_run")
    saved = page.build.test_numbered(number)
    if saved is None:
        raise Http404
    form = TransformTestForm.of(
        page.build, saved.test, request.POST if is_posted else None, request.GET, saved.version.pk
    )
    if form.is_valid():
        with refusals_on(form):
            seen = form.cleaned_data["seen_version"]
            transform_tests.change_test(table_id, number, form.test(), seen_version=seen, actor=request.user)
            return redirect("builds:test", table_id, number)
    history = CaseVersion.objects.filter(table=table_id, number=number).select_related("author").defer("sealed")
    removal = TestRemovalForm(initial={"seen_version": saved.version.pk}, prefix="removal")
    return page.show("test", form=form, saved=saved, history=history.reverse(), removal=removal)


@require_POST
def remove(request: Request, table_id: str, number: int) -> HttpResponse:
    request.user.require(Role.ANALYST, to="remove a transform test")
    form = TestRemovalForm(request.POST, prefix="removal")
    if not form.is_valid():
        raise Invalid("Say why the test goes. The reason stays on record.")
    transform_tests.remove_test(table_or_404(table_id).pk, number, **form.cleaned_data, actor=request.user)
    messages.success(request, f"T{number} is removed, and that is on record.")
    return redirect("builds:tests", table_id)
