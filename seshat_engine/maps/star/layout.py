"""Keeps `gold_star` and the columns' placements consistent. These functions change the draft that they are given."""

from collections.abc import Collection

from seshat_engine.maps import rules
from seshat_engine.maps.document import (
    DEGENERATE,
    DROPPED,
    MEASURE,
    Column,
    DateDimension,
    DerivedColumn,
    Dimension,
    SourceMap,
)
from seshat_engine.maps.naming import bare, gold_name, unique_name
from seshat_engine.maps.types import MAX_NAME_BYTES

CALENDAR = "calendar"  # with MEASURE, DEGENERATE, DROPPED and `dim:<dimension>`, the places that a column can go


def gold_names(source_map: SourceMap) -> set[str]:
    """The map's gold tables, without their schema. Other tables take these as `taken_names`."""
    star = source_map.gold_star
    return {bare(part.name) for part in (star.fact, star.date_dimension, *star.dimensions) if part}


def dimension_named(source_map: SourceMap, name: str) -> Dimension | None:
    return next((one for one in source_map.gold_star.dimensions if bare(one.name) == bare(name)), None)


def calendar_column(source_map: SourceMap) -> Column | DerivedColumn | None:
    return next(iter(source_map.date_columns), None)


def places(source_map: SourceMap) -> dict[str, str]:
    """Each column's place in gold, by silver name. It trusts the star's lists, since gold is built from them."""
    star = source_map.gold_star
    found = dict.fromkeys(source_map.silver_names, DROPPED)
    found |= dict.fromkeys(star.degenerate_dimensions, DEGENERATE)
    found |= {name: f"dim:{bare(one.name)}" for one in star.dimensions for name in one.attributes}
    found |= dict.fromkeys(star.fact.measures if star.fact else (), MEASURE)
    if (date := calendar_column(source_map)) and date.silver_name:
        found[date.silver_name] = CALENDAR
    return found


def describe_place(place: str) -> str:
    words = {MEASURE: "measure", DEGENERATE: "on the fact", DROPPED: "silver only", CALENDAR: "calendar"}
    return words.get(place) or place.removeprefix("dim:").partition(".")[0]


def take_out(draft: SourceMap, name: str) -> None:
    star, date = draft.gold_star, calendar_column(draft)
    if date and date.silver_name == name:
        star.date_dimension = None
    for names in _lists(draft):
        names[:] = [other for other in names if other != name]
    for dimension in star.dimensions:
        if len(dimension.attributes) < 2:
            dimension.natural_key, dimension.fan_out = [], None
    star.dimensions = [dimension for dimension in star.dimensions if dimension.attributes]
    if column := _column(draft, name):
        column.gold_placement, column.silver_only = DROPPED, False
    elif derived := draft.derived_named(name):
        derived.gold_placement = None


def put(draft: SourceMap, name: str, place: str, *, is_money: bool = False, taken: Collection[str] = ()) -> None:
    """Add a column that is not in the star, making its dimension or the calendar if need be."""
    star, placement = draft.gold_star, place
    if place == MEASURE and star.fact:
        star.fact.measures.append(name)
        if is_money:
            star.fact.additive_money_measures.append(name)
    elif place == DEGENERATE:
        star.degenerate_dimensions.append(name)
    elif place == CALENDAR:
        if star.date_dimension is None:
            key = unique_name("date_sk", draft.silver_names)
            star.date_dimension = DateDimension(name=_new_name(draft, "dim_date", taken), surrogate_key=key)
        placement = f"dim:{bare(star.date_dimension.name)}.full_date"
    elif place.startswith("dim:"):
        dimension = _dimension(draft, place.removeprefix("dim:"), taken)
        dimension.attributes.append(name)
        placement = f"dim:{bare(dimension.name)}.{name}"
    if column := _column(draft, name):
        column.gold_placement, column.silver_only = placement, place == DROPPED
    elif place == CALENDAR and (derived := draft.derived_named(name)):
        derived.gold_placement = placement


def dissolve(draft: SourceMap, dimension: Dimension) -> None:
    """Remove a dimension, and carry its columns on the fact."""
    for name in list(dimension.attributes):
        take_out(draft, name)
        put(draft, name, DEGENERATE if draft.gold_star.fact else DROPPED)


def rename(draft: SourceMap, old: str, new: str) -> None:
    for names in (*_lists(draft), draft.meta.primary_key):
        names[:] = [new if name == old else name for name in names]
    if fact := draft.gold_star.fact:
        key = fact.business_key
        fact.business_key = [new if n == old else n for n in key] if isinstance(key, list) else {old: new}.get(key, key)
    if column := _column(draft, old):
        column.rename_to = new
        if column.gold_placement.endswith(f".{old}") and column is not calendar_column(draft):
            column.gold_placement = f"{column.gold_placement.removesuffix(old)}{new}"
    elif derived := draft.derived_named(old):
        readers = [one for one in rules.column_uses(draft) if old in one.inputs and draft.named(old) is derived]
        derived.name = new
        for reader in readers:
            reader.rename_inputs({old: new})
            if isinstance(reader, rules.DerivedRule):
                reader.entry.rule = reader.note
        if derived is not calendar_column(draft):
            derived.gold_placement = None


def rename_table(draft: SourceMap, old: str, new: str) -> None:
    star = draft.gold_star
    for part in (star.fact, star.date_dimension, *star.dimensions):
        if part and bare(part.name) == old:
            part.name = part.name.removesuffix(old) + new
    columns: list[Column | DerivedColumn] = [*draft.columns, *draft.derived_columns]
    for column in columns:
        if column.gold_placement and column.gold_placement.startswith(f"dim:{old}."):
            column.gold_placement = column.gold_placement.replace(old, new, 1)
    if draft.derived_named(f"{old}_sk"):
        rename(draft, f"{old}_sk", f"{new}_sk")


def _column(draft: SourceMap, name: str) -> Column | None:
    return next((column for column in draft.columns if column.rename_to == name), None)


def _lists(draft: SourceMap) -> list[list[str]]:
    star = draft.gold_star
    on_fact = [star.fact.measures, star.fact.additive_money_measures] if star.fact else []
    in_dimensions = [names for one in star.dimensions for names in (one.attributes, one.natural_key)]
    return [star.degenerate_dimensions, *on_fact, *in_dimensions]


def _new_name(draft: SourceMap, wanted: str, taken: Collection[str]) -> str:
    return f"gold.{gold_name(wanted, draft.meta.table_id, {*taken, *gold_names(draft)})}"


def _dimension(draft: SourceMap, wanted: str, taken: Collection[str]) -> Dimension:
    if dimension := dimension_named(draft, wanted) or dimension_named(draft, f"{wanted}_{draft.meta.table_id}"):
        return dimension
    keys = {"date_sk", *(one.surrogate_key for one in draft.gold_star.dimensions), *draft.silver_names}
    key = unique_name(f"{wanted.removeprefix('dim_')[: MAX_NAME_BYTES - 3]}_sk", keys)
    dimension = Dimension(name=_new_name(draft, wanted, taken), surrogate_key=key)
    draft.gold_star.dimensions.append(dimension)
    return dimension
