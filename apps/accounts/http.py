from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from apps.accounts.models import User


class Request(HttpRequest):
    """A request that has passed the sign-in check."""

    user: User
    htmx: HtmxDetails
