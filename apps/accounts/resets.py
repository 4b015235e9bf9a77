"""One-time links to choose a new password."""

import logging

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from apps.accounts import throttle
from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict

log = logging.getLogger(__name__)


def make_reset_link(person: User, *, actor: User) -> str:
    """Audited, since the admin could use the link themselves. A review by this person will mention it."""
    actor.require(Role.ADMIN, to="make a password link")
    if person.sso_subject or not person.is_active:
        raise Conflict(f"{person} is deactivated or signs in through the provider, so a password would not help.")
    audit.record("person.reset_link_made", actor=actor, subject=person)
    return _link(person)


def mail_reset_links(address: str) -> None:
    """E-mails a link to each account with this address, without revealing whether there is one."""
    throttle.count_attempt(f"reset {address}")
    for person in User.objects.filter(email__iexact=address, is_active=True, sso_subject=""):
        body = f"Choose a new password for {person.username} within a day:\n{_link(person)}\n"
        try:
            send_mail("Seshat Web: choose a new password", body, None, [person.email])
        except OSError:
            log.exception("Could not send a password link to %s.", person.username)


def _link(person: User) -> str:
    who = urlsafe_base64_encode(str(person.pk).encode())
    return settings.SITE_URL + reverse("accounts:reset", args=[who, default_token_generator.make_token(person)])
