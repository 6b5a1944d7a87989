"""Fragments as users expect them: the core cuts triangles, but a flat convex face should stay in one piece.

What one node holds of such a face is the face within a convex cell, and so convex.
"""

from typing import NamedTuple

import numpy as np

from planecut._core import numbering
from planecut.base import arrays
from planecut.base.arrays import Bools, Floats, Indices, Ints
from planecut.geometry.paths import Paths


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
    points, offsets, leads = numbering.joined(pieces.points, pieces.offsets, leads)
    return Paths(points, offsets), leads
