"""Which of many regions lies at each point of a grid, and how many lie at any points."""

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, owners_of, steps_of, successors_of
from planecut.geometry.paths import Paths

UNDECIDED = -2
"""Where rings overlap, which the kernel's do by less than a thousandth of a pixel."""


def labels_at(
    rings: Paths, labels: Ints | Indices, size: tuple[int, int], offset: tuple[float, float] = (0.5, 0.5)
) -> Indices:
    """(height, width): the label at one point in each pixel; -1 where there is no ring, or `UNDECIDED`."""
    owners, rows, columns, entering = _row_crossings(rings.points - offset, rings.offsets, size[1])
    indices = rows * (size[0] + 1) + np.ceil(columns).clip(0, size[0]).astype(np.int64)

    def summed_along_rows(weights: Floats) -> Floats:
        changes = np.bincount(indices, weights, size[1] * (size[0] + 1)).reshape(size[1], -1)
        return changes.cumsum(axis=1, dtype=np.float64)[:, :-1]

    numbers: Floats = labels[owners].astype(np.float64) + 1
    counts, sums = summed_along_rows(entering), summed_along_rows(entering * numbers)
    return np.where((counts == 1) | (counts == 0) & (sums == 0), sums - 1, UNDECIDED).astype(np.int32)


class Windings:
    """How often rings wind round points, once those are moved to rows at multiples of `spacing`.

    Args:
        groups: for each ring. A point is asked about one group.
    """

    def __init__(self, rings: Paths, groups: Ints, spacing: float) -> None:
        points = rings.points / spacing
        self._spacing, self._low = spacing, np.floor(points.min(axis=0)) - 1
        self._size = np.ceil(points.max(axis=0) - self._low) + 3
        width, height = self._size
        crossed, rows, columns, entering = _row_crossings(points - self._low, rings.offsets, height)
        # All rows end to end. Each ring leaves a row as often as it enters it.
        crossings = (groups[crossed] * height + rows) * width + columns
        self._entries, self._exits = np.sort(crossings[entering > 0]), np.sort(crossings[entering < 0])

    def at(self, points: Floats, groups: Ints | int) -> Ints:
        (width, height), (x, y) = self._size, (points / self._spacing - self._low).clip(0, self._size - 2).T
        places = (groups * height + np.rint(y)) * width + x
        return np.asarray(np.searchsorted(self._entries, places) - np.searchsorted(self._exits, places))


def _row_crossings(points: Floats, offsets: Ints, height: float) -> tuple[Ints, Ints, Floats, Floats]:
    """Where rings cross rows at whole y: the ring, the y, the x, and 1 for a way in or -1 for a way out."""
    (x, y), (across, down) = points.T, (points.take(successors_of(offsets), axis=0) - points).T
    levels = np.ceil(y).clip(0, height).astype(np.int64)
    ends = levels[successors_of(offsets)]
    edges, steps = steps_of(np.abs(ends - levels))
    rows, down = np.minimum(levels, ends)[edges] + steps, down[edges]
    columns = x[edges] + across[edges] * (rows - y[edges]) / down
    return owners_of(offsets)[edges], rows, columns, -np.sign(down)
