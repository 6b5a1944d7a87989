"""Where a value that is linear over each triangle passes a level."""

import numpy as np

from planecut._core.lines import chains
from planecut.base.arrays import Floats, Ints, steps_of


def level_segments(corners: Floats, heights: Floats) -> Floats:
    """(n, 2, 3): where triangles, with corners both below 0 and not, are at height 0.

    Seen from above, the segments run counter-clockwise round a solid whose faces look outward. Triangles that
    share an edge get the same point on it.
    """
    below = heights < 0
    rows, ends = np.arange(len(heights)), []
    for step in (-1, 1):
        low = np.argmax(below & ~np.roll(below, -step, axis=1), axis=1)
        high = (low + step) % 3
        weights = (heights[rows, low] / (heights[rows, low] - heights[rows, high]))[:, None]
        ends.append(corners[rows, low] * (1 - weights) + corners[rows, high] * weights)
    return np.stack(ends, axis=1)


def level_lines(corners: Floats, values: Floats, levels: Floats) -> tuple[Floats, Ints]:
    """(n, 2, d) segments across triangles with these values at their corners, and the level of each."""
    first, end = (np.searchsorted(levels, side, "right") for side in (values.min(axis=1), values.max(axis=1)))
    rows, steps = steps_of(end - first)
    crossed = first[rows] + steps
    return level_segments(corners[rows], values[rows] - levels[crossed, None]), crossed


def chained(ends: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """The points and offsets of polylines, from (n, 2, d) segments. Only those of one group are joined."""
    nodes, links = np.unique(ends.reshape(-1, ends.shape[2]), axis=0, return_inverse=True)
    links = links.reshape(-1, 2).astype(np.int32)
    kept = links[:, 0] != links[:, 1]
    if not kept.any():
        return nodes[:0], np.zeros(1, np.int64)
    steps, offsets = chains(nodes[:, :2].copy(), links[kept], groups[kept].astype(np.int32))
    tips = links[kept].ravel()
    path = np.insert(tips[steps], offsets[1:], tips[steps[offsets[1:] - 1] ^ 1])
    return nodes[path], offsets + np.arange(len(offsets))
