"""One-time links to choose a new password."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from apps.accounts import throttle
from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.mail import Outbox

_WORTH_MAILING_FOR = timedelta(hours=1)


def make_reset_link(person: User, *, actor: User) -> str:
    """Audited, since the admin could use the link themselves. A review by this person will mention it."""
    actor.require(Role.ADMIN, to="make a password link")
    if person.sso_subject or not person.is_active:
        raise Conflict(f"{person} is deactivated or signs in through the provider, so a password would not help.")
    audit.record("person.reset_link_made", actor=actor, subject=person)
    return _link(person)


def let_back_in(person: User, *, actor: User) -> str | None:
    """For someone whose password ended with their deactivation. Returns the link, unless it is mailed to them."""
    if not (settings.EMAIL_HOST and person.email):
        return make_reset_link(person, actor=actor)
    User.objects.filter(pk=person.pk).update(reset_asked_at=timezone.now())
    return None


def ask_for_links(address: str) -> None:
    """A worker mails them, so the page neither waits for the mail server nor shows by its speed who has an account."""
    throttle.count_attempt(f"reset {address}")
    _with_passwords().filter(email__iexact=address).update(reset_asked_at=timezone.now())


def waiting_for_links() -> QuerySet[User]:
    return _with_passwords().filter(reset_asked_at__gt=timezone.now() - _WORTH_MAILING_FOR)


def mail_links(outbox: Outbox) -> None:
    for person in waiting_for_links():
        body = f"Choose a new password for {person.username} within a day:\n{_link(person)}\n"
        if outbox.send("choose a new password", body, address=person.email, username=person.username):
            User.objects.filter(pk=person.pk).update(reset_asked_at=None)


def _with_passwords() -> QuerySet[User]:
    return User.objects.filter(is_active=True, sso_subject="")


def _link(person: User) -> str:
    who = urlsafe_base64_encode(str(person.pk).encode())
    return settings.SITE_URL + reverse("accounts:reset", args=[who, default_token_generator.make_token(person)])
