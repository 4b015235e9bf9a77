"""`lookup` on a dimension: the looked-up table builds it, with all its members, and this map's fact only joins it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import Dimension, bare_name
from seshat_engine.maps.rules.cleaning import before_sentinel
from seshat_engine.maps.rules.lookup import Hashed, Match
from seshat_engine.maps.rules.scope import Scope, Unrunnable
from seshat_engine.maps.rules.taken import Taken

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule


def shared_attributes(dimension: Dimension, ours: Mapping[str, "Rule"], scope: Scope) -> dict[str, Taken]:
    """Each attribute as the owner has it. `ours` are this map's columns of the same names."""
    match = scope.match_of(dimension.lookup or "")
    taken = {name: Taken(match, name, rule.type) for name, rule in ours.items()}
    if scope.source_map.gold_star.fact is None or dimension.fan_out:
        raise _bad(f"{match.table} builds it, so only a fact can join it, as it is. Take its lookup or fan_out away")
    is_matched_on_key = set(dimension.key_names) == set(match.their_key)
    for name, rule in ours.items():
        if rule != taken[name] and not (is_matched_on_key and _is_matched_with(name, rule, match)):
            raise _bad(
                f"{quoted(name)} is not taken from {match.table} under that name. Take it so, or place it elsewhere"
            )
    if scope.others:
        _check_owner(dimension, taken, match.table, scope)
    return taken


def _is_matched_with(name: str, rule: "Rule", match: Match) -> bool:
    matched = dict(zip(match.theirs, match.ours, strict=True)).get(name)
    return before_sentinel(rule) == (matched.of if isinstance(matched, Hashed) else matched)


def _check_owner(dimension: Dimension, taken: Mapping[str, Taken], table: str, scope: Scope) -> None:
    assert scope.others is not None
    built = (one for one in scope.others.dimensions(table) if not one.lookup)
    theirs = next((one for one in built if bare_name(one.name) == bare_name(dimension.name)), None)
    if theirs is None:
        raise _bad(f"{table} builds no dimension of that name. Add it in step 4 of {table}, or build one here")
    if (theirs.surrogate_key, theirs.key_names) != (dimension.surrogate_key, dimension.key_names):
        keys = f"{theirs.surrogate_key} and {', '.join(theirs.key_names)}"
        raise _bad(f"in {table} its keys are {keys}. Give it the same here")
    if theirs.fan_out:
        raise _bad(f"{table} chooses among a member's values, so they may differ from those taken. Build one here")
    for name, rule in taken.items():
        if name not in theirs.attributes:
            raise _bad(f"{table} does not place {quoted(name)} in it. Place it there, or elsewhere here")
        if (their_type := scope.others.column(table, name).type) != rule.type:
            raise _bad(f"{table}.{name} is {their_type}. Give {quoted(name)} that type")


def _bad(reason: str) -> Unrunnable:
    return Unrunnable(reason, "bad_star")
