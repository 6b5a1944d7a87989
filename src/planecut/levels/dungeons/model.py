"""A dungeon as one closed solid. Every face is a cell's top, bottom or side, so faces meet edge to edge."""

import numpy as np

from planecut import limits
from planecut.base.arrays import Bools, Floats, Ints, as_positive
from planecut.levels.dungeons import grid
from planecut.levels.dungeons.floorplan import Floorplan
from planecut.levels.level import Level, Player
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

COLORS = {
    "rooms": (0.95, 0.87, 0.72),
    "corridors": (0.87, 0.66, 0.45),
    "walls": (0.84, 0.86, 0.9),
    "wall tops": (0.25, 0.28, 0.35),
    "base": (0.62, 0.65, 0.71),
}
CHEQUER = 0.94  # Every other cell is darker: a plain wall gives a walker no sense of distance.
_UNDERSIDE, _FLOOR, _TOP = range(3)
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_OUTWARD = ((0, -1), (1, 0), (0, 1), (-1, 0))  # Across each side of the square.
_VIEW = (0.4, -0.8, 1.5)  # Steep enough to see the floor of a corridor.


def build_level(dungeon: Floorplan, cell: float, wall_height: float) -> Level:
    cell, wall_height = as_positive(cell, "cell"), as_positive(wall_height, "wall_height")
    tiles = dungeon.tiles[::-1].T  # By x and y, which runs up the plan.
    built, walls = tiles != grid.ROCK, tiles == grid.WALL
    limits.check_faces(4 * int(built.sum()))
    quads = {
        "rooms": _tops(tiles == grid.ROOM, _FLOOR),
        "corridors": _tops(tiles == grid.CORRIDOR, _FLOOR),
        "walls": _sides(walls, _FLOOR),
        "wall tops": _tops(walls, _TOP),
        "base": np.concatenate([_sides(built, _UNDERSIDE), _tops(built, _UNDERSIDE)[:, ::-1]]),
    }
    heights = np.array([-cell / 4, 0, wall_height])
    meshes = [_mesh(name, corners, cell, heights) for name, corners in quads.items() if len(corners)]
    start, heading = _entrance(dungeon)
    return Level(
        meshes,
        start=(*start * cell, 0),
        heading=(*heading, 0),
        body=Player(speed=5).scaled(min(cell, 1)),
        camera=Camera.fit(Scene(meshes), _VIEW, size=(1200, 900)),
        unit="m",
    )


def _tops(cells: Bools, level: int) -> Ints:
    """(n, 4, 3): squares that face up, as x, y and level."""
    corners = np.argwhere(cells)[:, None] + _SQUARE
    return np.dstack([corners, np.full(corners.shape[:2], level)])


def _sides(cells: Bools, level: int) -> Ints:
    """(n, 4, 3): squares that face away from the cells, from this level to the next."""
    padded = np.pad(cells, 1)
    quads = []
    for side, outward in enumerate(_OUTWARD):
        beside = np.roll(padded, np.negative(outward), axis=(0, 1))[1:-1, 1:-1]
        corners = np.argwhere(cells & ~beside)[:, None] + _SQUARE[(side + np.array([0, 1, 1, 0])) % 4]
        levels = np.broadcast_to(level + np.array([0, 0, 1, 1]), corners.shape[:2])
        quads.append(np.dstack([corners, levels]))
    return np.concatenate(quads)


def _mesh(name: str, quads: Ints, cell: float, heights: Floats) -> Mesh:
    shape = tuple(quads.max(axis=(0, 1)) + 1)
    keys, faces = np.unique(np.ravel_multi_index(tuple(quads.reshape(-1, 3).T), shape), return_inverse=True)
    x, y, level = np.unravel_index(keys, shape)
    darker = (quads[:, :, :2].min(axis=1).sum(axis=1) % 2 == 1) & (name not in ("wall tops", "base"))
    colors = np.where(darker, CHEQUER, 1)[:, None] * np.array(COLORS[name])
    return Mesh(np.column_stack([x * cell, y * cell, heights[level]]), faces.reshape(-1, 4), colors, name)


def _entrance(dungeon: Floorplan) -> tuple[Floats, Floats]:
    """The middle of the first room, in cells, and the way to its first door."""
    x, y, width, height = dungeon.rooms[0]
    middle = np.array([x + width / 2, dungeon.height - y - height / 2])
    column, row = next((path[0] for rooms, path in dungeon.corridors if rooms[0] == 0), (x + width, y))
    heading = np.array([column + 0.5, dungeon.height - row - 0.5]) - middle
    return middle, heading if heading.any() else np.array([1.0, 0])
