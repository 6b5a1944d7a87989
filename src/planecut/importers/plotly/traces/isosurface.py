"""`Isosurface`: level surfaces, caps, slices and the space frame of values on a grid.

Plotly cuts each cell into five tetrahedra, and its `pattern` and `fill` show them. So this does too.
Triangles are (n, 3, 4) until the end: each corner is a point and its value.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from planecut import limits
from planecut.base.arrays import Bools, Floats, offsets_of
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.planar import CUBE
from planecut.geometry.topology import weld
from planecut.geometry.triangulate import strip_triangles
from planecut.importers.plotly.box import SceneBox
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.traces.grid_values import GridValues
from planecut.importers.plotly.traces.trace import Trace
from planecut.importers.plotly.traces.triangulation import corner_normals
from planecut.scene.objects import Geometry

# In a cell's corners: A to D cut off one each, and E is the rest. Every other cell is their mirror image.
_TETRAHEDRA = {"A": (0, 1, 2, 4), "B": (3, 1, 2, 7), "C": (5, 1, 4, 7), "D": (6, 2, 4, 7), "E": (1, 2, 4, 7)}
# By how many corners are below a level, with those first: the edges that each triangle's corners lie on.
_CROSSINGS = {
    1: [[(0, 1), (0, 2), (0, 3)]],
    2: [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
    3: [[(0, 3), (1, 3), (2, 3)]],
}
_MOST_SURFACES = 1000
_NONE = np.empty((0, 3, 4))


class IsosurfaceTrace(Trace):
    def _read(self) -> None:
        self._rows = self._columns("value")
        self.points, values = self._rows[:, :3], self._rows[:, 3]
        known = values[~np.isnan(values)]
        least, most = (known.min(), known.max()) if len(known) else (0.0, 0.0)
        low, high = self.spec.number("isomin", least), self.spec.number("isomax", most)
        is_reversed = low > high and self.spec.has("isomin") and self.spec.has("isomax")
        self._span = (least, most) if is_reversed else (low, high)
        self._top = most
        self.color_axis = self.context.color_axes.of(self.spec, np.array(self._span))

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry]:
        if not len(self._rows):
            return
        field = GridValues.of(self._rows, self.spec.path)
        grid = np.concatenate(
            [np.stack(np.meshgrid(*field.planes, indexing="ij"), axis=-1), field.values], axis=-1
        )
        triangles = np.concatenate([_NONE, *self._surfaces(grid), *self._sections(grid), *self._frame(grid)])
        if not len(triangles):
            return
        # Joined where they meet, a surface shows no seams and can be shaded as one.
        vertices, numbers = weld(box.world(triangles[..., :3]).reshape(-1, 3))
        faces, values = numbers.reshape(-1, 3).astype(np.int64), np.empty(len(vertices))
        values[numbers] = triangles[..., 3].ravel()
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        normals = corner_normals(vertices, faces, self.spec.flag("flatshading", True))
        yield self._mesh(vertices, faces, normals, lighting, **self._field(values))

    def _surfaces(self, grid: Floats) -> Iterator[Floats]:
        spec = self.spec["surface"]
        count = int(spec.number("count", 2, 1, _MOST_SURFACES))
        pattern = spec.text("pattern", "all").split("+")
        kinds = [kind for kind in _TETRAHEDRA if kind in pattern] or list(_TETRAHEDRA)
        lows, highs = _cell_ranges(grid)
        levels = np.linspace(*self._span, count) if count > 1 else np.array([np.mean(self._span)])
        for level in levels if spec.flag("show", True) else ():
            # The highest value of all is reached from below, and every other from above.
            is_top = level >= self._top
            is_crossed = (lows < level) & (level <= highs) if is_top else (lows <= level) & (level < highs)
            if pattern in (["odd"], ["even"]):
                is_crossed &= np.indices(lows.shape).sum(axis=0) % 2 == (pattern == ["odd"])
            yield _framed(_level_surface(_tetrahedra(grid, is_crossed, kinds), level, is_top), spec, 1)

    def _sections(self, grid: Floats) -> Iterator[Floats]:
        for axis, key in enumerate("xyz"):
            layers = np.moveaxis(grid, axis, 0)
            caps, slices = self.spec[f"caps.{key}"], self.spec[f"slices.{key}"]
            for layer in layers[[0, -1][: len(layers)]] if caps.flag("show", True) else ():
                yield _framed(self._within(_plane_triangles(layer)), caps, 1)
            if slices.flag("show") and layers.size:
                planes = layers[:, 0, 0, axis]
                wanted = self.context.axes[axis].linear(slices.array("locations").ravel())
                wanted = (
                    wanted[(planes[0] <= wanted) & (wanted <= planes[-1])] if len(wanted) else planes[1:-1]
                )
                for position in np.interp(wanted, planes, np.arange(len(planes))):
                    first, fraction = int(position), position % 1
                    layer = layers[first] * (1 - fraction) + layers[first + (fraction > 0)] * fraction
                    yield _framed(self._within(_plane_triangles(layer)), slices, 1)

    def _frame(self, grid: Floats) -> Iterator[Floats]:
        if (spec := self.spec["spaceframe"]).flag("show"):
            lows, highs = _cell_ranges(grid)
            inner = _tetrahedra(grid, (lows <= self._span[1]) & (highs >= self._span[0]), ["E"])
            yield _framed(
                self._within(inner[:, list(combinations(range(4), 3))].reshape(-1, 3, 4)), spec, 0.15
            )

    def _within(self, triangles: Floats) -> Floats:
        """The parts whose values lie between `isomin` and `isomax`."""
        triangles = triangles[~np.isnan(triangles[..., 3]).any(axis=1)]
        corners, offsets = triangles.reshape(-1, 4), offsets_of(np.full(len(triangles), 3))
        for level, side in zip(self._span, (1, -1), strict=True):
            if len(corners):
                blend, offsets, _ = clip_polygons(offsets, side * (corners[:, 3] - level))
                corners = blend.of(corners)
        return np.asarray(corners[strip_triangles(offsets, fans=True)])


def _cell_ranges(grid: Floats) -> tuple[Floats, Floats]:
    lows = highs = grid[..., 3]
    for axis in range(3):
        before, after = ((slice(None),) * axis + (part,) for part in (slice(-1), slice(1, None)))
        lows, highs = np.minimum(lows[before], lows[after]), np.maximum(highs[before], highs[after])
    return lows, highs


def _tetrahedra(grid: Floats, chosen: Bools, kinds: list[str]) -> Floats:
    """(n, 4, 4): those of these cells."""
    cells = np.argwhere(chosen)
    limits.check_faces(2 * len(kinds) * len(cells))
    corners = CUBE[[_TETRAHEDRA[kind] for kind in kinds]] ^ (cells.sum(axis=1) % 2)[:, None, None, None]
    x, y, z = (cells[:, None, None] + corners).reshape(-1, 3).T
    return np.asarray(grid[x, y, z].reshape(-1, 4, 4))


def _level_surface(tetrahedra: Floats, level: float, is_top: bool) -> Floats:
    """Its triangles face the higher values."""
    ordered = np.take_along_axis(tetrahedra, tetrahedra[..., 3:].argsort(axis=1), axis=1)
    counts = (ordered[..., 3] < level if is_top else ordered[..., 3] <= level).sum(axis=1)
    found = [_NONE]
    for count, edges in _CROSSINGS.items():
        own = ordered[counts == count]
        low, high = np.moveaxis(own[:, edges], 3, 0)
        fractions = (level - low[..., 3:]) / (high[..., 3:] - low[..., 3:])
        triangles = low * (1 - fractions) + high * fractions
        triangles[..., 3] = level
        a, b, c = np.moveaxis(triangles[..., :3], 2, 0)
        leans = (np.cross(b - a, c - a) * (own[:, 3:, :3] - own[:, :1, :3])).sum(axis=-1)
        found.append(np.where(leans[..., None, None] < 0, triangles[:, :, ::-1], triangles).reshape(-1, 3, 4))
    return np.concatenate(found)


def _plane_triangles(layer: Floats) -> Floats:
    """The triangles of a plane of the grid, whose diagonals alternate."""
    rings = np.stack([layer[:-1, :-1], layer[1:, :-1], layer[1:, 1:], layer[:-1, 1:]], axis=2)
    is_odd = np.indices(rings.shape[:2]).sum(axis=0) % 2 == 1
    rings[is_odd] = np.roll(rings[is_odd], 1, axis=1)
    return rings[:, :, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 4)


def _framed(triangles: Floats, spec: Spec, usual: float) -> Floats:
    """Each with a hole in its middle, which leaves the share `fill` of it."""
    if (fill := spec.number("fill", usual, 0, 1)) in (0, 1):
        return triangles if fill else _NONE
    centres = triangles.mean(axis=1, keepdims=True)
    inner = centres + (triangles - centres) * np.sqrt(1 - fill)
    ahead, inner_ahead = np.roll(triangles, -1, axis=1), np.roll(inner, -1, axis=1)
    return np.stack([triangles, ahead, inner_ahead, triangles, inner_ahead, inner], axis=2).reshape(-1, 3, 4)
