import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import ApiToken, Role, User
from apps.audit import services as audit
from apps.core.validation import save_valid
from seshat_engine.fingerprints import sha256

DEFAULT_DAYS = 90


@transaction.atomic
def create_token(owner: User, *, name: str, days: int = DEFAULT_DAYS, actor: User | None) -> str:
    """Returns the token, which cannot be shown again."""
    secret = f"seshat_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=days)
    save_valid(ApiToken(owner=owner, name=name, secret_hash=sha256(secret), expires_at=expires_at))
    audit.record("token.created", actor=actor, subject=owner, name=name, days=days)
    return secret


@transaction.atomic
def revoke_token(token: ApiToken, *, actor: User) -> None:
    if token.owner != actor:
        actor.require(Role.ADMIN, to="revoke someone else's token")
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record("token.revoked", actor=actor, subject=token.owner, name=token.name)


def user_for_token(secret: str) -> User | None:
    token = ApiToken.objects.select_related("owner").filter(secret_hash=sha256(secret), owner__is_active=True).first()
    if token is None or not token.is_usable:
        return None
    token.owner.via_token = True
    return token.owner
