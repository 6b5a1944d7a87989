"""Path planning's public face."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from planecut._core.routes import tightened
from planecut.base.arrays import Floats, as_floats, as_positive, as_vector, frozen
from planecut.base.jobs import thread_count
from planecut.errors import InputError
from planecut.motion.bodies import GAP, GAP_NORMAL, Bodies, check_tree
from planecut.motion.paths.corners import convex_corners
from planecut.motion.paths.portals import CellsAndPortals
from planecut.motion.paths.roadmap import Roadmap
from planecut.motion.shapes import as_size
from planecut.trees.bsp.cells import grown
from planecut.trees.bsp.objects import ObjectTable
from planecut.trees.bsp.space import as_box, lifted, rounding_of
from planecut.trees.bsp.tree import BSP

# By dimensions: the default resolution, as a part of the radius.
_RESOLUTIONS = {2: 2.0**-10, 3: 2.0**-5}
# The cells and portals of each tree's latest box, for other radii and later calls.
_partitions: WeakKeyDictionary[ObjectTable, CellsAndPortals] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Path:
    """A line that a body's centre can follow.

    Attributes:
        points: (n, d), from the start to the goal, with a free move between each two.
    """

    points: Floats

    @property
    def length(self) -> float:
        """The sum of its moves."""
        return float(np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum())

    def at(self, distance: ArrayLike) -> Floats:
        """The (..., d) points at each `distance` from the start. It stops at its ends."""
        marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(self.points, axis=0), axis=1)))
        distances = as_floats(distance, "distance")
        return np.stack([np.interp(distances, marks, column) for column in self.points.T], axis=-1)

    def __repr__(self) -> str:
        return f"<Path: {len(self.points):,} points, length {self.length:.6g}>"


class Planner:
    """Finds paths for a sphere or, in 2D, a disc. It keeps its work for the next path, and follows edits.

    An answer never depends on earlier questions. A gap is a crack if it is within the rounding of the
    coordinates, or narrower than both 8 millionths of the scene and a 2,000th of its median face. No path is
    planned through one, even for a point, but a straight move that is free is always taken.

    Args:
        tree: if its leaves hold faces, or its planes are thicker than a crack, the planner builds another.
        radius: of the body. 0 is a point.
        resolution: a path is found if there is one for a radius that is larger by this. The default is
            1/1024 of the radius in 2D, and 1/32 in 3D.
        bounds: a box (low, high) that the centre must stay in. By default it may go round the whole scene.
        threads: by default, the tree's.
    """

    def __init__(
        self,
        tree: BSP,
        radius: float = 0.0,
        *,
        resolution: float | None = None,
        bounds: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        check_tree(tree)
        self.tree, self.radius = tree, as_size(radius, "radius")
        usual = self.radius * _RESOLUTIONS[tree.dimensions]
        self.resolution = usual if resolution is None else as_positive(resolution, "resolution")
        self.bounds = None if bounds is None else as_box(bounds, "bounds", tree.dimensions)
        self._threads = thread_count(tree.threads if threads is None else threads)
        self._latest: _PathCache | None = None

    def path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        """A clear path from `start` to `goal`, or None if there is none or the body does not fit at an end.

        In 2D it is the shortest along its corridor, of tangents and arcs. An arc is a polygon round the
        circle, at most 0.15% longer. Corridors are compared exactly when fewer than about 90 corners are in
        reach, and otherwise through the graph. In 3D it is pulled tight until a round saves under 0.025%.
        """
        dimensions = self.tree.dimensions
        ends = np.array([as_vector(start, "start", dimensions), as_vector(goal, "goal", dimensions)])
        if self.bounds is not None and not np.array_equal(ends, ends.clip(*self.bounds)):
            raise InputError(f"start and goal must lie within the bounds {self.bounds.tolist()}")
        with self.tree.lock:
            body = Bodies.spheres(self.tree, self.radius, self._threads)
            if not np.array_equal(body.push_off_faces(ends)[:, :dimensions], ends):
                return None
            raised = _raised(body, ends)
            points = ends if body.passes(raised[:1], raised[1:])[0] else self._cache.path(raised)
        return None if points is None else Path(frozen(np.vstack([ends[0], points[1:-1], ends[1]])))

    @property
    def gates(self) -> Floats:
        """(n, d): places where the body fits: one in each open portal, and some inside cells."""
        return frozen(self._cache.roadmap.gates)

    @property
    def links(self) -> Floats:
        """(m, 2, d): the free moves between gates that the search starts from."""
        return self.gates[self._cache.roadmap.links]

    @property
    def _cache(self) -> "_PathCache":
        with self.tree.lock:
            if self._latest is None or self._latest.table is not self.tree.table:
                self._latest = _PathCache(self, self._threads)
            return self._latest

    def __repr__(self) -> str:
        return f"<Planner: radius {self.radius:g} in {self.tree.dimensions}D>"


def find_path(
    tree: BSP,
    start: ArrayLike,
    goal: ArrayLike,
    radius: float = 0.0,
    *,
    resolution: float | None = None,
    bounds: ArrayLike | None = None,
    threads: int | None = None,
) -> Path | None:
    """One path, or None if there is none. For many with one radius, keep a `Planner`.

    Args:
        start, goal: positions of the body's centre.
        tree, radius, resolution, bounds, threads: as for `Planner`.
    """
    return Planner(tree, radius, resolution=resolution, bounds=bounds, threads=threads).path(start, goal)


class _PathCache:
    """What a planner knows of its tree as that now stands."""

    def __init__(self, planner: Planner, threads: int) -> None:
        tree, radius = planner.tree, planner.radius
        self.table: ObjectTable = tree.table
        self._box = _box_round(tree, radius) if planner.bounds is None else planner.bounds
        self._body = Bodies.spheres(tree, radius, threads)
        partition = _partition_of(tree, self._box)
        crack = partition.crack
        self._keeper = Bodies.spheres(tree, max(radius, crack), threads)
        self._corners = convex_corners(self.table.whole.simplices) if tree.dimensions == 2 else None
        self.roadmap = Roadmap(partition, self._body, self._keeper, max(planner.resolution, crack))

    def path(self, ends: Floats) -> Floats | None:
        # The box has room for the body all round the scene, so an end outside goes straight to it.
        entries = np.array([self._off_faces(end) for end in ends.clip(*self._box)])
        route = self.roadmap.route(entries)
        if route is None:
            return None
        points, box = lifted(np.vstack([ends[0], route, ends[1]])), lifted(np.vstack([ends, self._box]))
        with self._body.tree.lease() as core:
            return tightened(core, self._body.radii[0], box, points, self._corners)[:, : ends.shape[1]]

    def _off_faces(self, end: Floats) -> Floats:
        """A point on a face is in two cells. This is a place beside it, on the side that sweeps give it."""
        if self._keeper.fits(end[None])[0] or self._keeper.radii[0] == self._body.radii[0]:
            return end
        ways = np.random.default_rng(0).normal(size=(256, len(end))) * self._keeper.radii[0]
        positions = (end + ways).clip(*self._box)
        reached = positions[self._body.passes(np.broadcast_to(end, positions.shape), positions)]
        if not len(reached):
            return end
        position: Floats = reached[np.argmax(self._keeper.deepest(reached, strict=True)[:, GAP])]
        return position


def _raised(body: Bodies, ends: Floats) -> Floats:
    """Ends that rest a float32 rounding deep in their faces, put exactly on them for sweeps to reach."""
    for _ in range(ends.shape[1]):
        contacts = body.deepest(ends, strict=True)
        ends = ends - (contacts[:, GAP_NORMAL] * contacts[:, GAP, None])[:, : ends.shape[1]]
    return ends


def _box_round(tree: BSP, radius: float) -> Floats:
    """With room for the body all round. Margins go in steps, so that most radii share their box."""
    part, size = 1 / 8, tree.table.size or 1.0
    least = max(2 * radius, 1024 * rounding_of(tree.bounds))
    while part * size < least:
        part *= 2
    return grown(tree.bounds, part)


def _partition_of(tree: BSP, box: Floats) -> CellsAndPortals:
    known = _partitions.get(tree.table)
    if known is None or not np.array_equal(known.box, box):
        known = _partitions[tree.table] = CellsAndPortals(tree, box)
    return known
