"""Which of many regions lies at each point of a grid."""

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, owners_of, steps_of, successors_of
from planecut.geometry.paths import Paths

UNDECIDED = -2
"""Where rings overlap, which the kernel's do by less than a thousandth of a pixel."""


def labels_at(
    rings: Paths, labels: Ints | Indices, size: tuple[int, int], offset: tuple[float, float] = (0.5, 0.5)
) -> Indices:
    """(height, width): the label at one point in each pixel; -1 where there is no ring, or `UNDECIDED`."""
    start = rings.points - offset
    end = start[successors_of(rings.offsets)]
    top, bottom = np.sort(np.ceil([start[:, 1], end[:, 1]]).clip(0, size[1]).astype(np.int64), axis=0)
    edges, steps = steps_of(bottom - top)
    rows, start, step = top[edges] + steps, start[edges], (end - start)[edges]
    columns = np.ceil(start[:, 0] + step[:, 0] * (rows - start[:, 1]) / step[:, 1]).clip(0, size[0])
    indices, entering = rows * (size[0] + 1) + columns.astype(np.int64), -np.sign(step[:, 1])

    def summed_along_rows(weights: Floats) -> Floats:
        changes = np.bincount(indices, weights, size[1] * (size[0] + 1)).reshape(size[1], -1)
        return changes.cumsum(axis=1, dtype=np.float64)[:, :-1]

    numbers: Floats = labels[owners_of(rings.offsets)[edges]].astype(np.float64) + 1
    counts, sums = summed_along_rows(entering), summed_along_rows(entering * numbers)
    return np.where((counts == 1) | (counts == 0) & (sums == 0), sums - 1, UNDECIDED).astype(np.int32)
