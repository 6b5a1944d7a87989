"""Smooth colour as level sets: any value that is continuous over the visible surfaces, as a paint.

The value is sampled on a lattice over the picture, and the regions where it is at least each level are
painted one over the other. Each iso-line is written once, and the file's size follows the picture, not the
mesh. The lattice has a value for each side of a contour or a crease: the rings are divided into charts that
are continuous (core/contours/charts.hpp), and writers cut each chart's levels to its exact rings.

Take the samples for the rings of one layer, work out a value at each, and say which colour a value has::

    samples = LatticeSamples(scene, camera, rings, labels, corner_normals)
    light = light_at(samples.points, normalized(samples.at_corners(corner_normals)))
    paint = samples.paint(light, 2 / 255, lambda values, rings: colors[rings, :3] * values[:, None], colors)
    Fills(rings.paths, paint, parts, names)

A field is painted in the same way, from `at_vertices` and a colour map. For exact bands, cut the rings
with `bands.banded` instead, and give each piece one colour.
`LatticeSamples.color_paint` takes colours that no one value gives. `BlendedPaint(any_paint, grey_levels)`
lays light over another paint of the same rings.
"""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from planecut._core import contours
from planecut.base.arrays import Floats, Indices, Ints, offsets_of, owners_of
from planecut.base.jobs import in_chunks, thread_count
from planecut.display_list.grid_levels import Lattice
from planecut.display_list.paints import BlendedPaint, LevelPaint, LevelSamples, LevelSets, Paint
from planecut.geometry.paths import Paths
from planecut.geometry.projection import depths_of, homogeneous, homogeneous_pixels
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.visibility.kernel import Rings

STEP = 2 / 255
"""Between levels of a colour channel. At twice this, faint bands show."""

_ALL = slice(None)
_MOST_LEVELS = 4096
_STRAYS = 0.02  # The share of samples whose colours may lie a step or two from a curve.
_FITTED = 4096  # Samples that give the main direction of colours.

Ramp = Callable[[Floats, Indices], Floats]
"""The (n, 3) colours of n values, given for each a ring that has its label."""


def _lattice_over(camera: Camera) -> Lattice:
    """Two pixels apart; closer in a picture that will be enlarged, and wider in a poster."""
    side = max(camera.size)
    return Lattice(*camera.size, max(min(max(side / 400, 0.5), 2), side / 1200))


def faintness(colors: Floats) -> float:
    """How many times as far apart the levels of translucent rings may be. Several layers may add up."""
    return float(colors[:, 3].max(initial=1 / 4) ** -0.5)


def tiny_size(camera: Camera) -> float:
    """In pixels: a face that is less across is too small for levels to follow."""
    return 2 * _lattice_over(camera).spacing


class _ProjectedMesh(NamedTuple):
    """See core/contours/patches.hpp."""

    vertices: Floats
    depths: Floats
    corners: Indices
    offsets: Ints
    triangles: Indices
    triangle_offsets: Ints
    attributes: Floats
    tiny: float
    blur: float

    @classmethod
    def of(
        cls, scene: Scene, camera: Camera, attributes: Floats, blur: float, threads: int
    ) -> "_ProjectedMesh":
        vertices, depths = np.empty(scene.vertices.shape), np.empty(len(scene.vertices))
        divisor = 1.0 if camera.is_orthographic else float(depths_of(camera, camera.target))

        def project(rows: slice) -> None:
            points = homogeneous(camera, scene.vertices[rows])
            vertices[rows] = homogeneous_pixels(camera, points)
            depths[rows] = points[:, 2] * (camera.focal_length / divisor)

        in_chunks(project, len(vertices), threads)
        return cls(
            vertices,
            depths,
            scene.corners,
            scene.offsets,
            scene.triangle_vertices,
            scene.triangle_offsets,
            np.ascontiguousarray(attributes, np.float64),
            tiny_size(camera),
            blur,
        )


