"""Whether a table looks like a change feed, in which a row is written again each time that it changes."""

from seshat_engine.maps.document import KeepLatest
from seshat_engine.maps.profile_facts import proves_key
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.plurals import join_names
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import MEASURES, ColumnProfile, Profile
from seshat_engine.profile.names import ColumnName

_OWN_ID = frozenset({"id", "key", "pk", "uuid", "guid"})  # beside which other ids point at other tables


def likely_latest(profile: Profile) -> list[KeepLatest]:
    """The ways to tell a row's versions, the safest first. More than one means that the profile cannot say which."""
    by = [one.name for one in sorted(filter(_orders_changes, profile.columns), key=_counts_before_times)][:2]
    return [KeepLatest(per=per, by=by) for per in _repeating_keys(profile, by)] if by else []


def fact(latest: KeepLatest) -> str:
    return f"Several rows share one {join_names(latest.per)}, and {join_names(latest.by)} can say which is the latest."


def _orders_changes(stats: ColumnProfile) -> bool:
    if is_day_type(stats.proposed_type):
        return ColumnName(stats.name).says(vocabulary.CHANGED, vocabulary.VERSION)
    is_a_count = stats.role not in MEASURES and is_number_type(stats.proposed_type)
    return is_a_count and ColumnName(stats.name).says(vocabulary.VERSION)


def _counts_before_times(stats: ColumnProfile) -> bool:
    """Two changes may fall in one second, but they never share a version."""
    return is_day_type(stats.proposed_type)


def _repeating_keys(profile: Profile, by: list[str]) -> list[list[str]]:
    names = {one.name: ColumnName(one.name) for one in profile.columns if one.role == "identifier"}
    of_the_change = {*by, *profile.row_counters, *(name for name in names if names[name].says(vocabulary.EVENT))}
    ids = [name for name in names if name not in of_the_change]
    lines = [name for name in ids if names[name].is_line_number]
    things = [name for name in ids if name not in lines]
    if not things or any(proves_key(profile, [name]) for name in ids):
        return []

    def rank(name: str) -> tuple[bool, bool, int]:
        return (
            names[name].is_only(_OWN_ID),
            names[name].says(vocabulary.DOCUMENT),
            profile.by_name[name].distinct_values or 0,
        )

    own = max(things, key=rank)
    goods = [name for name in things if name != own and names[name].says(vocabulary.GOODS, {"sku"})]
    if lines and not names[own].is_only(_OWN_ID):
        keys = [[own, lines[0]]]
    elif goods and names[own].says(vocabulary.DOCUMENT):
        # The rows may be an order's lines, or an order that names one product. Only the second never ties.
        keys = [[own, goods[0]], *([[own]] if proves_key(profile, [own, *by]) else [])]
    else:
        keys = [[own]]
    # Where ids tell all rows apart, these are lines and no versions, unless a column says what each change did.
    has_operation = any(ColumnName(one.name).is_only(vocabulary.OPERATION) for one in profile.columns)
    if not has_operation and any(set(key) <= set(ids) for key in profile.keys):
        return []
    return [key for key in keys if not proves_key(profile, key)]
