"""Records incidents, append-only. No approval need be in force, since a revocation may be the cause."""

from django.utils import timezone

from apps.accounts.models import User
from apps.changes.people import STEWARDS, WORKERS, is_named, name_of
from apps.changes.register import Register, team_defaults
from apps.changes.services.answering import Typed, require_accounts, validated
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.reviews.rounds import Rounds
from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.handoff import Incident, IncidentEntry

_TOPIC = "incidents"


def incidents_in(register: Register) -> list[Incident]:
    return [Incident.model_validate(one.content) for one in register.current(_TOPIC)]


def approved_revisions(register: Register) -> list[int]:
    """The latest first, without those whose approval was revoked."""
    rounds = Rounds(register.table).all if register.table else []
    return [one.submission.revision.number for one in rounds if one.status == "approved"]


def may_record(register: Register, person: User) -> bool:
    return person.holds(*WORKERS) or _commands(register, person)


def open_incident(register: Register, typed: Typed, *, actor: User) -> None:
    require_recorder(register, actor)
    incident = validated(Incident, {**typed, "entries": []})
    if register.content(_TOPIC, incident.title):
        raise Conflict("An incident has this title already. Add to it, or choose another title.")
    require_accounts(register.table, incident, ["operator"], {})
    if incident.last_good_revision and incident.last_good_revision not in approved_revisions(register):
        raise Invalid(f"Revision {incident.last_good_revision} has no approval, so it cannot be known to be good.")
    register.keep(_TOPIC, incident.title, incident, actor=actor)


def add_entry(register: Register, title: str, typed: Typed, *, actor: User) -> None:
    require_recorder(register, actor)
    if (stored := register.content(_TOPIC, title)) is None:
        raise Conflict("There is no such incident. Reload the page.")
    entry = validated(IncidentEntry, {**typed, "by": name_of(actor), "at": timezone.now()})
    if entry.kind == "closed" and not (actor.holds(*STEWARDS) or _commands(register, actor)):
        raise Invalid("The incident commander, governance or a data owner closes an incident.")
    register.keep(_TOPIC, title, Incident.model_validate(stored).with_entry(entry), actor=actor)


def _commands(register: Register, person: User) -> bool:
    people = NamedPeople.model_validate(register.content("people") or {}).over(team_defaults().people)
    return is_named(person, people.incident_commander)


def require_recorder(register: Register, actor: User) -> None:
    if not may_record(register, actor):
        raise Forbidden("This is for the incident commander, or an analyst, governance or a data owner.")
