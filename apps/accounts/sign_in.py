"""The pages that people see before they are signed in."""

import logging

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as django_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy

from apps.accounts import invitations, resets, sso, throttle
from apps.accounts.forms import ForgottenPasswordForm, JoinForm, SignInForm
from apps.accounts.models import User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.forms import refusals_on
from apps.core.redirects import local_path
from apps.core.turns import standing_aside
from seshat_engine.fingerprints import sha256

log = logging.getLogger(__name__)


class SignIn(django_views.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(has_sso=bool(settings.OIDC_ISSUER), **context)


class ChoosePassword(django_views.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    post_reset_login = True
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> User | None:
        person = super().get_user(uidb64)
        return person if isinstance(person, User) and person.is_active else None

    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        response = super().form_valid(form)
        throttle.forget_attempts(form.user.username)
        audit.record("person.password_reset", actor=form.user, subject=form.user)
        return response


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(request.POST or None)
    if settings.EMAIL_HOST and form.is_valid():
        with refusals_on(form):
            resets.ask_for_links(form.cleaned_data["email"])
            messages.success(request, "If an account has that address, a link is on its way. It works once, for a day.")
            return redirect("accounts:forgotten")
    return render(request, "accounts/forgotten.html", {"form": form, "has_mail": bool(settings.EMAIL_HOST)})


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(sha256(secret))
    # A link and not a button: the content security policy stops a form from leading to another site.
    if settings.OIDC_BY_INVITATION and "sso" in request.GET:
        return _to_provider(request, invitation_hash=invitation.secret_hash)
    form = JoinForm(request.POST or None, initial={"full_name": invitation.full_name, "email": invitation.email})
    for name, given in form.initial.items():
        form.fields[name].disabled = bool(given)
    if form.is_valid():
        with refusals_on(form):
            login(request, invitations.accept(invitation.secret_hash, **form.cleaned_data))
            return redirect("home")
    context = {"form": form, "invitation": invitation, "has_sso": settings.OIDC_BY_INVITATION}
    return render(request, "accounts/join.html", context)


@login_not_required
def start_sso(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    return _to_provider(request)


@login_not_required
def finish_sso(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    person = sso.returning_person(request, invitation_hash=request.session.pop("sso_invitation", ""))
    wanted = request.session.pop("after_sso", "")
    login(request, person)
    return redirect(local_path(wanted) or "home")


def _to_provider(request: HttpRequest, invitation_hash: str = "") -> HttpResponse:
    request.session.update({"after_sso": request.GET.get("next", ""), "sso_invitation": invitation_hash})
    try:
        with standing_aside():
            response: HttpResponse = sso.provider().authorize_redirect(
                request, settings.SITE_URL + reverse("accounts:sso_done")
            )
    except sso.PROVIDER_ERRORS as error:
        log.exception("Could not reach the sign-in provider.")
        raise Conflict("The sign-in provider does not answer. Try again, or tell whoever runs Seshat Web.") from error
    return response
