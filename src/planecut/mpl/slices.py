"""Translucent filled contours in one plane, such as the slices of a volume.

Their levels never overlap, so the kernel need only order the rectangle around them. Where it leaves that
whole, the levels take its place as they are, and are never cut into triangles.
"""

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, runs_of
from planecut.geometry.paths import Paths
from planecut.geometry.projection import to_screen
from planecut.mpl.shapes import ShapePaths, Shapes
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import Rings

# Of all points. The rest of the plot is solved twice if a rectangle is cut, so it must cost little.
_LEAST_SHARE = 0.75
_RECTANGLE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], bool)
_SNAPPING = 1e-2  # In the picture's units: more than the kernel moves a corner by.


def may_be_slices(shapes: Shapes) -> Bools:
    """For each shape, whether its artist is of the kind, wherever its points are."""
    is_unfit = ~shapes.are_contours | shapes.stroked | shapes.clipped | (shapes.faces[:, 3] == 1)
    return ~np.isin(shapes.artists, shapes.artists[is_unfit])


class Slices:
    """Those among the `chosen` shapes, if they are most of the plot.

    Attributes:
        rings: those for the kernel. A slice is one rectangle, under the number of its first shape.
        shapes: those numbers.
    """

    def __init__(self, rings: ShapePaths, artists: Ints, chosen: Bools) -> None:
        self.rings, self.shapes = rings, np.empty(0, np.int64)
        is_level, firsts, corners = np.zeros(len(rings), bool), [], []
        for start, end in runs_of(artists[rings.shapes]) if chosen.any() else ():
            points = rings.points[rings.offsets[start] : rings.offsets[end]]
            low, high = points.min(axis=0), points.max(axis=0)
            if chosen[rings.shapes[start]] and np.count_nonzero(low < high) == 2:
                is_level[start:end] = True
                firsts.append(rings.shapes[start])
                corners.append(
                    np.where(np.insert(_RECTANGLE, int((high - low).argmin()), False, axis=1), high, low)
                )
        if not firsts or np.diff(rings.offsets)[is_level].sum() < _LEAST_SHARE * len(rings.points):
            return
        self.shapes, self._corners = np.array(firsts), np.array(corners)
        self._levels, rest = rings.where(is_level & (np.diff(rings.offsets) > 2)), rings.where(~is_level)
        rectangles = Paths.uniform(self._corners)
        numbers = np.append(rest.shapes, firsts)
        order = np.argsort(numbers, kind="stable")
        closed = np.append(rest.closed, np.ones(len(firsts), bool))
        self.rings = ShapePaths(Paths.joined([rest, rectangles]).take(order), numbers[order], closed[order])

    def filled_in(self, found: Rings, view: AxesView) -> Rings | None:
        """The kernel's rings, with the levels in place of each rectangle. None if one of those is cut."""
        if not len(self.shapes):
            return found
        is_rectangle = np.isin(found.faces, self.shapes)
        seen = found.take(np.flatnonzero(is_rectangle)[np.argsort(found.faces[is_rectangle])])
        if not np.array_equal(seen.faces, self.shapes) or (np.diff(seen.paths.offsets) != 4).any():
            return None
        offsets = seen.paths.points.reshape(-1, 4, 1, 2) - _in_picture(self._corners, view)[:, None]
        if not (np.abs(offsets).max(axis=3).min(axis=2) < _SNAPPING).all():
            return None
        levels = self._levels
        paths = Paths(_in_picture(levels.points, view), levels.offsets)
        owners = np.searchsorted(self.shapes, levels.shapes, "right") - 1
        # Holes run against their outlines already, but a level may be seen from either side.
        areas = np.bincount(levels.shapes, paths.signed_areas())[levels.shapes]
        paths = paths.reversed(areas * seen.paths.signed_areas()[owners] < 0)
        own = Rings(paths, levels.shapes.astype(np.int32), seen.layers[owners])
        return Rings.joining([found.take(np.flatnonzero(~is_rectangle)), own])


def _in_picture(box: Floats, view: AxesView) -> Floats:
    return np.ascontiguousarray(to_screen(view.camera, view.to_world(box))[..., :2])
