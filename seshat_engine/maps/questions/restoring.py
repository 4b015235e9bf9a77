"""Edits that make a part of a map as it was in an earlier one, so that a chosen option can be taken back."""

from collections.abc import Sequence

from seshat_engine.maps import rules
from seshat_engine.maps.document import (
    Column,
    DerivedColumn,
    RowFilter,
    SourceMap,
    TableLookup,
)
from seshat_engine.maps.editing import Edit, get_column, get_kept, get_typed
from seshat_engine.maps.naming import bare, checked_name, unique_name
from seshat_engine.maps.questions.concerns import filters_of_repeats
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.earlier import dimension_with, put_back, reshape
from seshat_engine.maps.steps import derive, filters, grain
from seshat_engine.profile.model import Profile

_SPELLING = ("silver_type", "date_format", "time_zone", "number_format", "round", "true_values", "false_values")


@Edit
def place(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """Puts a source or derived column back where it was in the star."""
    put_back(draft, earlier, get_typed(earlier, name).silver_name, get_typed(draft, name).silver_name)


@Edit
def dimension(profile: Profile, draft: SourceMap, earlier: SourceMap, names: Sequence[str]) -> None:
    """`names` are the source columns that were asked about, the dimension's key first."""
    for name in names:
        if get_column(draft, name).is_kept:
            place.on_draft(profile, draft, earlier, name)
    reshape(draft, earlier, dimension_with(earlier, [get_kept(earlier, names[0]).rename_to or ""]))


@Edit
def spelling(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    _copy(get_kept(earlier, name), get_kept(draft, name), _SPELLING)
    place.on_draft(profile, draft, earlier, name)


@Edit
def missing_values(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    _copy(get_kept(earlier, name), get_kept(draft, name), ("missing_policy", "fill_from"))


@Edit
def repeats(profile: Profile, draft: SourceMap, earlier: SourceMap) -> None:
    dropping = filters_of_repeats(draft, profile.row_counters)
    draft.row_filters = [one for one in draft.row_filters if one not in dropping]
    for one in filters_of_repeats(earlier, profile.row_counters):
        _add_filter(draft, one)
    grain.set_occurrence.on_draft(profile, draft, earlier.generated("occurrence") is not None)


@Edit
def derived_column(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """If the column was removed, the rules that went with it come back too."""
    if now := draft.derived_named(name):
        if earlier.derived_named(name) is None:
            derive.remove_with_readers.on_draft(profile, draft, name)
            return
        layout.take_out(draft, name)
        draft.derived_columns.remove(now)
    if derived := earlier.derived_named(name):
        _add_derived(draft, earlier, derived)
        if now is None and earlier.named(name) is derived:
            _restore_readers(draft, earlier, name)


@Edit
def personal_column(profile: Profile, draft: SourceMap, earlier: SourceMap, name: str) -> None:
    """Undoes hashing a column, or dropping it with the rules that read it."""
    if then := earlier.column(name):
        _restore_entry(draft, earlier, then)
    _restore_readers(draft, earlier, name)


def _restore_readers(draft: SourceMap, earlier: SourceMap, name: str) -> None:
    aliases = rules.built_on(earlier, [name])
    for lookup in earlier.lookups:
        if rules.LookupRule(lookup).reads_any(aliases) and not draft.lookup_named(lookup.id):
            _restore_lookup(draft, earlier, lookup)
    present = [one.what_runs for one in draft.row_filters]
    for one in earlier.row_filters:
        written = rules.FilterRule(one)
        read = {*written.values_read, *(column for column in written.inputs if not earlier.column(column))}
        if aliases & read and one.what_runs not in present:
            _add_filter(draft, one)
    for derived in earlier.derivations:
        if rules.derived_rule(derived).reads_any(aliases) and not draft.derived_named(derived.name):
            _add_derived(draft, earlier, derived)
    for filled in earlier.kept:
        now = draft.column(filled.source_name)
        if now and now.is_kept and not aliases.isdisjoint(rules.term_columns(filled.fill_from)):
            _copy(filled, now, ["fill_from"])


def _restore_lookup(draft: SourceMap, earlier: SourceMap, then: TableLookup) -> None:
    draft.lookups.append(then.model_copy(deep=True))
    shared = [one for one in earlier.gold_star.dimensions if one.lookup == then.id]
    taken = [one for one in earlier.taken_through(then.id) if not draft.derived_named(one.name)]
    for derived in taken:
        _add_derived(draft, earlier, derived)
    for derived in taken:
        _restore_readers(draft, earlier, derived.name)
    for dimension in shared:
        for name in dimension.attributes:
            layout.take_out(draft, name)
        draft.gold_star.dimensions.append(dimension.model_copy(deep=True, update={"attributes": []}))
        for name in dimension.attributes:
            layout.put(draft, name, f"dim:{bare(dimension.name)}")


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
        put_back(draft, earlier, then.rename_to, silver)


def _copy(then: Column, column: Column, fields: Sequence[str]) -> None:
    copied = then.model_copy(deep=True)
    for field in fields:
        setattr(column, field, getattr(copied, field))


def _add_filter(draft: SourceMap, then: RowFilter) -> None:
    filters.append_rule(draft, then.model_copy(deep=True), then.reason or "As before.")


def _add_derived(draft: SourceMap, earlier: SourceMap, then: DerivedColumn) -> None:
    checked_name(then.name, draft.taken_silver_names)
    draft.derived_columns.append(then.model_copy(deep=True))
    put_back(draft, earlier, then.name, then.name)
