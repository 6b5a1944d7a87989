"""The cells into which lines cut the plane, and which regions cover a point. GEOS does the work."""

from collections.abc import Sequence

import numpy as np
import shapely

from planecut.base.arrays import Floats, Indices, Ints, offsets_of, owners_of, run_starts, successors_of
from planecut.geometry.paths import Paths, closed

_BLOCK_POINTS = 300


class Cells:
    """The bounded faces of an arrangement of lines, whose points are snapped to a grid.

    Attributes:
        faces: as GEOS polygons.
        points: (n, 2): one well inside each.
    """

    def __init__(self, lines: Sequence[Paths], grid: float) -> None:
        strings = shapely.multilinestrings(_strings(Paths.joined(lines)))
        self.faces = shapely.get_parts(shapely.polygonize([shapely.union_all(strings, grid_size=grid)]))
        self.points: Floats = shapely.get_coordinates(shapely.point_on_surface(self.faces))

    def rings(self, chosen: Ints) -> tuple[Paths, Ints]:
        """The rings of these cells, and the cell of each."""
        rings, owners = _rings_of(self.faces[chosen])
        return rings, chosen[owners]


def covering(rings: Paths, labels: Ints | Indices, points: Floats) -> tuple[Ints, Ints]:
    """Each point and label whose rings cover it by the non-zero rule, sorted by point and then by label."""
    kept = np.flatnonzero(np.diff(rings.offsets) > 2)
    rings, labels = rings.take(kept), labels[kept]
    polygons = _polygons(rings)
    shapely.prepare(polygons)
    ring, point = shapely.STRtree(shapely.points(points)).query(polygons)
    inside = shapely.contains_xy(polygons[ring], *points[point].T)
    ring, point, count = ring[inside], point[inside], int(labels.max(initial=0)) + 1
    keys, pairs = np.unique(point * count + labels[ring], return_inverse=True)
    keys = keys[np.bincount(pairs, np.sign(rings.signed_areas())[ring], len(keys)) != 0]
    return keys // count, keys % count


def topmost(rings: Paths, labels: Ints | Indices, points: Floats) -> Ints:
    """The highest label whose rings cover each point, or -1."""
    highest = np.full(len(points), -1)
    np.maximum.at(highest, *covering(rings, labels, points))
    return highest


def sides_within(rings: Paths, region: Paths) -> Paths:
    """As lines, the sides of the rings that reach into a region. None is cut short."""
    following = successors_of(rings.offsets)
    sides = np.stack([rings.points, rings.points[following]], axis=1)
    area = shapely.multipolygons(_polygons(region.take(np.flatnonzero(np.diff(region.offsets) > 2))))
    shapely.prepare(area)
    inside = shapely.intersects_xy(area, *rings.points.T)
    reaches = inside | inside[following]
    reaches[~reaches] = shapely.intersects(area, shapely.linestrings(sides[~reaches]))
    return Paths.chaining(sides[reaches], run_starts(owners_of(rings.offsets), reaches)[reaches])


def stroked(lines: Paths, width: float) -> Paths:
    """The rings of each line at this width, with round ends. Those of different lines may overlap."""
    lines = lines.take(np.flatnonzero(np.diff(lines.offsets) > 1))
    return _rings_of(shapely.get_parts(shapely.buffer(_strings(lines), width / 2, quad_segs=4)))[0]


def triangles_within(triangles: Floats, rings: Paths) -> tuple[Floats, Ints]:
    """What lies inside the rings of (n, 3, 2) triangles, as triangles, and the source of each, ascending."""
    if not len(rings) or not len(triangles):
        return np.empty((0, 3, 2)), np.arange(0)
    # In blocks, since triangulating takes time with the square of a polygon's holes.
    low, high = rings.points.min(axis=0), rings.points.max(axis=0)
    cuts = np.linspace(low, high, int(np.sqrt(len(rings.points) / _BLOCK_POINTS)) + 2)[1:-1]
    lines = [own for x, y in cuts for own in ([(x, low[1]), (x, high[1])], [(low[0], y), (high[0], y)])]
    cells = Cells([closed(rings), Paths.of(lines)], float((high - low).max()) / 2**20)
    faces = cells.faces[covering(rings, np.zeros(len(rings), np.int64), cells.points)[0]]
    polygons = shapely.polygons(triangles)
    sources, face = shapely.STRtree(faces).query(polygons, "intersects")
    parts, pairs = shapely.get_parts(shapely.intersection(polygons[sources], faces[face]), return_index=True)
    kept = np.flatnonzero(shapely.area(parts) > 0)
    pieces, part = shapely.get_parts(shapely.constrained_delaunay_triangles(parts[kept]), return_index=True)
    return shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3], sources[pairs[kept[part]]]


def near(rings: Paths, points: Floats, distance: float) -> tuple[Ints, Ints]:
    """Each ring and point that lies so close to its edge."""
    lines = _strings(closed(rings))
    shapely.prepare(lines)
    ring, point = shapely.STRtree(shapely.points(points)).query(lines, "dwithin", distance)
    return ring, point


def shrunk(rings: Paths, distance: float) -> Paths:
    """What lies this far inside the rings, to within an eighth of that."""
    lines = shapely.simplify(_strings(closed(rings)), distance / 8, preserve_topology=False)
    edges = shapely.buffer(shapely.multilinestrings(lines), distance, quad_segs=2)
    faces = shapely.get_parts(shapely.difference(shapely.envelope(edges), edges))
    points = shapely.get_coordinates(shapely.point_on_surface(faces))
    return _rings_of(faces[covering(rings, np.zeros(len(rings), np.int64), points)[0]])[0]


def _strings(lines: Paths) -> np.ndarray:
    return np.asarray(shapely.linestrings(lines.points, indices=owners_of(lines.offsets)), object)


def _polygons(rings: Paths) -> np.ndarray:
    loops = closed(rings)
    if not len(loops):
        return np.empty(0, object)
    return np.asarray(shapely.polygons(shapely.linearrings(loops.points, indices=owners_of(loops.offsets))))


def _rings_of(polygons: np.ndarray) -> tuple[Paths, Ints]:
    rings, owners = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    loops = Paths(shapely.get_coordinates(rings), offsets_of(shapely.get_num_coordinates(rings)))
    is_kept = np.ones(len(loops.points), bool)
    is_kept[loops.offsets[1:] - 1] = False
    return loops.with_points(is_kept), owners
