"""Reads and saves the statements of one table, or of the team. Nothing is overwritten: an edit is a new version."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_origin

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.audit import services as audit
from apps.changes.models import Statement
from apps.core.errors import Conflict
from apps.sources.models import Table
from seshat_engine.changes.facts import TeamDefaults
from seshat_engine.fingerprints import fingerprint
from seshat_engine.record import Record


@dataclass(frozen=True)
class StatementStore:
    table: Table | None  # none, for the team's defaults

    @property
    def audit_name(self) -> str:
        return self.table.audit_name if self.table else "team:change-desk"

    @property
    def statements(self) -> QuerySet[Statement]:
        return Statement.objects.filter(table=self.table).select_related("author")

    @cached_property
    def _latest(self) -> dict[tuple[str, str], Statement]:
        latest = self.statements.order_by("topic", "key", "-id").distinct("topic", "key")
        return {(one.topic, one.key): one for one in sorted(latest, key=lambda one: one.pk)}

    def current(self, topic: str) -> list[Statement]:
        """The latest version of each entry that was not removed, in the order in which they were saved."""
        return [one for one in self._latest.values() if one.topic == topic and one.content is not None]

    def content(self, topic: str, key: str = "") -> Any:
        found = self._latest.get((topic, key))
        return found.content if found else None

    def version(self, topic: str, key: str = "") -> str:
        """The id of an entry's latest version, which a form sends back to detect conflicts. Empty if there is none."""
        found = self._latest.get((topic, key))
        return str(found.pk) if found and found.content is not None else ""

    def contents_for(self, model: type[Record]) -> dict[str, Any]:
        """The stored content for each field of `model`, taken from the topic of the same name."""
        found = {
            name: [one.content for one in self.current(name)]
            if get_origin(field.annotation) is list
            else self.content(name)
            for name, field in model.model_fields.items()
        }
        return {name: content for name, content in found.items() if content}

    def require_seen(self, topic: str, key: str, seen: str, *, is_named: bool) -> None:
        """`is_named` says that the key is the entry's name. Otherwise it is empty, or a revision's digest."""
        if seen == self.version(topic, key):
            return
        last = self._latest.get((topic, key))
        if last is None:
            raise Conflict("This page is out of date. Reload it and try again.")
        did, at = "removed" if last.content is None else "saved", timezone.localtime(last.created_at)
        what = f"“{key}”" if is_named and not seen else "this"
        raise Conflict(f"{last.author} {did} {what} on {at:%-d %b at %H:%M}. Open it again, so that you lose nothing.")

    def save(self, topic: str, key: str, record: Record | None, *, actor: User) -> None:
        """Saves a version, unless nothing changed. The caller holds the lock and has checked permissions."""
        content = record.to_plain() if record else None
        if content == self.content(topic, key):
            return
        saved = Statement.objects.create(table=self.table, topic=topic, key=key, content=content, author=actor)
        self._latest.pop((topic, key), None)
        self._latest[topic, key] = saved
        action = f"change.{topic}_{'recorded' if record else 'removed'}"
        audit.record(action, actor=actor, subject=self, statement=saved.pk, hash=fingerprint(content))


def team_defaults() -> TeamDefaults:
    team = StatementStore(None)
    return TeamDefaults.model_validate(team.contents_for(TeamDefaults) | (team.content("validity") or {}))
