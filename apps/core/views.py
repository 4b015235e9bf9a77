from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The page was open before you last signed in or out. Go back, reload it and try again."
    return render(request, "refused.html", {"reason": message}, status=403)
