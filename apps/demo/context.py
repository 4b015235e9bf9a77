from django.http import HttpRequest

from apps.accounts.models import User


def colleagues(request: HttpRequest) -> dict[str, object]:
    return {"colleagues": User.objects.filter(is_active=True)}
