"""A step's choices, saved for later tables."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.core.validation import save_valid
from apps.mapping.draft import Draft
from apps.mapping.models import TeamDefault
from apps.sources.columns import sensitive_columns
from apps.sources.models import Table
from seshat_engine.maps.reuse import extract_default


def open_to(person: User) -> QuerySet[TeamDefault]:
    """The defaults that a person may see. Each shows columns and values, so it needs access to its table."""
    return TeamDefault.objects.exclude(revision__table__in=Table.objects.closed_to(person))


def choices_of(default: TeamDefault) -> dict[str, Any]:
    """The default's choices, less any that keep or read a column which its table has ever flagged as personal."""
    sensitive = sensitive_columns(default.revision.table)
    profile = Draft(default.revision.table, default.run, default.revision).counts
    return extract_default(profile, default.revision.source_map, default.step, sensitive=sensitive)


@transaction.atomic
def save(draft: Draft, step: int, name: str, *, actor: User) -> TeamDefault:
    """Saves a step as a team default. Reusing a name makes a new version, which replaces the earlier ones."""
    actor.require(Role.ANALYST, to="save a team default")
    if any(subject.step == step for subject in draft.undecided):
        raise Conflict(f"Decide all of step {step} first. A team default holds what people decided.")
    earlier = TeamDefault.objects.filter(step=step, name=name)
    if earlier.filter(is_offered=True).exclude(pk__in=open_to(actor)).exists():
        raise Conflict(f"The name {name} is taken by a default from a table that is closed to you. Choose another.")
    default = TeamDefault(
        name=name, step=step, version=earlier.count() + 1, revision=draft.revision, run=draft.run, saved_by=actor
    )
    choices_of(default)  # refuses a step that has nothing to carry over
    earlier.update(is_offered=False)
    try:
        save_valid(default)
    except IntegrityError:
        raise Conflict(f"Someone has just saved {name}. Look at theirs, then save again.") from None
    _record("saved", default, actor)
    return default


@transaction.atomic
def retire(default: TeamDefault, *, actor: User) -> None:
    """Stops offering a default. Tables that applied it keep their maps."""
    actor.require(Role.ANALYST, Role.ADMIN, to="retire a team default")
    if TeamDefault.objects.filter(pk=default.pk, is_offered=True).update(is_offered=False):
        _record("retired", default, actor)


def _record(what: str, default: TeamDefault, actor: User) -> None:
    details = {"name": default.name, "step": str(default.step), "version": str(default.version)}
    audit.record(f"default.{what}", actor=actor, subject=default.revision.table, **details)
