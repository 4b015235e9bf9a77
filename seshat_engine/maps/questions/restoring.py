"""Edits that make a part of a map as it was in an earlier one, so that a chosen option can be taken back."""

from collections.abc import Sequence

from seshat_engine.maps import rules
from seshat_engine.maps.document import (
    DEGENERATE,
    DROPPED,
    MEASURE,
    Column,
    DerivedColumn,
    Dimension,
    RowFilter,
    SourceMap,
)
from seshat_engine.maps.editing import Edit, get_column, get_kept
from seshat_engine.maps.naming import bare, checked_name, unique_name
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import derive, filters, grain
from seshat_engine.profile.model import Profile

_SPELLING = ("silver_type", "date_format", "time_zone", "number_format", "true_values", "false_values")


@Edit
def place(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """Puts a source column back where it was in the star."""
    _put_back(draft, earlier, get_kept(earlier, name).rename_to or "", get_kept(draft, name).rename_to or "")


@Edit
def dimension(profile: Profile, draft: SourceMap, earlier: SourceMap, names: Sequence[str]) -> None:
    """`names` are the source columns that were asked about, the dimension's key first."""
    for name in names:
        if get_column(draft, name).is_kept:
            place.on_draft(profile, draft, earlier, name)
    _reshape(draft, earlier, _dimension_with(earlier, [get_kept(earlier, names[0]).rename_to or ""]))


@Edit
def spelling(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    _copy(get_kept(earlier, name), get_kept(draft, name), _SPELLING)
    place.on_draft(profile, draft, earlier, name)


@Edit
def missing_values(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    _copy(get_kept(earlier, name), get_kept(draft, name), ("missing_policy", "fill_from"))


@Edit
def repeats(profile: Profile, draft: SourceMap, earlier: SourceMap) -> None:
    draft.row_filters = [one for one in draft.row_filters if not one.drop_duplicates]
    for one in earlier.row_filters:
        if one.drop_duplicates:
            _add_filter(draft, one)
    grain.set_occurrence.on_draft(profile, draft, earlier.generated("occurrence") is not None)


@Edit
def derived_column(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    if draft.derived_named(name):
        derive.remove_derived.on_draft(profile, draft, name)
    if derived := earlier.derived_named(name):
        _add_derived(draft, earlier, derived)


@Edit
def personal_column(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """Undoes hashing a column, or dropping it with the rules that read it."""
    if then := earlier.column(name):
        _restore_entry(draft, earlier, then)
    aliases = earlier.names_for(name)
    present = [(one.drop_when, one.drop_duplicates) for one in draft.row_filters]
    for one in earlier.row_filters:
        if aliases & set(rules.FilterRule(one).values_read) and (one.drop_when, one.drop_duplicates) not in present:
            _add_filter(draft, one)
    for derived in earlier.derivations:
        if rules.derived_rule(derived).reads_any(aliases) and not draft.derived_named(derived.name):
            _add_derived(draft, earlier, derived)
    for filled in earlier.kept:
        now = draft.column(filled.source_name)
        if now and now.is_kept and not aliases.isdisjoint(rules.term_columns(filled.fill_from)):
            _copy(filled, now, ["fill_from"])


def _restore_entry(draft: SourceMap, earlier: SourceMap, then: Column) -> None:
    column = get_column(draft, then.source_name)
    if column.is_kept:
        _copy(then, column, (*_SPELLING, "transform", "fill_from", "pii", "reason"))
    else:
        _copy(then, column, sorted(Column.model_fields.keys() - {"rename_to", "gold_placement"}))
    if then.is_kept and then.rename_to:
        silver = unique_name(then.rename_to, draft.taken_silver_names - {column.rename_to, column.source_name})
        if column.rename_to:
            layout.rename(draft, column.rename_to, silver)
        column.rename_to = silver
        _put_back(draft, earlier, then.rename_to, silver)


def _copy(then: Column, column: Column, fields: Sequence[str]) -> None:
    copied = then.model_copy(deep=True)
    for field in fields:
        setattr(column, field, getattr(copied, field))


def _add_filter(draft: SourceMap, then: RowFilter) -> None:
    conditions = then.model_copy(deep=True).drop_when
    filters.append_filter(draft, then.reason or "As before.", conditions, drops_duplicates=then.drop_duplicates)


def _add_derived(draft: SourceMap, earlier: SourceMap, then: DerivedColumn) -> None:
    checked_name(then.name, draft.taken_silver_names)
    draft.derived_columns.append(then.model_copy(deep=True))
    _put_back(draft, earlier, then.name, then.name)


def _put_back(draft: SourceMap, earlier: SourceMap, old_name: str, name: str) -> None:
    """Places a silver column as `earlier` placed it under `old_name`."""
    where, fact = layout.places(earlier).get(old_name, DROPPED), earlier.gold_star.fact
    then = _dimension_with(earlier, [old_name])
    if then and (now := _dimension_with(draft, _names_now(draft, earlier, then.attributes))):
        where = f"dim:{bare(now.name)}"  # it may have been renamed since
    elif where == layout.CALENDAR and (date := layout.calendar_column(draft)) and date.rename_to != name:
        where = DEGENERATE  # another date has been put on the calendar since
    if layout.places(draft).get(name) != where or where == MEASURE:
        layout.take_out(draft, name)
        layout.put(draft, name, where, is_money=bool(fact and old_name in fact.additive_money_measures))
        _reshape(draft, earlier, then)


def _reshape(draft: SourceMap, earlier: SourceMap, then: Dimension | None) -> None:
    """Gives a dimension the key and the remedy that it had."""
    attributes = _names_now(draft, earlier, then.attributes if then else [])
    if then and (now := _dimension_with(draft, attributes)):
        now.attributes = list(dict.fromkeys([*(one for one in attributes if one in now.attributes), *now.attributes]))
        now.natural_key = [one for one in _names_now(draft, earlier, then.natural_key) if one in now.attributes]
        now.fan_out = then.fan_out


def _dimension_with(source_map: SourceMap, names: Sequence[str]) -> Dimension | None:
    """The dimension of the first of these silver columns that is in one."""
    return next((one for name in names for one in source_map.gold_star.dimensions if name in one.attributes), None)


def _names_now(draft: SourceMap, earlier: SourceMap, names: Sequence[str]) -> list[str]:
    kept = {column.source_name: column.rename_to for column in draft.kept}
    renamed = {column.rename_to: kept.get(column.source_name) for column in earlier.kept}
    return [now for name in names if (now := renamed.get(name, name))]
