"""Twisted quads, cut anew for each view.

Matplotlib fills a quad's outline on the page. Two fixed triangles fold over each other from some directions,
and then reach outside that outline and paint part of it twice.
"""

import numpy as np

from planecut.base.arrays import Floats, Ints, dots
from planecut.geometry.planar import cross
from planecut.geometry.projection import to_screen
from planecut.mpl.polygons import Triangles
from planecut.mpl.shapes import ShapePaths
from planecut.mpl.view import AxesView

_LEAST_TWIST = 5e-4  # In boxes. A quad this close to a parallelogram folds by a tenth of a pixel at most.


class TwistedQuads:
    """Those among triangles in box coordinates that are still two triangles over their own four corners."""

    def __init__(self, rings: ShapePaths, triangles: Triangles) -> None:
        quads = np.flatnonzero(np.diff(rings.offsets) == 4)
        a, b, c, d = rings.points.take(rings.offsets[quads] + np.arange(4)[:, None], axis=0)
        defects = a - b + c - d
        quads = quads[dots(defects, defects) > _LEAST_TWIST**2]
        firsts, ends = np.searchsorted(triangles.shapes, rings.shapes[quads] + np.arange(2)[:, None])
        quads, firsts = quads[ends - firsts == 2], firsts[ends - firsts == 2]
        indices = triangles.corners[firsts[:, None] + [0, 1]] - rings.offsets[quads, None, None]
        whole = ((indices >= 0) & (indices < 4)).all(axis=(1, 2))
        self._firsts = firsts[whole]
        # Each starts on its diagonal.
        turn = (indices[whole] == 0).sum(axis=(1, 2)) == 1
        self._corners = rings.offsets[quads[whole], None] + (np.arange(4) + turn[:, None]) % 4

    def unfolded(self, triangles: Triangles, view: AxesView) -> tuple[Triangles, Ints]:
        """The triangles, given in the world, with no quad folded; and the shapes that were cut anew."""
        world = triangles.vertices[self._corners]
        flat = to_screen(view.camera, world)[..., :2]
        with np.errstate(all="ignore"):
            arriving = flat - np.roll(flat, 1, axis=1)
            leaving = np.roll(arriving, -1, axis=1)
            turns = cross(arriving, leaving)
            folded = (turns[:, 1] * turns[:, 3] < 0) & (view.clearances(world) > 0).all(axis=1)
        if not folded.any():
            return triangles, np.empty(0, np.int64)
        firsts, quads, turns = self._firsts[folded], self._corners[folded], turns[folded]
        pairs = quads[:, [[1, 2, 3], [1, 3, 0]]]

        # If the other diagonal folds too, two sides cross. Turn the quad so that they are 0-1 and 2-3.
        crossed = np.flatnonzero(turns[:, 0] * turns[:, 2] < 0)
        order = crossed[:, None], (np.arange(4) + (turns[crossed, :1] * turns[crossed, 1:2] > 0)) % 4
        knots = _knots(triangles.vertices[quads[order]], np.abs(turns[order]), view)
        numbers = len(triangles.vertices) + np.arange(len(crossed))
        pairs[crossed] = np.column_stack([quads[order], numbers])[:, [[4, 1, 2], [4, 3, 0]]]

        corners = triangles.corners.copy()
        corners[firsts[:, None] + [0, 1]] = pairs
        vertices = np.concatenate([triangles.vertices, knots])
        return Triangles(vertices, corners, triangles.shapes), triangles.shapes[firsts]


def _knots(quads: Floats, areas: Floats, view: AxesView) -> Floats:
    """Where sides 0-1 and 2-3 cross on the page: on the farther one, so that the faces hide neither.

    Args:
        areas: of the triangle that each corner makes with its two neighbours, on the page.
    """
    # A side's ends are as far from the other side as the triangles that they make with it are large.
    fractions = areas[:, [[2, 3], [0, 1]]] / view.weights(quads).reshape(-1, 2, 2)
    fractions /= fractions.sum(axis=2, keepdims=True)
    points = (quads.reshape(-1, 2, 2, 3) * fractions[..., None]).sum(axis=2)
    knots: Floats = points[np.arange(len(points)), points[..., 2].argmax(axis=1)]
    return knots
