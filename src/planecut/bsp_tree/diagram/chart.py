"""The nodes of a tree, drawn as a graph or counted by depth."""

from collections.abc import Iterator, Sequence

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.base.colors import as_color
from planecut.bsp_tree.diagram.legend import FAINT, INK, Legend, Panel, badges, palette
from planecut.display_list.items import Item, Markers, Pen, Polygons, Strokes, Text
from planecut.geometry.paths import Paths
from planecut.trees.bsp.tree import BSP

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
_LARGEST_BADGE, _TALLEST_LEVEL, _WIDEST_SLOT = 26, 64, 30
_MOST_BARS = 80


def chart(
    legend: Legend, panel: Panel, new: range, painted: Sequence[int] = (), current: int | None = None
) -> Iterator[Item]:
    """The tree once the nodes up to the end of `new` are in it. Those in `painted` get their place in it."""
    layout = legend.tree.layout
    inner = np.array(legend.nodes[: new.stop], np.int64)
    shown = np.append(np.int32(0), layout.children[inner]).astype(np.int64)
    tips = np.setdiff1d(shown, inner)
    positions, size = _positions(legend, shown, new.stop, panel)

    if len(inner):
        branches = np.stack([positions[layout.parents[shown[1:]]], positions[shown[1:]]], axis=1)
        yield Strokes(Paths.of(branches), Pen(FAINT, 1.2), "tree")
    # A tip is dark while it still holds faces.
    is_empty = layout.is_leaf[tips] & (np.diff(layout.node_offsets)[tips] == 0)
    squares = positions[tips, None] + _SQUARE * size * np.where(is_empty, 0.25, 0.45)[:, None, None]
    yield Polygons(Paths.of(squares), np.where(is_empty[:, None], as_color(FAINT), as_color(INK)), "tree")
    if current is not None:
        yield Markers(positions[[current]], as_color(INK)[None], size + 8, "tree")
    names = [legend.names[node] for node in inner.tolist()]
    yield from badges(positions[inner], legend.colors[inner], names, size, "tree")
    for rank, node in enumerate(painted):
        x, y = positions[node].tolist()
        yield Text(
            str(rank + 1),
            (x + 0.58 * size + 4 * (node == current), y + 0.18 * size),
            0.5 * size,
            "order",
            color=INK,
        )


def _positions(legend: Legend, shown: Ints, turns: int, panel: Panel) -> tuple[Floats, float]:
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
    slot = min(panel.width / (len(shown) + 1), _WIDEST_SLOT)
    level = min(panel.height / levels, _TALLEST_LEVEL)
    x = panel.left + panel.width / 2 + (columns - (len(shown) - 1) / 2) * slot
    y = panel.top + panel.height / 2 + (layout.depths - (levels - 1) / 2) * level
    return np.column_stack([x, y]), min(_LARGEST_BADGE, 3.4 * slot, 0.8 * level)


def depth_histogram(tree: BSP, panel: Panel) -> Iterator[Item]:
    depths = tree.layout.depths[tree.layout.is_leaf]
    levels_a_bar = int(depths.max()) // _MOST_BARS + 1
    counts = np.bincount(depths // levels_a_bar)
    width, floor = panel.width / len(counts), panel.top + panel.height - 22
    heights = counts / counts.max() * (panel.height - 44)
    centres = np.column_stack([panel.left + (np.arange(len(counts)) + 0.5) * width, floor - heights / 2])
    sizes = np.column_stack([np.full(len(counts), 0.85 * width), heights])
    bars = (centres[:, None] + _SQUARE * sizes[:, None])[counts > 0]
    yield Polygons(Paths.of(bars), palette(1).repeat(len(bars), axis=0), "depths")
    yield Strokes(Paths.of([[(panel.left, floor), (panel.left + panel.width, floor)]]), Pen(FAINT), "depths")
    for text, along in (("0", 0), ("leaves by depth", 0.5), (f"{depths.max():,}", 1)):
        yield Text(
            text, (panel.left + along * panel.width, floor + 18), 13, "depths", anchor=along, color=INK
        )
    peak = (float(centres[counts.argmax(), 0]), panel.top + 16)
    yield Text(f"{counts.max():,}", peak, 13, "depths", anchor=0.5, color=INK)
