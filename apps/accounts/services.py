from collections.abc import Sequence

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from apps.accounts.models import Invitation, Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.core.validation import is_storable, save_valid

access_changed = Signal()  # for the inboxes, which this app cannot import


def person_named(username: str) -> User:
    person = is_storable(username) and User.objects.filter(username=username.lower(), is_active=True).first()
    if not person:
        raise Invalid(f"Nobody active has the user name {username!r}.")
    return person


def checked_roles(roles: Sequence[str]) -> list[str]:
    if not roles or set(roles) - set(Role.values):
        raise Invalid(f"Choose one or more roles from: {', '.join(Role.values)}.")
    return [role for role in Role.values if role in roles]


def require_unused_address(email: str, person: User | None = None) -> None:
    """An address gets password links, and names the owner of an imported contract."""
    holders = User.objects.filter(is_active=True, email__iexact=email) if email and is_storable(email) else ()
    if any(other != person for other in holders):
        raise Invalid("Another account has this e-mail address. Give each person their own.")


def locked_person(person_id: int) -> User:
    # All admins are locked first, so that two of them cannot remove each other, nor two people take one name, at once.
    list(User.objects.holding(Role.ADMIN).order_by("pk").select_for_update(no_key=True))
    return User.objects.select_for_update(no_key=True).get(pk=person_id)


@transaction.atomic
def add_person(
    username: str,
    *,
    full_name: str,
    roles: Sequence[str],
    password: str | None,
    email: str = "",
    by: User | None = None,
) -> User:
    """`by` is the admin who invited them, and None on the command line. Without a password they cannot sign in."""
    person = User(username=username.lower(), full_name=full_name.strip(), email=email, roles=checked_roles(roles))
    if password is not None:
        try:
            validate_password(password, person)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages)) from None
    person.set_password(password)
    save_valid(person)
    audit.record("person.added", actor=by, subject=person, roles=person.roles)
    return person


@transaction.atomic
def change_access(person_id: int, *, roles: Sequence[str], is_active: bool, actor: User) -> User:
    actor.require(Role.ADMIN, to="change what someone may do")
    person = locked_person(person_id)
    roles = person.roles if person.has_roles_from_groups else checked_roles(roles)
    if list(User.objects.holding(Role.ADMIN)) == [person] and not (is_active and Role.ADMIN in roles):
        raise Conflict("This is the only admin. Make someone else an admin first.")
    set_access(person, roles=roles, is_active=is_active, actor=actor)
    if not is_active:
        revoke_credentials(person)
    return person


def set_access(person: User, *, roles: Sequence[str], is_active: bool, actor: User | None) -> None:
    before = person.roles if person.is_active else []
    after = list(roles) if is_active else []
    person.roles, person.is_active = list(roles), is_active
    person.save(update_fields=["roles", "is_active"])
    if after != before:
        gained = [role for role in after if role not in before]
        audit.record("person.access_changed", actor=actor, subject=person, roles=after, gained=gained)
        access_changed.send(User)


def revoke_credentials(person: User) -> None:
    """Ends their tokens, sessions and invitations for good. Sessions are tied to the password, so that ends too."""
    person.set_unusable_password()
    person.save(update_fields=["password"])
    person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    Invitation.objects.filter(invited_by=person).delete()
