"""Which changes to a map Undo and Redo would reach next."""

from dataclasses import dataclass

from apps.mapping.models import Origin, Revision
from apps.sources.models import Table


@dataclass(frozen=True)
class UndoTargets:
    to_undo: Revision | None
    to_redo: Revision | None


def undo_targets(table: Table) -> UndoTargets:
    """Replays the history. Both pass over revisions that only followed the source, renames among them."""
    done: list[Revision] = []
    undone: list[Revision] = []
    for revision in table.revisions.exclude(author=None).exclude(origin=Origin.RENAME).defer("document"):
        if revision.origin == Origin.UNDO:
            undone.append(done.pop())
        elif revision.origin == Origin.REDO:
            done.append(undone.pop())
        else:
            done.append(revision)
            undone.clear()
    return UndoTargets(done[-1] if done else None, undone[-1] if undone else None)
