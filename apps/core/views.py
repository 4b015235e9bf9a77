"""Replies to requests that no view could answer. They are made without the request's user, who needs the database."""

import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from apps.core import disk
from apps.core.errors import Invalid

_RETRY_SOON = {"Retry-After": "5"}


def server_error(request: HttpRequest) -> HttpResponse:
    """The 500 handler. An outage gets a 503 instead, which tells the caller to try again."""
    if disk.is_full(settings.HOME_FOLDER):
        return disk_full(request)
    is_outage = isinstance(sys.exception(), OperationalError | InterfaceError)
    status, headers = (503, _RETRY_SOON) if is_outage else (500, {})
    if request.path.startswith("/api/"):
        detail = "The database does not answer. Try again shortly." if is_outage else "A fault. The log has the rest."
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    return HttpResponse(render_to_string("500.html", {"is_outage": is_outage}), status=status, headers=headers)


def disk_full(request: HttpRequest) -> HttpResponse:
    reason = (
        "The server's disk is full. What you saved before this is safe. "
        "Tell whoever runs Seshat Web: it comes back by itself once there is room."
    )
    return _reply(request, "Seshat Web is waiting for disk space", reason, 503, _RETRY_SOON)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The 400 handler. A request that is over one of Django's limits gets 422, as other bad input does."""
    status = Invalid.status
    match exception:
        case TooManyFilesSent():
            reason = (
                f"Send {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files at most. Send the rest afterwards, or zip them."
            )
        case TooManyFieldsSent():
            reason = f"Send {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields at most. Change fewer things at once."
        case RequestDataTooBig():
            reason = f"Send {settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20} MiB of text at most. Shorten the longest."
        case DisallowedHost():
            status, reason = 400, "Seshat Web does not know this address. Whoever runs it must set SESHAT_WEB_URL."
        case _:
            status, reason = 400, "The request is malformed or was cut short. Send it again."
    return _reply(request, "That was not accepted", f"Nothing was saved. {reason}", status, {})


def _reply(request: HttpRequest, title: str, reason: str, status: int, headers: dict[str, str]) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status, headers=headers)
    if "HX-Request" in request.headers:  # base.js shows it over the page, which keeps what was typed
        return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=status, headers=headers)
    context = {"title": title, "reason": reason, "was_form": request.method == "POST"}
    return HttpResponse(render_to_string("unanswered.html", context), status=status, headers=headers)
