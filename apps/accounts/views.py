from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts import invitations, resets, services, tokens
from apps.accounts.details import change_details
from apps.accounts.forms import AccessForm, DetailsForm, InviteForm, TokenForm
from apps.accounts.http import Request
from apps.accounts.models import ApiToken, Role, User
from apps.core import vault
from apps.core.forms import refusals_on


def people(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage people")
    form = InviteForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            link = invitations.invite(**form.cleaned_data, actor=request.user)
            _show_once(request, "invitation", link)
            return redirect("accounts:people")
    context = {"form": form, "people": User.objects.all(), "invitations": invitations.unexpired()}
    return render(request, "accounts/people.html", context)


def person(request: Request, person_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage people")
    found = get_object_or_404(User, pk=person_id)
    form = AccessForm(request.POST or None, initial={"roles": found.roles, "is_active": found.is_active})
    if found.has_roles_from_groups:
        form.fields["roles"].disabled, form.fields["roles"].required = True, False
        form.fields["roles"].help_text = "Set from the provider's groups each time they sign in."
    if form.is_valid():
        with refusals_on(form):
            changed = services.change_access(found.pk, **form.cleaned_data, actor=request.user)
            if changed.is_active and not found.is_active:
                return _welcome_back(request, changed)
            messages.success(request, f"Saved what {found} may do.")
            return redirect("home" if found == request.user else "accounts:people")
    return render(request, "accounts/person.html", {"form": form, "person": found})


def _welcome_back(request: Request, person: User) -> HttpResponse:
    if person.sso_subject:
        messages.success(request, f"{person} can use single sign-on again.")
    elif link := resets.let_back_in(person, actor=request.user):
        messages.success(request, f"{person} is active again, and needs a new password.")
        _show_once(request, "reset", link)
    else:
        messages.success(request, f"{person} is active again. A link to choose a password is on its way to them.")
    return redirect("accounts:person", person.pk)


def own_details(request: Request) -> HttpResponse:
    return _details(request, request.user, back=reverse("accounts:account"))


def person_details(request: Request, person_id: int) -> HttpResponse:
    request.user.require(Role.ADMIN, to="manage people")
    return _details(request, get_object_or_404(User, pk=person_id), back=reverse("accounts:person", args=[person_id]))


def _details(request: Request, person: User, *, back: str) -> HttpResponse:
    form = DetailsForm(request.POST or None, person=person, actor=request.user)
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            change_details(person.pk, full_name=typed["full_name"], email=typed["email"], actor=request.user)
            messages.success(request, "Saved the name and the address.")
            return redirect(back)
    return render(request, "accounts/details.html", {"form": form, "person": person, "back": back})


@require_POST
def reset_link(request: Request, person_id: int) -> HttpResponse:
    found = get_object_or_404(User, pk=person_id)
    _show_once(request, "reset", resets.make_reset_link(found, actor=request.user))
    return redirect("accounts:person", found.pk)


@require_POST
def cancel_invitation(request: Request, invitation_id: int) -> HttpResponse:
    invitations.cancel(invitation_id, actor=request.user)
    return redirect("accounts:people")


def account(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        secret = tokens.create_token(request.user, **form.cleaned_data, actor=request.user)
        _show_once(request, "token", secret)
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form, "person": request.user})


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


def _show_once(request: Request, kind: str, secret: str) -> None:
    """Shows a secret on the page after the redirect, so that reloading that page makes no second one."""
    messages.success(request, vault.seal_for(str(request.user.pk), secret), extra_tags=f"secret {kind}")
