"""A solid within a few convex hulls: cut it where that saves the most room, and join what costs least."""

import heapq
from itertools import combinations, count
from typing import Any, NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, offsets_of, owners_of, successors_of
from planecut.errors import import_extra
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.paths import Paths
from planecut.geometry.topology import weld
from planecut.trees.bsp.cells import Cells, grown
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.space import lifted

_SURPLUS = 3  # Parts that are cut for each that is wanted.
_PLACES = np.arange(1, 8) / 8  # Where a part is tried, along each axis.
_MOST_TRIED = 600  # Polygons by which a cut is judged.
# A ring's first cut saves nothing, so large parts are cut in their turn anyway, and through the middle.
_FOR_SIZE, _FOR_MIDDLE = 0.02, 0.02
_INSET = 1e-7  # Of a box, so that a corner on the surface counts by what the box holds.


class _Part(NamedTuple):
    """What a box holds of the solid, in the decomposition's frame."""

    box: Floats
    surface: Paths


class _Hull(NamedTuple):
    points: Floats
    triangles: Any
    volume: float


def _hull_of(points: Floats, *, measure_only: bool = False) -> _Hull:
    manifold = import_extra("manifold3d", extra="solids", purpose="max_pieces").Manifold
    if points.shape[1] == 2:  # As a prism of height 1.
        points = np.vstack([lifted(points), lifted(points) + np.array([0, 0, 1])])
    hull = manifold.hull_points(np.ascontiguousarray(points))
    if measure_only:
        return _Hull(points, None, hull.volume())
    mesh = hull.to_mesh64()
    return _Hull(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int64), hull.volume())


