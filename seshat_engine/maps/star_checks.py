"""Checks that the kit would accept the star, and that it agrees with the columns' placements."""

from collections import Counter
from collections.abc import Iterable, Iterator

from seshat_engine.maps.blockers import FixStep, blocker, quoted
from seshat_engine.maps.document import (
    DEGENERATE,
    DROPPED,
    MEASURE,
    Column,
    Dimension,
    Fact,
    SourceMap,
    Star,
    bare_name,
)
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan import Plan
from seshat_engine.maps.types import TEXT, is_valid_name, parse_type

_NOT_A_FACT = ("dim_", "stg_", "audit_")
_CALENDAR = ("full_date", "year", "quarter", "month", "month_name", "day", "day_name", "iso_week", "is_weekend")


def star_blockers(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    star = source_map.gold_star
    yield from _check_table_names(star)
    yield from _check_placements(source_map)
    yield from _check_listed_names(source_map, plan)
    yield from _check_calendar(source_map)
    for dimension in star.dimensions:
        yield from _check_dimension(dimension, star)
    if star.fact:
        yield from _check_fact(star.fact, star, plan)
        yield from _check_business_key(star.fact, source_map, plan)
    elif not star.dimensions or star.degenerate_dimensions or star.date_dimension:
        yield _bad("The star has no fact. Add one, or make the table a dimension and nothing else.")


def _bad(message: str, column: str | None = None, step: FixStep = FixStep.COLUMNS) -> Blocker:
    return blocker("bad_star", step, message, column)


def _duplicates(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]


def _check_table_names(star: Star) -> Iterator[Blocker]:
    dimensions = [one for one in (*star.dimensions, star.date_dimension) if one]
    tables = [bare_name(one.name) for one in dimensions]
    facts = [bare_name(star.fact.name), star.fact.surrogate_name] if star.fact else []
    for name in (*facts, *tables, *(one.surrogate_key for one in dimensions)):
        if not is_valid_name(name):
            message = f"The gold name {quoted(name)} is reserved, or not snake_case of at most 63 bytes. Change it."
            yield blocker("bad_name", FixStep.COLUMNS, message)
    for name in tables:
        if not name.startswith("dim_"):
            yield _bad(f"The dimension {quoted(name)} needs a name that starts with dim_. Rename it.")
    for name in _duplicates(tables):
        yield blocker("duplicate_name", FixStep.COLUMNS, f"Two dimensions are named {quoted(name)}. Rename one.")


def _check_placements(source_map: SourceMap) -> Iterator[Blocker]:
    star = source_map.gold_star
    places, dates = star.placements(), {column.name_in_rules for column in source_map.date_columns}
    in_key = star.fact.key_names if star.fact else []
    for column in source_map.columns:
        name, place, listed = column.source_name, column.gold_placement, places.get(column.rename_to or "", [])
        if not column.is_kept:
            if place != DROPPED:
                yield _bad(f"{quoted(name)} is dropped but placed in gold. Keep it, or place it as dropped.", name)
        elif place not in (MEASURE, DEGENERATE, DROPPED) and not (place.startswith("dim:") and "." in place):
            ways = f"{MEASURE}, {DEGENERATE}, {DROPPED} or dim:DIMENSION.ATTRIBUTE"
            yield _bad(f"{quoted(name)} has a gold_placement that the kit does not know. Use {ways}.", name)
        elif column.silver_only and (place != DROPPED or column.rename_to in in_key):
            yield _bad(f"{quoted(name)} is to stay in silver but reaches gold. Choose one.", name)
        elif name not in dates and _table_of(place) not in map(_table_of, listed or [DROPPED]):
            where = f"lists it as {listed[0]}" if listed else "does not list it there"
            yield _bad(f"{quoted(name)} is placed as {quoted(place)}, but the star {where}. Place it again.", name)


def _table_of(placement: str) -> str:
    return placement.partition(".")[0]


def _check_listed_names(source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    star = source_map.gold_star
    kept = {column.rename_to for column in source_map.kept}
    traceable = kept | {column.source_name for column in source_map.kept}
    dropped = {column.source_name for column in source_map.columns if not column.is_kept}
    derived = {column.name: column.derived_from for column in source_map.derived_columns}
    places = star.placements()
    lost_key = set(source_map.meta.primary_key) - kept - derived.keys()  # already reported as key_dropped
    for name in dict.fromkeys([*places, *(star.fact.key_names if star.fact else [])]):
        if name in lost_key:
            continue
        origin = derived.get(name)
        if name not in kept and name not in derived:
            yield _bad(f"The star lists {quoted(name)}, which is not in silver. Keep that column, or take it off.")
        elif name in dropped:
            yield _bad(f"{quoted(name)} in the star has the name of a dropped column. Rename it.", name)
        elif name not in kept and not (isinstance(origin, str) and origin in traceable):
            message = f"{quoted(name)} reaches gold, so its derived_from must be one kept column. Keep or name one."
            yield _bad(message, origin if isinstance(origin, str) else None, FixStep.DERIVE)
    for numbering in plan.numberings:
        if any(place != DEGENERATE for place in places.get(numbering.name, [])):
            yield _bad(f"{quoted(numbering.name)} only numbers rows. Carry it on the fact, and not as a measure.")


def _check_calendar(source_map: SourceMap) -> Iterator[Blocker]:
    calendar, dates = source_map.gold_star.date_dimension, source_map.date_columns
    if calendar is None:
        return
    if len(dates) != 1:
        place = f"dim:{bare_name(calendar.name)}.full_date"
        yield _bad(f"One column feeds the calendar, not {len(dates)}. Place exactly one as {quoted(place)}.")
    for column in dates:
        name, silver_type = column.name_in_rules, parse_type(column.silver_type)
        is_source = isinstance(column, Column)
        if (silver_type or not is_source) and not (silver_type or TEXT).has_day:
            message = f"{quoted(name)} feeds the calendar but holds no day. Make it a date or a timestamp."
            yield _bad(message, name) if is_source else _bad(message, step=FixStep.DERIVE)
    attributes = (calendar.model_extra or {}).get("attributes")
    if attributes is not None and not (isinstance(attributes, list) and all(one in _CALENDAR for one in attributes)):
        yield _bad(f"Choose the calendar's attributes from {', '.join(_CALENDAR)}.")
    if not calendar.contiguous or calendar.method != "generate_series":
        yield _bad("The calendar has every day in its span. Set method to generate_series and contiguous to true.")


def _check_dimension(dimension: Dimension, star: Star) -> Iterator[Blocker]:
    name, attributes, key = quoted(bare_name(dimension.name)), dimension.attributes, dimension.natural_key
    if not attributes:
        yield _bad(f"{name} has no attribute. Place a column in it, or remove it.")
    elif key and (attributes[0] not in key or not set(key) <= set(attributes)):
        yield _bad(f"Make the natural key of {name} its first attribute, alone or with others of its attributes.")
    for repeat in _duplicates([dimension.surrogate_key, *attributes]):
        yield _bad(f"{name} would have two columns named {quoted(repeat)}. Rename or remove one.")
    if dimension.fan_out == "latest" and star.date_dimension is None:
        yield _bad(f"{name} keeps the latest value, but no column feeds the calendar. Keep the commonest.")
    if not dimension.has_unknown_member:
        yield _bad(f"{name} needs the member -1 for rows that match no other. Set has_unknown_member to true.")


def _check_fact(fact: Fact, star: Star, plan: Plan) -> Iterator[Blocker]:
    if bare_name(fact.name).startswith(_NOT_A_FACT):
        yield _bad(f"The fact's name may not start with {', '.join(_NOT_A_FACT)}. Rename it.")
    for name in fact.additive_money_measures:
        if name not in fact.measures:
            yield _bad(f"{quoted(name)} is listed as money but is not a measure. Add it to the measures.")
    surrogates = [numbering.name for numbering in plan.numberings if numbering.kind == "surrogate"]
    for name in surrogates:
        if name != fact.surrogate_name:
            yield _bad(f"The fact would have two keys. Name the surrogate {fact.surrogate_name}.", step=FixStep.KEY)
    carried = [*fact.measures, *star.degenerate_dimensions]
    carried += [name for name in dict.fromkeys(fact.key_names) if name not in carried]
    keys = [one.surrogate_key for one in (*star.dimensions, star.date_dimension) if one]
    own_key = [] if fact.surrogate_name in set(surrogates) & set(carried) else [fact.surrogate_name]
    for name in _duplicates([*own_key, *keys, *carried]):
        yield _bad(f"The fact would have two columns named {quoted(name)}. Rename or remove one.")


def _check_business_key(fact: Fact, source_map: SourceMap, plan: Plan) -> Iterator[Blocker]:
    names, natural = fact.key_names, set(source_map.meta.primary_key)
    surrogates = {numbering.name for numbering in plan.numberings if numbering.kind == "surrogate"}
    if _duplicates(names) or set(names) & set(fact.additive_money_measures):
        yield _bad("The fact's business_key repeats a name or holds money. Take that out.", step=FixStep.KEY)
    elif natural and not natural <= set(names) and not surrogates & set(names):
        message = "The fact's business_key would not identify a row. Make it the whole key, or the surrogate."
        yield _bad(message, step=FixStep.KEY)
