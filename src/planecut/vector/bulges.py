"""How far smooth things stray from the flat faces and straight segments that stand for them.

A curve computed on a smooth surface weaves in and out of the surface's mesh, and exact hiding would leave a
dotted line. In a hollow the faces lie in front of the true surface; on a hump a coarse curve's chords lie
behind it. Both errors are the sagitta of an arc: its chord times its turn, over 8.
"""

import math

import numpy as np

from planecut.arrays import Bools, Floats, Ints, dots, normalized, owners_of, successors_of
from planecut.scene.topology import weld

# Where a face leans more than this from the mean of those at its corner, the corner is on a real crease.
_SMOOTH_COSINE = math.cos(math.radians(40))
# In the picture's units. A mesh that strays further from a smooth surface is seen as the facets it has.
LARGEST_BULGE = 10.0
_FEWEST_FACES = 9  # An artist with fewer is what it shows, and no sample of something smooth.
# Normals at a mesh's border see only half of the turn, and curvature varies within a face.
_SAFETY = 1.5
_SHARPEST_TURN = 1.0  # The chord of 60 degrees. A polyline that turns more has a real corner.


def face_recesses(points: Floats, offsets: Ints, artists: Ints, sight_lines: Floats, most: float) -> Floats:
    """For each ring of world points: how much farther from the eye the smooth surface may be.

    Args:
        artists: each ring's artist. Only rings of one artist form a surface.
        sight_lines: the direction of view at each ring.
        most: the largest error to allow for, across a face.
    """
    starts, owners, following = offsets[:-1], owners_of(offsets), successors_of(offsets)
    centres = np.add.reduceat(points, starts) / np.diff(offsets)[:, None]
    spokes = points - centres[owners]
    normals = normalized(np.add.reduceat(np.cross(spokes, spokes[following]), starts))
    leans = _leans(points, normals[owners], artists[owners])

    facing = dots(normals, sight_lines)
    to_centre = dots(leans, spokes) / 2
    to_side = dots(leans - leans[following], spokes - spokes[following]) / 8
    away = np.sign(facing)[owners]
    sags = np.maximum.reduceat(np.maximum(to_centre * away, to_side * away), starts).clip(0)
    warps = np.maximum.reduceat(np.abs(dots(spokes, normals[owners])), starts)
    errors = np.minimum(_SAFETY * sags + warps, most)
    errors[np.bincount(artists)[artists] < _FEWEST_FACES] = 0
    # At a grazing angle the line of sight leaves the face before it has crossed the gap.
    radii = np.sqrt(np.maximum.reduceat(dots(spokes, spokes), starts))
    return np.minimum(errors / np.maximum(np.abs(facing), 1e-9), radii)  # type: ignore[no-any-return]


def _leans(points: Floats, normals: Floats, artists: Ints) -> Floats:
    """At each corner, the surface's normal less that of the corner's face. Zero on a crease."""
    apart = points.copy()
    apart[:, 0] += artists * (np.ptp(points[:, 0]) + 1)
    distinct, vertices = weld(apart)
    sums = [np.bincount(vertices, column, len(distinct)) for column in normals.T]
    means = normalized(np.column_stack(sums).astype(np.float64))[vertices]
    creased = np.bincount(vertices, (dots(means, normals) < _SMOOTH_COSINE) & normals.any(axis=1)) > 0
    return np.where(creased[vertices, None], 0, means - normals)


def chord_sags(ends: Floats, follows: Bools) -> Floats:
    """How far each of (n, 2, 3) segments may lie from the smooth curve through its polyline's points."""
    steps = ends[:, 1] - ends[:, 0]
    directions = normalized(steps)
    turns = np.zeros(len(ends) + 1)
    turns[1:-1] = np.linalg.norm(np.diff(directions, axis=0), axis=1) * follows[1:]
    turns[turns > _SHARPEST_TURN] = 0
    return np.linalg.norm(steps, axis=1) * np.maximum(turns[:-1], turns[1:]) / 8  # type: ignore[no-any-return]
