"""Reads what was stored under one revision's source names in another's. The revisions that renamed say how."""

import json
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from django.utils import timezone

from apps.mapping.models import Revision
from apps.sources.models import ColumnRename
from seshat_engine.bundle import RenameRecord
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.renaming import Names, composed, renamed_map, reversed_names
from seshat_engine.renamed_rows import renamed_rows
from seshat_engine.snapshot import SnapshotFile

Steps = dict[int, Names]  # by the number of the revision that renamed


def rename_steps(table_id: str) -> Steps:
    return dict(Revision.objects.filter(table=table_id).exclude(renamed={}).values_list("number", "renamed"))


def renames_between(one: Revision, other: Revision) -> dict[str, str]:
    """What `other` calls the source columns that `one` calls otherwise. Either may be the earlier."""
    if one.number == other.number:
        return {}
    if one.number > other.number:
        return reversed_names(renames_between(other, one))
    steps = _between(rename_steps(one.table_id), one.number, other.number)
    return _of(composed(steps), one.source_map.source_names) if steps else {}


def name_in(number: int, name: str, *, since: int, steps: Steps) -> str:
    """What the revision of this number calls the column that had this name in revision `since`."""
    for names in _between(steps, since, number):
        name = names.get(name, name)
    return name


def as_named_in(revision: Revision, later: Revision, steps: Steps | None = None) -> Revision:
    """The revision as it would be with the later one's source names. It is for reading, and is never saved."""
    between = _between(rename_steps(revision.table_id) if steps is None else steps, revision.number, later.number)
    if not between:
        return revision
    document = _renamed_document(revision.document, json.dumps(between))
    return Revision(pk=revision.pk, table_id=revision.table_id, number=revision.number, document=document)


def rows_named_for(revision: Revision, rows: SnapshotFile) -> SnapshotFile:
    """Newer rows under the names that this revision reads, so that it runs on them as it did before a rename."""
    # Those that stand, since the revisions also have the ones that were undone.
    declared = ColumnRename.objects.filter(table=revision.table_id, is_carried=True).values_list("old", "new")
    known = revision.source_map.source_names if declared else set()
    names = {}
    for name in known - rows.positions.keys():
        later = name
        for old, new in declared:
            if old == later and later not in rows.positions and new not in known - {name}:
                later = new
        names[later] = name
    return renamed_rows(rows, names)


def rename_records(revisions: Sequence[Revision]) -> list[RenameRecord]:
    """The renames from each of these revisions to the next, each with who last declared one of that column."""
    records = []
    for earlier, later in pairwise(revisions):
        for old, new in sorted(renames_between(earlier, later).items()):
            last = last_renaming(earlier, later, new)
            by, on = last.signed_as, timezone.localdate(last.created_at)
            records.append(RenameRecord(revision=earlier.number, old=old, new=new, by=by, on=on))
    return records


def last_renaming(earlier: Revision, later: Revision, name: str | None = None) -> Revision:
    """The last revision between the two that gave a column this name, or any new name."""
    between = Revision.objects.filter(table=later.table_id, number__range=(earlier.number + 1, later.number))
    renaming = between.exclude(renamed={}).defer("document").reverse()
    return next(one for one in renaming if name is None or name in one.renamed.values())


def _between(steps: Steps, first: int, last: int) -> list[Names]:
    return [names for number, names in sorted(steps.items()) if first < number <= last]


def _of(names: Names, known: Collection[str]) -> dict[str, str]:
    return {old: new for old, new in names.items() if old in known}


@lru_cache(maxsize=16)
def _renamed_document(document: str, steps: str) -> str:
    source_map = SourceMap.model_validate_json(document)
    for names in json.loads(steps):
        source_map = renamed_map(source_map, names)
    return json.dumps(source_map.to_plain())
