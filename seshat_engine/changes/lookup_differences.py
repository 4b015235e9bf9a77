"""How two approvals differ in their lookups, and in the other tables' rules that they rely on."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from seshat_engine.changes.related import RelatedTable, all_reached, followed
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap, TableLookup
from seshat_engine.maps.reliance import Reliance
from seshat_engine.plurals import join_names
from seshat_engine.sql.blueprint import Blueprint

_ADDED = {"keep": "lookup_added", "block": "match_required", "drop": "filter_added"}


class LookupChange(NamedTuple):
    kind: str
    subjects: list[str]  # none, for every row of the table
    message: str


def lookup_changes(before: SourceMap, after: Blueprint) -> Iterator[LookupChange]:
    """A lookup that only has another id is no change."""
    earlier = list(before.lookups)
    for new in after.source_map.lookups:
        others = [one for one in earlier if not after.source_map.lookup_named(one.id)]
        old = before.lookup_named(new.id) or next((one for one in others if _finds(one) == _finds(new)), None)
        label = after.looked_up[new.table].label
        theirs = [*new.match.values(), *([new.as_of.valid_from] if new.as_of else [])]
        subjects = [] if "drop" in (new.unmatched, old and old.unmatched) else [f"{label}.{name}" for name in theirs]
        what, unmatched = rules.LookupRule(new).describe(), rules.UNMATCHED[new.unmatched]
        if old is None:
            yield LookupChange(_ADDED[new.unmatched], subjects, f"A new lookup, {new.id}, finds {what}; {unmatched}.")
            continue
        earlier.remove(old)
        if _finds(old) != _finds(new):
            yield LookupChange("key_change", subjects, f"The lookup {new.id} now finds {what}.")
        if old.unmatched != new.unmatched:
            is_looser = old.unmatched == "drop" or new.unmatched == "keep"
            kind = "meaning_change" if is_looser else _ADDED[new.unmatched]
            yield LookupChange(kind, subjects, f"In the lookup {new.id}, {unmatched}; it was {old.unmatched}.")
    for old in earlier:
        if old.unmatched == "drop":
            yield LookupChange("meaning_change", [], f"The lookup {old.id} is gone, so its unmatched rows come back.")
        else:
            taken = [f"{after.silver.label}.{column.name}" for column in before.taken_through(old.id)]
            message = f"The lookup {old.id}, of {old.table}, is gone."
            yield LookupChange("lookup_removed", taken or [f"silver.{old.table}"], message)


def relied_on_changes(
    before: Blueprint, was: Mapping[str, RelatedTable], after: Blueprint, now: Mapping[str, RelatedTable]
) -> Iterator[LookupChange]:
    """The looked-up tables whose rules for what both approvals read are not the same. `was` and `now` are as pinned."""
    earlier, later = all_reached(was), all_reached(now)
    read_before = {pin.table: pin.columns for pin in before.bundle.lookups}
    for pin in (one for one in after.bundle.lookups if one.table in earlier.keys() & later.keys()):
        old, new = earlier[pin.table].blueprint, later[pin.table].blueprint
        both = [name for name in pin.columns if name in read_before.get(pin.table, ())]
        if moved := [name for name in both if old.digest != new.digest and _differs(name, old, new)]:
            ids = [f"{new.silver.label}.{name}" for name in moved]
            ids += [name for _, reached in followed(ids, later.values()) for name in reached]
            message = (
                f"{pin.table} goes from revision {old.revision} to {new.revision}, which has other rows or another "
                f"rule for {join_names(moved)}."
            )
            yield LookupChange("meaning_change", ids, message)


def _finds(lookup: TableLookup) -> object:
    return rules.LookupRule(lookup).fingerprint(())


def _differs(column: str, old: Blueprint, new: Blueprint) -> bool:
    reliance = Reliance(columns=(column,))
    return reliance.fingerprint(old.source_map) != reliance.fingerprint(new.source_map)
