"""Lays out the dependency diagram: columns with the most distinct values on the left, arrows pointing right."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from seshat_engine.profile.model import ColumnProfile, Dependency, Profile

_MAX_COLUMNS = 36
_WIDTH, _HEIGHT, _GAP_ACROSS, _GAP_DOWN = 156, 44, 64, 16


@dataclass(frozen=True)
class Box:
    column: ColumnProfile
    position: int
    x: int
    y: int
    width: int = _WIDTH
    height: int = _HEIGHT


@dataclass(frozen=True)
class Arrow:
    link: Dependency
    path: str
    is_mutual: bool


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int
    columns_left_out: int


def draw(profile: Profile, links: Sequence[Dependency]) -> Diagram | None:
    mentions = Counter(name for link in links for name in (link.determinant, link.dependent))
    # Arrows follow this one order, so they cannot form a circle.
    names = sorted(
        (name for name, _ in mentions.most_common(_MAX_COLUMNS)),
        key=lambda name: (-(profile.by_name[name].distinct_values or 0), profile.positions[name]),
    )
    by_pair = {(link.determinant, link.dependent): link for link in links}
    pairs = _transitive_reduction(names, by_pair)
    if not pairs:
        return None
    boxes = {
        name: Box(profile.by_name[name], profile.positions[name], x * (_WIDTH + _GAP_ACROSS), y * (_HEIGHT + _GAP_DOWN))
        for name, (x, y) in _grid_positions(names, pairs).items()
    }
    return Diagram(
        boxes=list(boxes.values()),
        arrows=[Arrow(by_pair[a, b], _curve(boxes[a], boxes[b]), (b, a) in by_pair) for a, b in pairs],
        width=max(box.x for box in boxes.values()) + _WIDTH + 2,
        height=max(box.y for box in boxes.values()) + _HEIGHT + 2,
        columns_left_out=len(mentions) - len(boxes),
    )


def _transitive_reduction(names: list[str], links: dict[tuple[str, str], Dependency]) -> list[tuple[str, str]]:
    """Drops the arrows that others imply, such as city to country beside city to state to country."""
    reach: dict[str, set[str]] = {}
    kept = []
    for place, name in reversed(list(enumerate(names))):
        reach[name] = set()
        for other in names[place + 1 :]:
            if (name, other) in links and other not in reach[name]:
                kept.append((name, other))
                reach[name] |= {other} | reach[other]
    return kept


def _grid_positions(names: list[str], pairs: list[tuple[str, str]]) -> dict[str, tuple[int, int]]:
    """A column and a row of the grid for each name. Groups that share no arrow lie one below the other."""
    places: dict[str, tuple[int, int]] = {}
    for group in _connected_groups(names, pairs):
        top = max((y + 1 for _, y in places.values()), default=0)
        for name in group:
            sources = [places[a] for a, b in pairs if b == name]
            x = max((x + 1 for x, _ in sources), default=0)
            y = int(fmean(y for _, y in sources)) if sources else top
            # A long arrow would pass behind a box that lay level with it.
            crossed = range(min((x + 1 for x, _ in sources), default=0), x + 1)
            while any((across, y) in places.values() for across in crossed):
                y += 1
            places[name] = x, y
    return places


def _connected_groups(names: list[str], pairs: list[tuple[str, str]]) -> list[list[str]]:
    groups: list[set[str]] = []
    for pair in pairs:
        joined = set(pair).union(*(group for group in groups if group.intersection(pair)))
        groups = [*(group for group in groups if not group & joined), joined]
    return [[name for name in names if name in group] for group in sorted(groups, key=len, reverse=True)]


def _curve(start: Box, end: Box) -> str:
    x1, y1, x2, y2 = start.x + _WIDTH + 2, start.y + _HEIGHT // 2, end.x - 2, end.y + _HEIGHT // 2
    turned = x1 + _GAP_ACROSS - 14
    return f"M{x1} {y1}h10C{x1 + 32} {y1} {turned - 22} {y2} {turned} {y2}H{x2}"
