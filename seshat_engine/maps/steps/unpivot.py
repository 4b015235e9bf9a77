"""Adding, changing and removing the unpivot, which is part of step 1."""

from collections.abc import Collection

from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap, Unpivot
from seshat_engine.maps.editing import Edit
from seshat_engine.maps.naming import snake_case, unique_name
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.edits import propose_star
from seshat_engine.maps.star.proposal import StarPlanner, is_only_a_dimension
from seshat_engine.maps.steps import grain, keep, personal
from seshat_engine.profile.model import Profile


@Edit
def set_unpivot(
    profile: Profile, draft: SourceMap, unpivot: Unpivot | None, *, taken_names: Collection[str] = ()
) -> None:
    """`profile` is of the rows that the map will be about. A new grain gets its key and its star proposed afresh."""
    before, draft.unpivot = draft.unpivot, unpivot
    if before and unpivot:
        _rename(draft, dict(zip(before.makes, unpivot.makes, strict=True)))
    is_new_grain = not (before and unpivot)
    old_key = [column.source_name for column in draft.key_columns]
    leaving = [column for column in draft.columns if column.source_name in _names_that_go(before, unpivot)]
    if is_new_grain or any(column.source_name in old_key for column in leaving):
        grain.clear_key.on_draft(profile, draft)
        draft.meta.grain = None
    for column in leaving:
        personal.remove_rules(draft, column.source_name, blank_tests_too=True)
    keep.forget.on_draft(profile, draft, [column.source_name for column in leaving])

    key = _key(profile, old_key, unpivot)
    # Another new column is left for a person to unpivot or keep.
    arriving = {*(before.columns if before else ()), *unpivot.makes} if before and unpivot else set(profile.by_name)
    arriving -= draft.by_source().keys()
    advice = {name: advised for name, advised in keep.recommendations(profile, key).items() if name in arriving}
    unplaced = keep.add_entries(profile, draft, advice)
    heirs = [unpivot.value_to] if unpivot else before.columns if before else []
    flagged = {column.source_name for column in draft.columns if column.is_flagged}
    if any(column.is_flagged for column in leaving) and flagged.isdisjoint(heirs):
        personal.hold.on_draft(profile, draft, dict.fromkeys(heirs, "It holds values that were marked as personal."))
    silver = {column.source_name: column.rename_to or "" for column in draft.kept}
    key = key if silver.keys() >= set(key) else []
    if is_new_grain:
        totals = [
            name for name in profile.unpivoted_totals if name not in key and not keep.rules_that_need(draft, name)
        ]
        keep.drop.on_draft(profile, draft, totals)
        draft.meta.primary_key = [silver[name] for name in key]
        is_a_list = is_only_a_dimension(profile, key)
        propose_star.on_draft(profile, draft, only_a_dimension=is_a_list, taken_names=taken_names)
    else:
        StarPlanner(profile, draft, taken_names).place(column for column in unplaced if column.is_kept)
    if key and not draft.meta.grain:
        grain.set_key.on_draft(profile, draft, key, taken_names=taken_names)


def undecided_columns(profile: Profile, source_map: SourceMap) -> list[str]:
    """The columns that arrived after the unpivot was made. Nobody has said yet whether they belong to it."""
    mapped = source_map.by_source() if source_map.unpivot else profile.by_name
    return [name for name in profile.by_name if name not in mapped]


@Edit
def leave_as_columns(profile: Profile, draft: SourceMap, names: Collection[str]) -> None:
    """Give new columns their recommended entries, and so keep them out of the unpivot."""
    chosen = set(names).intersection(undecided_columns(profile, draft))
    advice = {name: advised for name, advised in keep.recommendations(profile).items() if name in chosen}
    StarPlanner(profile, draft).place(keep.add_entries(profile, draft, advice), may_add_tables=False)


def _names_that_go(before: Unpivot | None, after: Unpivot | None) -> set[str]:
    return set(after.columns if after else before.makes if before else ())


def _rename(draft: SourceMap, names: dict[str, str]) -> None:
    """Renames the two columns, and their silver names too unless a person chose those."""
    renamed = {old: new for old, new in names.items() if old != new}
    named_for = {one.rename_to: renamed[one.source_name] for one in draft.kept if one.source_name in renamed}
    is_generated = draft.meta.grain == grain.grain_sentence([column.source_name for column in draft.key_columns])
    for rule in rules.all_rules(draft):
        rule.rename_inputs(renamed)
    for old, new in renamed.items():
        if named_for.get(silver := snake_case(old)) == new:
            layout.rename(draft, silver, unique_name(snake_case(new), draft.taken_silver_names - {silver}))
    if is_generated and renamed:
        draft.meta.grain = None


def _key(profile: Profile, earlier: list[str], unpivot: Unpivot | None) -> list[str]:
    """The earlier key with or without the name, if the profile proves that. Otherwise the one that it recommends."""
    staying = [name for name in earlier if name in profile.by_name]
    wanted = list(dict.fromkeys([*staying, *([unpivot.name_to] if unpivot else [])]))
    if set(wanted) in map(set, profile.keys) and not profile.is_accidental(wanted):
        return wanted
    offer = grain.recommendation(profile)
    return offer.columns if offer else []
