"""The filters that step 5 suggests for a change feed, in which a row is written again each time that it changes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import Condition, KeepLatest, RowFilter, SourceMap
from seshat_engine.maps.editing import Edit, get_column
from seshat_engine.maps.profile_facts import of_rows, proves_key
from seshat_engine.maps.steps import filters, grain, keep
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.plurals import join_names
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import MEASURES, ColumnProfile, Profile
from seshat_engine.profile.names import ColumnName

LATEST, DELETES = "latest", "deletes"


@dataclass(frozen=True)
class FeedOffer:
    key: str
    label: str
    fact: str
    rule: RowFilter


def offers(profile: Profile, source_map: SourceMap, masked: Collection[str]) -> list[FeedOffer]:
    """The filter on deletes needs a profile with its values, and is only offered beside one for the latest row."""
    has_latest = any(rule.keep_latest for rule in source_map.row_filters)
    latest = None if has_latest else latest_offer(profile)
    tested = {name for rule in source_map.row_filters for name in rules.FilterRule(rule).inputs}
    deletes = [one for one in _deletes(profile) if one.rule.drop_when[0].column not in tested]
    found = [*filter(None, [latest]), *(deletes[:1] if latest or has_latest else ())]
    hidden = set(masked) - {column.source_name for column in source_map.kept if column.transform}
    return [one for one in found if not rules.FilterRule(one.rule).reads_any(hidden)]


def latest_offer(profile: Profile) -> FeedOffer | None:
    by = [one.name for one in sorted(filter(_orders_changes, profile.columns), key=_counts_before_times)][:2]
    per = _repeating_key(profile, by)
    if not by or not per:
        return None
    entity = join_names(per)
    fact = f"Several rows share one {entity}, and {join_names(by)} can say which is the latest."
    rule = RowFilter(id="", reason=f"A later row of the same {entity} replaces these.")
    rule.keep_latest = KeepLatest(per=per, by=by)
    return FeedOffer(LATEST, f"Keep only the latest row of each {entity}, and make that the key", fact, rule)


@Edit
def take(
    profile: Profile, draft: SourceMap, key: str, *, masked: Collection[str] = (), taken_names: Collection[str] = ()
) -> None:
    offer = next((one for one in offers(profile, draft, masked) if one.key == key), None)
    if offer is None:
        raise InputError("That filter is no longer on offer. The map may have it already.")
    if latest := offer.rule.keep_latest:
        dropped = [name for name in latest.by if not get_column(draft, name).is_kept]
        keep.keep.on_draft(profile, draft, dropped, "It tells which row is the latest.", taken_names=taken_names)
        grain.set_key.on_draft(profile, draft, latest.per, taken_names=taken_names)
        grain.set_occurrence.on_draft(profile, draft, False)
    filters.add_rule.on_draft(profile, draft, offer.rule, offer.rule.reason or "", masked=masked)


def _orders_changes(stats: ColumnProfile) -> bool:
    name = ColumnName(stats.name)
    if is_day_type(stats.proposed_type):
        return name.says(vocabulary.CHANGED, vocabulary.VERSION) and not stats.ambiguous
    return is_number_type(stats.proposed_type) and name.says(vocabulary.VERSION) and stats.role not in MEASURES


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


def _deletes(profile: Profile) -> Iterator[FeedOffer]:
    for stats in profile.columns:
        name, top = ColumnName(stats.name), stats.values.top if stats.values else []
        if name.says(vocabulary.DELETED) and is_day_type(stats.proposed_type):
            test = Condition(column=stats.name, test="blank", negate=True)
            rows = (profile.row_count or 0) - (stats.blank_count or 0)
        elif name.says(vocabulary.DELETED) or name.is_only(vocabulary.OPERATION):
            words = vocabulary.YES | {"1", "x"} if name.says(vocabulary.DELETED) else vocabulary.DELETED | {"d"}
            marks = [one for one in top if vocabulary.fold(one.value) in words]
            test = Condition(column=stats.name, test="one_of", values=[one.value for one in marks])
            rows = sum(one.count for one in marks)
        else:
            continue
        if rows:
            fact = f"{rules.describe_condition(test)} in {of_rows(profile, rows)}."
            rule = RowFilter(id="", reason="The source deleted these.", drop_when=[test])
            yield FeedOffer(DELETES, "Drop what was deleted, with its earlier rows", fact, rule)
