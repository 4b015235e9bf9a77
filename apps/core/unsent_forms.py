"""Keeps a form that was sent after its sign-in ended, and offers it to the same person once they are back.

It is offered and not simply sent, since the page may have changed meanwhile. It stays sealed throughout, since it may
hold a password.
"""

from contextlib import suppress
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from apps.core import vault

_NAME = "unsent_form"  # in the session, and in the form that sends it again


class UnsentForm(NamedTuple):
    person_id: str
    address: str
    sealed: str
    could_hold_files: bool


def remember_person(request: HttpRequest, response: HttpResponseBase) -> None:
    """Notes in a cookie who last used this browser, since a session that has ended cannot say."""
    if request.user.is_authenticated and _last_person_id(request) != str(request.user.pk):
        is_secure = settings.SESSION_COOKIE_SECURE
        response.set_signed_cookie(
            _cookie_name(), str(request.user.pk), secure=is_secure, httponly=True, samesite="Lax"
        )


def keep(request: HttpRequest) -> bool:
    """Returns False for a browser in which nobody has signed in."""
    if (person_id := _last_person_id(request)) is None:
        return False
    sealed = urlsafe_base64_encode(vault.seal(_fields(request).urlencode().encode(), _key(person_id)))
    could_hold_files = request.content_type == "multipart/form-data"
    request.session[_NAME] = UnsentForm(person_id, request.get_full_path(), sealed, could_hold_files)
    return True


def take(request: HttpRequest) -> UnsentForm | None:
    """The kept form, once, if it is this person's."""
    if _NAME not in request.session:
        return None
    form = UnsentForm(*request.session.pop(_NAME))
    return form if form.person_id == str(request.user.pk) else None


def restore(request: HttpRequest) -> None:
    """Lets the view see a form that is sent again as it was first sent."""
    request.POST = _fields(request)  # type: ignore[assignment]  # the stubs give POST a private subclass


def _fields(request: HttpRequest) -> QueryDict:
    if _NAME in request.POST:
        with suppress(InvalidTag, ValueError):  # sealed for someone else
            key = _key(_last_person_id(request) or "")
            return QueryDict(vault.unseal(urlsafe_base64_decode(request.POST[_NAME]), key))
    return request.POST


def _key(person_id: str) -> bytes:
    return vault.derived_key(_NAME, person_id)


def _last_person_id(request: HttpRequest) -> str | None:
    return request.get_signed_cookie(_cookie_name(), default=None)


def _cookie_name() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_person"
