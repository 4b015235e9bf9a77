"""Changes to the star. They belong to step 4."""

from collections.abc import Collection, Sequence

from seshat_engine.errors import InputError
from seshat_engine.maps import origins
from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Column, DerivedColumn, Dimension, Fact, SourceMap
from seshat_engine.maps.editing import Edit, get_kept
from seshat_engine.maps.naming import bare, checked_name, entity_of, gold_name
from seshat_engine.maps.star import layout
from seshat_engine.maps.star.fan_out import REMEDIES
from seshat_engine.maps.star.proposal import StarPlanner
from seshat_engine.maps.types import is_day_type, is_number_type
from seshat_engine.profile.model import Profile


def place_choices(source_map: SourceMap) -> list[tuple[str, str]]:
    """Values for `place`, with their labels. `dim:<a new name>` starts a dimension."""
    on_fact = [MEASURE, DEGENERATE, layout.CALENDAR] if source_map.gold_star.fact else []
    dimensions = [f"dim:{bare(dimension.name)}" for dimension in source_map.gold_star.dimensions]
    return [(place, layout.describe_place(place)) for place in (*on_fact, *dimensions, DROPPED)]


@Edit
def place(
    profile: Profile, draft: SourceMap, names: Sequence[str], where: str, *, taken_names: Collection[str] = ()
) -> None:
    """Move source or derived columns in the star. A date that is displaced from the calendar moves to the fact."""
    where = _checked_place(draft, where)
    if where == layout.CALENDAR and len(names) > 1:
        raise InputError("One date feeds the calendar. Put the others on the fact, or in dimensions of their own.")
    for name in names:
        derived = None if draft.column(name) else draft.derived_named(name)
        column = None if derived else get_kept(draft, name)
        silver = (column.rename_to or "") if column else name
        _check_type(name, column.silver_type if column else derived.type if derived else None, where)
        if layout.places(draft).get(silver) == where:
            continue
        is_money = name in profile.by_name and profile.by_name[name].role == "money"
        _check_key(draft, silver, where, is_money)
        calendar, old_date = draft.gold_star.date_dimension, layout.calendar_column(draft)
        layout.take_out(draft, silver)
        if where == layout.CALENDAR:
            _free_calendar(draft, old_date)
            draft.gold_star.date_dimension = calendar
        layout.put(draft, silver, where, is_money=is_money, taken=taken_names)
        if derived and where != DROPPED:
            origins.ready_for_gold(draft, derived)
        if column and not where.startswith("dim:") and column.missing_rule[0] == "sentinel":
            column.missing_policy = "null"


@Edit
def add_date_dimension(profile: Profile, draft: SourceMap, name: str, *, taken_names: Collection[str] = ()) -> None:
    """A second date gets a dimension of its own, and the fact a key for it."""
    column = get_kept(draft, name)
    _check_type(name, column.silver_type, layout.CALENDAR)
    # The kit takes any table named dim_date... for the calendar.
    role = (column.rename_to or "").removeprefix("date_")
    wanted = f"dim_{role if role == column.rename_to else f'{role}_date'}"
    place.on_draft(profile, draft, [name], f"dim:{wanted}", taken_names=taken_names)


@Edit
def set_money(profile: Profile, draft: SourceMap, silver_name: str, is_money: bool) -> None:
    fact = draft.gold_star.fact
    if fact is None or silver_name not in fact.measures:
        raise InputError(f"{silver_name} is not a measure. Place it as one first.")
    if is_money == (silver_name in fact.additive_money_measures):
        return
    _check_key(draft, silver_name, MEASURE, is_money)
    money = {*fact.additive_money_measures} - {silver_name} | ({silver_name} if is_money else set())
    fact.additive_money_measures = [name for name in fact.measures if name in money]


@Edit
def set_dimension_key(profile: Profile, draft: SourceMap, dimension: str, silver_names: Sequence[str]) -> None:
    found, key = _dimension(draft, dimension), list(dict.fromkeys(silver_names))
    if not key or not set(key) <= set(found.attributes):
        raise InputError(f"Choose the key of {bare(found.name)} from its attributes.")
    found.attributes = [*key, *(name for name in found.attributes if name not in key)]
    found.natural_key = key if len(key) > 1 else []


@Edit
def remedy_fan_out(profile: Profile, draft: SourceMap, dimension: str, name: str, remedy: str) -> None:
    """Apply one of `REMEDIES` to a source column that has several values for one member."""
    found, silver = _dimension(draft, dimension), get_kept(draft, name).rename_to or ""
    if remedy not in REMEDIES:
        raise InputError(f"Choose one of these remedies: {', '.join(REMEDIES)}.")
    if silver == found.attributes[0]:
        raise InputError(f"{name} is the key of {bare(found.name)}. Choose the attribute that disagrees with it.")
    if remedy == "latest" and layout.calendar_column(draft) is None:
        raise InputError("The latest value needs a date. Place one on the calendar first.")
    place.on_draft(profile, draft, [name], DEGENERATE if remedy == "on_fact" else f"dim:{bare(found.name)}")
    key = [part for part in found.key_names if part != silver]
    set_dimension_key.on_draft(profile, draft, dimension, [*key, silver] if remedy == "composite" else key)
    if remedy in ("latest", "commonest"):
        found.fan_out = "latest" if remedy == "latest" else "commonest"
    elif not _may_fan_out(profile, draft, found):
        found.fan_out = None


