"""Saving and removing what people fill in, for a table or for the team."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from django.db import connection, transaction
from django.utils import timezone
from pydantic import ValidationError

from apps.accounts.models import Role, User
from apps.builds import sandbox
from apps.changes.desk import Desk
from apps.changes.people import EDITOR_ROLES, STEWARD_ROLES, active_names, is_named, name_of
from apps.changes.services import queueing
from apps.changes.statement_store import StatementStore
from apps.changes.topics import Topic
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.jobs import services as jobs
from apps.sources.models import Table
from seshat_engine.changes import sql_analysis
from seshat_engine.changes.contracts import ConsumerContract, next_version
from seshat_engine.changes.cost import PastedQuery
from seshat_engine.changes.differences import RenameRuling
from seshat_engine.changes.form_records import FormRecord, same_person
from seshat_engine.changes.lineage import DeclaredEdge, source_id
from seshat_engine.changes.totals import ControlTotal
from seshat_engine.sql.reconciliation.model import ALL_ROWS, NO_DATE

FormValues = Mapping[str, object]
_E = TypeVar("_E", bound=FormRecord)
_TEAM_ROLES = (Role.GOVERNANCE, Role.ADMIN)
_TEAM_LOCK = 0x5E5A8


def validated(record: type[_E], values: FormValues) -> _E:
    try:
        return record.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        field = record.model_fields.get(str(problem["loc"][0])) if problem["loc"] else None
        where = f"{field.title}: " if field and field.title else ""
        raise Invalid(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from None


def stamp(actor: User) -> dict[str, object]:
    return {"by": name_of(actor), "on": timezone.localdate()}


def why_cannot_edit(desk: Desk | None, topic: Topic, person: User, key: str = "") -> str:
    """Why this person may not edit the topic; empty if they may. No desk means the team's defaults."""
    if desk is None:
        return "" if person.holds(*_TEAM_ROLES) else "Someone with the governance or the admin role sets the defaults."
    holder = desk.answers.people.filled_from(desk.defaults.people).holding(topic.role)
    owner = (desk.store.content(topic.slug, key) or {}).get(topic.owner_field, "")
    if (
        person.holds(*(STEWARD_ROLES if topic.stewards_only else EDITOR_ROLES))
        or is_named(person, holder)
        or is_named(person, owner)
    ):
        return ""
    roles = "governance or data owner" if topic.stewards_only else "analyst, governance or data owner"
    return f"This is for the {topic.role.replace('_', ' ')}, or someone with the {roles} role."


def single_key(desk: Desk | None, topic: Topic) -> str:
    """The key of a topic that has a single entry. A table's request and candidate belong to one revision."""
    return desk.digest if desk and topic.slug in ("request", "candidate") else ""


def version_token(desk: Desk | None, topic: Topic, key: str) -> str:
    version = (desk.store if desk else StatementStore(None)).version(topic.slug, key)
    return f"{desk.digest if desk else ''}:{version}"


@transaction.atomic
def save(desk: Desk | None, topic: Topic, entries: Sequence[FormValues], *, seen: str, actor: User) -> None:
    """Several entries are saved together or not at all."""
    for typed in entries:
        entry = validated(topic.record, {**typed, **stamp(actor)})
        key = topic.key_of(entry) if topic.key else single_key(desk, topic)
        store, version = _store_for_edit(desk, topic, key, seen, actor)
        entry = _checked(desk, entry)
        before = store.content(topic.slug, key) or {}
        if entry.to_plain() == before:  # a repeated save
            continue
        store.require_seen(topic.slug, key, version, is_named=bool(topic.key))
        require_accounts(store.table, entry, topic.people, before)
        require_owner(topic.owner_field, before, entry, actor, topic.owner_only)
        store.save(topic.slug, key, _versioned(entry, before), actor=actor)
    _measure_again(desk, topic, actor)


