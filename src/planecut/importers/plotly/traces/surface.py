"""`Surface`: a grid of bilinear patches, with its contours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, normalized
from planecut.errors import InputError, import_extra
from planecut.geometry.isolines import chained, level_lines
from planecut.geometry.topology import quads_of
from planecut.importers.plotly.box import HAIR, SceneBox
from planecut.importers.plotly.colors import ramp
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.traces.trace import Trace
from planecut.scene.color_scale import MOST_LEVELS, ColorScale
from planecut.scene.lines import Lines
from planecut.scene.objects import Geometry

_FLATNESS = 0.25  # In pixels: how far triangles may stray from a patch.
_MOST_CELLS = 128  # Along a side, that cutting patches may lead to.
_WAVE = np.linspace(0, 1, 32)
_OPACITY_SCALES = {
    "max": [(0, 0.1), (1, 1)],
    "min": [(0, 1), (1, 0.1)],
    "extremes": np.column_stack([_WAVE, 0.55 + 0.45 * np.cos(2 * np.pi * _WAVE)]),
}


class SurfaceTrace(Trace):
    def _read(self) -> None:
        spec, axes = self.spec, self.context.axes
        heights = spec.array("z")
        if heights.ndim != 2 and heights.size:
            raise InputError(f"{spec.path}.z must be rows of heights, not an array of shape {heights.shape}")
        z = axes[2].linear(heights) if heights.size else np.empty((0, 0))
        grids = [self._across(key, z.shape) for key in "xy"]
        values = (
            spec.floats("surfacecolor") if spec.has("surfacecolor") else 10**z if axes[2].type == "log" else z
        )
        if values.ndim != 2:
            spec.refuse("surfacecolor", "rows of values, as z is")
        rows, columns = np.min([grid.shape for grid in (*grids, z, values)], axis=0)
        self._grid = np.stack([grid[:rows, :columns] for grid in (*grids, z, values)], axis=-1)
        if spec.flag("connectgaps"):
            self._grid = np.stack([_without_gaps(layer) for layer in np.moveaxis(self._grid, 2, 0)], axis=-1)
        self.points = self._grid[..., :3]
        self.color_axis = self.context.color_axes.of(spec, values)

    def _across(self, key: str, shape: tuple[int, ...]) -> Floats:
        """The x or y of each point."""
        axis = "xy".index(key)
        given = self.spec.array(key) if self.spec.has(key) else np.arange(shape[1 - axis])
        positions = self.context.axes[axis].linear(given)
        if positions.ndim > 2:
            self.spec.refuse(key, "a flat array, or rows as z is")
        if positions.ndim == 2:
            return positions
        return np.tile(positions, (shape[0], 1)) if key == "x" else np.tile(positions[:, None], (1, shape[1]))

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry]:
        if min(self._grid.shape[:2]) < 2:
            return
        world = box.world(self.points)
        grid = _refined(np.dstack([world, self._grid[..., 3], _normals(world)]), box)
        flat, triangles = grid.reshape(-1, 7), _triangles(grid[..., :3])
        if not len(triangles):
            return
        vertices, normals, scale = np.nan_to_num(flat[:, :3]), np.nan_to_num(flat[:, 4:]), self._scale()
        if not self.spec.flag("hidesurface"):
            yield self._mesh(vertices, triangles, normals, lighting, scalars=flat[:, 3], cmap=scale)
        for axis, key in enumerate("xyz"):
            if (spec := self.spec[f"contours.{key}"]).flag("show"):
                yield from self._contours(spec, axis, np.nan_to_num(flat[:, :4])[triangles], box)

    def _scale(self) -> ColorScale:
        assert self.color_axis is not None
        if (stops := self.spec.get("opacityscale")) is None:
            return self.color_axis.scale(self.opacity)
        try:
            pairs = np.array(_OPACITY_SCALES[stops] if isinstance(stops, str) else stops, np.float64)
            return self.color_axis.scale(self.opacity * ramp(pairs[:, 0], pairs[:, 1:])[:, 0])
        except (LookupError, TypeError, ValueError):
            self.spec.refuse("opacityscale", "'min', 'max', 'extremes', or pairs of a place and an opacity")

    def _contours(self, spec: Spec, axis: int, corners: Floats, box: SceneBox) -> Iterator[Lines]:
        """At the axis's ticks, unless they have levels of their own."""
        assert self.color_axis is not None
        start, end, size = (spec.number(key, np.nan) for key in ("start", "end", "size"))
        levels = box.ticks[axis].positions
        if size > 0 and start < end:
            if (end - start) / size > MOST_LEVELS:
                spec.refuse("size", f"such that there are at most {MOST_LEVELS:,} contours")
            levels = np.arange(start, end - 1e-9 * size, size)
        points, offsets = chained(*level_lines(corners, corners[..., axis], np.sort(box.along(axis, levels))))
        if not len(points):
            return
        copies = [points[:, :3]]
        for wall, key in enumerate("xyz"):
            if spec.flag(f"project.{key}"):
                copies.append(np.where(np.arange(3) == wall, box.far_walls, points[:, :3]))
        coloring: dict[str, Any] = {"colors": spec.color("color", "#444")}
        if spec.flag("usecolormap"):
            coloring = {"scalars": points[:, 3], "cmap": self.color_axis.scale()}
        for copy in copies:
            yield Lines(copy, name=self.name, width=HAIR, offsets=offsets, **coloring)


