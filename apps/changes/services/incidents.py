"""Records incidents, append-only. No approval need be in force, since a revocation may be the cause."""

from django.utils import timezone

from apps.accounts.models import User
from apps.changes.people import EDITOR_ROLES, STEWARD_ROLES, is_named, name_of
from apps.changes.services.answering import FormValues, require_accounts, validated
from apps.changes.statement_store import StatementStore, team_defaults
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.reviews.rounds import Rounds
from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.handoff import Incident, IncidentEntry

_TOPIC = "incidents"


def incidents_in(store: StatementStore) -> list[Incident]:
    return [Incident.model_validate(one.content) for one in store.current(_TOPIC)]


def approved_revisions(store: StatementStore) -> list[int]:
    """The latest first, without those whose approval was revoked."""
    rounds = Rounds(store.table).all if store.table else []
    return [one.submission.revision.number for one in rounds if one.status == "approved"]


def may_record(store: StatementStore, person: User) -> bool:
    return person.holds(*EDITOR_ROLES) or _is_commander(store, person)


def open_incident(store: StatementStore, typed: FormValues, *, actor: User) -> None:
    require_recorder(store, actor)
    incident = validated(Incident, {**typed, "entries": []})
    if store.content(_TOPIC, incident.title):
        raise Conflict("An incident has this title already. Add to it, or choose another title.")
    require_accounts(store.table, incident, ["operator"], {})
    if incident.last_good_revision and incident.last_good_revision not in approved_revisions(store):
        raise Invalid(f"Revision {incident.last_good_revision} has no approval, so it cannot be known to be good.")
    store.save(_TOPIC, incident.title, incident, actor=actor)


def add_entry(store: StatementStore, title: str, typed: FormValues, *, actor: User) -> None:
    require_recorder(store, actor)
    if (stored := store.content(_TOPIC, title)) is None:
        raise Conflict("There is no such incident. Reload the page.")
    entry = validated(IncidentEntry, {**typed, "by": name_of(actor), "at": timezone.now()})
    if entry.kind == "closed" and not (actor.holds(*STEWARD_ROLES) or _is_commander(store, actor)):
        raise Invalid("The incident commander, governance or a data owner closes an incident.")
    store.save(_TOPIC, title, Incident.model_validate(stored).with_entry(entry), actor=actor)


def _is_commander(store: StatementStore, person: User) -> bool:
    people = NamedPeople.model_validate(store.content("people") or {}).filled_from(team_defaults().people)
    return is_named(person, people.incident_commander)


def require_recorder(store: StatementStore, actor: User) -> None:
    if not may_record(store, actor):
        raise Forbidden("This is for the incident commander, or an analyst, governance or a data owner.")
