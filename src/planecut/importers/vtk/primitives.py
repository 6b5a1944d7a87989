"""Cells, drawn with a `vtkProperty`, as meshes, lines and points.

VTK sizes points, spheres and tubes in pixels. Here they get the size in space that looks so from the camera.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, normalized, owners_of, steps_of
from planecut.base.pens import Pen
from planecut.importers.vtk.arrays import CellRuns, PolyData, Vtk
from planecut.importers.vtk.colors import Coloring
from planecut.importers.vtk.edge_bands import edge_bands
from planecut.importers.vtk.materials import FLAT, PBR, UNLIT, as_shown, material_of, unlit_factor
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.exact_shapes import spheres
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.shading import brightness, illumination
from planecut.scene.textures import Texture

POINTS, WIREFRAME, SURFACE = range(3)

_TINY = 2.0  # Pixels: no shape shows in a smaller point or line.
_THINNEST_EDGE = 1.1  # Pixels: VTK draws none thinner, so this is what its default of 1 gives.
_CAP = np.pi / 8  # Widths: the length of line that has as much ink as a round cap.
_MANY_MARKS = 10_000
_WARP = 0.01  # Radians between the triangles of a polygon, past which their shades differ.
_LINE_SHADES = 32  # Along a line that runs through a whole colour map.
_SQUARE = np.array([(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)])
_TUBE_TURNS = np.radians([-90, -50, 0, 50, 90])


class Primitives:
    """One data set in the world, with its colours and its `vtkProperty`."""

    def __init__(
        self,
        data: PolyData,
        coloring: Coloring,
        style: Vtk,
        view: RendererView,
        texture: Texture | None = None,
    ) -> None:
        self._data, self._style, self._view = data, style, view
        self._takes_light = view.is_lit and bool(style.GetLighting())
        self._texture = None if data.uv is None else texture
        self._normals = None if style.GetInterpolation() == FLAT else data.normals
        if style.GetInterpolation() == PBR and self._takes_light:
            coloring = coloring.changed(as_shown)
        self._coloring = coloring
        self._lit = material_of(style, view, coloring.mean[:3])
        if not self._takes_light:
            self._lit = Material(ambient=min(unlit_factor(style), 1), diffuse=0)

    def objects(self, sides: str = "both") -> Iterator[Geometry]:
        """`sides` are those of its polygons that show: "both", "front", "back" or "neither"."""
        data, style = self._data, self._style
        vertices, lines, polygons = data.vertices, data.lines, data.polygons
        if sides == "neither":
            polygons = polygons.where(polygons.sizes < 0)
        elif sides != "both" and style.GetRepresentation() != SURFACE:
            polygons = polygons.where(self._are_front_facing(polygons) == (sides == "front"))
        if style.GetRepresentation() == POINTS:
            yield from self._points(
                vertices.followed_by(lines.dots()).followed_by(polygons.dots()).distinct()
            )
            return
        if style.GetRepresentation() == WIREFRAME:
            yield from self._lines(polygons.segments(closed=True).distinct(), is_lit=True)
        elif len(polygons.numbers):
            yield from self._surface(polygons, sides)
        yield from self._lines(lines, is_lit=self._normals is not None)
        yield from self._points(vertices)
        if style.GetVertexVisibility():
            even = Coloring(np.array([*style.GetVertexColor(), style.GetOpacity()]))
            yield from Primitives(data, even, style, self._view)._points(
                lines.followed_by(polygons).dots().distinct()
            )

    def _are_front_facing(self, polygons: CellRuns) -> Any:
        a, b, c = (self._data.points[polygons.corners[polygons.offsets[:-1] + k]] for k in range(3))
        return dots(np.cross(b - a, c - a), self._view.toward_eye(a)) > 0

    def _surface(self, polygons: CellRuns, sides: str) -> Iterator[Mesh]:
        style, flat = self._style, self._unwarped(polygons)
        mesh = self._mesh(flat, sides)
        has_own_width = not getattr(style, "GetUseLineWidthForEdgeThickness", lambda: True)()
        width = style.GetEdgeWidth() if has_own_width else style.GetLineWidth()
        # VTK's edges take the place of a translucent face's colour. Strokes lie over it, so they are fainter.
        opacity = getattr(style, "GetEdgeOpacity", lambda: 1)() * style.GetOpacity() ** 2
        if not (style.GetEdgeVisibility() and width > 0 and opacity > 0):
            yield mesh
            return
        pen = Pen((*style.GetEdgeColor(), opacity), max(width, _THINNEST_EDGE) * self._view.line_scale)
        if (
            pen.width > _TINY
            and opacity == 1
            and sides == "both"
            and (bands := edge_bands(self._data.points, polygons, pen, self._view))
        ):
            yield from (mesh, bands)
            return
        if len(flat.numbers) > len(polygons.numbers):
            mesh.uncut_faces = np.unique(flat.numbers, return_inverse=True)[1].astype(np.int32)
        yield mesh.with_edges(pen)

    def _mesh(self, polygons: CellRuns, sides: str) -> Mesh:
        data, coloring = self._data, self._coloring
        corners, offsets, cells = polygons
        if sides == "back":
            owners = owners_of(offsets)
            corners = corners[offsets[owners] + offsets[owners + 1] - 1 - np.arange(len(corners))]
        if self._normals is not None:
            normals = self._normals[corners]
        elif data.cell_normals is not None:
            normals = data.cell_normals[cells].repeat(polygons.sizes, axis=0)
        else:
            normals = np.zeros((len(corners), 3))  # Each face's own.
        if self._texture is not None and coloring.scale is not None:
            coloring = Coloring(coloring.scale(coloring.values), coloring.is_at_points)
        return Mesh(
            data.points,
            corners,
            offsets=offsets,
            normals=normals,
            uv=None if self._texture is None or data.uv is None else data.uv[corners],
            material=replace(self._lit, texture=self._texture, single_sided=sides != "both"),
            **coloring.keywords(slice(len(data.points)), cells, "face_scalars"),
        )

    def _unwarped(self, polygons: CellRuns) -> CellRuns:
        """Warped polygons become the fans of triangles that VTK draws. Flat ones stay whole."""
        large = polygons.where(polygons.sizes > 3)
        if not len(large.numbers):
            return polygons
        a, b, c = np.moveaxis(self._data.points[large.strips(fans=True).corners.reshape(-1, 3)], 1, 0)
        areas, owners = np.cross(b - a, c - a), steps_of(large.sizes - 2)[0]
        starts = large.offsets[:-1] - 2 * np.arange(len(large.numbers))
        whole = normalized(np.add.reduceat(areas, starts))[owners]
        tilts = np.linalg.norm(np.cross(areas, whole), axis=1)
        is_warped = np.zeros(len(polygons.numbers), bool)
        is_warped[polygons.sizes > 3] = np.add.reduceat(tilts, starts) > _WARP * np.add.reduceat(
            np.linalg.norm(areas, axis=1), starts
        )
        fans = polygons.where(is_warped).strips(fans=True)
        return polygons.where(~is_warped).followed_by(fans)

    def _lines(self, lines: CellRuns, is_lit: bool) -> Iterator[Geometry]:
        style, coloring, points = self._style, self._coloring, self._data.points
        width, is_tube = style.GetLineWidth() * self._view.line_scale, style.GetRenderLinesAsTubes()
        if not len(lines.numbers) or width <= 0:
            return
        if is_tube and width > _TINY:
            yield from self._tubes(lines.segments(), width)
            return
        if width > _TINY:
            points = self._with_ends_drawn_in(lines.segments(), width)
        is_lit = (is_lit or is_tube) and self._takes_light and style.GetDiffuse() > 0
        if not is_lit or (coloring.is_even and not coloring.values[:3].any()):
            dimmed = coloring.changed(lambda rgba: _times(rgba, unlit_factor(style)))
            colors = dimmed.keywords(lines.corners, lines.numbers, "line_scalars")
            yield Lines(points[lines.corners], offsets=lines.offsets, width=width, **colors)
            return
        # Lines take no light of their own, so each stretch gets the colour that it has in VTK's.
        segments = lines.segments()
        ends, counts = segments.corners.reshape(-1, 2), np.ones(len(segments.numbers), np.int64)
        if coloring.is_at_points:
            values = coloring.values[ends].reshape(len(ends), 2, -1)
            span = 1 if coloring.scale is None else np.ptp(coloring.scale.boundaries)
            changes = np.nan_to_num(np.abs(values[:, 1] - values[:, 0]).max(axis=1) / span)
            counts += (np.minimum(changes, 1) * _LINE_SHADES).astype(np.int64)
        owners, steps = steps_of(counts)
        ends = ends[owners]

        def along(values: Floats, step: float) -> Floats:
            weights = ((steps + step) / counts[owners]).reshape(-1, *[1] * (values.ndim - 1))
            return np.asarray(values[ends[:, 0]] * (1 - weights) + values[ends[:, 1]] * weights)

        rgba = coloring.rgba(ends[:, 0], segments.numbers[owners])
        if coloring.is_at_points:
            rgba = (
                along(coloring.values, 0.5)
                if coloring.scale is None
                else coloring.scale(along(coloring.values, 0.5))
            )
        middles, ahead = along(points, 0.5), self._view.camera.axes[2]
        if self._normals is None:  # Across the line, and as much toward the eye as it can be.
            ways = normalized(points[ends[:, 1]] - points[ends[:, 0]])
            normals = (ways @ ahead)[:, None] * ways - ahead
        else:
            normals = along(self._normals, 0.5)
        rgba = self._in_light(rgba, middles, normalized(normals))
        order = np.lexsort(rgba.T)  # A run of one colour is one path.
        yield Lines(np.stack([along(points, 0), along(points, 1)], axis=1)[order], rgba[order], width=width)

    def _with_ends_drawn_in(self, segments: CellRuns, width: float) -> Floats:
        """The points. VTK's lines stop flat at their ends, so a round cap must not reach past a loose one."""
        points, corners = self._data.points.copy(), segments.corners
        loose = np.flatnonzero(np.bincount(corners)[corners] == 1)
        _, copies, counts = np.unique(points[corners[loose]], axis=0, return_inverse=True, return_counts=True)
        loose = loose[counts[copies.ravel()] == 1]  # Lines may meet without sharing a point.
        ends = points[corners[loose]]
        ways = points[corners[loose ^ 1]] - ends
        lengths = np.linalg.norm(np.cross(ways, self._view.toward_eye(ends)), axis=1)
        reach = _CAP * width * self._view.pixel_sizes(ends)
        weights = np.divide(reach, lengths, out=np.full(len(ends), 0.4), where=reach < 0.4 * lengths)
        points[corners[loose]] += ways * weights[:, None]
        return points

    def _in_light(self, rgba: Floats, points: Floats, normals: Floats) -> Floats:
        light = brightness(illumination(points, normals, self._view.lights), np.array([self._lit.response]))
        # Fewer colours make fewer paths, and among many marks a step between two does not show.
        steps = 85 if len(points) < _MANY_MARKS else 32
        lit = _times(rgba, light)
        return np.column_stack([np.rint(lit[:, :3] * steps) / steps, np.rint(lit[:, 3] * 85) / 85])

    def _tubes(self, segments: CellRuns, width: float) -> Iterator[Mesh]:
        """Of each, the half that faces the eye."""
        ends = self._data.points[segments.corners.reshape(-1, 2)]
        ways = ends[:, 1] - ends[:, 0]
        across = normalized(np.cross(ways, self._view.toward_eye(ends.mean(axis=1))))
        frames = np.stack([across, normalized(np.cross(across, ways))], axis=1)
        normals = (np.column_stack([np.sin(_TUBE_TURNS), np.cos(_TUBE_TURNS)]) @ frames)[:, None].repeat(
            2, axis=1
        )
        radii = self._view.pixel_sizes(ends) * width / 2
        count, strips = len(_TUBE_TURNS), np.arange(len(_TUBE_TURNS) - 1)[:, None]
        seen = np.flatnonzero(across.any(axis=1))
        quads = (2 * count * seen[:, None, None] + strips + (0, 1, count + 1, count)).reshape(-1, 4)
        if len(quads):
            yield Mesh(
                (ends[:, :, None] + normals * radii[..., None, None]).reshape(-1, 3),
                quads,
                normals=normals.reshape(-1, 3)[quads],
                material=self._lit,
                **self._coloring.keywords(
                    segments.corners.repeat(count), segments.numbers[seen].repeat(count - 1), "face_scalars"
                ),
            )

    def _points(self, cells: CellRuns) -> Iterator[Geometry]:
        style, view, size = self._style, self._view, self._style.GetPointSize() * self._view.line_scale
        cells = cells.where(view.in_range(self._data.points[cells.corners]))
        if not len(cells.numbers) or size <= 0:
            return
        centres, rgba = self._data.points[cells.corners], self._coloring.rgba(cells.corners, cells.numbers)
        sizes, is_ball = view.pixel_sizes(centres) * size, style.GetRenderPointsAsSpheres()
        if is_ball and size > _TINY:
            yield spheres(centres, sizes / 2, rgba, material=self._lit)
            return
        if is_ball:
            rgba = self._in_light(rgba, centres, 0.8 * view.toward_eye(centres))
        elif self._normals is not None and self._takes_light:
            rgba = self._in_light(rgba, centres, self._normals[cells.corners])
        else:
            rgba = _times(rgba, unlit_factor(style))
        if size <= _TINY:
            yield Points(centres, rgba, size=size if is_ball else size * 2 / np.sqrt(np.pi))
        else:
            yield facing_shapes(centres, sizes, _SQUARE, rgba, view)


def facing_shapes(centres: Floats, sizes: Floats, outline: Floats, rgba: Floats, view: RendererView) -> Mesh:
    """Unlit copies of a flat outline that face the camera. They stand just before a face that they lie in."""
    lifted = centres + view.toward_eye(centres) * sizes[:, None] / 100
    corners = lifted[:, None] + sizes[:, None, None] * (outline @ view.camera.axes[:2])
    faces: Ints = np.arange(len(centres) * len(outline)).reshape(len(centres), -1)
    return Mesh(corners.reshape(-1, 3), faces, rgba, normals=np.zeros((faces.size, 3)), material=UNLIT)


def _times(rgba: Floats, light: Floats | float) -> Floats:
    return np.concatenate([np.minimum(rgba[..., :3] * light, 1), rgba[..., 3:]], axis=-1)
