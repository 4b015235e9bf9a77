"""The question on a calendar that far dates would stretch, whether the rows hold them or the map writes them."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from seshat_engine.fingerprints import canonical_json, fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.document import DEGENERATE, Column, Condition, DerivedColumn, RowFilter, SourceMap
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.profile_facts import of_rows
from seshat_engine.maps.questions import concerns, restoring
from seshat_engine.maps.questions.model import Option, RaisedQuestion
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.star.calendar_span import pinned_ends
from seshat_engine.maps.steps import filters
from seshat_engine.plurals import counted
from seshat_engine.profile.far_dates import MOST_YEARS, POSSIBLE_YEARS
from seshat_engine.profile.model import FarDates, Profile


def questions(profile: Profile, source_map: SourceMap, hidden: Collection[str]) -> Iterator[RaisedQuestion]:
    column = layout.calendar_column(source_map)
    if column is None:
        return
    name = column.name_in_rules
    far = next((one for one in profile.far_dates if one.column == name), None)
    is_pinned_far = any(_is_far(profile, name, day.year) for day in pinned_ends(source_map).values())
    facts = [_fact(profile, far)] if far else []
    if is_pinned_far:
        facts.append("The map sets the calendar's span far beyond the rows' dates.")
    if any(_is_far(profile, name, year) for year in _years_written(column)):
        facts.append(f"The map fills or remaps {name} to a date far from the others.")
    if not facts:
        return
    options = []
    if far and name not in hidden and _filters_lacking(source_map, far):
        options.append(Option("drop", f"Drop the rows dated {_years(far)}", partial(_drop_strays, profile, far=far)))
    if is_pinned_far:
        options.append(Option("unpin", "Let the calendar span the rows' dates only", partial(_unpin, profile)))
    no_calendar = partial(edits.place, profile, names=[name], where=DEGENERATE)
    options.append(Option("no_calendar", f"Build no calendar, and carry {name} on the fact", no_calendar))
    yield RaisedQuestion(
        key=f"calendar:{name}",
        kind="calendar",
        owner="data_owner",
        step=4,
        text=f"Should the calendar reach from the first {name} to the last?",
        why=" ".join([*facts, "Such dates often stand for “unknown” or “no end”, yet reports take them as real."]),
        default="The calendar has every day from the first date to the last, and no row is dropped.",
        default_source="RC15",
        current=_describe(source_map, name, hidden),
        fingerprint=fingerprint(far and [far.early_until, far.late_from]),
        column=name,
        options=tuple(options),
        concerns=partial(_concerns, name=name),
        restore=partial(_restore, profile, earlier=source_map, name=name),
        describe=partial(_describe, name=name, hidden=hidden),
    )


def _fact(profile: Profile, far: FarDates) -> str:
    span = f"In the source, {far.column} spans {counted(far.days, 'day')}."
    if far.early_until or far.late_from:
        return f"{span} {of_rows(profile, far.stray_rows)} are dated {_years(far)}, years away from the rest."
    return f"{span} No row has a likely date." if far.stray_rows else span


def _years(far: FarDates) -> str:
    early = [f"{far.early_until:04} or earlier"] if far.early_until else []
    return ", or ".join([*early, *([f"{far.late_from} or later"] if far.late_from else [])])


def _is_far(profile: Profile, name: str, year: int) -> bool:
    spans = ((one.earliest.year, one.latest.year) for one in profile.freshness if one.column == name)
    first, last = next(spans, (year, year))
    return year not in POSSIBLE_YEARS or not first - MOST_YEARS <= year <= last + MOST_YEARS


def _years_written(column: Column | DerivedColumn) -> list[int]:
    if isinstance(column, DerivedColumn):
        return []
    written = " ".join([column.missing_rule[1], *(one.new for one in column.value_map)])
    return [int(year) for year in re.findall(r"(?<![0-9.:+])[0-9]{4}(?![0-9])", written)]


def _filters_on(source_map: SourceMap, name: str) -> list[RowFilter]:
    return [one for one in source_map.row_filters if name in rules.FilterRule(one).values_read]


def _filters_lacking(source_map: SourceMap, far: FarDates) -> list[Condition]:
    """Each cuts at the nearest stray's year, so that the ordinary dates of later files pass."""
    wanted = []
    if far.early_until:
        wanted.append(Condition(column=far.column, test="less_than", value=f"{far.early_until + 1:04}-01-01"))
    if far.late_from:
        wanted.append(Condition(column=far.column, test="greater_than", value=f"{far.late_from - 1}-12-31"))
    present = [one.drop_when for one in source_map.row_filters if not one.drop_duplicates]
    return [condition for condition in wanted if [condition] not in present]


def _describe(source_map: SourceMap, name: str, hidden: Collection[str]) -> str:
    if not _feeds_calendar(source_map, name):
        return f"{name} feeds no calendar." if (column := source_map.column(name)) and column.is_kept else ""
    dropped = [
        rules.FilterRule(one).describe(rules.masking(source_map, hidden)) for one in _filters_on(source_map, name)
    ]
    pinned = " ".join(f"{end} {day}" for end, day in pinned_ends(source_map).items())
    return (
        (f"A row is dropped where {', or where '.join(dropped)}. " if dropped else "")
        + f"The calendar has every day from the first {name} in silver to the last"
        + (f", and at least {pinned}." if pinned else ".")
    )


def _feeds_calendar(source_map: SourceMap, name: str) -> bool:
    return any(column.name_in_rules == name for column in source_map.date_columns)


def _concerns(source_map: SourceMap, name: str) -> object:
    if not _feeds_calendar(source_map, name):
        return None
    dropped = (canonical_json([test.to_plain() for test in one.drop_when]) for one in _filters_on(source_map, name))
    pinned = {end: str(day) for end, day in pinned_ends(source_map).items()}
    return [concerns.reporting_date(source_map), sorted(dropped), pinned]


@Edit
def _drop_strays(profile: Profile, draft: SourceMap, far: FarDates) -> None:
    for condition in _filters_lacking(draft, far):
        filters.append_filter(draft, _reason(far.column), [condition])


@Edit
def _unpin(profile: Profile, draft: SourceMap) -> None:
    if calendar := draft.gold_star.date_dimension:
        (calendar.model_extra or {}).pop("span", None)


@Edit
def _restore(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """Takes back what the options do: their filters, the span, and the calendar itself."""
    then = [one.drop_when for one in _filters_on(earlier, name)]
    added = [one for one in _filters_on(draft, name) if one.drop_when not in then and one.reason == _reason(name)]
    draft.row_filters = [one for one in draft.row_filters if one not in added]
    restoring.place.on_draft(profile, draft, earlier, name)
    calendar, before = draft.gold_star.date_dimension, earlier.gold_star.date_dimension
    if calendar and before and calendar.model_extra is not None:
        calendar.model_extra.update(before.model_extra or {})
    if (column := draft.column(name)) and (was := earlier.column(name)) and was.missing_rule[0] == "sentinel":
        column.missing_policy = was.missing_policy  # a column that leaves the calendar loses its sentinel


def _reason(name: str) -> str:
    return f"{name} is years away from the other dates."
