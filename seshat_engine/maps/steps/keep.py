"""Step 1: keep or drop."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import origins, profile_facts, rules
from seshat_engine.maps.document import Column, SourceMap
from seshat_engine.maps.editing import Edit, get_column
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.redundancy import redundancies
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.proposal import StarPlanner
from seshat_engine.maps.steps import columns
from seshat_engine.maps.steps.step import NOT_MEASURED, DecisionSubject, Step
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import SENSITIVE, Profile

_KEPT_ON_DROP = ("source_name", "reason", "pii", "pii_class")


@dataclass(frozen=True)
class KeepAdvice:
    keep: bool
    kind: str  # useful, key, personal, or a kind of redundancy
    fact: str


def recommendations(profile: Profile, key: Collection[str] = ()) -> dict[str, KeepAdvice]:
    """Advises whether to keep each column, by source name. The parts of `key` are kept unless they are personal."""
    redundant, advice = redundancies(profile), {}
    for stats in profile.columns:
        if stats.pii == "personal":
            advice[stats.name] = KeepAdvice(False, "personal", f"Personal data (RC4). {stats.pii_reason}".strip())
        elif stats.name in redundant and stats.name not in key:
            advice[stats.name] = KeepAdvice(False, redundant[stats.name].kind, redundant[stats.name].fact)
        else:
            kind = "key" if stats.name in key else "useful"
            repeated = profile.repeated_amount(stats.name)
            fact = repeated.fact if repeated and repeated.notable else profile_facts.shape_fact(profile, stats)
            advice[stats.name] = KeepAdvice(True, kind, fact)
    return advice


def add_entries(profile: Profile, draft: SourceMap, advice: dict[str, KeepAdvice]) -> list[Column]:
    """Append a recommended entry for each advised column, and return the kept ones, which have no place yet."""
    taken = draft.taken_silver_names | {name for name, advised in advice.items() if not advised.keep}
    unplaced = []
    for name, advised in advice.items():
        stats = profile.by_name[name]
        column = Column(source_name=name, decision="drop", reason=advised.fact, pii=stats.pii in SENSITIVE)
        column.pii_class = None if stats.pii == "none" else stats.pii
        draft.columns.append(column)
        if advised.keep:
            columns.keep_with_defaults(column, stats, taken)
            unplaced.append(column)
    return unplaced


@Edit
def drop(profile: Profile, draft: SourceMap, names: Sequence[str], reason: str = "") -> None:
    advice = recommendations(profile)
    for column in [get_column(draft, name) for name in names]:
        if not column.is_kept:
            column.reason = reason.strip() or column.reason
            continue
        matching = [f"the lookup {one.id}" for one in draft.lookups if column.source_name in one.match]
        if users := [user for user in (*matching, *rules_that_need(draft, column.source_name)) if user not in names]:
            raise InputError(f"{column.source_name} is used by {join_names(users)}. Change that first.")
        advised = advice.get(column.source_name)
        usual = advised.fact if advised and not advised.keep else "Personal data (RC4)." if column.pii else ""
        column.reason = reason.strip() or usual or "Not needed for reporting."
        origins.move_off(draft, column)
        _reset_to_dropped(draft, column)


@Edit
def keep(
    profile: Profile, draft: SourceMap, names: Sequence[str], reason: str = "", *, taken_names: Collection[str] = ()
) -> None:
    """Restore dropped columns, each with its recommended name, type and place."""
    taken, restored = draft.silver_names | (draft.taken_silver_names - set(names)), []
    for name in names:
        column, stats = get_column(draft, name), profile_facts.column_stats(profile, name)
        if not stats.readable:
            raise InputError(f"The connection may not read {name}. Have it granted, then profile again.")
        if not column.is_kept:
            column.reason = profile_facts.shape_fact(profile, stats)
            columns.keep_with_defaults(column, stats, taken)
            restored.append(column)
        column.reason = reason.strip() or column.reason
    StarPlanner(profile, draft, taken_names).place(restored)


@Edit
def forget(profile: Profile, draft: SourceMap, names: Sequence[str]) -> None:
    """Remove the entries of columns that the source no longer has."""
    if present := [name for name in names if name in profile.by_name]:
        raise InputError(f"The source still has {join_names(present)}. Drop it instead.")
    drop.on_draft(profile, draft, names)
    draft.columns = [column for column in draft.columns if column.source_name not in names]


def rules_that_need(source_map: SourceMap, name: str) -> list[str]:
    """The filters, derived columns and filled columns that cannot run without this column's cast value."""
    filters = [rule.id for rule in source_map.row_filters if name in rules.FilterRule(rule).needs_kept]
    derived = [one.name for one in source_map.derivations if name in rules.derived_rule(one).needs_kept]
    fills = (one for one in source_map.columns if one.fill_from and one.is_kept)
    filled = [one.source_name for one in fills if name in rules.term_columns(one.fill_from)]
    lookups = [f"the lookup {one.id}" for one in source_map.lookups if name in rules.LookupRule(one).needs_kept]
    return [*lookups, *filters, *derived, *filled]


def _reset_to_dropped(draft: SourceMap, column: Column) -> None:
    # A key part holds on to its silver name, by which step 2 finds it again.
    held = column.rename_to if column.rename_to in draft.meta.primary_key else None
    layout.take_out(draft, column.rename_to or "")
    bare_entry = Column(source_name=column.source_name, decision="drop", rename_to=held)
    for field in Column.model_fields:
        if field not in _KEPT_ON_DROP:
            setattr(column, field, getattr(bare_entry, field))


def _subjects(profile: Profile, source_map: SourceMap) -> list[DecisionSubject]:
    redundant = {name: [found.kind, found.same_as] for name, found in redundancies(profile).items()}
    unpivot = source_map.unpivot
    # It changes what a row is, so it is never accepted in bulk.
    whole = [DecisionSubject(1, "", fingerprint(unpivot.what_runs), is_judgment=True)] if unpivot else []
    return whole + [
        DecisionSubject(1, name, fingerprint([column.is_kept, is_there, redundant.get(name)]), is_judgment=not is_there)
        for column in source_map.columns
        for name, is_there in [(column.source_name, column.source_name in profile.by_name)]
    ]


def _effect(profile: Profile, source_map: SourceMap) -> str:
    if not profile.is_measured:
        return NOT_MEASURED
    key = [column.source_name for column in source_map.key_columns]
    dropped = [name for name, advised in recommendations(profile, key).items() if not advised.keep]
    if not dropped:
        return f"Here it keeps all {counted(profile.column_count, 'column')}."
    return f"Here it keeps {profile.column_count - len(dropped):,} and drops {join_names(dropped)}."


def _summary(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> str:
    kept = len(source_map.kept)
    dropped = len(source_map.columns) - kept
    unpivoted = f"{len(source_map.unpivot.columns):,} unpivoted, " if source_map.unpivot else ""
    return unpivoted + (f"{kept:,} kept, {dropped:,} dropped" if dropped else f"{kept:,} kept")


STEP = Step(
    number=1,
    slug="keep",
    title="Keep or drop",
    purpose="Decide in one pass which columns reach silver.",
    default="Drop what is empty, constant, a near copy or the code of a label. Keep each independent money measure.",
    effect=_effect,
    summary=_summary,
    subjects=_subjects,
)
