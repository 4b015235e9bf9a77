"""Saving and removing what people fill in, for a table or for the team."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from django.db import connection, transaction
from django.utils import timezone
from pydantic import ValidationError

from apps.accounts.models import Role, User
from apps.builds import sandbox
from apps.changes import queueing
from apps.changes.desk import Desk
from apps.changes.people import STEWARDS, WORKERS, active_names, is_named, name_of
from apps.changes.register import Register
from apps.changes.topics import Topic
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.engine.changes import statements
from apps.engine.changes.cost import PastedQuery
from apps.engine.changes.entries import Entry
from apps.engine.changes.lineage import DeclaredEdge
from apps.engine.changes.totals import ControlTotal
from apps.engine.reconciliation.model import ALL_ROWS, NO_DATE

Typed = Mapping[str, object]
_E = TypeVar("_E", bound=Entry)
TEAM_ROLES = (Role.GOVERNANCE, Role.ADMIN)
_TEAM_LOCK = 0x5E5A8


def validated(record: type[_E], values: Typed) -> _E:
    try:
        return record.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        field = record.model_fields.get(str(problem["loc"][0])) if problem["loc"] else None
        where = f"{field.title}: " if field and field.title else ""
        raise Invalid(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from None


def stamp(actor: User) -> dict[str, object]:
    return {"by": name_of(actor), "on": timezone.localdate()}


def bar_to_writing(desk: Desk | None, topic: Topic, person: User) -> str:
    """Why this person may not, or nothing. Without a desk, it is the team's default that is meant."""
    if desk is None:
        return "" if person.holds(*TEAM_ROLES) else "Someone with the governance or the admin role sets the defaults."
    holder = desk.answers.people.over(desk.defaults.people).holding(topic.holder)
    if person.holds(*(STEWARDS if topic.is_guarded else WORKERS)) or is_named(person, holder):
        return ""
    roles = "governance or data owner" if topic.is_guarded else "analyst, governance or data owner"
    return f"This is for the {topic.holder.replace('_', ' ')}, or someone with the {roles} role."


def single_key(desk: Desk | None, topic: Topic) -> str:
    """Where a topic with one entry keeps it. A table's request and candidate belong to one revision."""
    return desk.digest if desk and topic.slug in ("request", "candidate") else ""


def seen_of(desk: Desk | None, topic: Topic, key: str) -> str:
    version = (desk.register if desk else Register(None)).version(topic.slug, key)
    return f"{desk.digest if desk else ''}:{version}"


@transaction.atomic
def save(desk: Desk | None, topic: Topic, entries: Sequence[Typed], *, seen: str, actor: User) -> None:
    """Several entries are saved together or not at all."""
    register, version = _open(desk, topic, seen, actor)
    for typed in entries:
        entry = _checked(desk, validated(topic.record, {**typed, **stamp(actor)}))
        key = topic.key_of(entry) if topic.key else single_key(desk, topic)
        register.require_seen(topic.slug, key, version)
        before = register.content(topic.slug, key) or {}
        require_accounts(entry, topic.people, before)
        require_keeper(topic.keeper, before, entry, actor)
        register.keep(topic.slug, key, entry, actor=actor)
    _measure_again(desk, topic, actor)


@transaction.atomic
def remove(desk: Desk | None, topic: Topic, key: str, *, seen: str, actor: User) -> None:
    register, version = _open(desk, topic, seen, actor)
    register.require_seen(topic.slug, key, version)
    require_keeper(topic.keeper, register.content(topic.slug, key) or {}, None, actor)
    register.keep(topic.slug, key, None, actor=actor)
    if topic.slug == "totals":
        _measure_again(desk, topic, actor)


def require_accounts(entry: Entry, fields: Sequence[str], before: Typed) -> None:
    named = {getattr(entry, name) for name in fields if getattr(entry, name) != before.get(name)} - {""}
    if named and (strangers := named - set(active_names())):
        raise Invalid(f"{min(strangers)} has no active account. Choose someone who has.")


def require_keeper(field: str, before: Typed, entry: Entry | None, actor: User) -> None:
    """Or anyone could get past a signature by taking the thing over, closing it or removing it."""
    keeper, after = str(before.get(field, "")), entry.to_plain() if entry else {}
    is_disposal = any(after.get(name) != before.get(name) for name in (field, "kind", "is_closed"))
    if keeper and is_disposal and not (is_named(actor, keeper) or actor.holds(*STEWARDS)):
        raise Invalid(f"Only {keeper}, governance or a data owner can hand this over, close it or remove it.")


def _open(desk: Desk | None, topic: Topic, seen: str, actor: User) -> tuple[Register, str]:
    if bar := bar_to_writing(desk, topic, actor):
        raise Forbidden(bar)
    digest, _, version = seen.partition(":")
    if desk is None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_TEAM_LOCK])
        return Register(None), version
    if digest != desk.digest:
        raise Conflict("Another revision was approved after you opened this page. Open it again.")
    return desk.register, version


def _checked(desk: Desk | None, entry: Entry) -> Entry:
    if desk and isinstance(entry, DeclaredEdge):
        return desk.dossier.lineage.stamped(entry)
    if isinstance(entry, PastedQuery):
        statements.parse(entry.sql)
    is_total = isinstance(entry, ControlTotal)
    if is_total and not re.fullmatch(f"[0-9]{{4}}-(0[1-9]|1[0-2])|{ALL_ROWS}|{NO_DATE}", entry.to_plain()["window"]):
        raise Invalid(f"A window is a month such as 2024-03, “{ALL_ROWS}” or “{NO_DATE}”.")
    return entry


def _measure_again(desk: Desk | None, topic: Topic, actor: User) -> None:
    if desk and topic.slug == "totals":
        queueing.queue(queueing.SOURCE_CHECK, desk.table.pk, actor)
    if desk and topic.slug == "pasted" and sandbox.exists():
        queueing.queue(queueing.QUERY_REVIEW, desk.table.pk, actor)
