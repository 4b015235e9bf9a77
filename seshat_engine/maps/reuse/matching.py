"""Finding one table's columns in another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from seshat_engine.maps.document import Condition, DerivedColumn, SourceMap, Term
from seshat_engine.maps.naming import snake_case
from seshat_engine.profile.model import Profile


@dataclass(frozen=True)
class Reused:
    source_map: SourceMap
    notes: list[str]  # what did not carry over, and why


def match_columns(names: Iterable[str], profile: Profile) -> dict[str, str]:
    """Each name's column in the profile: the same name, or else the only one that differs just in spelling."""
    wanted = list(dict.fromkeys(names))
    matches = {name: name for name in wanted if name in profile.by_name}
    loose: dict[str, tuple[list[str], list[str]]] = {}
    for side, group in enumerate((wanted, profile.by_name)):
        for name in group:
            if name not in matches:
                loose.setdefault(snake_case(name).replace("_", ""), ([], []))[side].append(name)
    return matches | {theirs[0]: ours[0] for theirs, ours in loose.values() if len(theirs) == len(ours) == 1}


def respell(parts: Iterable[Condition | Term | DerivedColumn | None], matches: Mapping[str, str]) -> None:
    """Point rules at the matching columns, in place."""
    for part in parts:
        if isinstance(part, DerivedColumn):
            origin = part.derived_from
            if isinstance(origin, list):
                part.derived_from = [matches.get(name, name) for name in origin]
            elif origin:
                part.derived_from = matches.get(origin, origin)
            part.inputs = [matches.get(name, name) for name in part.inputs]
            respell([*part.when, part.formula], matches)
        elif part is not None:
            if part.column is not None:
                part.column = matches.get(part.column, part.column)
            respell(part.operands if isinstance(part, Term) else (), matches)
