"""Whether a table looks like a change feed, in which a row is written again each time that it changes."""

from seshat_engine.maps.document import KeepLatest
from seshat_engine.maps.profile_facts import proves_key
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.plurals import join_names
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import MEASURES, ColumnProfile, Profile
from seshat_engine.profile.names import ColumnName


def likely_latest(profile: Profile) -> KeepLatest | None:
    by = [one.name for one in sorted(filter(_orders_changes, profile.columns), key=_counts_before_times)][:2]
    per = _repeating_key(profile, by) if by else []
    return KeepLatest(per=per, by=by) if per else None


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


def _repeating_key(profile: Profile, by: list[str]) -> list[str]:
    """The first id that is written more than once and, if that is an order's, what tells its lines apart."""
    ids = [one for one in profile.columns if one.role == "identifier" and one.name not in by]
    names = {one.name: ColumnName(one.name) for one in ids}
    proved = [key for key in profile.business_keys if names.keys() >= set(key)]
    # Where ids alone tell the rows apart, nothing repeats, unless a column says what each change did.
    if proved and not any(ColumnName(one.name).is_only(vocabulary.OPERATION) for one in profile.columns):
        return []
    rows = profile.row_count or 0
    repeating = (one.name for one in ids if (one.distinct_values or 0) < rows - (one.blank_count or 0))
    if (first := next((name for name in repeating if not names[name].is_line_number), None)) is None:
        return []
    lines = [name for name in names if names[name].is_line_number]
    goods = [name for name in names if name != first and names[name].says(vocabulary.GOODS, {"sku"})]
    key = [first, *(lines or goods)[:1]] if lines or names[first].says(vocabulary.DOCUMENT) else [first]
    return [] if proves_key(profile, key) else key
