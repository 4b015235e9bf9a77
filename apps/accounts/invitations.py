import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Invitation, Role, User
from apps.accounts.services import add_person, checked_roles, require_unused_address
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.validation import save_valid
from seshat_engine.fingerprints import sha256

_LIFETIME = timedelta(days=7)


@transaction.atomic
def invite(*, full_name: str, email: str, roles: Sequence[str], actor: User) -> str:
    """Returns the link, which cannot be shown again."""
    actor.require(Role.ADMIN, to="invite people")
    require_unused_address(email)
    link = _issue(Invitation(full_name=full_name, email=email, roles=checked_roles(roles), invited_by=actor))
    audit.record("person.invited", actor=actor, subject=actor, name=full_name, roles=list(roles))
    return link


@transaction.atomic
def invite_first_admin() -> str | None:
    """Returns a link that creates the first admin, or None if there is one. Earlier links stop working."""
    Invitation.objects.filter(invited_by=None).delete()
    if User.objects.holding(Role.ADMIN).exists():
        return None
    return _issue(Invitation(roles=[Role.ANALYST, Role.ADMIN]))


@transaction.atomic
def cancel(invitation_id: int, *, actor: User) -> None:
    actor.require(Role.ADMIN, to="cancel an invitation")
    if invitation := Invitation.objects.filter(pk=invitation_id).first():
        invitation.delete()
        audit.record("person.invitation_cancelled", actor=actor, subject=actor, name=invitation.full_name)


def unexpired() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find(secret_hash: str) -> Invitation:
    invitation = unexpired().filter(secret_hash=secret_hash).first()
    if invitation is None or not _is_still_valid(invitation):
        raise Conflict("This link has been used, was cancelled or has expired. Ask an admin for a new one.")
    return invitation


@transaction.atomic
def accept(secret_hash: str, *, username: str, full_name: str, password: str | None, email: str = "") -> User:
    unexpired().select_for_update().filter(secret_hash=secret_hash).first()  # a second click waits, then finds none
    invitation = find(secret_hash)
    invitation.delete()
    if not invitation.email:
        require_unused_address(email)
    return add_person(
        username,
        full_name=invitation.full_name or full_name,  # the admin vouches for the name that will stand on signatures
        roles=invitation.roles,
        password=password,
        email=invitation.email or email,
        by=invitation.invited_by,
    )


def _is_still_valid(invitation: Invitation) -> bool:
    if invitation.invited_by:
        return invitation.invited_by.holds(Role.ADMIN)
    return not User.objects.holding(Role.ADMIN).exists()


def _issue(invitation: Invitation) -> str:
    secret = secrets.token_urlsafe(32)
    invitation.secret_hash, invitation.expires_at = sha256(secret), timezone.now() + _LIFETIME
    save_valid(invitation)
    return settings.SITE_URL + reverse("accounts:join", args=[secret])
