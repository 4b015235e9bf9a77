"""The question on an order's amount that repeats on its lines, asked when the map sums it."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import canonical_json, fingerprint
from seshat_engine.maps.document import DEGENERATE, SourceMap
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.plan import SilverColumn, resolve
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import edits
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile, RepeatedAmount


def questions(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    for found in profile.repeated_amounts or ():
        if summed := _summed_names(source_map, found.column):
            yield _question(profile, source_map, found.without_totals() if found.column in hidden else found, summed)


def measures_reading(source_map: SourceMap, name: str) -> list[SilverColumn]:
    """The measures that are this source column, or that are computed or filled from it."""
    plan, _ = resolve(source_map, [column.source_name for column in source_map.columns])
    return [column for column in plan.columns if column.is_measure and name in column.rule.sources]


def _question(profile: Profile, source_map: SourceMap, found: RepeatedAmount, summed: list[str]) -> RaisedQuestion:
    name = found.column
    label = f"Carry {join_names(summed)} on the fact without summing"
    return RaisedQuestion(
        key=f"repeated:{name}",
        kind="repeated_amount",
        owner="data_owner",
        step=4 if name in summed else 6,
        text=f"Should {name} be summed on every row, though it repeats within each {found.entity}?",
        why=f"{found.fact} {found.totals}",
        default=f"{name} belongs to the {found.entity}, and is not summed over its rows.",
        default_source="RC9",
        current=_describe(source_map, name),
        fingerprint=fingerprint(found.per),
        column=name,
        options=(Option("not_summed", label, partial(_stop_summing, profile, name=name)),),
        concerns=partial(_concerns, name=name),
        restore=partial(_sum_again, profile, earlier=source_map, name=name),
        describe=partial(_describe, name=name),
        repeated=found,
    )


def _summed_names(source_map: SourceMap, name: str) -> list[str]:
    """Those measures by the names that edits take: a source column's or a derived one's."""
    return [one.name if one.is_derived else one.source or "" for one in measures_reading(source_map, name)]


def _describe(source_map: SourceMap, name: str) -> str:
    summed = _summed_names(source_map, name)
    if others := [one for one in summed if one != name]:
        also = "is summed on every row, and " if name in summed else ""
        return f"{name} {also}goes into the sum of {join_names(others)} on every row."
    if summed:
        return f"{name} is summed on every row."
    return f"{name} is not summed." if (column := source_map.column(name)) and column.is_kept else ""


def _concerns(source_map: SourceMap, name: str) -> object:
    summed = (
        concerns.derived_column(source_map, one.name)
        if one.is_derived
        else [one.source, concerns.computed_values(source_map, one.source or "")]
        for one in measures_reading(source_map, name)
    )
    return [concerns.values(source_map, name), sorted(map(canonical_json, summed))]


@Edit
def _stop_summing(profile: Profile, draft: SourceMap, name: str) -> None:
    edits.place.on_draft(profile, draft, _summed_names(draft, name), DEGENERATE)


@Edit
def _sum_again(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    for one in measures_reading(earlier, name):
        if one.is_derived:
            restoring.derived_column.on_draft(profile, draft, earlier, one.name)
        else:
            restoring.place.on_draft(profile, draft, earlier, one.source or "")
