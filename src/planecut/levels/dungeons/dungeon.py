"""A generated dungeon, and the forms that it takes."""

import json
import re
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_flag
from planecut.base.arrays import Floats, as_floats, as_whole, frozen
from planecut.base.atomic import PathLike, write_atomically
from planecut.errors import InputError
from planecut.levels.dungeons import grid
from planecut.levels.dungeons.floorplan import Floorplan
from planecut.levels.dungeons.layout import Rules
from planecut.writers import format_of

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.levels.level import Level

FORMATS = ("txt", "json", "npy", "svg", "pdf", "png", "tmx", "tmj", "obj", "ply")
DEFAULT_SIZE = (64, 48)
_SMALLEST_LEAF = 3  # A cell of floor between two walls.


class Dungeon(Floorplan):
    """Rooms and corridors on a grid whose row 0 is at the top. `planecut.dungeon` makes one.

    Attributes:
        rooms: (x, y, width, height) of each room, which also has a `centre`, and `slices` for indexing.
        leaves: the rectangle of the partition that each room lies in.
        corridors: one for each cut, with its two `rooms` and the `path` of its ends and bends. It is one
            cell wide, crosses no third room, and is straight if the two face each other.
    """

    @property
    def graph(self) -> dict[int, list[int]]:
        """For each room, the rooms that a corridor leads to. It is a tree, and `networkx.Graph` takes it."""
        graph: dict[int, list[int]] = {room: [] for room in range(len(self.rooms))}
        for (a, b), _ in self.corridors:
            graph[a].append(b)
            graph[b].append(a)
        return graph

    @cached_property
    def segments(self) -> Floats:
        """(n, 2, 2): loops of (column, row) around all that is not floor. To a 2D tree, that is a solid."""
        return frozen(grid.outline(~self.floor))

    def to_text(self) -> str:
        """A line for each row: "#" for a wall, "." for floor, and a blank for rock."""
        letters = np.frombuffer(b" #..", np.uint8)[self.tiles]
        return np.column_stack([letters, np.full(self.height, ord("\n"), np.uint8)]).tobytes().decode()

    def to_dict(self) -> dict[str, Any]:
        """Everything, as JSON holds it."""
        return {
            "version": 1,
            **vars(self.rules),
            "rooms": [room._asdict() for room in self.rooms],
            "leaves": [leaf._asdict() for leaf in self.leaves],
            "corridors": [corridor._asdict() for corridor in self.corridors],
            "rows": self.to_text().splitlines(),
        }

    def drawing(self, *, partition: bool = False) -> "Drawing":
        """The plan. With `partition`, it also shows the leaves and the graph of rooms."""
        from planecut.levels.dungeons.plan import draw_plan

        return draw_plan(self, as_flag(partition, "partition"))

    def scene(self, *, cell: float = 2.0, wall_height: float = 2.5) -> "Level":
        """One closed solid of walls and floors, in metres, open to the sky, with its floor at z = 0.

        The cell in column c and row r has its centre at x = (c + 0.5) * cell, y = (height - r - 0.5) * cell.

        It has about 2.5 faces a cell, and starts in room 0.

        Args:
            cell, wall_height: the side of a cell and the height of the walls, in metres.
        """
        from planecut.levels.dungeons.model import build_level

        return build_level(self, cell, wall_height)

    def save(self, path: PathLike, *, partition: bool = False) -> None:
        """Write the format that the suffix of `path` names. `partition` is that of `drawing`.

        The suffixes are txt, json, npy, svg, pdf, png, tmx, tmj, obj and ply. A Tiled map has tiles of 16 px
        with the property `solid`, rooms as rectangles, and corridors as polylines whose properties `from` and
        `to` refer to rooms.
        """
        suffix = format_of(path, FORMATS)
        if suffix in ("svg", "pdf", "png"):
            self.drawing(partition=partition).save(path)
        elif as_flag(partition, "partition"):
            raise InputError(f"only a picture (.svg, .pdf or .png) shows the partition, not .{suffix}")
        elif suffix in ("tmx", "tmj"):
            from planecut.levels.dungeons.tiled import write_map

            write_map(self, Path(path))
        elif suffix in ("obj", "ply"):
            from planecut.levels.dungeons.model_files import write_model

            write_model(self.scene(), Path(path))
        else:
            write_atomically(path, self._encoded(suffix))

    def _encoded(self, suffix: str) -> bytes:
        if suffix == "npy":
            np.save(buffer := BytesIO(), self.floor)
            return buffer.getvalue()
        return (self.to_text() if suffix == "txt" else json.dumps(self.to_dict(), indent=1) + "\n").encode()

    def __str__(self) -> str:
        return self.to_text().removesuffix("\n")

    def _repr_svg_(self) -> str:
        return self.drawing()._repr_svg_()

    def __repr__(self) -> str:
        return f"<Dungeon: {self.width} x {self.height}, seed {self.seed}, {len(self.rooms):,} rooms>"


def dungeon(
    width: int = DEFAULT_SIZE[0],
    height: int = DEFAULT_SIZE[1],
    seed: int = 0,
    *,
    min_leaf: int = 8,
    split_ratio: float = 0.35,
    fill: float | tuple[float, float] = (0.7, 0.9),
) -> Dungeon:
    """A connected dungeon of `width` by `height` cells. The same arguments always give the same one.

    Args:
        width, height: in cells, 3 or more. The outermost cells are never floor. The whole may have
            `limits.MAX_DUNGEON_CELLS`.
        seed: any whole number from 0 up.
        min_leaf: a rectangle is cut for as long as both halves can keep this many cells: 3 or more.
        split_ratio: the least fraction of a rectangle that a cut leaves on either side; 0.5 halves it.
        fill: the least and most that a room takes of its leaf's width, and of its height.
            A wall always remains around it, so in a small leaf it may be less.
    """
    width, height = as_whole(width, "width", _SMALLEST_LEAF), as_whole(height, "height", _SMALLEST_LEAF)
    limits.check("MAX_DUNGEON_CELLS", width * height, f"cells ({width:,} x {height:,})")
    ratio = as_floats(split_ratio, "split_ratio")
    if ratio.ndim or not 0 <= ratio <= 0.5:
        raise InputError(
            f"split_ratio is the smaller half's share, so it must be from 0 to 0.5, not {split_ratio!r}"
        )
    seed, min_leaf = as_whole(seed, "seed", 0), as_whole(min_leaf, "min_leaf", _SMALLEST_LEAF)
    return Dungeon(Rules(width, height, seed, min_leaf, float(ratio), _as_fill(fill)))


def dungeon_named(name: str) -> Dungeon:
    """From "SEED" or "SEED:WIDTHxHEIGHT"."""
    match = re.fullmatch(r"(\d{1,99})(?::(\d{1,9})x(\d{1,9}))?", name.lower())
    if not match:
        raise InputError(f"expected dungeon:SEED or dungeon:SEED:WIDTHxHEIGHT, not {'dungeon:' + name!r}")
    width, height = (int(match[2]), int(match[3])) if match[2] else DEFAULT_SIZE
    return dungeon(width, height, int(match[1]))


def _as_fill(fill: ArrayLike) -> tuple[float, float]:
    fractions = as_floats(fill, "fill")
    if fractions.shape not in ((), (2,)) or not 0 < fractions.flat[0] <= fractions.flat[-1] <= 1:
        raise InputError(f"fill must be a share above 0 and up to 1, or a rising pair of them, not {fill!r}")
    return float(fractions.flat[0]), float(fractions.flat[-1])
