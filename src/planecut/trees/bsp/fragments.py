"""Fragments as users expect them: the core cuts triangles, but a flat convex face should stay in one piece.

What one node holds of such a face is the face within a convex cell, and so convex. Its corners are those of
the triangles' pieces, in order of angle round their centre.
"""

from typing import NamedTuple

import numpy as np

from planecut.base import arrays
from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, normalized, offsets_of, owners_of
from planecut.geometry.paths import Paths
from planecut.trees.bsp.space import ROUNDING

_SAME_AREA = 1e-11  # Well within the 1e-9 to which fragments add up to their face.


class Fragments(NamedTuple):
    polygons: Paths
    leads: Bools
    """For each piece, whether it is the first of its fragment."""
    uncut: int
    """How many there would be if nothing were cut."""


def fragments_of(pieces: Paths, rows: Indices, nodes: Ints, triangles: Floats, faces: Indices) -> Fragments:
    """Join the pieces that a node holds of each flat convex face.

    Args:
        rows, nodes: each piece's row in `triangles` and its node. Within a node the rows ascend.
        faces: of each triangle.
    """
    used = np.flatnonzero(np.bincount(rows))
    if (np.diff(faces[used]) > 0).all():
        return Fragments(pieces, np.ones(len(rows), bool), len(used))
    wholes = Paths.uniform(triangles[used])
    _, whole_leads = _joined(wholes, arrays.run_starts(faces[used]))
    is_convex = np.bincount(faces[used[whole_leads]]) == 1
    sources = faces[rows]
    leads = arrays.run_starts(sources, nodes) | ~is_convex[sources]
    return Fragments(*_joined(pieces, leads), int(whole_leads.sum()))


def _joined(pieces: Paths, leads: Bools) -> tuple[Paths, Bools]:
    """Each run of pieces as one polygon if it is a convex one, and which pieces then begin a polygon."""
    runs = np.cumsum(leads) - 1
    members = np.flatnonzero(np.bincount(runs)[runs] > 1)
    if not len(members):
        return pieces, leads
    outlines, is_exact = _outlines(pieces.take(members), np.cumsum(leads[members]) - 1)
    heads = members[leads[members]]
    indices = np.arange(len(leads))
    indices[heads[is_exact]] = len(leads) + np.flatnonzero(is_exact)
    leads = leads | ~np.isin(runs, runs[heads[is_exact]])
    return Paths.joined([pieces, outlines]).take(indices[leads]), leads


def _outlines(pieces: Paths, runs: Ints) -> tuple[Paths, Bools]:
    """The outline of each run's corners, and whether it is flat, convex and has the run's area."""
    points, owners = pieces.points, runs[owners_of(pieces.offsets)]
    counts = np.bincount(owners)
    starts = offsets_of(counts)[:-1]
    rounding = ROUNDING * np.maximum.reduceat(np.abs(points).max(axis=1), starts)
    # Each run is scaled to about 1, so that areas neither overflow nor vanish.
    local = points - (np.add.reduceat(points, starts) / counts[:, None])[owners]
    sizes = np.maximum(np.maximum.reduceat(np.abs(local).max(axis=1), starts), rounding)
    local, rounding = local / sizes[owners, None], rounding / sizes
    fans = _fans(local, pieces.offsets)
    areas = np.add.reduceat(fans, starts)
    normals = normalized(areas)[owners]

    first = local[starts][owners]
    angles = np.arctan2(dots(np.cross(first, local), normals), dots(first, local)) % (2 * np.pi)
    angles[starts] = -1
    kept = np.lexsort((angles, owners))
    # Of corners that coincide the last stays, so a twin of the first gives way to the first.
    following = arrays.successors_of(offsets_of(counts))
    kept = kept[np.abs(local[kept[following]] - local[kept]).max(axis=1) > rounding[owners]]

    offsets = offsets_of(np.bincount(owners[kept], minlength=len(counts)))
    following = _successors(offsets)
    onward = local[kept[following]] - local[kept]
    inward = np.empty_like(onward)
    inward[following] = onward
    bulges = dots(np.cross(inward, onward), normals[kept])
    least = rounding[owners[kept]] * np.linalg.norm(inward + onward, axis=1)
    is_convex = np.bincount(owners[kept], bulges < -least, len(counts)) == 0
    kept = kept[bulges > least]

    corner_counts = np.bincount(owners[kept], minlength=len(counts))
    offsets = offsets_of(corner_counts)
    before = np.bincount(owners, np.linalg.norm(fans, axis=1))
    after = np.bincount(owners[kept], np.linalg.norm(_fans(local[kept], offsets), axis=1), len(counts))
    # Vector areas fall short of the true one if the pieces are not in one plane.
    misses = np.maximum(np.abs(after - before), before - np.linalg.norm(areas, axis=1))
    is_exact = is_convex & (corner_counts >= 3) & (misses <= _SAME_AREA * before)
    return Paths(points[kept], offsets), is_exact


def _fans(points: Floats, offsets: Ints) -> Floats:
    """For each side of each polygon, twice the vector area that it spans with the first corner."""
    spokes = points - points[offsets[owners_of(offsets)]]
    return np.cross(spokes, spokes[_successors(offsets)])


def _successors(offsets: Ints) -> Ints:
    """As `successors_of`, where a ring may be empty."""
    return arrays.successors_of(np.unique(offsets))
