"""Outlines in a plane, filled by the non-zero rule with trapezoids."""

import numpy as np

from planecut.base.arrays import Floats, Ints, owners_of, steps_of, successors_of

# Each round splits slabs where neighbouring sides cross. Real outlines need three or four.
_MOST_ROUNDS = 32
_LEAST_GAP = 1e-12  # Of an outline's extent. Sides that swap places by less do not cross.

TRIANGLES = [0, 1, 3, 0, 3, 2]
"""The corners of a trapezoid's two triangles."""


def travels(points: Floats, offsets: Ints, outlines: Ints) -> Floats:
    """(outlines, d): how many times each outline goes the length of its own extent, along each axis."""
    starts = offsets[np.flatnonzero(np.diff(outlines, prepend=-1))]
    extents = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    lengths = np.add.reduceat(np.abs(points[successors_of(offsets)] - points), starts)
    return lengths / np.maximum(extents, 1e-300)  # type: ignore[no-any-return]


def trapezoids_of(points: Floats, offsets: Ints, outlines: Ints, plane: Ints) -> tuple[Floats, Ints]:
    """Slice rings at every corner and crossing. In a slab, sides then keep their order.

    Args:
        points: (n, 3). The coordinate that is not in the plane is interpolated along the sides.
        outlines: the outline that each ring belongs to: 0, 1 and so on.
        plane: the two axes that span it.

    Returns:
        (t, 4, 3) corners, which are the ends of one side and then of the other; and the outline of each.
    """
    owners, flat = outlines[owners_of(offsets)], points[:, plane]
    # Slice across the direction in which the outline goes back and forth least.
    order = np.argsort(travels(flat, offsets, outlines), axis=1)[owners]
    corners = np.hstack([np.take_along_axis(flat, order, axis=1), points])
    following = corners[successors_of(offsets)]
    rising = following[:, :1] > corners[:, :1]
    lows, highs = np.where(rising, corners, following), np.where(rising, following, corners)
    # Complex numbers sort by their real part first, so one array holds the levels of all outlines.
    levels = np.unique(owners + 1j * corners[:, 0])
    least = _LEAST_GAP * np.ptp(flat, axis=0).max()

    for _ in range(_MOST_ROUNDS):
        firsts, lasts = np.searchsorted(levels, owners + 1j * np.array([lows[:, 0], highs[:, 0]]))
        sides, steps = steps_of(lasts - firsts)
        slabs = firsts[sides] + steps
        low, high = lows[sides], highs[sides]
        parts = (levels.imag[slabs[:, None] + [0, 1]] - low[:, :1]) / (high - low)[:, :1]
        across = low[:, 1:2] * (1 - parts) + high[:, 1:2] * parts
        order = np.lexsort((across.sum(axis=1), slabs))
        sides, slabs, parts, gaps = sides[order], slabs[order], parts[order], np.diff(across[order], axis=0)
        swaps = np.flatnonzero((np.diff(slabs) == 0) & (gaps.min(axis=1) < -least))
        fractions = gaps[swaps, 0] / (gaps[swaps, 0] - gaps[swaps, 1])
        finer = np.union1d(levels, levels[slabs[swaps]] + fractions * np.diff(levels)[slabs[swaps]])
        if len(finer) == len(levels):
            break
        levels = finer

    ends = lows[sides, None, 2:] * (1 - parts[..., None]) + highs[sides, None, 2:] * parts[..., None]
    inside = np.flatnonzero(np.cumsum(np.where(rising[sides, 0], 1, -1))[:-1])
    return np.hstack([ends[inside], ends[inside + 1]]), owners[sides[inside]]
