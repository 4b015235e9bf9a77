"""Whether a map allows an incremental build, and the columns that it can go by."""

from dataclasses import dataclass
from typing import Literal, get_args

from seshat_engine.maps import rules
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.maps.rules.cleaning import before_sentinel
from seshat_engine.maps.types import is_day_type
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import ColumnProfile
from seshat_engine.profile.names import ColumnName
from seshat_engine.source import DELIVERY_COLUMN
from seshat_engine.sql.blueprint import Blueprint

ColumnKind = Literal["load time", "load number", "change time", "date"]  # the best first

_LOAD = frozenset({"load", "loaded", "batch", "import", "imported", "inserted", "landed"})


@dataclass(frozen=True)
class Candidate:
    column: str
    kind: ColumnKind
    fact: str


def candidates(blueprint: Blueprint) -> list[Candidate]:
    """The best first. The choice decides how quick a run is, and never what it gives."""
    personal = blueprint.personal_names
    usable = (one for one in blueprint.profile.columns if one.readable and one.name not in personal)
    found = [Candidate(one.name, kind, _fact(one)) for one in usable if (kind := _kind(one))]
    return sorted(found, key=lambda one: get_args(ColumnKind).index(one.kind))


def why_not(blueprint: Blueprint) -> list[str]:
    """Each reason why this map has only a full build, with what would allow an incremental one."""
    reasons = [] if group_columns(blueprint) else [_why_no_groups(blueprint)]
    if not candidates(blueprint):
        source = f"Add the column {DELIVERY_COLUMN}" if blueprint.is_upload else "Have the loader add a load time"
        reasons.append(
            f"No column holds a load time, a change time or another date that is not personal. {source} to the "
            "table, then have its map approved again."
        )
    return reasons


def refusals(blueprint: Blueprint) -> list[str]:
    """As `why_not`, and why the column that was chosen cannot be used."""
    reasons, chosen = why_not(blueprint), blueprint.options.incremental_by
    offered = [one.column for one in candidates(blueprint)]
    if chosen and offered and chosen not in offered:
        reasons.append(
            f"The incremental build cannot go by {quoted(chosen)}: the approved table has no such time or load "
            f"number, or it is personal. Choose another column, such as {quoted(offered[0])}."
        )
    return reasons


def is_incremental(blueprint: Blueprint) -> bool:
    return bool(blueprint.options.incremental_by) and not refusals(blueprint)


def group_columns(blueprint: Blueprint) -> list[SilverColumn]:
    """The columns that all rules across rows go by. Rows that differ in these cannot affect each other."""
    groupings = _groupings(blueprint).values()
    common = [one for one in _may_group(blueprint) if all(_is_among(one, per) for per in groupings)]
    return [one for one in common if one in (blueprint.plan.key or ())] or common


def is_of_one_row(blueprint: Blueprint, rule: rules.Rule) -> bool:
    """Whether a row of bronze has just one value of this, which does not depend on the other rows."""
    made = blueprint.source_map.unpivot.makes if blueprint.source_map.unpivot else ()
    return not any(
        isinstance(part, rules.Share) or (isinstance(part, rules.Text) and part.source in made)
        for part in rules.parts_of(rule)
    )


def _may_group(blueprint: Blueprint) -> list[SilverColumn]:
    """An occurrence number goes by the key, and so does a map with no rule across rows."""
    plan = blueprint.plan
    is_by_key = bool(_occurrences(blueprint)) or not _groupings(blueprint)
    return [one for one in (plan.key or () if is_by_key else plan.columns) if is_of_one_row(blueprint, one.rule)]


def _occurrences(blueprint: Blueprint) -> list[str]:
    return [one.name for one in blueprint.plan.numberings if one.kind == "occurrence"]


def _is_among(column: SilverColumn, per: tuple[rules.Rule, ...]) -> bool:
    return column.rule in per or before_sentinel(column.rule) in per


def _groupings(blueprint: Blueprint) -> dict[str, tuple[rules.Rule, ...]]:
    """What each rule that compares rows groups them by, under that rule's name in a sentence."""
    plan = blueprint.plan
    found = {f"filter {quoted(name)}": one.per for name, one in plan.filters if isinstance(one, rules.Superseded)}
    names = {one.rule: one.name for one in plan.columns}
    for share in dict.fromkeys(part for part in plan.walk() if isinstance(part, rules.Share)):
        found[f"the allocation {quoted(names.get(share) or str(len(found) + 1))}"] = share.per
    return found


def _why_no_groups(blueprint: Blueprint) -> str:
    groupings = _groupings(blueprint)
    if not groupings or not _may_group(blueprint):
        return (
            "Every column of the key is made by the unpivot or from several rows, so a changed row of the source "
            "could affect any row. Add one of the source's own columns to the key."
        )
    numbers = [f"the numbering {quoted(name)}" for name in _occurrences(blueprint)]
    names = join_names([*groupings, *numbers])
    if len(groupings) + len(numbers) == 1:
        return f"Silver has none of the columns that {names} goes by, so its groups cannot be found there. Keep one."
    return (
        f"The groups of {names} have no kept column in common, so a changed row could affect any other. "
        f"Have them all go by one such column{', which the key has too' if numbers else ''}."
    )


def _kind(column: ColumnProfile) -> ColumnKind | None:
    name = ColumnName(column.name)
    is_of_loading = column.role == "loader" or name.says(_LOAD)
    if is_day_type(column.proposed_type):
        return "change time" if name.says(vocabulary.CHANGED) else "load time" if is_of_loading else "date"
    return "load number" if column.name == DELIVERY_COLUMN or (name.says(_LOAD) and name.is_code) else None


def _fact(column: ColumnProfile) -> str:
    if column.distinct_values is None:
        return "Its values have not been counted."
    blanks = f"is blank in {counted(column.blank_count, 'row')}" if column.blank_count else "is never blank"
    return f"It has {counted(column.distinct_values, 'different value')}, and {blanks}."