def _normals(points: Floats) -> Floats:
    """At each point of a grid, from the neighbours that it has."""
    tangents = []
    for axis in range(2):
        steps = np.nan_to_num(np.diff(points, axis=axis))
        edge = np.zeros_like(steps.take([0], axis))
        tangents.append(np.concatenate([edge, steps], axis) + np.concatenate([steps, edge], axis))
    return normalized(np.cross(normalized(tangents[1]), normalized(tangents[0])))


def _refined(grid: Floats, box: SceneBox) -> Floats:
    """Cut so finely that triangles follow the patches, and the colours on them. Gaps stay as large."""
    twists = np.nan_to_num(np.diff(np.diff(grid[..., :4], axis=0), axis=1)) / 4
    pixels = np.linalg.norm(twists[..., :3], axis=2).max() * box.camera.size[1] / 2
    values = grid[..., 3][np.isfinite(grid[..., 3])]
    shades = np.abs(twists[..., 3]).max() / (np.ptp(values) or 1) * 64 if len(values) else 0
    parts = min(int(np.sqrt(max(pixels / _FLATNESS, shades))) + 1, _MOST_CELLS // (max(grid.shape[:2]) - 1))
    for axis in range(2 if parts > 1 else 0):
        cells, steps = np.divmod(np.arange((grid.shape[axis] - 1) * parts + 1), parts)
        weights = np.expand_dims(steps / parts, (1 - axis, 2))
        grid = grid.take(cells, axis) * (1 - weights) + grid.take(cells + (steps > 0), axis) * weights
    return grid


def _triangles(points: Floats) -> Ints:
    """Two for each cell that has all its corners."""
    rows, columns, _ = points.shape
    limits.check_faces(2 * rows * columns)
    cells = quads_of(np.arange(rows * columns).reshape(rows, columns))[:, [0, 1, 2, 0, 2, 3]]
    return np.asarray(cells[~np.isnan(points.sum(axis=2).ravel()[cells]).any(axis=1)].reshape(-1, 3))


def _without_gaps(values: Floats) -> Floats:
    """Each missing value becomes the mean of its neighbours."""
    gaps = np.isnan(values).ravel()
    if gaps.all() or not gaps.any():
        return values
    sparse = import_extra("scipy.sparse", extra="plotly", purpose="a surface with connectgaps")
    solvers = import_extra("scipy.sparse.linalg", extra="plotly", purpose="a surface with connectgaps")
    steps = (sparse.eye(size - 1, size, 1) - sparse.eye(size - 1, size) for size in values.shape[::-1])
    laplacian = sparse.kronsum(*(step.T @ step for step in steps)).tocsr()[gaps]
    filled = values.flatten()
    filled[gaps] = solvers.spsolve(laplacian[:, gaps], -laplacian[:, ~gaps] @ filled[~gaps])
    return filled.reshape(values.shape)
