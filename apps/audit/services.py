from collections.abc import Iterator
from typing import Protocol

from django.db import connection, transaction

from apps.audit.models import Event
from apps.engine.fingerprints import canonical_json

_CHAIN_LOCK = 0x5E5A7


class Actor(Protocol):
    via_token: bool

    def get_username(self) -> str: ...


class Subject(Protocol):
    @property
    def audit_name(self) -> str: ...


@transaction.atomic
def record(action: str, *, actor: Actor | None, subject: Subject, **details: str | int | list[str] | None) -> Event:
    """Details are names and counts, never a value from a row. Take any row lock before calling this."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CHAIN_LOCK])
    event = Event(
        action=action,
        actor=actor.get_username() if actor else "",
        via_token=bool(actor and actor.via_token),
        subject=subject.audit_name,
        details=details,
        previous_hash=Event.objects.values_list("hash", flat=True).last() or "",
    )
    event.hash = event.computed_hash()
    event.save()
    return event


def first_broken_event() -> Event | None:
    previous = ""
    for event in Event.objects.iterator():
        if event.previous_hash != previous or event.hash != event.computed_hash():
            return event
        previous = event.hash
    return None


def exported_lines() -> Iterator[str]:
    """JSON Lines. Each line without its `hash` is exactly the text that was hashed."""
    for event in Event.objects.iterator():
        yield canonical_json(event.content() | {"hash": event.hash}) + "\n"
