"""Keeps a form that was sent after its sign-in ended, and offers it to the same person on the same page.

It is offered and not simply sent, since the page may have changed meanwhile. It stays sealed throughout, since it may
hold a password.
"""

import secrets
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, QueryDict

from apps.core import vault

PARAMETER = "unsent"  # in the page's address, and in the form that sends it again
_SHARED = "+"


class UnsentForm(NamedTuple):
    id: str
    address: str
    sealed: str


def remember_person(request: HttpRequest, response: HttpResponseBase) -> None:
    """Notes in a cookie who last used this browser, since a session that has ended cannot say."""
    last = _last_person_id(request)
    if request.user.is_authenticated and last != str(request.user.pk):
        value, is_secure = f"{request.user.pk}{_SHARED if last else ''}", settings.SESSION_COOKIE_SECURE
        response.set_signed_cookie(_cookie_name(), value, secure=is_secure, httponly=True, samesite="Lax")


def is_browser_shared(request: HttpRequest) -> bool:
    """If so, a page from an earlier sign-in may be someone else's."""
    return _cookie(request).endswith(_SHARED)


def keep(request: HttpRequest) -> UnsentForm | None:
    """Keeps nothing for a browser in which nobody has signed in."""
    if not (person_id := _last_person_id(request)):
        return None
    form = UnsentForm(
        secrets.token_hex(4), request.get_full_path(), vault.seal_for(person_id, _fields(request).urlencode())
    )
    request.session[_session_key(form.id)] = form
    return form


def offered(request: HttpRequest) -> UnsentForm | None:
    """The form that the page's address names, if it is this person's and has not been sent since."""
    kept = request.session.get(_session_key(request.GET.get(PARAMETER, "")))
    form = UnsentForm(*kept) if kept else None
    return form if form and vault.unseal_for(str(request.user.pk), form.sealed) is not None else None


def restore(request: HttpRequest) -> None:
    """Lets the view see a form that is sent again as it was first sent."""
    if PARAMETER in request.POST:
        request.session.pop(_session_key(request.POST[PARAMETER]), None)
        request.POST = _fields(request)  # type: ignore[assignment]  # the stubs give POST a private subclass


def _fields(request: HttpRequest) -> QueryDict:
    if PARAMETER not in request.POST:
        return request.POST
    return QueryDict(vault.unseal_for(_last_person_id(request), request.POST.get("sealed", "")))


def _session_key(form_id: str) -> str:
    return f"{PARAMETER} {form_id}"


def _last_person_id(request: HttpRequest) -> str:
    return _cookie(request).removesuffix(_SHARED)


def _cookie(request: HttpRequest) -> str:
    return request.get_signed_cookie(_cookie_name(), default="") or ""


def _cookie_name() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_person"
