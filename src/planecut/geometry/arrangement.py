"""The cells into which lines cut the plane, and which regions cover a point. GEOS does the work."""

from collections.abc import Sequence

import numpy as np
import shapely

from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    offsets_of,
    owners_of,
    run_starts,
    successors_of,
)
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


def rings_along(segments: Floats) -> Paths:
    """From (n, 2, 2) segments in any order, each of which ends just where another starts."""
    merged = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(segments)), directed=True)
    return _without_ends(shapely.get_parts(merged))


def simplified(rings: Paths, tolerance: float, is_pinned: Bools) -> Paths:
    """By Douglas and Peucker, between the points that must stay. Rings may collapse, or come to cross."""
    if not len(rings):
        return rings
    owners = owners_of(rings.offsets)
    sides = np.stack([rings.points, rings.points[successors_of(rings.offsets)]], axis=1)
    is_first = is_pinned | run_starts(owners)
    strings = _strings(Paths.chaining(sides, is_first))
    arcs = _without_ends(shapely.simplify(strings, tolerance, preserve_topology=False))
    counts = np.bincount(owners[is_first][owners_of(arcs.offsets)], minlength=len(rings))
    return Paths(arcs.points, offsets_of(counts)).take(np.flatnonzero(counts > 2))


def triangles_within(triangles: Floats, rings: Paths) -> tuple[Floats, Ints]:
    """What lies inside the rings of (n, 3, 2) triangles, as triangles, and the source of each, ascending.

    The rings lie in the unit square. They get no new points on its border but where the triangles cross it.
    """
    if not len(rings) or not len(triangles):
        return np.empty((0, 3, 2)), np.arange(0)
    cells = Cells([closed(rings), _block_borders(int(np.sqrt(len(rings.points) / _BLOCK_POINTS)))], 2**-20)
    faces = cells.faces[covering(rings, np.zeros(len(rings), np.int64), cells.points)[0]]
    polygons = shapely.polygons(triangles)
    sources, face = shapely.STRtree(faces).query(polygons, "intersects")
    points, pairs = _triangulated(shapely.intersection(polygons[sources], faces[face]))
    return points, sources[pairs]


def _block_borders(count: int) -> Paths:
    """Triangulating takes time with the square of a polygon's holes. These lines part the unit square."""
    if count < 2:
        return Paths.of([])
    cuts = np.linspace(0.25 / count, 1 - 0.25 / count, count + 1)
    low, high = cuts[0], cuts[-1]
    lines = [own for cut in cuts for own in ([(cut, low), (cut, high)], [(low, cut), (high, cut)])]
    return Paths.of(lines + [[(x, y), (cuts[-x], cuts[-y])] for x in (0, 1) for y in (0, 1)])


def triangles_outside(triangles: Floats, boxes: Floats, owners: Ints) -> tuple[Floats, Ints]:
    """The same for what is left of the owners of (m, 4, 2) boxes, which meet only along whole sides."""
    order = np.argsort(owners, kind="stable")
    sources, groups = np.unique(owners[order], return_inverse=True)
    covers = shapely.multipolygons(shapely.polygons(boxes[order]), indices=groups)
    # The sides that boxes share cancel.
    covers = shapely.coverage_union_all(np.reshape(covers, (-1, 1)), axis=1)
    points, rows = _triangulated(shapely.difference(shapely.polygons(triangles[sources]), covers))
    return points, sources[rows]


def _triangulated(shapes: np.ndarray) -> tuple[Floats, Ints]:
    parts, owners = shapely.get_parts(shapes, return_index=True)
    kept = np.flatnonzero(shapely.area(parts) > 0)
    pieces, part = shapely.get_parts(shapely.constrained_delaunay_triangles(parts[kept]), return_index=True)
    return shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3], owners[kept[part]]


def convex_within(polygons: Paths, rings: Paths, grid: float) -> tuple[Paths, Ints]:
    """What lies inside the rings of some convex polygons, as rings, and the source of each."""
    if not len(rings) or not len(polygons):
        return Paths.of([]), np.arange(0)
    shapes, faces = _polygons(polygons), _polygons(rings)
    if rings.signed_areas().min() <= 0 or not shapely.is_valid(faces).all():
        cells = Cells([closed(rings)], grid)
        faces = cells.faces[covering(rings, np.zeros(len(rings), np.int64), cells.points)[0]]
    face, sources = shapely.STRtree(shapes).query(faces, "intersects")
    shapely.prepare(faces)
    parts = shapes[sources]
    cut = np.flatnonzero(~shapely.contains_properly(faces[face], parts))
    parts[cut] = shapely.intersection(parts[cut], faces[face[cut]])
    parts, pairs = shapely.get_parts(parts, return_index=True)
    kept = np.flatnonzero(shapely.area(parts) > 0)
    found, owners = _rings_of(parts[kept])
    return found, sources[pairs[kept[owners]]]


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
    return _without_ends(rings), owners


def _without_ends(strings: np.ndarray) -> Paths:
    lines = Paths(shapely.get_coordinates(strings), offsets_of(shapely.get_num_coordinates(strings)))
    is_kept = np.ones(len(lines.points), bool)
    is_kept[lines.offsets[1:] - 1] = False
    return lines.with_points(is_kept)
