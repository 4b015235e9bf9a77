from django.http import HttpResponse
from django.utils.http import content_disposition_header


def download_headers(name: str) -> dict[str, str]:
    """The header that makes a response a download."""
    return {"Content-Disposition": str(content_disposition_header(True, name))}


def attachment(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    charset = "; charset=utf-8" if isinstance(content, str) else ""
    return HttpResponse(content, content_type=content_type + charset, headers=download_headers(name))
