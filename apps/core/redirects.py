"""Safe redirect targets. Each function returns "" for an address outside this site."""

from urllib.parse import urlsplit

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def safe_referrer(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
        return ""
    return local_path(urlsplit(referrer)._replace(scheme="", netloc="").geturl())


def local_path(wanted: str) -> str:
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else ""
