"""Finding one table's columns in another."""

from collections.abc import Iterable
from dataclasses import dataclass

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.naming import snake_case
from seshat_engine.profile.model import Profile


@dataclass(frozen=True)
class ReuseResult:
    source_map: SourceMap
    notes: list[str]  # what did not carry over, and why


def match_columns(names: Iterable[str], profile: Profile) -> dict[str, str]:
    """Matches each name to a profile column: exactly, or else to the only one that differs just in spelling."""
    wanted = list(dict.fromkeys(names))
    matches = {name: name for name in wanted if name in profile.by_name}
    loose: dict[str, tuple[list[str], list[str]]] = {}
    for side, group in enumerate((wanted, profile.by_name)):
        for name in group:
            if name not in matches:
                loose.setdefault(snake_case(name).replace("_", ""), ([], []))[side].append(name)
    return matches | {theirs[0]: ours[0] for theirs, ours in loose.values() if len(theirs) == len(ours) == 1}
