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


def windings_at(rings: Paths, groups: Ints, points: Floats, owners: Ints, spacing: float) -> Ints:
    """How often the rings of its owner's group wind round each point, once it is moved to a row.

    Args:
        groups: for each ring.
        spacing: of the rows.
    """
    low, high = rings.points.min(axis=0) / spacing - 1, rings.points.max(axis=0) / spacing + 1
    width, height = np.ceil(high - low) + 2
    crossed, rows, columns, entering = _row_crossings(rings.points / spacing - low, rings.offsets, height)
    # All rows end to end. Each ring leaves a row as often as it enters it.
    crossings = (groups[crossed] * height + rows) * width + columns
    order = np.argsort(crossings)
    x, y = (points / spacing - low).clip(0, high - low).T
    passed = np.searchsorted(crossings[order], (owners * height + np.rint(y)) * width + x)
    windings: Ints = np.append(0, entering[order].cumsum(dtype=np.int64))[passed]
    return windings


def _row_crossings(points: Floats, offsets: Ints, height: float) -> tuple[Ints, Ints, Floats, Floats]:
    """Where rings cross rows at whole y: the ring, the y, the x, and 1 for a way in or -1 for a way out."""
    ends = points[successors_of(offsets)]
    top, bottom = np.sort(np.ceil([points[:, 1], ends[:, 1]]).clip(0, height).astype(np.int64), axis=0)
    edges, steps = steps_of(bottom - top)
    rows, start, step = top[edges] + steps, points[edges], (ends - points)[edges]
    columns = start[:, 0] + step[:, 0] * (rows - start[:, 1]) / step[:, 1]
    return owners_of(offsets)[edges], rows, columns, -np.sign(step[:, 1])
