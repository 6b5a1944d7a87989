"""Floors, ceilings and walls over a division of the plane. Every face is turned toward the open space.

    ceiling ------+
                  | upper
                  +------ the neighbour's ceiling
                  : a grate may hang here
                  +------ the neighbour's floor
                  | lower
      floor ------+

A wall has a corner at every height where a floor or ceiling meets its ends, so faces meet edge to edge.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Ints
from planecut.levels.doom.artwork import Artwork
from planecut.levels.doom.records import NO_TEXTURE, SKY, Linedef, Sector, Side
from planecut.levels.doom.regions import VOID, Subdivision

_CONTRAST = 16  # Doom lights walls that run north-south by this much more, and east-west by this much less.
_NO_SIDE = Side(VOID)

Corner = tuple[int, float]
"""A point of the division, and a height."""


class Face(NamedTuple):
    part: str
    corners: list[Corner]
    texture: str = NO_TEXTURE
    light: int = 255
    anchor: tuple[float, float, float] = (0, 0, 0)
    """On a wall, where the texture's top left corner lies."""
    way: tuple[float, float] = (1, 0)
    """The unit direction in which the texture runs to the right."""


class Shell:
    """The faces around a map's open space, given the sector on the left of each half-edge."""

    def __init__(
        self, division: Subdivision, labels: Ints, sectors: Sequence[Sector], artwork: Artwork
    ) -> None:
        self._division, self._labels, self._sectors, self._artwork = division, labels, sectors, artwork
        self._tails: list[int] = division.tails.tolist()
        # A shut sector is as solid as the void.
        is_open = np.array([sector.floor < sector.ceiling for sector in sectors] + [False])
        self._open: list[Sector | None] = [sectors[n] if is_open[n] else None for n in labels.tolist()]
        self._borders: list[int] = np.flatnonzero((labels[::2] != labels[1::2]).repeat(2)).tolist()
        self._heights: dict[int, set[float]] = defaultdict(set)
        for half in self._borders:
            if labels[half] != VOID:
                sector = sectors[labels[half]]
                self._heights[self._tails[half]].update((sector.floor, sector.ceiling))

    def flats(self) -> Iterator[Face]:
        for number, face in self._division.cells(self._labels):
            floor, ceiling, below, above, light = self._sectors[number]
            if floor < ceiling:
                yield Face("sky" if below == SKY else "floors", [(n, floor) for n in face], below, light)
                yield Face(
                    "sky" if above == SKY else "ceilings", [(n, ceiling) for n in face[::-1]], above, light
                )

    def walls(self) -> Iterator[Face]:
        for done, half in enumerate(self._borders):
            if here := self._open[half]:
                yield from self._walls_along(half, here)
            if done % 4096 == 4095:
                jobs.report("building walls", done / len(self._borders))

    def _walls_along(self, half: int, here: Sector) -> Iterator[Face]:
        line, side = self._division.lines[half], self._division.sides[half] or _NO_SIDE
        other = self._division.sides[half ^ 1] or _NO_SIDE
        if self._labels[half ^ 1] == VOID:
            name = _first_texture(side.middle, side.lower, side.upper, other.middle, here.floor_flat)
            top = here.floor + self._height(name) if line.lower_unpegged else here.ceiling
            yield self._wall(half, "walls", name, here.floor, here.ceiling, top)
            return
        there = self._sectors[self._labels[half ^ 1]]
        sill = min(max(there.floor, here.floor), here.ceiling)
        lintel = min(max(there.ceiling, sill), here.ceiling)
        # Where a texture is missing, Doom lets the flats run on over the gap.
        if here.floor < sill:
            name = _first_texture(side.lower, there.floor_flat)
            top = here.ceiling if line.lower_unpegged else there.floor
            yield self._wall(half, "walls", name, here.floor, sill, top)
        if lintel < here.ceiling:
            outdoors = here.ceiling_flat == there.ceiling_flat == SKY
            name = SKY if outdoors else _first_texture(side.upper, there.ceiling_flat)
            top = here.ceiling if line.upper_unpegged else there.ceiling + self._height(name)
            yield self._wall(half, "walls", name, lintel, here.ceiling, top)

    def grates(self) -> Iterator[Face]:
        """Textures that hang in an opening. They do not repeat upward."""
        for half, side in enumerate(self._division.sides):
            if side and side.middle != NO_TEXTURE and (opening := self._opening(half)):
                height = self._height(side.middle, "grate")
                top = opening[0] + height if self._division.lines[half].lower_unpegged else opening[1]
                low, high = (
                    max(top + side.offset_y - height, opening[0]),
                    min(top + side.offset_y, opening[1]),
                )
                if low < high:
                    yield self._wall(half, "grates", side.middle, low, high, top)

    def barriers(self) -> Iterator[Face]:
        """The openings that a player may not pass, from both sides."""
        for half, line in enumerate(self._division.lines):
            if (line.blocks or self._division.lines[half ^ 1].blocks) and (opening := self._opening(half)):
                yield Face("barriers", self._upright(half, *opening))

    def _opening(self, half: int) -> tuple[float, float] | None:
        here, there = self._open[half], self._open[half ^ 1]
        if here is None or there is None:
            return None
        low, high = max(here.floor, there.floor), min(here.ceiling, there.ceiling)
        return (low, high) if low < high else None

    def _height(self, name: str, kind: str = "wall") -> int:
        return 0 if name == SKY else len(self._artwork.texture(name, kind).pixels)

    def _upright(self, half: int, low: float, high: float) -> list[Corner]:
        """Seen from its sector, a half-edge runs from right to left."""
        left, right = self._tails[half ^ 1], self._tails[half]
        rising = sorted(z for z in self._heights[right] if low < z < high)
        falling = sorted((z for z in self._heights[left] if low < z < high), reverse=True)
        return [(right, z) for z in (low, *rising, high)] + [(left, z) for z in (high, *falling, low)]

    def _wall(self, half: int, part: str, texture: str, low: float, high: float, top: float) -> Face:
        side = self._division.sides[half] or _NO_SIDE
        (x, y), way = _left_end(self._division.lines[half], self._division.ways[half].tolist())
        light = self._sectors[self._labels[half]].light + _CONTRAST * ((way[0] == 0) - (way[1] == 0))
        anchor = x - side.offset_x * way[0], y - side.offset_x * way[1], top + side.offset_y
        return Face(
            "sky" if texture == SKY else part, self._upright(half, low, high), texture, light, anchor, way
        )


def _first_texture(*names: str) -> str:
    return next((name for name in names if name != NO_TEXTURE), NO_TEXTURE)


def _left_end(line: Linedef, half_way: list[float]) -> tuple[tuple[float, float], tuple[float, float]]:
    """A line's left end and the unit way to its right, as seen from the left of a half-edge along it."""
    length = math.hypot(*half_way)
    way = -half_way[0] / length, -half_way[1] / length
    return min(line.start, line.end, key=lambda end: end[0] * way[0] + end[1] * way[1]), way
