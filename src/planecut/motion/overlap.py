"""Bodies that are in a wall: finding out, and getting them out."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag
from planecut.base.arrays import Bools, Floats, Indices, normalized
from planecut.motion.bodies import GAP, GAP_NORMAL, GAP_TRIANGLE, Bodies
from planecut.motion.shapes import Shape
from planecut.motion.sweeps import body_of
from planecut.trees.bsp.space import lifted
from planecut.trees.bsp.tree import BSP

# The search for room starts at this part of the body's size or the scene's, and widens by this factor.
_FIRST_REACH, _WIDENING = 2.0**-10, 1.5
_BATCH = 4096  # Bodies that are searched for at once.


class _Depths(NamedTuple):
    depth: Floats
    normal: Floats
    face: Indices


class Penetration(_Depths):
    """The face that each body is deepest in. Moving by `depth * normal` frees it from that triangle.

    A body that is in no face has depth 0, normal 0 and face -1. `object` is the face's, or -1.
    """

    object: Indices


def overlaps(
    tree: BSP,
    position: ArrayLike,
    radius: Shape | ArrayLike = 0.0,
    *,
    shape: Shape | None = None,
    threads: int | None = None,
) -> Bools:
    """Whether each body is partly in a face, or inside a solid. One that rests on a face is not.

    Args:
        position: (..., d), of the centre.
        tree, radius, shape, threads: as for `sweep`.
    """
    bodies, (centres,) = Bodies.placed(tree, body_of(radius, shape), threads, position=position)
    return bodies.shaped((bodies.deepest(centres)[:, GAP_TRIANGLE] >= 0) | bodies.are_buried(centres))


def penetration(
    tree: BSP,
    position: ArrayLike,
    radius: Shape | ArrayLike = 0.0,
    *,
    shape: Shape | None = None,
    threads: int | None = None,
) -> Penetration:
    """How deep each body is in a face, and in which.

    Args:
        position: (..., d), of the centre.
        tree, radius, shape, threads: as for `sweep`.
    """
    bodies, (centres,) = Bodies.placed(tree, body_of(radius, shape), threads, position=position)
    rows = bodies.deepest(centres)
    faces = bodies.tree.table.faces_of(rows[:, GAP_TRIANGLE])
    depths = np.where(faces >= 0, -rows[:, GAP], 0)
    found = Penetration(bodies.shaped(depths), bodies.shaped(rows[:, GAP_NORMAL]), bodies.shaped(faces))
    found.object = bodies.tree.table.objects_of(found.face)
    return found


def push_out(
    tree: BSP,
    position: ArrayLike,
    radius: Shape | ArrayLike = 0.0,
    *,
    shape: Shape | None = None,
    solid: bool = True,
    threads: int | None = None,
) -> Floats:
    """A free position near each one. A body that is free already stays exactly where it is.

    A body goes back to the side of a face that its centre is on. If it has no room there, or is inside a
    solid, it goes to the nearest room that a widening search finds, which may lie beyond a wall.

    Args:
        position: (..., d), of the centre.
        tree, radius, shape, threads: as for `sweep`.
        solid: whether a closed mesh that faces outward is filled. If not, bodies may stay inside it.
    """
    bodies, (centres,) = Bodies.placed(tree, body_of(radius, shape), threads, position=position)
    positions = _settled(bodies, centres, as_flag(solid, "solid"))
    trapped = np.flatnonzero(np.isnan(positions[:, 0]))
    for first in range(0, len(trapped), _BATCH):
        some = trapped[first : first + _BATCH]
        positions[some] = _nearest_room(bodies.take(some), centres[some], solid)
    return bodies.shaped(positions)


def _settled(bodies: Bodies, centres: Floats, solid: bool) -> Floats:
    """The places pushed off their faces; NaN where that frees no body."""
    positions = bodies.push_off_faces(centres)
    if solid:
        pushed = np.flatnonzero(~np.isnan(positions[:, 0]))
        positions[pushed[bodies.are_buried(positions[pushed])]] = np.nan
    return positions


def _nearest_room(bodies: Bodies, centres: Floats, solid: bool) -> Floats:
    """Tries places on ever larger spheres, and slides back from those that are free. Far out, all are."""
    steps = np.array([way for way in product((0.0, 1.0, -1.0), repeat=bodies.tree.dimensions) if any(way)])
    ways = lifted(normalized(steps))
    sizes = bodies.radii + np.linalg.norm(bodies.arms, axis=2).sum(axis=1)
    reach = float(sizes.min()) / 4 or _FIRST_REACH * bodies.tree.table.size
    reach = max(reach, _FIRST_REACH**3 * bodies.tree.table.size)
    found, waiting = centres.copy(), np.arange(len(centres))
    while len(waiting):
        owners = np.repeat(waiting, len(ways))
        tried = _settled(bodies.take(owners), (centres[waiting, None] + reach * ways).reshape(-1, 3), solid)
        free = np.flatnonzero(~np.isnan(tried[:, 0]))
        tried[free] = bodies.take(owners[free]).slide(tried[free], centres[owners[free]])
        distances = np.linalg.norm(tried - centres[owners], axis=1).reshape(-1, len(ways))
        best = np.argmin(np.nan_to_num(distances, nan=np.inf), axis=1)
        found[waiting] = tried.reshape(-1, len(ways), 3)[np.arange(len(waiting)), best]
        waiting, reach = waiting[np.isnan(found[waiting, 0])], reach * _WIDENING
    return found
