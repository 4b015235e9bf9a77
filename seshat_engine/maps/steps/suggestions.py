"""The derived columns that step 6 suggests, each with the fact in the profile that shows the need."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import Column, Concat, DateRange, DerivedColumn, SourceMap, Split
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import derive, spreading
from seshat_engine.maps.types import is_day_type
from seshat_engine.plurals import counted
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import ColumnProfile, Profile
from seshat_engine.profile.names import ColumnName
from seshat_engine.values import date_formats

_CLOCKS = {5: "%H:%M", 8: "%H:%M:%S"}  # by the length of the longest
_SEPARATORS = "-/_|"
_MOST_OF_A_KIND = 3


@dataclass(frozen=True)
class Suggestion:
    key: str  # such as `json:Payload:2`. It goes into addresses, so it holds nothing from a row.
    derived: DerivedColumn
    fact: str


def suggestions(profile: Profile, source_map: SourceMap, masked: Collection[str]) -> list[Suggestion]:
    """Those that the map lacks. JSON fields and parts of codes need a profile with its values."""
    finders = (_shares, _json_fields, _moments, _durations, _code_parts)
    present = [_signature(one) for one in source_map.derivations]
    taken, lacking = source_map.taken_silver_names, []
    for found in (one for finder in finders for one in finder(profile, source_map)):
        if _signature(found.derived) not in present and not rules.derived_rule(found.derived).reads_any(masked):
            found.derived.name = unique_name(snake_case(found.derived.name), taken)
            taken.add(found.derived.name)
            lacking.append(found)
    return lacking


def suggestion(profile: Profile, source_map: SourceMap, key: str, masked: Collection[str]) -> Suggestion | None:
    return next((one for one in suggestions(profile, source_map, masked) if one.key == key), None)


@Edit
def take(profile: Profile, draft: SourceMap, key: str, *, masked: Collection[str] = ()) -> None:
    if (found := suggestion(profile, draft, key, masked)) is None:
        raise InputError("That column is no longer on offer. The map may have it already.")
    add = spreading.add_share if found.derived.allocate else derive.add_derived
    add.on_draft(profile, draft, found.derived, masked=masked)


def _signature(derived: DerivedColumn) -> object:
    rule = rules.derived_rule(derived)
    return type(rule), set(rule.named), derived.json_path, derived.split


def _shares(profile: Profile, source_map: SourceMap) -> Iterator[Suggestion]:
    for found in profile.repeated_amounts or ():
        if found.notable and (share := spreading.share_of(profile, source_map, found)):
            yield Suggestion(f"share:{found.column}", share, f"{found.fact} {found.totals}")


def _json_fields(profile: Profile, source_map: SourceMap) -> Iterator[Suggestion]:
    for stats in profile.columns:
        for number, field in enumerate(stats.values.json_fields if stats.values else (), 1):
            derived = DerivedColumn(
                name="_".join(field.path), type=field.proposed_type, derived_from=stats.name, json_path=field.path
            )
            fact = f"{stats.name} holds JSON. The field and its type were found in a sample of its values."
            yield Suggestion(f"json:{stats.name}:{number}", derived, fact)


def _moments(profile: Profile, source_map: SourceMap) -> Iterator[Suggestion]:
    """Each time of day, with the date that is named like it, or else the nearest."""
    dates = [one for one in source_map.kept if one.silver_type == "date" and one.source_name in profile.by_name]
    for clock in (one for one in profile.columns if one.proposed_type == "time" and dates):
        day = min(dates, key=lambda one: _distance(profile, one.source_name, clock.name))
        date_format = _joined_format(day, clock)
        if date_format == "":
            continue
        stem = re.sub("^date_|_date$|_day$|_on$|^date$|^day$", "", day.silver_name)
        derived = DerivedColumn(name=f"{stem}_at" if stem else "date_time", type="timestamp", date_format=date_format)
        derived.concat = Concat(columns=[day.source_name, clock.name], separator=" ")
        fact = f"{day.source_name} holds dates, and {clock.name} holds times of day."
        yield Suggestion(f"moment:{clock.name}", derived, fact)


def _distance(profile: Profile, day: str, clock: str) -> tuple[int, int]:
    shared = set(ColumnName(day).words) & set(ColumnName(clock).words)
    return -len(shared), abs(profile.positions[day] - profile.positions[clock])


def _joined_format(day: Column, clock: ColumnProfile) -> str | None:
    """None for ISO, and empty if no format reads the two together."""
    if not day.date_format and not clock.date_format:
        return None
    clocks = [clock.date_format] if clock.date_format else [*_CLOCKS.values()]
    if not clock.date_format and (clock.min_length or 0) + 1 >= (clock.max_length or 0) and clock.max_length in _CLOCKS:
        clocks = [_CLOCKS[clock.max_length]]
    written = day.date_format or "%Y-%m-%d"
    formats = [written, *clocks]
    if any(one in date_formats.TIME_COUNTS or len(date_formats.alternatives(one)) > 1 for one in formats):
        return ""
    return date_formats.OR.join(f"{written} {one}" for one in clocks)


def _durations(profile: Profile, source_map: SourceMap) -> Iterator[Suggestion]:
    if (start := layout.calendar_column(source_map)) is None:
        return
    later = [
        one
        for one in source_map.kept
        if is_day_type(one.silver_type) and one is not start and ColumnName(one.source_name).says(vocabulary.FULFILLED)
    ]
    for end in later[:_MOST_OF_A_KIND]:
        stem = re.sub("^date_|_date$|_at$|_on$", "", end.silver_name)
        derived = DerivedColumn(name=f"days_to_{stem}", type="integer")
        derived.days_between = DateRange(start=start.name_in_rules, end=end.source_name)
        fact = f"{start.name_in_rules} feeds the calendar, and {end.source_name} is a second date of the same row."
        yield Suggestion(f"days:{end.source_name}", derived, fact)


def _code_parts(profile: Profile, source_map: SourceMap) -> Iterator[Suggestion]:
    """Codes of goods, such as `TEA-RED-S`, in which every value has the same parts and one of them is a word."""
    codes = (one for one in profile.columns if one.role != "date" and ColumnName(one.name).is_code)
    for stats in (one for one in codes if ColumnName(one.name).says(vocabulary.GOODS, {"sku"})):
        shapes = stats.values.shapes if stats.values else []
        rows = sum(one.count for one in shapes)
        if rows < 0.9 * ((profile.row_count or 0) - (stats.blank_count or 0)):
            continue
        for separator in _SEPARATORS:
            parts = [one.value.split(separator) for one in shapes]
            if len(sizes := set(map(len, parts))) != 1 or sizes == {1}:
                continue
            words = [n for n, same in enumerate(zip(*parts, strict=True), 1) if all(map(str.isalpha, same))]
            for number in words[:_MOST_OF_A_KIND]:
                derived = DerivedColumn(name=f"{stats.name} part {number}", type="text", derived_from=stats.name)
                derived.split = Split(separator=separator, part=number)
                fact = f"In {counted(rows)}, {stats.name} has {len(parts[0])} parts with “{separator}” between them."
                yield Suggestion(f"part:{stats.name}:{number}", derived, fact)