class LatticeSamples:
    """Points of the visible surfaces, about two pixels apart and in true perspective.

    Beside a surface, a few lie just outside their triangle, in its plane: clip what must stay in a range.

    Args:
        rings: of one layer.
        labels: for each ring, a number that differs wherever the ramp, the opacity or the rule for the value
            does. A ring with -1 gets no samples, and keeps one colour.
        attributes: (corners, k): what the value depends on besides position, scaled to about 1. The value may
            jump where two faces disagree about these by a thousandth.
        blur: a jump in them up to this is smoothed over between faces that are under `tiny_size`.

    Attributes:
        rings, triangles, weights: each sample's ring, triangle and (n, 3) barycentric weights.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        rings: Rings,
        labels: Ints | Indices,
        attributes: Floats | None = None,
        threads: int | None = None,
        blur: float = 0.0,
    ) -> None:
        self._scene, self._lattice, self._threads = scene, _lattice_over(camera), thread_count(threads)
        if len(scene.part_names) > 1:  # Each part's group holds its own levels.
            keys = labels.astype(np.int64) * len(scene.part_names) + scene.face_parts[rings.faces]
            labels = np.where(labels < 0, -1, np.unique(keys, return_inverse=True)[1])
        attributes = np.empty(0) if attributes is None else attributes
        surface = _ProjectedMesh.of(scene, camera, attributes, blur, self._threads)
        faces, labels = rings.faces.astype(np.int32), labels.astype(np.int32)
        self._charts, self.rings, self.triangles, self.weights, self._nodes, self._offsets = contours.charts(
            self._lattice, surface, rings.paths, faces, labels, self._threads
        )

    def __len__(self) -> int:
        return len(self.rings)

    @cached_property
    def faces(self) -> Indices:
        return self._scene.triangle_faces[self.triangles]

    @cached_property
    def points(self) -> Floats:
        """(n, 3), in the world."""
        return self.at_vertices(self._scene.vertices)

    def at_vertices(self, values: Floats, samples: slice = _ALL) -> Floats:
        """Values with a row for each vertex, interpolated."""
        return self._interpolated(values, self._scene.triangle_vertices, samples)

    def at_corners(self, values: Floats, samples: slice = _ALL) -> Floats:
        """Values with a row for each corner, interpolated."""
        return self._interpolated(values, self._scene.triangle_corners, samples)

    def _interpolated(self, values: Floats, rows: Indices | Ints, samples: slice) -> Floats:
        columns = np.ascontiguousarray(values, np.float64).reshape(len(values), -1)
        blended = contours.blend(columns, rows, self.triangles[samples], self.weights[samples])
        return blended.reshape(-1, *values.shape[1:])

    def paint(self, values: Floats, step: float, ramp: Ramp, colors: Floats) -> LevelPaint:
        """The paint in which each sample has the ramp's colour for its value.

        Args:
            values: finite, one for each sample.
            step: between levels, which lie at its multiples. The ramp should change by about `STEP` over it.
            colors: (rings, 4): the colour of rings without a label, and the opacity of all.
        """
        steps = np.clip(values / step, -_MOST_LEVELS, _MOST_LEVELS)
        steps[np.isnan(steps)] = 0
        points, offsets, owners, middles, starts = contours.levels(
            self._lattice, self._nodes, self._offsets, steps, True, self._threads
        )
        samples, firsts = self._nodes[:, 1], self._offsets[:-1]
        rings, at_nodes, lattice = self.rings[samples[firsts]], steps[samples] * step, self._lattice
        levels = LevelSets(
            Paths(points, offsets),
            offsets_of(np.bincount(owners, minlength=len(middles))),
            np.clip(ramp(middles * step, rings[owners_of(starts)]), 0, 1),
            starts,
            lattice.spacing / 4,
            middles * step,
            LevelSamples(lattice.origin, lattice.columns, self._nodes[:, 0], at_nodes, self._offsets),
        )
        means = np.add.reduceat(at_nodes, firsts) / np.diff(self._offsets)
        shown = np.pad(np.clip(ramp(means, rings), 0, 1), (0, 1)).take(self._charts, axis=0)
        shown[:, 3], plain = colors[:, 3], np.flatnonzero(self._charts < 0)
        shown[plain] = colors[plain]
        return LevelPaint(shown, self._charts, levels)

    def color_paint(
        self, values: Floats, colors: Floats, step: float = STEP, weights: Floats | float = 1
    ) -> Paint:
        """The paint in which the samples have these (n, 3) colours, in one family of levels or else three."""
        values = values.clip(0, 1)
        return self.curve_paint(values, colors, step, weights) or self.rgb_paint(values, colors, step)

    def curve_paint(
        self, values: Floats, colors: Floats, step: float = STEP, weights: Floats | float = 1
    ) -> LevelPaint | None:
        """One family of levels, if the colours lie along a curve.

        Args:
            weights: how much of an error in each colour would show.
        """
        if (values[:, 1:] == values[:, :1]).all():
            return self.paint(values[:, 0], step, lambda greys, _: greys[:, None].repeat(3, 1), colors)
        axis = np.linalg.eigh(np.cov(values[:: len(values) // _FITTED + 1].T, bias=True))[1][:, -1]
        along = values @ (axis * np.copysign(np.abs(axis).max(), axis.sum()))
        bins = ((along - along.min()) / step).astype(np.intp)
        counts = np.bincount(bins)
        knots, *means = (
            np.bincount(bins, own)[counts > 0] / counts[counts > 0] for own in (along, *values.T)
        )

        def ramp(places: Floats, _: object = None) -> Floats:
            return np.column_stack([np.interp(places, knots, own) for own in means])

        errors = np.abs(ramp(along) - values) * weights
        is_close = errors.max() <= 2 * STEP and (errors > STEP * 3 / 4).sum() <= _STRAYS * len(errors)
        return self.paint(along, step, ramp, colors) if is_close else None

    def rgb_paint(self, values: Floats, colors: Floats, step: float = STEP) -> Paint:
        """A family of levels for each channel."""

        def channel(index: int) -> Paint:
            own = np.arange(4) == index
            alone = np.where(own | (np.arange(4) == 3), colors, 1)
            return self.paint(
                values[:, index], step, lambda value, _: np.where(own[:3], value[:, None], 1), alone
            )

        return reduce(BlendedPaint, map(channel, range(3)))
