import re
from collections.abc import Iterable
from datetime import UTC
from typing import Self

from django.db import models

from apps.core.models import AppendOnly
from seshat_engine.fingerprints import fingerprint

_HASH = re.compile(r"^([0-9a-f]{12})[0-9a-f]{28,}$")


class EventQuerySet(models.QuerySet["Event"]):
    def with_about(self, renamed: Iterable[tuple[str, int, str]]) -> Self:
        """Adds `about`: the subject, by the name that it has today.

        A name can pass to another subject. Each of `renamed` is a name, the last event under it, and the new name.
        """
        cases = [
            models.When(subject=name, pk__lte=last, then=models.Value(new_name))
            for name, last, new_name in sorted(renamed)
        ]
        return self.annotate(about=models.Case(*cases, default="subject", output_field=models.TextField()))


class Event(AppendOnly):
    """Each event's hash covers the one before, so a gap or an edit shows even in an exported copy."""

    action = models.CharField(max_length=60)  # such as map.approved
    actor = models.CharField(max_length=60, blank=True)  # a user name; empty for the app or the command line
    via_token = models.BooleanField(default=False)
    subject = models.CharField(max_length=200, db_index=True)  # such as table:sales or person:ana
    details = models.JSONField(default=dict)
    previous_hash = models.CharField(max_length=64, unique=True)
    hash = models.CharField(max_length=64)

    objects = EventQuerySet.as_manager()

    class Meta(AppendOnly.Meta):
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    @property
    def headline(self) -> str:
        return self.action.replace(".", " ").replace("_", " ").capitalize()

    @property
    def display_details(self) -> list[tuple[str, str]]:
        """The details for display: lists joined with commas, and hashes cut to 12 characters."""
        texts = {name: ", ".join(v) if isinstance(v, list) else v for name, v in self.details.items()}
        return [(name, _HASH.sub(r"\1", str(text))) for name, text in texts.items() if text not in (None, "")]

    def hashed_fields(self) -> dict[str, object]:
        return {
            "at": self.created_at.astimezone(UTC).isoformat(timespec="microseconds"),
            "action": self.action,
            "actor": self.actor,
            "via_token": self.via_token,
            "subject": self.subject,
            "details": self.details,
            "previous_hash": self.previous_hash,
        }

    def computed_hash(self) -> str:
        return fingerprint(self.hashed_fields())
