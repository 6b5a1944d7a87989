"""What a map is made of, whichever format it was stored in."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats

NO_TEXTURE = "-"
SKY = "F_SKY1"


class Sector(NamedTuple):
    """A floor and a ceiling, for whatever area the sides that name it enclose."""

    floor: float
    ceiling: float
    floor_flat: str
    ceiling_flat: str
    light: int


class Side(NamedTuple):
    """One side of a line: the sector there, and the textures seen from it."""

    sector: int
    upper: str = NO_TEXTURE
    lower: str = NO_TEXTURE
    middle: str = NO_TEXTURE
    offset_x: float = 0
    offset_y: float = 0


class Linedef(NamedTuple):
    """A wall or a border between sectors. Its front is on the right, going from start to end."""

    start: tuple[float, float]
    end: tuple[float, float]
    front: Side | None
    back: Side | None
    blocks: bool = False
    upper_unpegged: bool = False
    lower_unpegged: bool = False


class Start(NamedTuple):
    """Where the player begins, and the degrees counter-clockwise from east that they face."""

    x: float
    y: float
    angle: float


def segments_of(lines: Iterable[Linedef]) -> Floats:
    """(n, 2, 2): each one's start and end."""
    return np.array([(line.start, line.end) for line in lines], np.float64).reshape(-1, 2, 2)
