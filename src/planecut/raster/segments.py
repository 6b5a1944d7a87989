"""The dashes of straight segments."""

import numpy as np

from planecut.base.arrays import Floats, Ints, steps_of
from planecut.geometry.clipping import clip_segments, points_along

_FINEST_PATTERN = 0.25  # Pixels. Round ends close the gaps of a finer one.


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
    seen = clip_segments(np.concatenate([segments - low, high - segments], axis=2))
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
