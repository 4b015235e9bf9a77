"""Spreading an order's amount over its lines: the remedy for an amount that repeats on each of them."""

from collections.abc import Collection

from seshat_engine.maps.document import DEGENERATE, MEASURE, Allocation, DerivedColumn, SourceMap
from seshat_engine.maps.editing import Edit, get_typed
from seshat_engine.maps.naming import unique_name
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import derive
from seshat_engine.maps.types import MAX_NAME_BYTES, is_number_type, parse_type
from seshat_engine.profile import vocabulary
from seshat_engine.profile.model import Profile, RepeatedAmount
from seshat_engine.profile.names import ColumnName


def share_of(profile: Profile, source_map: SourceMap, found: RepeatedAmount) -> DerivedColumn | None:
    """The share to offer: by the lines' own money, or else their quantity, or else in equal parts."""
    column, fact = source_map.column(found.column), source_map.gold_star.fact
    if not (fact and column and column.is_kept and is_number_type(column.silver_type)):
        return None
    if shares_of(source_map, found.column) or not all(map(source_map.column, found.per)):
        return None
    kind = parse_type(column.silver_type)
    return DerivedColumn(
        name=unique_name(f"{column.silver_name[: MAX_NAME_BYTES - 6]}_share", source_map.taken_silver_names),
        type=column.silver_type if kind and kind.scale >= 2 else "numeric(21,2)",
        allocate=Allocation(amount=found.column, per=list(found.per), by=weight_for(profile, source_map)),
    )


def weight_for(profile: Profile, source_map: SourceMap) -> str | None:
    """The lines' largest amount of money, or else their quantity. A tax or a tip says little about a line's size."""
    fact = source_map.gold_star.fact
    summed = (one for one in source_map.kept if fact and one.rename_to in fact.measures and not one.is_flagged)
    usable = [
        stats
        for stats in (profile.by_name.get(one.source_name) for one in summed)
        if stats and stats.role in ("money", "quantity") and not profile.repeated_amount(stats.name)
        if not ColumnName(stats.name).says(vocabulary.SIDE_AMOUNT)
    ]
    # One that is sometimes negative, such as a profit, would give shares larger than the whole.
    best = max(usable, key=lambda one: (not one.negative_rows, one.role == "money", one.sum or 0), default=None)
    return best.name if best else None


def shares_of(source_map: SourceMap, name: str) -> list[DerivedColumn]:
    return [one for one in source_map.derivations if one.allocate and one.allocate.amount == name]


@Edit
def add_share(profile: Profile, draft: SourceMap, share: DerivedColumn, *, masked: Collection[str] = ()) -> None:
    """The share is summed in place of the amount, and is money unless the amount is a count."""
    assert share.allocate, "only an allocation gives a share"
    derive.add_derived.on_draft(profile, draft, share, masked=masked)
    name, fact = share.allocate.amount, draft.gold_star.fact
    if fact is None:
        return
    silver, stats = get_typed(draft, name).silver_name, profile.by_name.get(name)
    is_money = silver in fact.additive_money_measures or (stats is not None and stats.role == "money")
    edits.set_money.on_draft(profile, draft, share.name.strip(), is_money)
    if layout.places(draft)[silver] == MEASURE:
        edits.place.on_draft(profile, draft, [name], DEGENERATE)
