"""A map's star as a picture: the fact in the middle, and its dimensions on either side."""

from dataclasses import dataclass

from django import template

from seshat_engine.maps.document import Dimension, SourceMap
from seshat_engine.maps.naming import bare
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.star.layout import calendar_column
from seshat_engine.plurals import counted

register = template.Library()

_WIDTH, _BOX_WIDTH, _HEAD, _LINE, _GAP = 840, 244, 46, 18, 12
_MAX_DIMENSIONS = 16


@dataclass
class _Box:
    title: str
    note: str
    lines: list[tuple[str, str]]  # a column, and its part in the table
    is_fact: bool = False
    x: int = (_WIDTH - _BOX_WIDTH) // 2
    y: int = 1

    @property
    def height(self) -> int:
        return _HEAD + _LINE * len(self.lines) + 10

    @property
    def middle(self) -> int:
        return self.y + self.height // 2

    @property
    def placed_lines(self) -> list[tuple[int, str, str]]:
        return [(_HEAD + _LINE * number, *line) for number, line in enumerate(self.lines, 1)]


@register.inclusion_tag("chain/steps/_star.html")
def star_diagram(source_map: SourceMap, outcome: Outcome | None) -> dict[str, object]:
    fact, dimensions = _fact(source_map, outcome), _calendar(source_map, outcome)
    dimensions += [_dimension(one, outcome) for one in source_map.gold_star.dimensions]
    drawn = dimensions[:_MAX_DIMENSIONS]
    stacks = [fact, drawn[0::2], drawn[1::2]] if fact else [drawn, [], []]
    height = max(map(_height, stacks))
    for stack, x in zip(stacks, (_Box.x, 1, _WIDTH - _BOX_WIDTH - 1), strict=True):
        y = (height - _height(stack)) // 2 + 1
        for box in stack:
            box.x, box.y, y = x, y, y + box.height + _GAP
    return {
        "boxes": [*fact, *drawn],
        "joins": [_join(centre, box) for centre in fact for box in drawn],
        "left_out": [box.title for box in dimensions[_MAX_DIMENSIONS:]],
        "width": _WIDTH,
        "height": height + 2,
        "box_width": _BOX_WIDTH,
    }


def _fact(source_map: SourceMap, outcome: Outcome | None) -> list[_Box]:
    star = source_map.gold_star
    if star.fact is None:
        return []
    parts = dict.fromkeys(star.fact.key_names, "key")
    parts |= {name: "money" if name in star.fact.additive_money_measures else "measure" for name in star.fact.measures}
    parts |= {name: "" for name in star.degenerate_dimensions if name not in parts}
    note = counted(outcome.silver_rows, "row") if outcome else "rows pending"
    return [_Box(bare(star.fact.name), note, _at_most(14, list(parts.items())), is_fact=True)]


def _calendar(source_map: SourceMap, outcome: Outcome | None) -> list[_Box]:
    calendar, date = source_map.gold_star.date_dimension, calendar_column(source_map)
    if calendar is None:
        return []
    note = "every day, {} to {}".format(*outcome.date_span) if outcome and outcome.date_span else "every day"
    return [_Box(bare(calendar.name), note, [(date.silver_name, "date")] if date else [])]


def _dimension(dimension: Dimension, outcome: Outcome | None) -> _Box:
    name, key = bare(dimension.name), dimension.natural_key or dimension.attributes[:1]
    effect = outcome.dimensions.get(name) if outcome else None
    note = counted(effect.members, "member") if effect else "members pending"
    if dimension.has_unknown_member:
        note += f", −1 for {counted(effect.unknown_rows, 'row')}" if effect and effect.unknown_rows else ", and −1"
    lines = [(one, "key" if one in key else dimension.fan_out or "") for one in dimension.attributes]
    return _Box(name, note, _at_most(6, lines))


def _at_most(limit: int, lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return lines if len(lines) <= limit else [*lines[: limit - 1], (f"and {len(lines) - limit + 1:,} more", "")]


def _height(stack: list[_Box]) -> int:
    return max(sum(box.height + _GAP for box in stack) - _GAP, 0)


def _join(fact: _Box, dimension: _Box) -> str:
    left, right = sorted((fact, dimension), key=lambda box: box.x)
    start, bend = left.x + _BOX_WIDTH, (left.x + _BOX_WIDTH + right.x) // 2
    return f"M{start} {left.middle}C{bend} {left.middle} {bend} {right.middle} {right.x} {right.middle}"
