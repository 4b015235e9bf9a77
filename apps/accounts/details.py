"""Changing a person's full name and e-mail address. The user name never changes: the audit log knows them by it."""

import re
import unicodedata

from django.db import transaction
from django.utils import timezone

from apps.accounts import invitations
from apps.accounts.models import Role, User
from apps.accounts.services import access_changed, locked_person, require_unused_address
from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.core.validation import save_valid

_APP_NAMES = ("Seshat Web", "a schedule")  # these stand where no person acted
_REVERSES_TEXT = re.compile("[\u202a-\u202e\u2066-\u2069]")
_ALIKE_ALPHABETS = {"LATIN", "GREEK", "CYRILLIC"}


@transaction.atomic
def change_details(person_id: int, *, full_name: str | None, email: str | None, actor: User | None) -> User:
    """None leaves a detail as it is. The actor is None on the command line."""
    if actor and actor.pk != person_id:
        actor.require(Role.ADMIN, to="change someone else's name or address")
    person = locked_person(person_id)
    old_name, old_email = person.full_name, person.email
    if full_name is not None and full_name.strip() != old_name:
        _rename(person, " ".join(full_name.split()))
    if email is not None and email != old_email:
        require_unused_address(email, person)
        # A password link is signed with the address, so those that were sent end by themselves.
        person.email, person.reset_asked_at = email, None
    save_valid(person)
    if person.full_name != old_name:
        audit.record("person.renamed", actor=actor, subject=person, old=old_name, new=person.full_name)
        access_changed.send(User)
    if person.email != old_email:
        # Without the addresses, since everyone reads the log and nothing can be removed from it.
        audit.record(f"person.email_{'changed' if person.email else 'removed'}", actor=actor, subject=person)
    return person


def _rename(person: User, name: str) -> None:
    if not _letters(name) or _REVERSES_TEXT.search(name):
        raise Invalid("A name needs letters, and no character that changes their direction. Type it again.")
    if any(len(_alphabets(word) & _ALIKE_ALPHABETS) > 1 for word in name.split()):
        raise Invalid("A word of this name mixes alphabets that look alike. Type each word in one alphabet.")
    # Two people can be invited under one name, and each may keep it or return to it.
    if _letters(name) not in map(_letters, person.all_names) and _letters(name) in map(_letters, _names_in_use()):
        raise Invalid(
            "Someone else has or had this name, so their signatures could be mistaken for each other. "
            "Add an initial or a middle name."
        )
    person.former_names.append({"name": person.full_name, "until": timezone.now().isoformat()})
    person.full_name = name


def _names_in_use() -> list[str]:
    invited = invitations.unexpired().values_list("full_name", flat=True)
    return [*_APP_NAMES, *invited, *(name for person in User.objects.all() for name in person.all_names)]


def _letters(name: str) -> str:
    """Without what a reader overlooks: case, accents, spacing, punctuation and invisible characters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _alphabets(word: str) -> set[str]:
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in _letters(word)}
