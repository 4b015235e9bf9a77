"""Where each field and edge of a lineage is drawn: a column for each layer, its fields grouped by dataset."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.utils.text import Truncator

from apps.engine.changes.lineage import LAYERS, Edge, Node

_WIDTH, _HEIGHT, _ROW, _GUTTER, _MARGIN, _LETTERS = 110, 24, 32, 28, 4, 16


@dataclass(frozen=True)
class _Mark:
    x: int
    y: int
    text: str
    node: Node | None = None  # none, for a dataset's heading
    has_gap: bool = False
    is_sensitive: bool = False


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    marks: list[_Mark]
    curves: list[tuple[str, Edge]]
    box = (_WIDTH, _HEIGHT)


def draw(
    nodes: Sequence[Node], edges: Sequence[Edge], *, flagged: Collection[str], classes: Mapping[str, str]
) -> Picture:
    layers: dict[str, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for node in sorted(nodes, key=lambda node: LAYERS.index(node.layer)):
        layers[node.layer][node.dataset or node.layer].append(node)
    marks = []
    for column, datasets in enumerate(layers.values()):
        x, y = _MARGIN + column * (_WIDTH + _GUTTER), 0
        for dataset, fields in datasets.items():
            marks.append(_Mark(x, y, Truncator(dataset).chars(_LETTERS + 4)))
            y += _ROW
            for node in fields:
                is_sensitive = classes.get(node.id) in ("confidential", "restricted")
                marks.append(_Mark(x, y, Truncator(node.field).chars(_LETTERS), node, node.id in flagged, is_sensitive))
                y += _ROW
    places = {mark.node.id: mark for mark in marks if mark.node}
    curves = [(_curve(places[edge.upstream], places[edge.downstream]), edge) for edge in edges]
    return Picture(len(layers) * (_WIDTH + _GUTTER), max(mark.y for mark in marks) + _ROW, marks, curves)


def _curve(start: _Mark, end: _Mark) -> str:
    x, from_y, to_y = start.x + _WIDTH, start.y + _HEIGHT // 2, end.y + _HEIGHT // 2
    if end.x == start.x:  # within a layer, it loops back on the right
        return f"M{x} {from_y}C{x + _GUTTER} {from_y} {x + _GUTTER} {to_y} {x} {to_y}"
    if end.x - x <= _GUTTER:
        return f"M{x} {from_y}{_bend(x, from_y, end.x, to_y)}"
    # It passes other layers between their rows. Behind a field, it would seem to feed that field.
    lane, last = end.y - (_ROW - _HEIGHT) // 2, end.x - _GUTTER
    return f"M{x} {from_y}{_bend(x, from_y, x + _GUTTER, lane)}H{last}{_bend(last, lane, end.x, to_y)}"


def _bend(from_x: int, from_y: int, to_x: int, to_y: int) -> str:
    middle = (from_x + to_x) // 2
    return f"C{middle} {from_y} {middle} {to_y} {to_x} {to_y}"
