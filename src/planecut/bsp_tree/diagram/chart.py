"""The nodes of a tree, drawn as a graph or counted by depth."""

from collections.abc import Iterator, Sequence

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.base.colors import as_color
from planecut.bsp_tree.diagram.legend import FAINT, INK, Frame, Legend, badges, palette
from planecut.display_list.items import Item, Pen, Polygons, Strokes, Text
from planecut.geometry.paths import Paths
from planecut.trees.bsp.tree import BSP

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_LARGEST_BADGE, _TALLEST_LEVEL, _WIDEST_SLOT = 26, 64, 30
_MOST_BARS = 80


def chart(legend: Legend, frame: Frame, new: range, painted: Sequence[int] = ()) -> Iterator[Item]:
    """The tree once the nodes up to the end of `new` are in it. Those in `painted` get their place in it."""
    layout = legend.tree.layout
    inner = np.array(legend.nodes[: new.stop], np.int64)
    shown = np.append(np.int32(0), layout.children[inner]).astype(np.int64)
    tips = np.setdiff1d(shown, inner)
    places, size = _places(legend, shown, new.stop, frame)

    if len(inner):
        branches = np.stack([places[layout.parents[shown[1:]]], places[shown[1:]]], axis=1)
        yield Strokes(Paths.of(branches), Pen(FAINT, 1.2), "tree")
    # A tip is dark while it still holds faces.
    is_empty = layout.is_leaf[tips] & (np.diff(layout.node_offsets)[tips] == 0)
    squares = places[tips, None] + _SQUARE * size * np.where(is_empty, 0.25, 0.45)[:, None, None]
    yield Polygons(Paths.of(squares), np.where(is_empty[:, None], as_color(FAINT), as_color(INK)), "tree")
    names = [legend.names[node] for node in inner.tolist()]
    yield from badges(places[inner], legend.colors[inner], names, size, "tree")
    for rank, node in enumerate(painted):
        x, y = places[node].tolist()
        yield Text(str(rank + 1), (x + 0.58 * size, y + 0.18 * size), 0.5 * size, "order", color=INK)


def _places(legend: Legend, shown: Ints, turns: int, frame: Frame) -> tuple[Floats, float]:
    """Every node's place on the sheet, fronts to the left, and the size of badge that there is room for."""
    layout = legend.tree.layout
    columns, pending, column = np.zeros(len(layout.children)), [(0, True)], 0
    while pending:
        node, unopened = pending.pop()
        if unopened and legend.turns[node] < turns:
            front, back = layout.children[node].tolist()
            pending += [(back, True), (node, False), (front, True)]
        else:
            columns[node], column = column, column + 1
    levels = int(layout.depths[shown].max()) + 1
    slot = min(frame.width / (len(shown) + 1), _WIDEST_SLOT)
    level = min(frame.height / levels, _TALLEST_LEVEL)
    x = frame.left + frame.width / 2 + (columns - (len(shown) - 1) / 2) * slot
    y = frame.top + frame.height / 2 + (layout.depths - (levels - 1) / 2) * level
    return np.column_stack([x, y]), min(_LARGEST_BADGE, 3.4 * slot, 0.8 * level)


def depth_histogram(tree: BSP, frame: Frame) -> Iterator[Item]:
    depths = tree.layout.depths[tree.layout.is_leaf]
    levels_a_bar = int(depths.max()) // _MOST_BARS + 1
    counts = np.bincount(depths // levels_a_bar)
    width, floor = frame.width / len(counts), frame.top + frame.height - 22
    heights = counts / counts.max() * (frame.height - 44)
    centres = np.column_stack([frame.left + (np.arange(len(counts)) + 0.5) * width, floor - heights / 2])
    sizes = np.column_stack([np.full(len(counts), 0.85 * width), heights])
    bars = (centres[:, None] + _SQUARE * sizes[:, None])[counts > 0]
    yield Polygons(Paths.of(bars), palette(1).repeat(len(bars), axis=0), "depths")
    yield Strokes(Paths.of([[(frame.left, floor), (frame.left + frame.width, floor)]]), Pen(FAINT), "depths")
    for text, along in (("0", 0), ("leaves by depth", 0.5), (f"{depths.max():,}", 1)):
        yield Text(
            text, (frame.left + along * frame.width, floor + 18), 13, "depths", anchor=along, color=INK
        )
    peak = (float(centres[counts.argmax(), 0]), frame.top + 16)
    yield Text(f"{counts.max():,}", peak, 13, "depths", anchor=0.5, color=INK)
