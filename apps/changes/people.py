"""How the desk names people. Two may share a full name, so a name carries the user name too."""

from collections.abc import Collection
from datetime import datetime

from apps.accounts.models import Role, User
from apps.core.errors import Forbidden
from apps.sources.models import Table

EDITOR_ROLES = (Role.ANALYST, Role.GOVERNANCE, Role.DATA_OWNER)
STEWARD_ROLES = (Role.GOVERNANCE, Role.DATA_OWNER)


def name_of(person: User, at: datetime | None = None) -> str:
    return f"{person.name_at(at) if at else person.full_name} ({person.username})"


def is_named(person: User, name: str) -> bool:
    """Whether `name` means this person. It matches on the user name, so it survives a change of full name."""
    return person.is_active and name.endswith(f" ({person.username})")


def active_names(table: Table | None) -> list[str]:
    """The names of those who can open the table or, for the team's defaults, of everyone active."""
    return [name_of(person) for person in (table.readers if table else User.objects.filter(is_active=True))]


def require_named(actor: User, name: str, *, to: str) -> None:
    actor.require_in_person(to=to)
    if not is_named(actor, name):
        raise Forbidden(f"Only {name} can {to}." if name else f"Nobody is named to {to} yet. Name someone first.")


def why_cannot_approve(person: User, named: str, authors: Collection[User], what: str) -> str:
    """Nobody approves what they wrote. If the person named did, another who works at the desk does in their place."""
    if person in authors:
        return f"You wrote this {what}, so another person has to approve it."
    if any(is_named(author, named) for author in authors):
        refusal = f"{named} wrote this {what}, so an analyst, governance or a data owner approves it instead."
        return "" if person.holds(*EDITOR_ROLES) else refusal
    if not named:
        return f"Nobody is named to approve this {what} yet. Name someone first."
    return "" if is_named(person, named) else f"Only {named} can approve this {what}."