class _Cutter:
    """Cuts along the world's axes or the solid's own, whichever box it more tightly."""

    def __init__(self, tree: DynamicBSP) -> None:
        self.tree, self.centre, self.size = tree, tree.bounds.mean(axis=0), tree.table.size
        simplices = (tree.triangles - self.centre) / self.size
        points = simplices.reshape(-1, tree.dimensions)
        own = np.linalg.eigh(np.cov(points.T))[1]
        own[:, 0] *= np.sign(np.linalg.det(own))
        is_tighter = np.ptp(points @ own, axis=0).prod() < 0.7 * np.ptp(points, axis=0).prod()
        self.axes = own if is_tighter else np.eye(tree.dimensions)
        surface = Paths.uniform(simplices @ self.axes)
        bounds = np.array([surface.points.min(axis=0), surface.points.max(axis=0)])
        self.whole = _Part(grown(bounds, 0.01), surface)
        self._choices = np.indices((2,) * tree.dimensions).reshape(tree.dimensions, -1).T

    def in_world(self, points: Floats) -> Floats:
        world: Floats = points @ self.axes.T * self.size + self.centre
        return world

    def points_of(self, part: _Part) -> Floats:
        corners = part.box[self._choices, np.arange(self.tree.dimensions)]
        probes = self.in_world(corners + (part.box.mean(axis=0) - corners) * _INSET)
        return np.vstack([part.surface.points, corners[DynamicBSP.classify(self.tree, probes) < 0]])

    def volume_of(self, part: _Part) -> float:
        return _hull_of(self.points_of(part), measure_only=True).volume

    def halves(self, part: _Part, axis: int, place: float) -> list[_Part]:
        """A face in the cut goes to neither: its neighbours and the box's corners stand for it."""
        halves = []
        for end, sign in enumerate((1, -1)):
            box, heights = part.box.copy(), sign * (part.surface.points[:, axis] - place)
            box[end, axis] = place
            reaching = np.bincount(owners_of(part.surface.offsets), heights > 1e-12, len(part.surface)) > 0
            surface = part.surface.take(np.flatnonzero(reaching))
            halves.append(_Part(box, _clipped(surface, sign * (surface.points[:, axis] - place))))
        return halves

    def best_cut(self, part: _Part) -> tuple[float, int, float]:
        """What it is worth, its axis and its place. Places are those of vertices, where corners may be."""
        part = part._replace(
            surface=part.surface.take(np.arange(0, len(part.surface), len(part.surface) // _MOST_TRIED + 1))
        )
        points = self.points_of(part)
        volume, sizes, best = self.volume_of(part), np.ptp(points, axis=0), (0.0, 0, 0.0)
        for axis, column in enumerate(points.T):
            wanted = column.min() + _PLACES * sizes[axis]
            for place in np.unique(column[np.abs(column - wanted[:, None]).argmin(axis=1)]).tolist():
                margin = min(place - column.min(), column.max() - place) / sizes.max()
                if margin > 1e-6:
                    saved = volume - sum(map(self.volume_of, self.halves(part, axis, place)))
                    best = max(best, (saved + volume * (_FOR_SIZE + _FOR_MIDDLE * margin), axis, place))
        return best

    def parts(self, wanted: int) -> list[_Part]:
        numbers = count()

        def entry(part: _Part) -> tuple[float, int, int, float, _Part]:
            worth, axis, place = self.best_cut(part) if len(part.surface) else (0.0, 0, 0.0)
            return -worth, next(numbers), axis, place, part

        heap = [entry(self.whole)]
        while len(heap) < wanted and heap[0][0] < 0:
            jobs.report("cutting into convex pieces", len(heap) / wanted)
            _, _, axis, place, part = heapq.heappop(heap)
            for half in self.halves(part, axis, place):
                heapq.heappush(heap, entry(half))
        return [part for *_, part in heap]


def _clipped(surface: Paths, heights: Floats) -> Paths:
    if surface.points.shape[1] == 3:
        clipped = clip_polygons(surface.offsets, heights)
        return Paths(clipped.corners.of(surface.points), clipped.offsets)
    other, below = successors_of(surface.offsets), np.minimum(heights, 0)
    along = np.divide(below, below - heights[other], out=np.zeros(len(below)), where=below < 0)
    return Paths(surface.points + (surface.points[other] - surface.points) * along[:, None], surface.offsets)


def _joined(hulls: list[_Hull], wanted: int, dimensions: int) -> list[_Hull]:
    """Join the two whose hull adds least, again and again. Each is tried with its nearest few."""
    live = dict(enumerate(hulls))
    centres = [hull.points.mean(axis=0) for hull in hulls]
    heap: list[tuple[float, int, int]] = []

    def points_of(pair: tuple[int, ...]) -> Floats:
        return np.vstack([live[number].points[:, :dimensions] for number in pair])

    def offer(number: int) -> None:
        others = np.array([other for other in live if other != number], np.int64)
        distances = np.linalg.norm(np.array(centres)[others] - centres[number], axis=1)
        for other in others[np.argsort(distances)[:16]].tolist():
            both = _hull_of(points_of((number, other)), measure_only=True).volume
            heapq.heappush(heap, (both - live[number].volume - live[other].volume, number, other))

    for number in range(len(hulls)):
        offer(number)
    while len(live) > wanted:
        jobs.report("joining convex pieces", wanted / len(live))
        if not heap:
            heap.extend((0.0, *pair) for pair in combinations(live, 2))
        _, first, second = heapq.heappop(heap)
        if first in live and second in live:
            live[len(centres)] = hull = _hull_of(points_of((first, second)))
            del live[first], live[second]
            centres.append(hull.points.mean(axis=0))
            offer(len(centres) - 1)
    return list(live.values())


def hulls_of(tree: DynamicBSP, most: int) -> Cells:
    """At most so many convex cells that together hold the solid. They may overlap."""
    cutter, dimensions = _Cutter(tree), tree.dimensions
    hulls = [_hull_of(cutter.points_of(part)) for part in cutter.parts(1 if most == 1 else _SURPLUS * most)]
    hulls = _joined([hull for hull in hulls if hull.volume > 0], most, dimensions)
    walls = [cutter.in_world(_walls_of(hull, dimensions)) for hull in hulls]
    volumes, centres = np.zeros(len(walls)), np.zeros((len(walls), dimensions))
    for number, own in enumerate(walls):
        cones = np.abs(np.linalg.det((own - own[0, 0]) / cutter.size))
        volumes[number] = hulls[number].volume * cutter.size**dimensions
        centres[number] = np.average(own.sum(axis=1) + own[0, 0], axis=0, weights=cones) / (dimensions + 1)
    flat = Paths.uniform(np.concatenate(walls))
    nodes, wall_nodes = np.zeros(len(walls), np.int32), np.full(len(flat), -1, np.int32)
    wall_offsets = offsets_of([len(own) for own in walls])
    return Cells(tree, nodes, volumes, centres, wall_offsets, wall_nodes, flat.offsets, flat.points)


def _walls_of(hull: _Hull, dimensions: int) -> Floats:
    if dimensions == 3:
        triangles: Floats = hull.points[hull.triangles]
        return triangles
    corners = weld(hull.points * (1, 1, 0))[0][:, :2]
    x, y = (corners - corners.mean(axis=0)).T
    ring = corners[np.argsort(np.arctan2(y, x))]
    return np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)
