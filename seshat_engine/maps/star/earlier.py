"""Puts a column back where an earlier map had it in the star. These functions change the draft that they are given."""

from collections.abc import Collection, Sequence

from seshat_engine.maps.document import DEGENERATE, DROPPED, MEASURE, Dimension, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.star import layout


def put_back(draft: SourceMap, earlier: SourceMap, old_name: str, name: str, *, taken: Collection[str] = ()) -> None:
    """Places a silver column as `earlier` placed it under `old_name`."""
    where, fact = layout.places(earlier).get(old_name, DROPPED), earlier.gold_star.fact
    then = dimension_with(earlier, [old_name])
    if then and (now := dimension_with(draft, _names_now(draft, earlier, then.attributes))):
        where = f"dim:{bare(now.name)}"  # it may have been renamed since
    elif where == layout.CALENDAR and (date := layout.calendar_column(draft)) and date.silver_name != name:
        where = DEGENERATE  # another date has been put on the calendar since
    if layout.places(draft).get(name) != where or where in (MEASURE, DROPPED):
        layout.take_out(draft, name)
        _bring_back_table(draft, earlier, where, taken)
        layout.put(draft, name, where, is_money=bool(fact and old_name in fact.additive_money_measures), taken=taken)
        _move_back(draft, earlier, old_name, name)
        reshape(draft, earlier, then)


def reshape(draft: SourceMap, earlier: SourceMap, then: Dimension | None) -> None:
    """Gives a dimension the key and the remedy that it had."""
    attributes = _names_now(draft, earlier, then.attributes if then else [])
    if then and (now := dimension_with(draft, attributes)):
        now.attributes = list(dict.fromkeys([*(one for one in attributes if one in now.attributes), *now.attributes]))
        now.natural_key = [one for one in _names_now(draft, earlier, then.natural_key) if one in now.attributes]
        now.fan_out = then.fan_out


def dimension_with(source_map: SourceMap, names: Sequence[str]) -> Dimension | None:
    """The dimension of the first of these silver columns that is in one."""
    return next((one for name in names for one in source_map.gold_star.dimensions if name in one.attributes), None)


def _bring_back_table(draft: SourceMap, earlier: SourceMap, where: str, taken: Collection[str]) -> None:
    """A calendar or a dimension goes with its last column. It comes back under its name, if that is still free."""
    star, then = draft.gold_star, earlier.gold_star
    dimension = layout.dimension_named(earlier, where.removeprefix("dim:"))
    table = then.date_dimension if where == layout.CALENDAR else dimension
    if table is None or bare(table.name) in layout.gold_names(draft) or bare(table.name) in taken:
        return
    if isinstance(table, Dimension):
        position = then.dimensions.index(table)
        star.dimensions.insert(position, table.model_copy(update={"attributes": [], "natural_key": []}))
    else:
        star.date_dimension = table.model_copy(deep=True)


def _move_back(draft: SourceMap, earlier: SourceMap, old_name: str, name: str) -> None:
    """Moves a column that was just put on the fact in front of those that followed it."""
    for now, then in zip(_on_the_fact(draft), _on_the_fact(earlier), strict=False):
        if name in now and old_name in then:
            followers = _names_now(draft, earlier, then[then.index(old_name) + 1 :])
            now.remove(name)
            now.insert(next((n for n, one in enumerate(now) if one in followers), len(now)), name)


def _on_the_fact(source_map: SourceMap) -> list[list[str]]:
    star = source_map.gold_star
    return [star.degenerate_dimensions, star.fact.measures, star.fact.additive_money_measures] if star.fact else []


def _names_now(draft: SourceMap, earlier: SourceMap, names: Sequence[str]) -> list[str]:
    kept = {column.source_name: column.rename_to for column in draft.kept}
    renamed = {column.rename_to: kept.get(column.source_name) for column in earlier.kept}
    return [now for name in names if (now := renamed.get(name, name))]
