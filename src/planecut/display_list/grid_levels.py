"""Level sets of values on a square grid."""

from typing import NamedTuple

import numpy as np

from planecut._core import contours
from planecut.base.arrays import Bools, Floats, offsets_of
from planecut.display_list.paints import LevelSets
from planecut.geometry.paths import Paths

_BORDER = 3  # Nodes outside the picture: see core/contours/lattice.hpp.


class Lattice(NamedTuple):
    width: float
    height: float
    spacing: float

    @property
    def columns(self) -> int:
        return int(self.width / self.spacing) + 2 * _BORDER + 2

    @property
    def origin(self) -> Floats:
        return np.full(2, -_BORDER * self.spacing)


def levels_on_grid(values: Floats, spacing: float, shown: Bools | None = None) -> LevelSets:
    """One chart, in black, with a level at each whole value, or at fewer where they would be too narrow.

    Args:
        values: (rows, columns), at nodes that lie `spacing` apart from the origin.
        shown: (rows - 1, columns - 1): the cells that it must cover; by default all.
    """
    rows, columns = values.shape
    covers = np.pad(np.ones((rows - 1, columns - 1), bool) if shown is None else shown, 1)
    row, column = np.nonzero(covers[1:, 1:] | covers[1:, :-1] | covers[:-1, 1:] | covers[:-1, :-1])
    nodes = (row + _BORDER) * (columns + 2 * _BORDER) + column + _BORDER
    points, offsets, owners, middles, starts = contours.levels(
        Lattice((columns - 1.5) * spacing, (rows - 1.5) * spacing, spacing),
        np.column_stack([nodes, np.arange(len(nodes)), covers[row + 1, column + 1]]).astype(np.int32),
        offsets_of([len(nodes)]),
        values[row, column],
        False,
        1,
    )
    ring_starts, colors = offsets_of(np.bincount(owners)), np.zeros((len(middles), 3))
    return LevelSets(Paths(points, offsets), ring_starts, colors, starts, spacing / 4, middles)