@transaction.atomic
def remove(desk: Desk | None, topic: Topic, key: str, *, seen: str, actor: User) -> None:
    store, version = _store_for_edit(desk, topic, key, seen, actor)
    store.require_seen(topic.slug, key, version, is_named=bool(topic.key))
    require_owner(topic.owner_field, store.content(topic.slug, key) or {}, None, actor)
    store.save(topic.slug, key, None, actor=actor)
    if topic.slug == "totals":
        _measure_again(desk, topic, actor)


def require_accounts(table: Table | None, entry: FormRecord, fields: Sequence[str], before: FormValues) -> None:
    named = {getattr(entry, name) for name in fields if getattr(entry, name) != before.get(name)} - {""}
    active = active_names(table) if named else []
    if unknown := [name for name in named if not any(same_person(name, one) for one in active)]:
        raise Invalid(f"{min(unknown)} has no active account, or cannot open this table. Choose someone else.")


def require_owner(
    field: str, before: FormValues, entry: FormRecord | None, actor: User, locked: Sequence[str] = ()
) -> None:
    """Protects an owned entry. Otherwise anyone could avoid a signature by changing its owner or removing it."""
    owner = str(before.get(field, ""))
    if not owner or is_named(actor, owner) or actor.holds(*STEWARD_ROLES):
        return
    if entry is None:
        raise Invalid(f"Only {owner}, governance or a data owner can remove this.")
    after = entry.to_plain()
    for name in (field, *locked):
        if _unordered(after.get(name)) != _unordered(before.get(name)):
            title = type(entry).model_fields[name].title
            raise Invalid(f"Only {owner}, governance or a data owner can change “{title}”.")


def _unordered(value: object) -> object:
    return set(value) if isinstance(value, list) else value


def _versioned(entry: FormRecord, before: FormValues) -> FormRecord:
    """Raises the version of an edited consumer's contract, unless its author changed the version."""
    if not (before and isinstance(entry, ConsumerContract)):
        return entry
    earlier = ConsumerContract.model_validate(before)
    # The form lists the fields in its own order, which is no edit.
    entry = entry.model_copy(update={"reads": earlier.reads}) if set(entry.reads) == set(earlier.reads) else entry
    is_next = entry.version == earlier.version and entry.hash != earlier.hash
    return entry.model_copy(update={"version": next_version(entry.version)}) if is_next else entry


def _store_for_edit(desk: Desk | None, topic: Topic, key: str, seen: str, actor: User) -> tuple[StatementStore, str]:
    if refusal := why_cannot_edit(desk, topic, actor, key):
        raise Forbidden(refusal)
    digest, _, version = seen.partition(":")
    if desk is None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_TEAM_LOCK])
        return StatementStore(None), version
    if digest != desk.digest:
        raise Conflict("Another revision was approved after you opened this page. Open it again.")
    return desk.store, version


def _checked(desk: Desk | None, entry: FormRecord) -> FormRecord:
    if desk and isinstance(entry, DeclaredEdge):
        return desk.facts.lineage.stamped(entry)
    if desk and isinstance(entry, RenameRuling) and entry.new:
        renamed = {one.subject for one in desk.facts.changes if one.kind == "column_renamed"}
        for other in desk.answers.rulings:
            if other.new == entry.new and other.old != entry.old and source_id(other.old) in renamed:
                raise Invalid(f"{entry.new} is already the new name of {other.old}. Change that first.")
    if isinstance(entry, PastedQuery):
        sql_analysis.parse(entry.sql)
    is_total = isinstance(entry, ControlTotal)
    if is_total and not re.fullmatch(f"[0-9]{{4}}-(0[1-9]|1[0-2])|{ALL_ROWS}|{NO_DATE}", entry.to_plain()["window"]):
        raise Invalid(f"A window is a month such as 2024-03, “{ALL_ROWS}” or “{NO_DATE}”.")
    return entry


def _measure_again(desk: Desk | None, topic: Topic, actor: User) -> None:
    if desk and topic.slug == "totals":
        jobs.enqueue_once(queueing.SOURCE_CHECK, table_id=desk.table.pk, actor=actor)
    if desk and topic.slug == "pasted" and sandbox.exists():
        jobs.enqueue_once(queueing.QUERY_REVIEW, table_id=desk.table.pk, actor=actor)
