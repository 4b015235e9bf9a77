"""Sign-in through an OpenID Connect provider, whose groups decide a person's roles."""

import re
from collections.abc import Mapping
from typing import Any

from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.accounts.models import Role, User
from apps.accounts.services import add_person, revoke_credentials, set_access
from apps.core.errors import Forbidden


def provider() -> Any:
    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": settings.OIDC_SCOPES, "code_challenge_method": "S256", "default_timeout": 10},
    )


def person_for_claims(claims: Mapping[str, Any]) -> User:
    """Finds or creates the user by the provider's id alone: someone else could claim a name or an address."""
    subject, roles = f"{claims['iss']} {claims['sub']}", _roles(claims)
    with transaction.atomic():
        person = User.objects.select_for_update(no_key=True).filter(sso_subject=subject).first()
        if person:
            set_access(person, roles=roles, is_active=person.is_active, actor=None)
            if not roles:
                revoke_credentials(person)
        elif roles:
            person = _add(claims, subject, roles)
    if person is None or not roles:
        raise Forbidden("None of your groups has a role in Seshat Web. Ask whoever manages your sign-in.")
    if not person.is_active:
        raise Forbidden("Your account here has been deactivated. Ask an admin.")
    return person


def _roles(claims: Mapping[str, Any]) -> list[str]:
    groups = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    held = {groups} if isinstance(groups, str) else set(map(str, groups))
    return [role for role in Role.values if held & set(settings.OIDC_GROUPS[role])]


def _email(claims: Mapping[str, Any]) -> str:
    """Returns "" for an invalid address such as `noor@corp`, so the user gets no notices but can still sign in."""
    try:
        return str(User._meta.get_field("email").clean(str(claims.get("email") or ""), None))
    except ValidationError:
        return ""


def _add(claims: Mapping[str, Any], subject: str, roles: list[str]) -> User:
    wanted = str(claims.get("preferred_username") or claims.get("email") or claims["sub"]).lower()
    wanted = re.sub(r"^[^a-z0-9]+|[^a-z0-9._@-]", "", wanted)[:54] or "person"
    taken = set(User.objects.filter(username__startswith=wanted).values_list("username", flat=True))
    username = next(one for one in (wanted, *(f"{wanted}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)
    full_name = " ".join(re.sub(r"[()\x00-\x1f]", " ", str(claims.get("name") or "")).split())[:120] or username
    person = add_person(username, full_name=full_name, roles=roles, password=None, email=_email(claims))
    person.sso_subject = subject
    person.save(update_fields=["sso_subject"])
    return person
