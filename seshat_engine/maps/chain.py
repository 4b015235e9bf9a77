"""Operations across all six steps: recommend a first map, list what to decide, add a new profile's columns."""

from collections.abc import Collection

from seshat_engine.maps.defaults import record_deviations
from seshat_engine.maps.document import Meta, SourceMap, Unpivot
from seshat_engine.maps.star.edits import propose_star
from seshat_engine.maps.star.proposal import StarPlanner, is_only_a_dimension
from seshat_engine.maps.steps import columns, derive, filters, grain, keep, personal
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.profile.model import Profile

STEPS = (keep.STEP, grain.STEP, personal.STEP, columns.STEP, filters.STEP, derive.STEP)


def recommend_map(
    profile: Profile, table_id: str, *, unpivot: Unpivot | None = None, taken_names: Collection[str] = ()
) -> SourceMap:
    """Builds the recommended first map. Its gold names avoid `taken_names`, which other tables use.

    With an `unpivot`, the profile is of the rows that it makes.
    """
    offer = grain.recommendation(profile)
    key = offer.columns if offer else []
    draft = SourceMap(meta=Meta(table_id=table_id), unpivot=unpivot, columns=[])
    silver = {c.source_name: c for c in keep.add_entries(profile, draft, keep.recommendations(profile, key))}
    if key:
        draft.meta.primary_key = [silver[name].rename_to or "" for name in key]
        for part in (silver[name] for name in key):
            # The key was proved with its placeholders as values, and a NULL would break it.
            part.null_tokens = [] if part.silver_type == "text" else part.null_tokens
        draft.meta.grain = grain.grain_sentence(key)
    propose_star.on_draft(profile, draft, only_a_dimension=is_only_a_dimension(profile, key), taken_names=taken_names)
    record_deviations(profile, None, draft)
    return draft


def subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    return [subject for step in STEPS for subject in step.subjects(profile, source_map)]


def add_new_columns(profile: Profile, source_map: SourceMap) -> SourceMap:
    """Returns the map with an entry for each new column. Those that may be personal start out dropped.

    Beside an unpivot any other may be one more month, so it gets no entry, and blocks the map until a person decides.
    """
    known, sensitive = {column.source_name for column in source_map.columns}, profile.sensitive_columns
    if source_map.unpivot:
        known |= profile.by_name.keys() - sensitive.union(source_map.unpivot.makes)
    advice = {
        name: keep.KeepAdvice(False, "personal", "May identify a person (RC4).") if name in sensitive else advised
        for name, advised in keep.recommendations(profile).items()
        if name not in known
    }
    draft = source_map.model_copy(deep=True)
    StarPlanner(profile, draft).place(keep.add_entries(profile, draft, advice), may_add_tables=False)
    return draft
