"""Finds masked columns again by their names, places and types, where their values are gone."""

from collections.abc import Collection

from seshat_engine.profile.holds.headers import loose_name
from seshat_engine.profile.model import Profile


def returning_columns(before: Profile, masked: Collection[str], after: Profile, *, may_be_renamed: bool) -> set[str]:
    """The columns of `after` that could be the masked ones of `before`."""
    old_names, wanted = set(map(loose_name, before.by_name)), set(map(loose_name, masked))
    found = {name for name in after.by_name if loose_name(name) in wanted}
    if not may_be_renamed:
        return found
    arrivals = [one for one in after.columns if loose_name(one.name) not in old_names]
    new_names = set(map(loose_name, after.by_name))
    for position, left in enumerate(before.columns):
        if left.name in masked and loose_name(left.name) not in new_names:
            in_its_place = after.columns[position] if len(after.columns) == len(before.columns) else None
            if in_its_place and in_its_place in arrivals:
                found.add(in_its_place.name)
            else:
                found.update(one.name for one in arrivals if one.proposed_type == left.proposed_type)
    return found
