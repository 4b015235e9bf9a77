"""The filters that step 5 suggests for a change feed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from seshat_engine.errors import InputError
from seshat_engine.maps import row_versions, rules
from seshat_engine.maps.document import Condition, RowFilter, SourceMap
from seshat_engine.maps.editing import Edit, get_column
from seshat_engine.maps.profile_facts import of_rows
from seshat_engine.maps.star import edits
from seshat_engine.maps.star.proposal import is_only_a_dimension
from seshat_engine.maps.steps import filters, grain, keep
from seshat_engine.maps.types import is_day_type
from seshat_engine.plurals import join_names
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import Profile
from seshat_engine.profile.names import ColumnName

LATEST, DELETES = "latest:0", "deletes"


@dataclass(frozen=True)
class FeedOffer:
    key: str
    label: str
    fact: str
    rule: RowFilter


def offers(profile: Profile, source_map: SourceMap, masked: Collection[str]) -> list[FeedOffer]:
    """The latest row, and once the map has that, the filter on deletes, which needs a profile with its values."""
    if any(rule.keep_latest for rule in source_map.row_filters):
        tested = {name for rule in source_map.row_filters for name in rules.FilterRule(rule).inputs}
        found = [one for one in _deletes(profile) if one.rule.drop_when[0].column not in tested][:1]
    else:
        found = list(_latest(profile))
    hidden = set(masked) - {column.source_name for column in source_map.kept if column.transform}
    return [one for one in found if not rules.FilterRule(one.rule).reads_any(hidden)]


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
        if draft.gold_star.fact is None:  # its one dimension was headed by the earlier key
            is_a_list = is_only_a_dimension(profile, latest.per) and not _holds_json(profile)
            edits.propose_star.on_draft(profile, draft, only_a_dimension=is_a_list, taken_names=taken_names)
    filters.add_rule.on_draft(profile, draft, offer.rule, offer.rule.reason or "", masked=masked)


def _holds_json(profile: Profile) -> bool:
    return any(one.values and one.values.json_fields for one in profile.columns)


def _latest(profile: Profile) -> Iterator[FeedOffer]:
    found = row_versions.likely_latest(profile)
    for number, latest in enumerate(found):
        entity = join_names(latest.per)
        rule = RowFilter(id="", reason=f"A later row of the same {entity} replaces these.", keep_latest=latest)
        label = f"Keep only the latest row of each {entity}, and make that the key"
        doubt = " Try both offers on the rows: only you can say what one row is." if len(found) > 1 else ""
        yield FeedOffer(f"latest:{number}", label, row_versions.fact(latest) + doubt, rule)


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
