"""Reads a transform test under the source names of a later approval. The stored version stays its author's."""

from collections.abc import Mapping
from typing import Any

from apps.builds.models import Sealed
from apps.mapping.renames import rename_steps, renames_between
from apps.reviews.models import Submission


class RenamesSince:
    """The renames from the approval that a record was made under to this one."""

    def __init__(self, submission: Submission) -> None:
        self._submission, self._has_any = submission, bool(rename_steps(submission.table_id))
        self._known: dict[object, Mapping[str, str]] = {}

    def __call__(self, record: Sealed) -> Mapping[str, str]:
        # A record is under its approval's snapshot, and no snapshot is approved under two sets of names.
        if self._has_any and record.snapshot_id not in self._known:
            then = Submission.objects.filter(snapshot=record.snapshot_id, created_at__lte=record.created_at).last()
            self._known[record.snapshot_id] = renames_between(then.revision, self._submission.revision) if then else {}
        return self._known.get(record.snapshot_id, {})


def renamed_content(content: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """A stored test, with the real values that it was made from. Only the rows going in have source names."""

    def renamed(row: dict[str, str | None]) -> dict[str, str | None]:
        return {names.get(name, name): text for name, text in row.items()}

    taken = content.get("taken", {})
    given = [renamed(row) for row in content["given"]]
    return content | {"given": given, "taken": taken | {"given": renamed(taken.get("given", {}))}}
