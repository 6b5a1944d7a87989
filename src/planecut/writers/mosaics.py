"""Any smooth colour as opaque tiles (see core/contours/mosaic.hpp).

Where several families of levels cross, their cells multiply. The number of tiles follows only the colour that
they give together, and each is a small polygon that a viewer paints once.
"""

from typing import NamedTuple

import numpy as np

from planecut._core import mosaics
from planecut.base.arrays import Floats, Ints, owners_of
from planecut.geometry.paths import Paths
from planecut.geometry.perimeters import Perimeters
from planecut.geometry.scan import labels_at
from planecut.writers.bands import scaling, spelled_colors
from planecut.writers.notation import Notation

CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
"""Of a square, in the order of its colours."""

_GRAINS = 4  # To a square's side.


def squares_in(rings: Paths, labels: Ints, side: float) -> tuple[Ints, Ints]:
    """Squares of a grid that cover the regions: the label of each, ascending, and its column and row."""
    origin = np.floor(rings.points.min(axis=0) / side).astype(np.int64) - 1
    own = Paths(rings.points / side - origin, rings.offsets)
    width, height = (own.points.max(axis=0).astype(int) + 2).tolist()
    inside = labels_at(own, labels, (width, height)).ravel().astype(np.int64)
    edges = Perimeters(own)
    owners, lengths = edges.spaced(0.5)
    column, row = edges.at(owners, lengths).astype(np.int64).T
    places = np.flatnonzero(inside >= 0)
    keys = np.append(
        inside[places] * len(inside) + places, labels[owners] * len(inside) + row * width + column
    )
    found, places = np.divmod(np.unique(keys), len(inside))
    return found, np.column_stack(np.divmod(places, width)[::-1]) + origin


class Mosaic(NamedTuple):
    """Convex tiles in the order of painting. They run on past their squares, to a box round those."""

    tiles: Paths
    colors: Floats
    grain: float
    """Points may be rounded to multiples of this, if the tiles lap."""

    @classmethod
    def over(cls, squares: Ints, colors: Floats, side: float, lap: float, coarseness: float = 1) -> "Mosaic":
        """Given (n, 4, 3) colours at the squares' `CORNERS`. One with NaN is left to its neighbours.

        Args:
            lap: how far a tile runs on under later ones.
            coarseness: multiplies the steps between tiles, which are 2.5/255 where they are wide.
        """
        known = np.flatnonzero(~np.isnan(colors.sum(axis=(1, 2))))
        corners, lap = colors[known].reshape(-1, 12) / coarseness, lap and max(lap / side, 2 / _GRAINS)
        points, offsets, inks = mosaics.lay(squares[known].astype(np.float64), corners, lap)
        return cls(Paths(points * side, offsets), inks * coarseness, side / _GRAINS)

    def painted(self, notation: Notation) -> bytes:
        """Each tile from its own first corner, since small numbers compress well."""
        points, offsets = np.rint(self.tiles.points / self.grain), self.tiles.offsets
        firsts = points[offsets[:-1]]
        paths = notation.in_grains(
            Paths(points - firsts[owners_of(offsets)], offsets), np.arange(len(offsets)), 1
        )
        moves = np.diff(firsts, axis=0, prepend=0).astype(np.int64).tolist()
        return scaling(self.grain) + b"".join(
            b"%s rg 1 0 0 1 %d %d cm %s" % (ink, x, y, path and path.removesuffix(b"h\n") + b"f\n")
            for ink, (x, y), path in zip(spelled_colors(self.colors), moves, paths, strict=True)
        )
