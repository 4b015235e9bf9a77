from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.downloads import attachment
from apps.core.forms import refusals_on
from apps.exports.forms import NewRepositoryForm, RepositoryForm
from apps.exports.models import Export, Repository
from apps.exports.services import repositories
from apps.exports.services.files import signing_key
from apps.reviews.models import Policy
from apps.sources.models import Table
from seshat_engine.exports.attestation import public_key_pem


@require_safe
def overview(request: Request) -> HttpResponse:
    shown = Export.objects.exclude(table__in=Table.objects.closed_to(request.user))
    latest = shown.order_by("repository_id", "-id").distinct("repository_id").defer("written")
    by_repository = {export.repository_id: export for export in latest}
    context = {
        "repositories": [(one, by_repository.get(one.pk)) for one in repositories.all_repositories()],
        "is_admin": request.user.holds(Role.ADMIN),
        "policy": Policy.current(),
        "public_key": public_key_pem(signing_key()),
    }
    return render(request, "exports/repositories.html", context)


def add(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN, to="add a repository")
    form = NewRepositoryForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            added = repositories.add_repository(**form.cleaned_data, actor=request.user)
            messages.success(request, f"Added {added}. It is first contacted when someone exports to it.")
            return redirect("exports:list")
    return render(request, "exports/repository.html", {"form": form})


def change(request: Request, repository_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN, to="change a repository")
    repository = get_object_or_404(Repository, pk=repository_id)
    initial = {name: getattr(repository, name) for name in ("url", "branch", "branch_per_export", "known_host")}
    form = RepositoryForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            repositories.change_repository(repository, **form.cleaned_data, actor=request.user)
            messages.success(request, f"Saved {repository}.")
            return redirect("exports:list")
    return render(request, "exports/repository.html", {"form": form, "repository": repository})


@require_POST
def remove(request: Request, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(Repository, pk=repository_id)
    repositories.remove_repository(repository, actor=request.user)
    messages.success(request, f"Removed {repository} and its credential.")
    return redirect("exports:list")


@require_safe
def public_key(request: Request) -> HttpResponse:
    return attachment(public_key_pem(signing_key()), "seshat-web.pub", "application/x-pem-file")
