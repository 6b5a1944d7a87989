"""A dungeon's plan, as a drawing."""

import numpy as np

from planecut.base.arrays import Bools, Floats
from planecut.base.colors import as_color
from planecut.display_list.items import Fills, Item, Markers, Pen, Strokes
from planecut.display_list.paints import SolidPaint
from planecut.drawing import Drawing
from planecut.geometry.paths import Paths
from planecut.levels.dungeons import grid
from planecut.levels.dungeons.floorplan import Floorplan

COLORS = {grid.ROCK: "#23272f", grid.WALL: "#565d6b", grid.ROOM: "#f1e6cf", grid.CORRIDOR: "#d9b382"}
_CELL = 16
_LONGEST_SIDE = 4096  # Cells shrink to keep a PNG within it.
_LEAF_COLOR, _GRAPH_COLOR = "#5fb4e8", "#c8452f"


def draw_plan(dungeon: Floorplan, partition: bool) -> Drawing:
    cell = max(min(_CELL, _LONGEST_SIDE // max(dungeon.width, dungeon.height)), 1)
    kinds = (grid.WALL, grid.ROOM, grid.CORRIDOR)
    shapes = [grid.rings(dungeon.tiles == kind) for kind in kinds]
    parts = np.repeat(np.arange(len(kinds), dtype=np.int32), [len(rings) for rings in shapes])
    colors = np.array([as_color(COLORS[kind]) for kind in kinds])
    rings = Paths.joined([Paths(shape.points * cell, shape.offsets) for shape in shapes])
    items: list[Item] = [
        Fills(rings, SolidPaint(colors[parts]), parts, tuple(f"{grid.NAMES[kind]}s" for kind in kinds)),
        Strokes(_joints(dungeon.floor, cell), Pen((0, 0, 0, 0.12), cell / 24), "grid"),
    ]
    if partition:
        items += _partition(dungeon, cell)
    return Drawing((dungeon.width * cell, dungeon.height * cell), items)


def _joints(floor: Bools, cell: int) -> Paths:
    """The lines between floor tiles."""
    level, upright = _runs(floor[:-1] & floor[1:]), _runs(floor.T[:-1] & floor.T[1:])[:, ::-1]
    return Paths.uniform(np.concatenate([level, upright]).reshape(-1, 2, 2) * cell)


def _runs(between_rows: Bools) -> Floats:
    """Where each run starts and ends, in turn."""
    rows, columns = np.nonzero(np.diff(between_rows, axis=1, prepend=False, append=False))
    return np.column_stack([columns, rows + 1]).astype(np.float64)


def _partition(dungeon: Floorplan, cell: int) -> list[Item]:
    # Each stretch of a cut is the top or the left side of just one leaf.
    tops = [[(x, y), (x + width, y)] for x, y, width, _ in dungeon.leaves if y]
    lefts = [[(x, y), (x, y + height)] for x, y, _, height in dungeon.leaves if x]
    rooms = np.array(dungeon.rooms)
    centres = (rooms[:, :2] + rooms[:, 2:] / 2) * cell
    links = Paths.of(centres[list(corridor.rooms)] for corridor in dungeon.corridors)
    return [
        Strokes(Paths.of(np.array(tops + lefts) * cell), Pen(_LEAF_COLOR, cell / 8), "partition"),
        Strokes(links, Pen(_GRAPH_COLOR, cell / 8), "graph"),
        Markers(centres, np.tile(as_color(_GRAPH_COLOR), (len(centres), 1)), cell * 0.6, "room centres"),
    ]
