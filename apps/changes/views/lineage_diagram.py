"""Lays out the lineage diagram: a column for each layer, with its fields grouped by dataset."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.utils.text import Truncator

from seshat_engine.changes.lineage import LAYERS, Edge, Node

_HEIGHT, _ROW, _MARGIN, _LETTER, _MOST_LETTERS = 24, 32, 4, 6.4, 30
_NARROW, _WIDE = 24, 96  # between layers: edges that climb or fall far need room to be told apart


@dataclass(frozen=True)
class _Label:
    layer: int
    y: int
    text: str
    node: Node | None = None  # none, for a dataset's heading
    has_gap: bool = False
    is_sensitive: bool = False


@dataclass(frozen=True)
class _Layer:
    x: int
    width: int
    labels: list[_Label]

    @property
    def right(self) -> int:
        return self.x + self.width


@dataclass(frozen=True)
class LineageDiagram:
    width: int
    height: int
    columns: list[_Layer]
    curves: list[tuple[str, Edge]]
    box_height = _HEIGHT


def draw(
    nodes: Sequence[Node], edges: Sequence[Edge], *, flagged: Collection[str], classes: Mapping[str, str]
) -> LineageDiagram:
    layers = _stacked(nodes, flagged, classes)
    places = {label.node.id: label for labels in layers for label in labels if label.node}
    ends = [(places[edge.upstream], places[edge.downstream]) for edge in edges]
    columns, x = [], _MARGIN
    for layer, labels in enumerate(layers):
        width = round(max(len(label.text) for label in labels) * _LETTER) + 18
        columns.append(_Layer(x, width, labels))
        climbs = sum(abs(start.y - end.y) for start, end in ends if start.layer == layer)
        x += width + min(_NARROW + climbs // _ROW, _WIDE)
    curves = [(_curve(start, end, columns), edge) for (start, end), edge in zip(ends, edges, strict=True)]
    return LineageDiagram(x, max(labels[-1].y for labels in layers) + _ROW, columns, curves)


def _stacked(nodes: Sequence[Node], flagged: Collection[str], classes: Mapping[str, str]) -> list[list[_Label]]:
    layers: dict[str, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for node in sorted(nodes, key=lambda node: LAYERS.index(node.layer)):
        # Bronze and the looked-up tables both feed silver, so they share a column.
        layers["bronze" if node.layer == "looked_up" else node.layer][node.dataset or node.layer].append(node)
    stacks = []
    for layer, (name, datasets) in enumerate(layers.items()):
        labels: list[_Label] = []
        order = list(datasets)
        if name == "gold":  # the fact is built last, and drawn first: most edges run through it
            order.insert(0, order.pop())
        for dataset in order:
            labels.append(_Label(layer, len(labels) * _ROW, Truncator(dataset).chars(_MOST_LETTERS)))
            for node in datasets[dataset]:
                has_gap, is_sensitive = node.id in flagged, classes.get(node.id) in ("confidential", "restricted")
                text = ("! " if has_gap else "◆ " if is_sensitive else "") + Truncator(node.field).chars(_MOST_LETTERS)
                labels.append(_Label(layer, len(labels) * _ROW, text, node, has_gap, is_sensitive))
        stacks.append(labels)
    return stacks


def _curve(start: _Label, end: _Label, columns: Sequence[_Layer]) -> str:
    x, to_x = columns[start.layer].right, columns[end.layer].x
    from_y, to_y = start.y + _HEIGHT // 2, end.y + _HEIGHT // 2
    if end.layer == start.layer:  # it loops back on the right
        return f"M{x} {from_y}C{x + _NARROW} {from_y} {x + _NARROW} {to_y} {x} {to_y}"
    if end.layer <= start.layer + 1:
        return f"M{x} {from_y}{_bend(x, from_y, to_x, to_y)}"
    # It passes other layers between their rows. Behind a field, it would seem to feed that field.
    lane, first, last = end.y - (_ROW - _HEIGHT) // 2, columns[start.layer + 1].x, columns[end.layer - 1].right
    return f"M{x} {from_y}{_bend(x, from_y, first, lane)}H{last}{_bend(last, lane, to_x, to_y)}"


def _bend(from_x: int, from_y: int, to_x: int, to_y: int) -> str:
    middle = (from_x + to_x) // 2
    return f"C{middle} {from_y} {middle} {to_y} {to_x} {to_y}"
