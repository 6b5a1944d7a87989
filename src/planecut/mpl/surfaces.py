"""The filled shapes of all artists, as the kernel sees them from one view."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, successors_of
from planecut.errors import LimitError
from planecut.geometry.planar import cross
from planecut.geometry.projection import to_screen
from planecut.geometry.topology import Topology
from planecut.mpl.clipping import clipped_triangles
from planecut.mpl.polygons import triangles_of
from planecut.mpl.shapes import ShapePaths, Shapes
from planecut.mpl.slices import Slices, may_be_slices
from planecut.mpl.twists import TwistedQuads
from planecut.mpl.view import AxesView
from planecut.mpl.warps import WarpedPolygons
from planecut.visibility.bulges import Bulges
from planecut.visibility.kernel import HIDDEN, OPAQUE, Rings
from planecut.visibility.occluders import Curvature, Occluders, TriangleFaces

# The opacity of what may have gaps, as a hatch without a fill has. The kernel leaves out what is clear.
_NEARLY_CLEAR = 0.01
# In the picture's units. A mesh that strays further from a smooth surface is seen as the facets it has.
_LARGEST_BULGE = 10.0
_LEAST_RECESS = 1e-3  # In the picture's units. Below this, the rule for coplanar things holds.
_SNAPPING = 1e-3  # In the same units: several steps of the grid that the kernel moves corners to.
# An edge is tested this far inside its face, in boxes: far above the kernel's tolerance, far below a pixel.
_INSET = 1e-4
# In the picture's units. Scales have blurred the data's digits, so it counts as float32 at the axes' size.
_PRECISION = np.array([1e-4, 5e-4, 1e-3])


class Tessellation:
    """The triangles of the filled shapes, in box coordinates. They hold for every view.

    Args:
        in_full: whether slices are cut into triangles too.
    """

    def __init__(self, shapes: Shapes, *, in_full: bool = False) -> None:
        self._key = _key_of(shapes, rings := shapes.rings())
        self.slices = Slices(rings, shapes.artists, may_be_slices(shapes) & (not in_full))
        self.rings, self.artists, self.confined = self.slices.rings, shapes.artists, shapes.confined
        self._whole = triangles_of(self.rings, shapes.are_contours)
        self.triangles = (
            clipped_triangles(self._whole, shapes.clipped) if shapes.clipped.any() else self._whole
        )
        self.twisted = TwistedQuads(self.rings, self.triangles)
        self.warped = WarpedPolygons(self.rings, shapes.clipped)

    def match(self, shapes: Shapes) -> bool:
        return all(map(np.array_equal, self._key, _key_of(shapes, shapes.rings())))

    @cached_property
    def inset_sides(self) -> tuple[Floats, Bools]:
        """The (n, 2, 3) side from each ring point to the next, moved a little into its face if possible.

        There it is seen just where its face is: it neither shows through a face that it touches from behind,
        nor is lost on one that it touches from the front.
        """
        vertices, corners, _ = self._whole
        count = len(self.rings.points)
        following = np.append(successors_of(self.rings.offsets), np.full(len(vertices) - count, -1))
        here, there, opposite = (np.roll(corners, -turn, axis=1).ravel() for turn in range(3))
        apexes = np.full(count, -1)
        for start, end in ((here, there), (there, here)):
            on_ring = following[start] == end
            apexes[start[on_ring]] = opposite[on_ring]

        sides = vertices.take(np.column_stack([np.arange(count), following[:count]]), axis=0)
        inward = ((sides[:, 0] + sides[:, 1] + vertices[apexes]) / 3)[:, None] - sides
        reach = np.sqrt(np.einsum("nei,nei->n", inward, inward))
        fractions = np.where(apexes >= 0, _INSET / np.maximum(reach, 10 * _INSET), 0)
        return sides + inward * fractions[:, None, None], apexes >= 0


def _key_of(shapes: Shapes, rings: ShapePaths) -> tuple[Any, ...]:
    return (
        rings.points,
        rings.offsets,
        rings.shapes,
        shapes.artists,
        shapes.clipped,
        shapes.confined,
        may_be_slices(shapes),
    )


class _SliceCutError(Exception):
    """A slice needs its triangles after all."""


class VisibleFaces:
    """A tessellation in one view. The kernel's face numbers are those of the shapes.

    Attributes:
        visibility: exact. It decides on the edges of faces.
        rings: what is visible of each shape.
        recut: the shapes whose triangles are not those of the tessellation.
    """

    def __init__(self, tessellation: Tessellation, opacities: Floats, view: AxesView) -> None:
        self.tessellation, self._opacities, self._view = tessellation, opacities, view
        triangles = tessellation.triangles._replace(vertices=view.to_world(tessellation.triangles.vertices))
        triangles, quads = tessellation.twisted.unfolded(triangles, view)
        self._triangles, polygons = tessellation.warped.unfolded(triangles, view)
        self.recut = np.concatenate([quads, polygons])
        if view.overflowing:  # What is clipped off a face must not hide what is drawn out there.
            self._triangles = clipped_triangles(self._triangles, tessellation.confined, view.area_clearances)
        vertices, corners, shapes = self._triangles
        faces = TriangleFaces(
            np.ascontiguousarray(vertices),
            np.ascontiguousarray(corners, np.int32),
            np.tile(_PRECISION * view.pixel, (len(corners), 1)),
            shapes.astype(np.int32),
            len(opacities),
        )
        curvature = partial(_curvature_of, tessellation, vertices, len(opacities), view)
        slices, opacities = tessellation.slices, opacities.copy()
        opacities[slices.shapes] = _NEARLY_CLEAR
        self.occluders = Occluders(faces, view.camera, opacities, curvature)
        self.visibility = self.occluders.visibility
        try:
            self.visibility.sort_if_deep(
                limits.MAX_PLOT_CUTS + 4 * len(corners), always=len(slices.shapes) > 0
            )
        except LimitError:
            raise LimitError("too many translucent faces cross (planecut.limits.MAX_PLOT_CUTS)") from None
        if (rings := slices.filled_in(self.visibility.rings(), view)) is None:
            raise _SliceCutError
        self.rings: Rings = rings
        self.patches: tuple[Ints, Any] | None = None  # The rings' last labels, and what they merged into.

    def match(self, tessellation: Tessellation, opacities: Floats, view: AxesView) -> bool:
        return (
            tessellation is self.tessellation
            and view.key == self._view.key
            and np.array_equal(opacities, self._opacities)
        )

    def uniform_layers(self) -> tuple[Indices, Bools]:
        """The layer of lines inside each shape, and whether the rings prove that it is the same all over."""
        count, (paths, faces, layers) = len(self._opacities), self.rings
        vertices, corners, shapes = self._triangles
        flat = to_screen(self._view.camera, vertices)[:, :2]
        flat[self._view.clearances(vertices) <= 0] = np.nan
        a, b, c = flat.take(corners.T, axis=0)
        u, v = b - a, c - a
        areas, margins = np.abs(cross(u, v)) / 2, _SNAPPING * np.sqrt(dots(u, u) + dots(v, v))
        has_sliver = np.bincount(shapes, ~(areas > 10 * margins), count) > 0  # The kernel may have lost it.
        missing = np.bincount(shapes, areas - margins, count) - np.bincount(
            faces, paths.signed_areas(), count
        )

        found = np.full(count, HIDDEN, np.int32)
        found[faces] = np.maximum(layers, 0)
        is_mixed = np.bincount(faces, found[faces] != np.maximum(layers, 0), count) > 0
        if (layers != OPAQUE).any():  # An opaque ring does not say how much glass is before it.
            is_mixed |= self._opacities >= 1
        return found, ~has_sliver & ((found == HIDDEN) | ((missing <= 0) & ~is_mixed))


def _curvature_of(tessellation: Tessellation, vertices: Floats, count: int, view: AxesView) -> Curvature:
    """Of each shape. Only rings of one artist form a surface."""
    rings, found = tessellation.rings, Curvature(np.zeros(count), np.zeros(count, bool))
    if len(rings.shapes):
        corners, artists = vertices[: len(rings.points)], tessellation.artists[rings.shapes].astype(np.int32)
        topology = Topology(corners, np.arange(len(corners), dtype=np.int32), rings.offsets, artists)
        bulges = Bulges.of(corners, topology)
        recesses = bulges.recesses(view.sight_lines(bulges.centres), _LARGEST_BULGE * view.pixel)
        found.recesses[rings.shapes] = np.where(recesses < _LEAST_RECESS * view.pixel, 0, recesses)
        found.are_curved[rings.shapes] = bulges.are_curved
    return found


def _solved(tessellation: Tessellation, shapes: Shapes, opacities: Floats, view: AxesView) -> VisibleFaces:
    try:
        return VisibleFaces(tessellation, opacities, view)
    except _SliceCutError:
        return VisibleFaces(Tessellation(shapes, in_full=True), opacities, view)


class FaceCache:
    """The last frame's surfaces, for the next one to reuse if its shapes or its view are the same."""

    def __init__(self) -> None:
        self.surfaces: VisibleFaces | None = None
        # What was past a limit, the limits, and the message. Another view would take as long to fail again.
        self._refusal: tuple[Tessellation, Floats, tuple[int, int], str] | None = None

    def surfaces_of(self, shapes: Shapes, view: AxesView) -> VisibleFaces:
        opacities = np.maximum(shapes.faces[:, 3], _NEARLY_CLEAR * shapes.hatched)
        last, limit = self.surfaces, (limits.MAX_CUT_PIECES, limits.MAX_PLOT_CUTS)
        if self._refusal:
            refused, old_opacities, old_limit, message = self._refusal
            if limit == old_limit and refused.match(shapes) and np.array_equal(opacities, old_opacities):
                raise LimitError(message)
        tessellation = last.tessellation if last and last.tessellation.match(shapes) else Tessellation(shapes)
        if last is None or not last.match(tessellation, opacities, view):
            try:
                last = self.surfaces = _solved(tessellation, shapes, opacities, view)
            except LimitError as error:
                self._refusal = tessellation, opacities, limit, str(error)
                raise
        return last
