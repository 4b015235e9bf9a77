"""The question on an order's amount that repeats on its lines, asked when the map sums it."""

from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import canonical_json, fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import DEGENERATE, DerivedColumn, SourceMap
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.plan import SilverColumn, resolve
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import edits
from seshat_engine.maps.steps import spreading
from seshat_engine.plurals import join_names
from seshat_engine.profile.model import Profile, RepeatedAmount


def questions(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    for found in profile.repeated_amounts or ():
        if summed := _summed_names(source_map, found):
            shown = found.without_totals() if found.column in hidden else found
            yield _question(profile, source_map, shown, summed, hidden)


def measures_reading(source_map: SourceMap, name: str, per: Collection[str]) -> list[SilverColumn]:
    """The measures that count the amount on every row: it, and those that are computed or filled from it."""
    plan, _ = resolve(source_map, [column.source_name for column in source_map.columns])
    measures = (column for column in plan.columns if column.is_measure)
    return [column for column in measures if rules.counts_on_every_row(column.rule, name, per)]


def _question(
    profile: Profile, source_map: SourceMap, found: RepeatedAmount, summed: list[str], hidden: Collection[str]
) -> RaisedQuestion:
    name = found.column
    label = f"Carry {join_names(summed)} on the fact without summing"
    options = [Option("not_summed", label, partial(_stop_summing, profile, found=found))]
    share = spreading.share_of(profile, source_map, found)
    if share and not rules.derived_rule(share).reads_any(hidden):
        label = f"Sum {share.name} instead: {rules.derived_rule(share).describe()}"
        options.append(Option("spread", label, partial(_spread, profile, found=found, share=share)))
    return RaisedQuestion(
        key=f"repeated:{name}",
        kind="repeated_amount",
        owner="data_owner",
        step=4 if name in summed else 6,
        text=f"Should {name} be summed on every row, though it repeats within each {found.entity}?",
        why=f"{found.fact} {found.totals}",
        default=f"{name} belongs to the {found.entity}, and is not summed over its rows.",
        default_source="RC9",
        current=_describe(source_map, found),
        fingerprint=fingerprint(found.per),
        column=name,
        options=tuple(options),
        concerns=partial(_concerns, found=found),
        restore=partial(_sum_again, profile, earlier=source_map, found=found),
        describe=partial(_describe, found=found),
        repeated=found,
    )


def _summed_names(source_map: SourceMap, found: RepeatedAmount) -> list[str]:
    """Those measures by the names that edits take: a source column's or a derived one's."""
    return [
        one.name if one.is_derived else one.source or ""
        for one in measures_reading(source_map, found.column, found.per)
    ]


def _describe(source_map: SourceMap, found: RepeatedAmount) -> str:
    name, summed = found.column, _summed_names(source_map, found)
    if others := [one for one in summed if one != name]:
        also = "is summed on every row, and " if name in summed else ""
        return f"{name} {also}goes into the sum of {join_names(others)} on every row."
    if summed:
        return f"{name} is summed on every row."
    if shares := spreading.shares_of(source_map, name):
        return f"{name} is not summed. {shares[0].name} is {rules.derived_rule(shares[0]).describe()}."
    return f"{name} is not summed." if (column := source_map.column(name)) and column.is_kept else ""


def _concerns(source_map: SourceMap, found: RepeatedAmount) -> object:
    summed = [
        concerns.derived_column(source_map, one.name)
        if one.is_derived
        else [one.source, concerns.computed_values(source_map, one.source or "")]
        for one in measures_reading(source_map, found.column, found.per)
    ]
    summed += [one.what_runs for one in spreading.shares_of(source_map, found.column)]
    return [concerns.values(source_map, found.column), sorted(map(canonical_json, summed))]


@Edit
def _stop_summing(profile: Profile, draft: SourceMap, found: RepeatedAmount) -> None:
    edits.place.on_draft(profile, draft, _summed_names(draft, found), DEGENERATE)


@Edit
def _spread(profile: Profile, draft: SourceMap, found: RepeatedAmount, share: DerivedColumn) -> None:
    spreading.add_share.on_draft(profile, draft, share)
    _stop_summing.on_draft(profile, draft, found)


@Edit
def _sum_again(profile: Profile, draft: SourceMap, earlier: SourceMap, found: RepeatedAmount) -> None:
    for share in spreading.shares_of(draft, found.column):
        restoring.derived_column.on_draft(profile, draft, earlier, share.name)
    for one in measures_reading(earlier, found.column, found.per):
        if one.is_derived:
            restoring.derived_column.on_draft(profile, draft, earlier, one.name)
        else:
            restoring.place.on_draft(profile, draft, earlier, one.source or "")
