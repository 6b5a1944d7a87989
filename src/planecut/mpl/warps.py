"""Warped polygons of five or more corners, such as the patches of a strided surface, cut anew for each view.

Only their outlines are known, and Matplotlib fills those on the page. Where fixed triangles fold over each
other, they reach outside the outline like webbing, and bury the edges nearby.
"""

import numpy as np

from planecut.base.arrays import Bools, Ints, owners_of
from planecut.geometry.paths import Paths
from planecut.geometry.planar import cross
from planecut.geometry.projection import from_screen, to_screen
from planecut.geometry.trapezoids import TRIANGLES, trapezoids_of, travels
from planecut.mpl import clipping
from planecut.mpl.polygons import Triangles
from planecut.mpl.shapes import ShapePaths
from planecut.mpl.view import AxesView

_LEAST_FOLD = 1e-3  # Twice an area, in the picture's units.
# An outline that goes to and fro more often is noise. Webbing is lost in that, and slicing it is slow.
_MOST_TRAVEL = 12
_OTHER_TRIANGLES = [0, 1, 2, 1, 3, 2]


class WarpedPolygons:
    """Those among rings in box coordinates that are alone in their shape, and whole.

    Args:
        clipped: whether each shape ends at the axis limits.
    """

    def __init__(self, rings: ShapePaths, clipped: Bools) -> None:
        self._count = len(clipped)
        rings = rings.where((np.diff(rings.offsets) > 4) & (np.bincount(rings.shapes)[rings.shapes] == 1))
        owners = owners_of(rings.offsets)
        leaves = np.bincount(owners, (clipping.clearances(rings.points) < 0).any(axis=1)) > 0
        self._rings = rings.where(~(leaves & clipped[rings.shapes]))

    def unfolded(self, triangles: Triangles, view: AxesView) -> tuple[Triangles, Ints]:
        """The triangles, given in the world, with no polygon folded; and the shapes that were cut anew."""
        rings = self._folded(triangles, view)
        if not len(rings.shapes):
            return triangles, rings.shapes
        quads, owners = trapezoids_of(rings.points, rings.offsets, np.arange(len(rings.shapes)), np.arange(2))
        # Where two sides cross on the page, the face meets the farther one, and so hides neither.
        gaps = quads[:, 2:] - quads[:, :2]
        narrow = np.abs(gaps[..., :2]).sum(axis=2).argmin(axis=1)
        is_other = (gaps[np.arange(len(gaps)), narrow, 2] > 0) == (narrow == 0)
        corners = np.where(is_other[:, None], _OTHER_TRIANGLES, TRIANGLES)
        corners += len(triangles.vertices) + 4 * np.arange(len(quads))[:, None]

        kept = ~np.isin(triangles.shapes, rings.shapes)
        shapes = np.concatenate([triangles.shapes[kept], rings.shapes[owners].repeat(2)])
        order = np.argsort(shapes, kind="stable")
        vertices = np.concatenate([triangles.vertices, from_screen(view.camera, quads.reshape(-1, 3))])
        corners = np.concatenate([triangles.corners[kept], corners.reshape(-1, 3)])
        return Triangles(vertices, corners[order], shapes[order]), rings.shapes

    def _folded(self, triangles: Triangles, view: AxesView) -> ShapePaths:
        """In the picture: those that show triangles from both sides, and lie wholly ahead of the eye."""
        rings = self._rings
        if not len(rings.shapes):
            return rings
        own = np.isin(triangles.shapes, rings.shapes)
        a, b, c = to_screen(view.camera, triangles.vertices)[:, :2].take(triangles.corners[own].T, axis=0)
        world = view.to_world(rings.points)
        chosen = np.minimum.reduceat(view.clearances(world), rings.offsets[:-1]) > 0
        with np.errstate(all="ignore"):
            areas = cross(b - a, c - a)
        for side in (areas > _LEAST_FOLD, areas < -_LEAST_FOLD):
            chosen &= np.bincount(triangles.shapes[own], side, self._count)[rings.shapes] > 0
        in_picture = Paths(to_screen(view.camera, world), rings.offsets)
        rings = ShapePaths(in_picture, rings.shapes, rings.closed).where(chosen)
        if not len(rings.shapes):
            return rings
        lengths = travels(rings.points[:, :2], rings.offsets, np.arange(len(rings.shapes)))
        return rings.where(lengths.max(axis=1) <= _MOST_TRAVEL)
