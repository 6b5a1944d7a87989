"""A dungeon's rooms and corridors on their grid: what its pictures, models and maps are made from."""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Bytes, frozen
from planecut.levels.dungeons import grid
from planecut.levels.dungeons.layout import RoomGenerator, Rules


class Floorplan:
    """See `Dungeon`."""

    def __init__(self, rules: Rules) -> None:
        made = RoomGenerator(rules)
        self.rules, self.width, self.height, self.seed = rules, rules.width, rules.height, rules.seed
        self.leaves, self.rooms = tuple(made.leaves), tuple(made.rooms)
        self.corridors = tuple(made.corridors)

    @cached_property
    def tiles(self) -> Bytes:
        """(height, width): 0 for rock, 1 for a wall, 2 for a room and 3 for a corridor."""
        tiles = np.full((self.height, self.width), grid.ROCK, np.uint8)
        for corridor in self.corridors:
            for leg in corridor.legs:
                tiles[leg.slices] = grid.CORRIDOR
        for room in self.rooms:
            tiles[room.slices] = grid.ROOM
        tiles[grid.walls_around(tiles != grid.ROCK)] = grid.WALL
        return frozen(tiles)

    @cached_property
    def floor(self) -> Bools:
        """(height, width): whether a cell is part of a room or corridor."""
        return frozen(self.tiles > grid.WALL)
