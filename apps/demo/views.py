import ipaddress

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from apps.accounts.models import User
from apps.core.errors import Forbidden


@login_not_required
@require_POST
def become(request: HttpRequest, person_id: int) -> HttpResponse:
    if not ipaddress.ip_address(request.META["REMOTE_ADDR"]).is_loopback or "X-Forwarded-For" in request.headers:
        raise Forbidden("The demo needs no password, so it answers on its own machine only.")
    login(request, get_object_or_404(User, pk=person_id, is_active=True))
    here = request.POST.get("next", "")
    stays = url_has_allowed_host_and_scheme(here, None) and here.startswith("/tables/")
    return redirect(here if stays else reverse("home"))
