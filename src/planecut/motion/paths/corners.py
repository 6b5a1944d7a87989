"""The corners of a plan's walls that a shortest path may bend round."""

import numpy as np

from planecut.base.arrays import Floats, normalized, offsets_of, successors_of


def convex_corners(segments: Floats) -> Floats:
    """(n, 3, 2): each end with more than half a turn of open space, and the ways of the walls beside that."""
    segments = segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]
    ends, ways = segments.reshape(-1, 2), normalized(segments[:, ::-1] - segments).reshape(-1, 2)
    owners = np.unique(ends, axis=0, return_inverse=True)[1].ravel()
    angles = np.arctan2(ways[:, 1], ways[:, 0])
    order, offsets = np.lexsort((angles, owners)), offsets_of(np.bincount(owners))
    following = order[successors_of(offsets)]
    openings = angles[following] - angles[order]
    openings[offsets[1:] - 1] += 2 * np.pi
    convex: Floats = np.stack([ends[order], ways[order], ways[following]], axis=1)[openings > np.pi]
    return convex
