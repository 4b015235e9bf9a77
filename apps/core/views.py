import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def server_error(request: HttpRequest) -> HttpResponse:
    """The 500 handler. A database outage gets a 503 instead, which tells the caller to try again."""
    is_outage = isinstance(sys.exception(), OperationalError | InterfaceError)
    status, headers = (503, {"Retry-After": "5"}) if is_outage else (500, {})
    if request.path.startswith("/api/"):
        detail = "The database does not answer. Try again shortly." if is_outage else "A fault. The log has the rest."
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    # Rendered without the request, whose user and session would need the database.
    return HttpResponse(render_to_string("500.html", {"is_outage": is_outage}), status=status, headers=headers)
