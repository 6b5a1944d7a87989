"""Flat shapes in the model's own units: its outline from one side, and its section at a plane."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import check_type
from planecut.base.arrays import Bools, Floats, Ints, owners_of, runs_of, successors_of
from planecut.base.atomic import PathLike
from planecut.base.colors import INK_COLOR
from planecut.base.units import UNITS
from planecut.display_list.curves import Arc, Curves, Polyline, Segment, transformed
from planecut.display_list.items import Pen, Strokes
from planecut.display_list.page import ModelSpace
from planecut.display_list.seams import merged_whole
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.geometry.conics import Complexes
from planecut.geometry.paths import Paths
from planecut.scene.camera import Camera, view_direction
from planecut.scene.plane import Plane, check_reach, parsed
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.scene.section import cut
from planecut.trees.points import PointIndex
from planecut.vector.edges.features import features_of
from planecut.visibility.refinement import Candidates, refined
from planecut.visibility.visible import visible

_PIXELS = 2000
_SNAP = 2e-6  # Of the shape's size: further than the kernel's grid moves a point.
_FLATNESS = 1e-6  # Of the same: how far `rings` stray from the arcs.
_TOLERANCE = 2e-5  # Of the model's size: how far the facets of a B-rep stray where they matter.
_END_ON = 1 - 1e-9
_HAIRLINE, _MARGIN = Pen(INK_COLOR, 0.1), 1.0  # In millimetres.


class Outline:
    """Closed rings in the model's units, with x to the right and y up, measured from the model's origin.

    Attributes:
        axes: (2, 3): the directions of x and y in the model.
        unit: the scene's.
    """

    def __init__(self, curves: Curves, axes: Floats, unit: str | None, sources: frozenset[Path]) -> None:
        self._curves, self._sources = curves, sources  # As on a page, the curves have y down.
        self.axes, self.unit = axes, unit

    @cached_property
    def rings(self) -> list[Floats]:
        """(k, 2) arrays, counter-clockwise around material and clockwise around holes. Small ones first."""
        if not len(self._curves):
            return []
        size = np.ptp(self._curves.flattened(np.inf).points, axis=0).max()
        radii = [part.radius for path in self._curves.paths for part in path if isinstance(part, Arc)]
        return [
            ring[:-1] * (1, -1) + 0.0
            for ring in self._curves.flattened(_FLATNESS * max([size, *radii])).tolist()
        ]

    @cached_property
    def area(self) -> float:
        """Within the true arcs, less the holes."""
        return sum(map(_area_of, self._curves.paths), 0.0)

    def save(self, path: PathLike) -> None:
        """Write it to `path` at its true size, as DXF, SVG or any drawing. Holes come before outlines.

        A model without a unit counts as millimetres. Cylinders and round edges that face the viewer become
        true circles and arcs, and other curves are short lines.
        """
        if not self.rings:
            raise InputError("there is nothing to save: the outline has no rings")
        millimetres, points = UNITS[self.unit or "mm"], np.concatenate(self.rings) * (1, -1)
        low = points.min(axis=0) - _MARGIN / millimetres
        width, height = ((points.max(axis=0) - low) * millimetres + _MARGIN).tolist()
        lines = transformed(self._curves, millimetres, -low * millimetres)
        drawing = Drawing((width, height), [Strokes(lines, _HAIRLINE, "cut")], unit="mm")
        drawing.model_space = ModelSpace(1 / millimetres, (float(low[0]), float(-low[1])), self.unit)
        drawing.made_from(self._sources).save(path)

    def __repr__(self) -> str:
        return f"<Outline: {len(self._curves):,} rings, area {self.area:g}>"


def outline(scene: SceneLike, view: str | ArrayLike = "top") -> Outline:
    """The shape of the model's shadow in parallel light, with the holes that can be seen through.

    Args:
        scene: the model. Parts that touch or overlap are one shape.
        view: a name such as "front", or a direction from the model toward the eye. The rings are in x and y
            from the top, x and z from the front, and y and z from the right.
    """
    scene = as_scene(scene)
    toward, bare = view_direction(view, scene.up), scene.with_objects(scene.meshes)

    def may_be_outline(candidates: Candidates) -> Bools:
        leans = candidates.normals @ toward
        is_near: Bools = np.abs(leans).min(axis=1) < np.ptp(leans, axis=1)
        return candidates.is_edge | is_near[:, None]

    return _outline_of(_refined(bare, may_be_outline), scene, view)


def section(scene: SceneLike, plane: Plane | str) -> Outline:
    """The shape in which a plane cuts the model's solids. Parts that touch are one.

    Args:
        scene: the model.
        plane: such as "z=1.2", which is seen from the top, the front or the right; or a `Plane`, which is
            seen from the side that its normal points to.
    """
    scene = as_scene(scene)
    check_type("section", plane, Plane | str, "a planecut.Plane or an axis such as 'x'")
    (plane,) = parsed(plane, scene, view_direction("iso", scene.up))
    check_reach(scene, (plane,))

    def may_be_cut(candidates: Candidates) -> Bools:
        heights = (candidates.points - plane.point) @ plane.normal
        gaps: Floats = np.maximum(heights.min(axis=1), -heights.max(axis=1))
        return (gaps <= 2 * candidates.sags)[:, None]

    found = cut(_refined(scene, may_be_cut), plane)
    return _outline_of(scene.with_objects(found.capped.meshes[len(found.body.meshes) :]), scene, plane.normal)


def _refined(scene: Scene, matter: Callable[[Candidates], Bools]) -> Scene:
    tolerance = _TOLERANCE * scene.diagonal
    found = refined(scene, lambda candidates: (np.full(len(candidates.sags), tolerance), matter(candidates)))
    return found[0] if found else scene


def _outline_of(shown: Scene, model: Scene, view: str | ArrayLike) -> Outline:
    camera = Camera.fit(shown, view, size=(_PIXELS, _PIXELS), ortho=True)
    axes, paths = camera.axes[:2], []
    if shown.face_count and len(seen := visible(shown, camera)):
        rings = merged_whole(seen, np.zeros(len(seen), np.int32), 1)[0]
        points = (rings.points - _PIXELS / 2) / camera.focal_length + axes @ camera.target
        slack = _SNAP * _PIXELS / camera.focal_length
        # Corners go back from the kernel's grid to the vertices that they are.
        vertices = shown.used_vertices @ axes.T
        distances, nearest = PointIndex(vertices).query(points)
        rings = Paths(np.where(distances[:, None] <= slack, vertices[nearest], points), rings.offsets)
        circles = _circles_of(model, camera)
        numbers, areas = _circles_along(rings, circles, slack), np.abs(rings.signed_areas())
        for ring in np.argsort(areas, kind="stable").tolist():
            start, end = rings.offsets[ring : ring + 2]
            corners = rings.points[start:end].view(np.complex128)[::-1, 0]
            if areas[ring] > slack * np.abs(corners - np.roll(corners, 1)).sum():  # Or it is a crack.
                paths.append(list(_segments(corners, np.roll(numbers[start:end][::-1], -1), circles, slack)))
    return Outline(Curves(paths), axes * [[1], [-1]] + 0.0, model.unit, model.sources)


def _circles_of(model: Scene, camera: Camera) -> Floats:
    """(n, 4): x, y, radius and sag of the cylinders and round edges that face the camera."""
    if not model.face_count:
        return np.empty((0, 4))
    walls, rims = features_of(model).walls, features_of(model).rims
    radii = np.linalg.norm(rims.conics.firsts, axis=1)
    normals = np.cross(rims.conics.firsts, rims.conics.seconds) / radii[:, None] ** 2
    rows = np.column_stack(
        [
            np.concatenate([walls.sections.centres, rims.conics.centres]) @ camera.axes[:2].T,
            np.concatenate([walls.radii, radii]),
            np.concatenate([walls.sags, rims.sags]),
        ]
    )
    axes = np.concatenate([walls.axes, normals * rims.are_circles[:, None]])
    return np.asarray(rows[np.abs(axes @ camera.axes[2]) >= _END_ON])


def _circles_along(rings: Paths, circles: Floats, slack: float) -> Ints:
    """For the side that starts at each point, the circle that it is a chord of, or -1."""
    following, numbers = successors_of(rings.offsets), np.full(len(rings.points), -1)
    if not len(circles):
        return numbers
    near = PointIndex(rings.points).within(circles[:, :2], circles[:, 2] + slack)
    owners, starts = owners_of(near.offsets), near.indices
    first, second = (rings.points[ends] - circles[owners, :2] for ends in (starts, following[starts]))
    depths = circles[owners, 2] - np.linalg.norm([first, second, (first + second) / 2], axis=2)
    fits = ((depths >= -slack) & (depths <= 1.1 * circles[owners, 3] + slack)).all(axis=0)
    numbers[starts[fits][::-1]] = owners[fits][::-1]
    return numbers


def _segments(corners: Complexes, numbers: Ints, circles: Floats, slack: float) -> Iterator[Segment]:
    """A ring of complex corners as lines and arcs that meet exactly."""
    centres, radii = circles[:, 0] + 1j * circles[:, 1], circles[:, 2]
    if (numbers == numbers[0]).all() and numbers[0] >= 0:
        offsets = corners - centres[numbers[0]]
        if abs(turn := np.angle(np.roll(offsets, -1) / offsets).sum()) > np.pi:
            yield Arc(tuple(circles[numbers[0], :2]), radii[numbers[0]], 0, -360 * np.sign(turn))
            return
        numbers = np.full(len(numbers), -1)
    shift = int(np.argmax(numbers != np.roll(numbers, 1)))
    corners, numbers = np.roll(corners, -shift), np.roll(numbers, -shift)
    corners = np.append(corners, corners[0])
    for start, end in runs_of(numbers):
        own, number = corners[start : end + 1], numbers[start]
        if number < 0 or abs(chord := own[-1] - own[0]) <= slack:
            yield Polyline(np.column_stack([own.real, own.imag]))
            continue
        # Where a facet was cut, an end lies a little within the circle. The arc goes through it.
        middle, normal = (own[0] + own[-1]) / 2, 1j * chord / abs(chord)
        centre = middle + normal * ((centres[number] - middle) / normal).real
        offsets = own - centre
        sweep = -np.angle(offsets[1:] / offsets[:-1], deg=True).sum()
        yield Arc((centre.real, centre.imag), abs(offsets[0]), -np.angle(offsets[0], deg=True), sweep)


def _area_of(path: tuple[Segment, ...]) -> float:
    """That of the polygon of its corners, and of the circular segment on each arc."""
    corners = np.concatenate([part.points(1) if isinstance(part, Arc) else part.points for part in path])
    arcs = [(part.radius, np.radians(part.sweep)) for part in path if isinstance(part, Arc)]
    bulges = sum(radius**2 * (angle - np.sin(angle)) / 2 for radius, angle in arcs)
    return float(bulges - Paths.of([corners]).signed_areas()[0])