@Edit
def rename_gold_table(
    profile: Profile, draft: SourceMap, old: str, new: str, *, taken_names: Collection[str] = ()
) -> None:
    old, star = bare(old), draft.gold_star
    if old not in layout.gold_names(draft):
        raise InputError(f"The star has no table named {old}.")
    new = checked_name(bare(new), {*map(bare, taken_names), *layout.gold_names(draft)} - {old})
    if star.fact and bare(star.fact.name) == old:
        if new.startswith(("dim_", "stg_", "audit_")):
            raise InputError("A fact's name may not start with dim_, stg_ or audit_. Try fct_.")
        checked_name(f"{new}_sk")
    else:
        _check_dimension_name(new, is_calendar=layout.dimension_named(draft, old) is None)
    layout.rename_table(draft, old, new)


@Edit
def propose_star(
    profile: Profile, draft: SourceMap, *, only_a_dimension: bool = False, taken_names: Collection[str] = ()
) -> None:
    """Lay the star out afresh from the dependencies, around a fact or as one dimension."""
    star, key = draft.gold_star, draft.meta.primary_key
    surrogate = draft.generated("surrogate")
    if only_a_dimension and (surrogate or not key or draft.generated("occurrence")):
        raise InputError("A lone dimension needs a natural key and no generated number. Settle step 2 first.")
    earlier, money = layout.places(draft), list(star.fact.additive_money_measures if star.fact else ())
    for name in draft.silver_names:
        layout.take_out(draft, name)
    if only_a_dimension:
        star.fact = None
    elif star.fact is None:
        name = gold_name(f"fct_{draft.meta.table_id}", draft.meta.table_id, taken_names)
        star.fact = Fact(name=f"gold.{name}", grain=draft.meta.grain, business_key=list(key))
    StarPlanner(profile, draft, taken_names).place(c for c in draft.kept if c.source_name in profile.by_name)
    for derived in draft.derived_columns:
        # The profile knows nothing of a derived column, so what a person made a measure or the date stays so.
        was = earlier[derived.name]
        if derived is not surrogate:
            where = was if star.fact and was in (MEASURE, layout.CALENDAR) else derived_place(draft, None)
            if where == layout.CALENDAR:
                _free_calendar(draft, layout.calendar_column(draft))
            origins.ready_for_gold(draft, derived)
            layout.put(draft, derived.name, where, is_money=derived.name in money, taken=taken_names)
    if only_a_dimension and star.dimensions:
        set_dimension_key.on_draft(profile, draft, star.dimensions[0].name, key)


def derived_place(draft: SourceMap, column: Column | DerivedColumn | None) -> str:
    """Where something derived from the column goes: into its dimension, or else onto the fact."""
    where = layout.places(draft).get(column.silver_name, "") if column else ""
    if where.startswith("dim:"):
        return where
    if draft.gold_star.fact:
        return DEGENERATE
    return next((f"dim:{bare(dimension.name)}" for dimension in draft.gold_star.dimensions), DROPPED)


def _free_calendar(draft: SourceMap, old_date: Column | DerivedColumn | None) -> None:
    if old_date and old_date.silver_name:
        layout.take_out(draft, old_date.silver_name)
        layout.put(draft, old_date.silver_name, DEGENERATE)


def _may_fan_out(profile: Profile, draft: SourceMap, dimension: Dimension) -> bool:
    """Whether some attribute is not known to depend on the dimension's key."""
    sources = {column.rename_to: column.source_name for column in draft.kept}
    key = {sources.get(name) for name in dimension.key_names}
    settled = key | {d.dependent for d in profile.dependencies if d.determinant in key and not d.violating_values}
    return any(sources[name] not in settled for name in dimension.attributes if name in sources)


def _dimension(draft: SourceMap, name: str) -> Dimension:
    dimension = layout.dimension_named(draft, name)
    if dimension is None or not dimension.attributes:
        raise InputError(f"The star has no dimension named {name}.")
    return dimension


def _checked_place(draft: SourceMap, where: str) -> str:
    if where in (MEASURE, DEGENERATE, layout.CALENDAR) and draft.gold_star.fact is None:
        raise InputError("This table is only a dimension. Give it a fact first.")
    if where in (MEASURE, DEGENERATE, layout.CALENDAR, DROPPED):
        return where
    if not where.startswith("dim:"):
        raise InputError("Place a column as a measure, on the fact, on the calendar, in a dimension or in silver only.")
    name = where.removeprefix("dim:").strip()
    if layout.dimension_named(draft, name) is None:
        name = checked_name(name if name.startswith("dim_") else f"dim_{entity_of(checked_name(name))}")
        _check_dimension_name(name, is_calendar=False)
    return f"dim:{bare(name)}"


def _check_dimension_name(name: str, *, is_calendar: bool) -> None:
    if not name.startswith("dim_"):
        raise InputError(f"A dimension's name starts with dim_. Try dim_{name}.")
    if name.startswith("dim_date") != is_calendar:
        raise InputError("The calendar's name starts with dim_date, and no other dimension's may.")


def _check_key(draft: SourceMap, silver_name: str, where: str, is_money: bool) -> None:
    fact, derived = draft.gold_star.fact, draft.derived_named(silver_name)
    if derived and draft.is_row_number(derived) and where not in (DEGENERATE, DROPPED):
        raise InputError(f"{silver_name} only numbers rows, so it belongs on the fact.")
    if fact and silver_name in fact.key_names and (where == DROPPED or (where == MEASURE and is_money)):
        raise InputError(f"{silver_name} identifies the fact's rows. Add a surrogate in step 2 to free it.")


def _check_type(name: str, silver_type: str | None, where: str) -> None:
    if where == MEASURE and not is_number_type(silver_type):
        raise InputError(f"{name} is not a number, so it cannot be a measure. Change its type first.")
    if where == layout.CALENDAR and not is_day_type(silver_type):
        raise InputError(f"{name} is not a date. Change its type first.")
