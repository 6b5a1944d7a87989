"""What a point in the plane sees, or lights: a tree of wedges that takes blockers one at a time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import sight
from planecut.base.arrays import Bools, Floats, Ints, as_floats, as_number, as_vector, normalized, owners_of
from planecut.errors import InputError
from planecut.geometry.planar import cross
from planecut.trees.bsp.cells import grown
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.objects import as_segments
from planecut.trees.bsp.space import as_box, as_distance, as_rows, rounding_of

_NARROWEST = 1e-6  # Degrees between two rays that rounding cannot swap.


class ShadowWedges:
    """The shadow volume of a light in the plane. It starts with a tree's segments, and takes more.

    Blockers may come in any order, and cross. One that the light sees edge on, or stands on, stops nothing.
    """

    def __init__(self, tree: DynamicBSP, light: ArrayLike) -> None:
        if tree.dimensions != 2:
            raise InputError("this needs a 2D tree: build one from segments, or with dimensions=2")
        self.light = as_vector(light, "a point in the plane", 2)
        self._core = sight.ShadowWedges(self.light.tolist())
        with tree.lock, tree.lease() as core:
            self._core.add_tree(core)
            self._corners = np.vstack([*(tree.bounds if tree.objects else ()), self.light])

    def add(self, segments: ArrayLike) -> None:
        """Block the light with more `segments`: one of shape (2, 2), or (n, 2, 2)."""
        blockers = _as_blockers(segments)
        self._core.add(blockers)
        points = np.vstack([self._corners, *blockers.transpose(1, 0, 2)])
        self._corners = np.array([points.min(axis=0), points.max(axis=0)])

    def is_lit(self, points: ArrayLike, *, tolerance: float = 0.0) -> Bools:
        """Whether no blocker lies between each of (..., 2) points and the light.

        Args:
            tolerance: how far behind a blocker a point may be, beyond rounding, and still count as on it.
        """
        rows, shape = as_rows(points, "points", 2)
        return self._core.reaches(rows, as_distance(tolerance, "tolerance")).reshape(shape)[()]

    def lit_parts(self, segments: ArrayLike) -> tuple[Floats, Ints]:
        """The (k, 2, 2) parts of some segments that the light reaches, and the segment of each."""
        whole = _as_blockers(segments)
        fractions, offsets = self._core.lit_parts(whole)
        sources, along = owners_of(offsets), fractions[..., None]
        return whole[sources, :1] * (1 - along) + whole[sources, 1:] * along, sources

    def polygon(
        self, *, heading: ArrayLike | None = None, fov: float | None = None, bounds: ArrayLike | None = None
    ) -> Floats:
        """(k, 2): the lit region, anticlockwise.

        `heading`, `fov` and `bounds` are those of `BSPTree.visible_from`.
        """
        box = grown(np.array([self._corners.min(axis=0), self._corners.max(axis=0)]), 0.1)
        if bounds is not None:
            box = as_box(bounds, "bounds", 2)
        if (np.abs(box - self.light) <= rounding_of(box)).any() or (
            np.clip(self.light, *box) != self.light
        ).any():
            raise InputError(f"bounds {box.tolist()} must lie round the eye at {self.light.tolist()}")
        fence = np.ascontiguousarray(box[[[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], [0, 1]])
        fence = np.stack([fence[:-1], fence[1:]], axis=1)
        if (rays := view_rays(heading, fov)) is not None:
            return np.vstack([self.light, self._core.outline(fence, rays[0].tolist(), rays[2].tolist())])
        return _without_seam(self._core.outline(fence, [1.0, 0.0], [1.0, 0.0]))

    def __repr__(self) -> str:
        return f"<ShadowWedges: a light at {self.light.tolist()}>"


def view_rays(heading: ArrayLike | None, fov: float | None) -> Floats | None:
    """(3, 2): the right edge, middle and left edge of a field of view; None if it goes all round."""
    if heading is None:
        if fov is not None:
            raise InputError("a fov needs a heading")
        return None
    degrees = 180 if fov is None else as_number(fov, "fov", _NARROWEST, 360)
    x, y = normalized(as_vector(heading, "heading", 2))
    if not x and not y:
        raise InputError("heading must not be zero")
    rays = complex(x, y) * np.exp(0.5j * math.radians(degrees) * np.array([-1, 0, 1]))
    return None if degrees > 360 - _NARROWEST else np.column_stack([rays.real, rays.imag])


def _as_blockers(segments: ArrayLike) -> Floats:
    given = as_floats(segments, "segments")
    return as_segments(given.reshape(-1, 2, 2) if given.shape in ((2, 2), (0,)) else given)


def _without_seam(corners: Floats) -> Floats:
    """An outline that starts and ends on one ray, without the corners that only that ray made."""
    rounding = rounding_of(corners)
    if np.abs(corners[0] - corners[-1]).max() > rounding:
        return corners
    chord, offset = corners[1] - corners[-2], corners[0] - corners[-2]
    is_straight = abs(cross(chord, offset)) <= rounding * np.hypot(*chord)
    return corners[int(is_straight) : -1]
