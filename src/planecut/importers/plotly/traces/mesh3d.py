"""`Mesh3d`: triangles that are given, or found from the points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.errors import InputError
from planecut.importers.plotly.box import SceneBox
from planecut.importers.plotly.colors import listed_colors
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.traces import triangulation
from planecut.importers.plotly.traces.trace import Trace
from planecut.scene.objects import Geometry


class Mesh3dTrace(Trace):
    def _read(self) -> None:
        self.points = self._columns()
        if self.spec.has("intensity"):
            self.color_axis = self.context.color_axes.of(self.spec, self.spec.floats("intensity"))

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry]:
        is_known = ~np.isnan(self.points.sum(axis=1))
        scaled = np.nan_to_num((self.points - box.centre) * box.scales)
        faces = (
            self._given() if self.spec.has("i") else np.flatnonzero(is_known)[self._found(scaled[is_known])]
        )
        kept = np.flatnonzero(is_known[faces].all(axis=1))
        if len(kept):
            stretch = box.factors / box.scales
            normals = (
                triangulation.corner_normals(scaled, faces[kept], self.spec.flag("flatshading")) / stretch
            )
            yield self._mesh(
                scaled * stretch, faces[kept], normals, lighting, **self._coloring(len(faces), kept)
            )

    def _given(self) -> Ints:
        columns = [self.spec.floats(key).ravel() for key in "ijk"]
        if len(set(map(len, columns))) > 1:
            raise InputError(f"{self.spec.path}: i, j and k must be equally long")
        faces = np.rint(np.column_stack(columns))
        if not ((faces >= 0) & (faces < len(self.points))).all():
            raise InputError(
                f"{self.spec.path}: i, j and k must be numbers of its {len(self.points):,} vertices"
            )
        return faces.astype(np.int64)

    def _found(self, points: Floats) -> Ints:
        alpha, what = self.spec.number("alphahull", -1), self.spec.path
        if alpha < 0:
            return triangulation.delaunay(
                points, "xyz".index(self.spec.choice("delaunayaxis", "z", "x", "y")), what
            )
        return (
            triangulation.alpha_shape(points, alpha, what)
            if alpha
            else triangulation.convex_hull(points, what)
        )

    def _coloring(self, face_count: int, kept: Ints) -> dict[str, Any]:
        spec, fade = self.spec, np.array([1, 1, 1, self.opacity])
        if self.color_axis is not None:
            by_cell = spec.choice("intensitymode", "vertex", "cell") == "cell"
            values, count = spec.floats("intensity").ravel(), face_count if by_cell else len(self.points)
            if len(values) < count:
                spec.refuse("intensity", f"{count:,} values, one for each {'face' if by_cell else 'vertex'}")
            return self._field(values[kept], "face_scalars") if by_cell else self._field(values[:count])
        if spec.has("vertexcolor"):
            return {"vertex_colors": listed_colors(spec, "vertexcolor", len(self.points)) * fade}
        if spec.has("facecolor"):
            return {"colors": listed_colors(spec, "facecolor", face_count)[kept] * fade}
        return {"colors": spec.color("color", self.context.color) * fade}
