"""Sends people to sign in, and brings them back to their page with nothing lost."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from apps.core import unsent_forms
from apps.core.middleware import is_api_request
from apps.core.redirects import safe_referrer


class SignInRequired(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        if is_api_request(request):
            return None  # it checks tokens and cookies itself, and answers 401
        if refusal := super().process_view(request, *view):
            return _turn_back(request) if request.method == "POST" or "HX-Request" in request.headers else refusal
        unsent_forms.restore(request)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code == 200 and not is_api_request(request):
            unsent_forms.remember_person(request, response)
        return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the CSRF secret, so this is also where a form from an older tab of ours ends up."""
    is_ours = safe_referrer(request) and "csrfmiddlewaretoken" in request.POST
    if not is_ours or unsent_forms.is_browser_shared(request):
        message = "The page was open before you last signed in or out. Go back, reload it and try again."
        return render(request, "refused.html", {"reason": message}, status=403)
    if request.resolver_match and not getattr(request.resolver_match.func, "login_required", True):
        messages.warning(request, "That page was open before you last signed in or out. Try again.")
        return redirect(safe_referrer(request))
    return _turn_back(request)


def _turn_back(request: HttpRequest) -> HttpResponse:
    """Leads back to the page that sent the request, by way of signing in if need be."""
    page = safe_referrer(request) or "/"
    if any(handler.file_name for handler in request.upload_handlers):
        messages.warning(request, "Your sign-in had ended, so the file was not saved. Choose it again.")
    elif request.method == "POST" and (form := unsent_forms.keep(request)):
        page = _with_parameter(page, unsent_forms.PARAMETER, form.id)
        if not request.user.is_authenticated:
            messages.warning(request, "Your sign-in has ended, so that was not saved yet. Sign in to send it again.")
    reply = redirect(page) if request.user.is_authenticated else redirect_to_login(page)
    return HttpResponseClientRedirect(reply.url) if "HX-Request" in request.headers else reply  # not into a fragment


def _with_parameter(address: str, name: str, value: str) -> str:
    parts = urlsplit(address)
    query = QueryDict(parts.query, mutable=True)
    query[name] = value
    return parts._replace(query=query.urlencode()).geturl()
