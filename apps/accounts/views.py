from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts import invitations, services, tokens
from apps.accounts.forms import AccessForm, InviteForm, JoinForm, TokenForm
from apps.accounts.http import Request
from apps.accounts.models import ApiToken, Role, User
from apps.core.forms import refusals_on


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    form = JoinForm(request.POST or None, initial={"full_name": invitation.full_name})
    form.fields["full_name"].disabled = bool(invitation.full_name)
    if form.is_valid():
        with refusals_on(form):
            login(request, invitations.accept(secret, **form.cleaned_data))
            return redirect("home")
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


def people(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage people")
    form, link = InviteForm(request.POST or None), None
    if form.is_valid():
        with refusals_on(form):
            link = invitations.invite(**form.cleaned_data, actor=request.user)
            form = InviteForm()
    context = {"form": form, "link": link, "people": User.objects.all(), "invitations": invitations.waiting()}
    return render(request, "accounts/people.html", context)


def person(request: Request, person_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage people")
    found = get_object_or_404(User, pk=person_id)
    form = AccessForm(request.POST or None, initial={"roles": found.roles, "is_active": found.is_active})
    if form.is_valid():
        with refusals_on(form):
            services.change_access(found.pk, **form.cleaned_data, actor=request.user)
            messages.success(request, f"Saved what {found} may do.")
            return redirect("home" if found == request.user else "accounts:people")
    return render(request, "accounts/person.html", {"form": form, "person": found})


@require_POST
def cancel_invitation(request: Request, invitation_id: int) -> HttpResponse:
    invitations.cancel(invitation_id, actor=request.user)
    return redirect("accounts:people")


def account(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        secret = tokens.create_token(request.user, **form.cleaned_data, actor=request.user)
        form = TokenForm()
    return render(request, "accounts/account.html", {"form": form, "secret": secret, "person": request.user})


def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("accounts:account")
    return render(request, "accounts/password.html", {"form": form})


@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    tokens.revoke_token(token, actor=request.user)
    return redirect("accounts:account") if token.owner == request.user else redirect("accounts:person", token.owner_id)
