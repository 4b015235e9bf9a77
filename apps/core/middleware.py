from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from apps.core.errors import Forbidden, Refused
from apps.core.redirects import came_from
from apps.engine.errors import InputError

_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def private_pages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "no-store")  # pages show rows, and Back must not show old ones
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None  # it checks tokens and cookies itself, and answers 401
        refusal = super().process_view(request, *view)
        if refusal and "HX-Request" in request.headers:
            return HttpResponseClientRedirect(resolve_url("accounts:login"))  # not the sign-in form inside a fragment
        return refusal


class ShowRefusals(MiddlewareMixin):
    """Shows a refusal that a view let through. A view with a form catches its own, so that nothing typed is lost."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused | InputError):
            return None
        if request.method == "POST" and "HX-Request" in request.headers:
            messages.error(request, str(error))
            return HttpResponseClientRefresh()
        if request.method == "POST" and not isinstance(error, Forbidden) and (back := came_from(request)):
            messages.error(request, str(error))
            return redirect(back)
        return render(request, "refused.html", {"reason": error}, status=getattr(error, "status", 422))
