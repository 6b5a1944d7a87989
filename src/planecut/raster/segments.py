"""Straight segments: those of polylines, their clipping, and their dashes."""

import numpy as np

from planecut.base.arrays import Floats, Ints, steps_of

_FINEST_PATTERN = 0.25  # Pixels. Round ends close the gaps of a finer one.


def inside_intervals(heights: Floats) -> Floats:
    """(n, 2): from where to where in 0..1 each segment is inside all walls (Liang and Barsky 1984).

    Args:
        heights: (n, 2, walls): of each end above each wall. An empty interval ends before it starts.
    """
    start, end = heights[:, 0], heights[:, 1]
    crossings = np.divide(start, start - end, out=np.zeros_like(start), where=(start < 0) != (end < 0))
    low = np.where(start < 0, np.where(end < 0, 2, crossings), 0).max(axis=1)
    return np.column_stack([low, np.where(end < 0, crossings, 1).min(axis=1)])


def points_along(segments: Floats, shares: Floats) -> Floats:
    """(n, k, d) points at (n, k) shares of the way along (n, 2, d) segments."""
    points: Floats = segments[:, :1] * (1 - shares[..., None]) + segments[:, 1:] * shares[..., None]
    return points


def dashed(segments: Floats, polylines: Ints, pattern: Floats, low: Floats, high: Floats) -> Floats:
    """The dashes that lie between the corners `low` and `high`, as segments.

    Args:
        pattern: lengths on and off, as in SVG. It starts anew with each polyline.
    """
    if pattern.sum() < _FINEST_PATTERN or not len(segments):
        return segments
    marks = np.cumsum([0, *np.tile(pattern, 1 + len(pattern) % 2)])
    period, dashes = marks[-1], marks[:-1].reshape(-1, 2)
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    before = np.cumsum(lengths) - lengths
    before -= before[np.searchsorted(polylines, polylines)]
    seen = inside_intervals(np.concatenate([segments - low, high - segments], axis=2))
    seen = before[:, None] + seen * lengths[:, None]

    first, last = np.floor(seen / period).T
    owners, steps = steps_of(np.where(seen[:, 0] <= seen[:, 1], last - first + 1, 0).astype(np.int64))
    spans = (((first[owners] + steps) * period)[:, None, None] + dashes).reshape(-1, 2)
    owners = owners.repeat(len(dashes))
    spans = np.column_stack(
        [np.maximum(spans[:, 0], seen[owners, 0]), np.minimum(spans[:, 1], seen[owners, 1])]
    )
    kept = spans[:, 0] <= spans[:, 1]
    owners, spans = owners[kept], spans[kept]
    shares = (spans - before[owners, None]) / np.where(lengths > 0, lengths, 1)[owners, None]
    return points_along(segments[owners], shares)
