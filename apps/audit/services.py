from collections.abc import Container, Iterator
from typing import Any, Protocol

from django.db import connection, transaction
from django.db.models import QuerySet

from apps.audit.models import Event
from seshat_engine.fingerprints import canonical_json

_CHAIN_LOCK = 0x5E5A7


class Actor(Protocol):
    via_token: bool

    def get_username(self) -> str: ...


class Auditable(Protocol):
    @property
    def audit_name(self) -> str: ...


@transaction.atomic
def record(action: str, *, actor: Actor | None, subject: Auditable, **details: str | int | list[str] | None) -> Event:
    """Appends an event. Details are names and counts, never a value from a row. Take any row lock first."""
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


def exported_lines(events: QuerySet[Any], withheld: Container[str]) -> Iterator[str]:
    """JSON Lines. Each line without its `hash` is exactly the text that was hashed.

    `events` are all of them, `with_about`. One about a `withheld` subject keeps only its place in the chain.
    """
    for event in events.iterator():
        link = {"previous_hash": event.previous_hash, "hash": event.hash}
        yield canonical_json(({"withheld": True} if event.about in withheld else event.hashed_fields()) | link) + "\n"
