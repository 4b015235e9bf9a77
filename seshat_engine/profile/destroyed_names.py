"""Takes column names out of stored profiles and their drift. A row that was misread as the header makes such names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import starmap

from seshat_engine.plurals import counted
from seshat_engine.profile.drift import Drift, DriftKind
from seshat_engine.profile.model import SENSITIVE, Profile

DESTROYED_REASON = "The reason named a column whose name was destroyed."
_VERBS: dict[DriftKind, str] = {"column_removed": "left", "column_added": "arrived"}


def is_positional(name: str) -> bool:
    """Whether the reader made the name up, for a column with no header."""
    return bool(re.fullmatch(r"column_\d+", name))


def mention_of(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the names as whole words. Those like `4` and `no` are left out, as most sentences would match."""
    telling = sorted(name for name in names if len(name) > 3 or not name.isascii() or name != name.lower())
    return re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, telling)) or '(?!)'})(?![^\W_])")


def without_names(profile: Profile, names: Collection[str], masked: Collection[str]) -> Profile:
    """A profile that had the names keeps only each column's counts, under its position. Others lose their mentions."""
    if not any(name in names for name in profile.by_name):
        mention = mention_of(names)
        columns = [
            one.model_copy(update={"pii_reason": DESTROYED_REASON}) if mention.search(one.pii_reason) else one
            for one in profile.columns
        ]
        return profile.with_columns(columns)
    columns = []
    for position, column in enumerate(profile.with_values({}, masked).columns, 1):
        is_personal = column.name in masked or column.pii in SENSITIVE
        verdict = ("personal", "It was masked before its name was destroyed.") if is_personal else ("none", "")
        bare = {"name": f"column_{position}", "pii": verdict[0], "pii_reason": verdict[1]}
        columns.append(column.model_copy(update=bare))
    kept = ("table", "kind", "row_count", "column_count", "duplicate_rows", "rows_set_aside")
    return Profile(**{name: getattr(profile, name) for name in kept}, columns=columns)


def drift_without_names(drift: Iterable[Drift], names: Collection[str]) -> list[Drift]:
    """The drift with the changes to these columns only counted."""
    mention, kept = mention_of(names), []
    changes: defaultdict[str, list[Drift]] = defaultdict(list)
    for change in drift:
        if any(name in names for name in change.columns):
            changes[_VERBS.get(change.kind, "changed")].append(change)
        elif change.kind == "personal_data" and mention.search(change.message):
            kept.append(change.model_copy(update={"message": f"{change.columns[0]} may now identify people."}))
        else:
            kept.append(change)
    return sorted([*starmap(_counted, changes.items()), *kept], key=lambda change: not change.is_breaking)


def _counted(verb: str, changes: list[Drift]) -> Drift:
    columns = counted(len({name for change in changes for name in change.columns}), "column")
    is_breaking = any(change.is_breaking for change in changes)
    return Drift(kind=changes[0].kind, is_breaking=is_breaking, message=f"{columns} {verb} (names destroyed).")
