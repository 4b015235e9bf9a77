import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils import timezone

from apps.sources.models import KnownColumn, Table
from seshat_engine.fingerprints import fingerprint
from seshat_engine.profile.destroyed_names import DESTROYED_REASON
from seshat_engine.profile.holds.likeness import Outline

_DESTROYED = "destroyed name "


def record_columns(table: Table, names: Collection[str], *, sensitive: Collection[str]) -> None:
    if not names:
        return
    _restore_names(table, names)
    KnownColumn.objects.bulk_create([KnownColumn(table=table, name=name) for name in names], ignore_conflicts=True)
    table.columns.filter(name__in=sensitive, is_sensitive=False).update(is_sensitive=True)


def sensitive_columns(table: Table) -> frozenset[str]:
    return frozenset(flagged_columns(table))


def flagged_columns(table: Table) -> dict[str, datetime | None]:
    """Every column that was ever flagged as personal, and when other personal data last moved into it."""
    return dict(table.columns.filter(is_sensitive=True).values_list("name", "held_at"))


def record_holds(table: Table, reasons: Mapping[str, str]) -> None:
    now = timezone.now()
    KnownColumn.objects.bulk_create(
        [
            KnownColumn(table=table, name=name, is_sensitive=True, held_reason=reason, held_at=now)
            for name, reason in reasons.items()
        ],
        update_conflicts=True,
        unique_fields=["table", "name"],
        update_fields=["is_sensitive", "held_reason", "held_at"],
    )


def record_suspects(table: Table, suspects: Collection[str], *, proven: Collection[str]) -> None:
    table.columns.filter(name__in=proven, is_only_suspected=True).update(is_only_suspected=False)
    table.columns.filter(name__in=suspects).update(is_only_suspected=True)


def held_reasons(table: Table) -> dict[str, str]:
    return dict(table.columns.exclude(held_reason="").values_list("name", "held_reason"))


def record_departure(table: Table, name: str, outline: Outline, successors: Collection[str]) -> None:
    ids = list(table.columns.filter(name__in=successors).values_list("pk", flat=True))
    table.columns.filter(name=name).update(left_as=outline.to_plain(), successor_ids=ids)


def missing_columns(table: Table, *, cleared: Collection[str]) -> dict[str, Outline]:
    """The personal columns that left, and whose data no other personal column accounts for."""
    personal = list(table.columns.filter(is_sensitive=True).exclude(name__in=cleared))
    ids = {column.pk for column in personal}
    missing = (one for one in personal if one.left_as and ids.isdisjoint(one.successor_ids))
    return {one.name: Outline.model_validate(one.left_as) for one in missing}


@dataclass(frozen=True)
class FormerName:
    name: str
    now: str
    until: datetime  # when its rename was declared

    def is_covered_by(self, ruled_at: datetime | None, held_at: Mapping[str, datetime | None]) -> bool:
        """Whether a ruling on the column was given on its data under this name. A later one saw other rows."""
        return ruled_at is not None and (held_at.get(self.name) or ruled_at) <= ruled_at < self.until


def former_names(table: Table) -> list[FormerName]:
    found: dict[str, FormerName] = {}
    for old, new, at in table.renames.filter(is_carried=True).values_list("old", "new", "created_at"):
        found = {name: replace(one, now=new) if one.now == old else one for name, one in found.items() if name != new}
        found[old] = FormerName(old, new, at)
    return list(found.values())


def share_flag(table: Table, name: str, successor: str) -> None:
    """Masks a column that goes on under another name there too."""
    if table.columns.filter(name=name, is_sensitive=True).exists():
        record_columns(table, [successor], sensitive=[successor])


def carry_hold(table: Table, old: str, new: str, reason: str) -> None:
    """Leaves the new name held just as the old one was, so that a ruling on that stands if it did."""
    if was := table.columns.filter(name=old, is_sensitive=True).first():
        share_flag(table, old, new)
        table.columns.filter(name=new).update(
            held_reason=reason, held_at=was.held_at, is_only_suspected=was.is_only_suspected
        )


def forget_departures(table: Table, names: Collection[str]) -> None:
    table.columns.filter(name__in=names).update(left_as=None, successor_ids=[])


def stand_in_for(name: str) -> str:
    """What is kept of a destroyed name: enough for a true name to get its flag again if it comes back."""
    return f"{_DESTROYED}{fingerprint(name)[:12]}"


def destroy_names(table: Table, names: Collection[str], mention: re.Pattern[str]) -> None:
    for column in table.columns.all():
        if column.name in names:
            column.name, column.held_reason = stand_in_for(column.name), ""
            column.save()
        elif mention.search(column.held_reason):
            column.held_reason = DESTROYED_REASON
            column.save()
    _destroy_in_renames(table, names)


def _destroy_in_renames(table: Table, names: Collection[str]) -> None:
    """A stand-in keeps a run of renames whole. One that ends in a destroyed name leads nowhere, so it goes."""
    renamed_later: set[str] = set()
    for rename in table.renames.reverse():
        if rename.new in names and rename.new not in renamed_later:
            rename.delete()
            continue
        renamed_later.add(rename.old)
        rename.old, rename.new = (stand_in_for(name) if name in names else name for name in (rename.old, rename.new))
        rename.save(update_fields=["old", "new"])


def destroyed_names(table: Table) -> set[str]:
    """The stand-ins of the table's destroyed names."""
    return set(table.columns.filter(name__startswith=_DESTROYED).values_list("name", flat=True))


def _restore_names(table: Table, names: Iterable[str]) -> None:
    destroyed = destroyed_names(table)
    for name in names if destroyed else ():
        if stand_in_for(name) in destroyed:
            table.columns.filter(name=stand_in_for(name)).update(name=name)
