"""Ray casts, closest points and frustum culling on a scene's faces."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core.index import TriangleTree, bvh, partition
from planecut._core.polygons import ROUNDING
from planecut.base.arguments import as_flag
from planecut.base.arrays import Bools, Floats, Indices, as_points, as_queries, joined, offsets_of, split_runs
from planecut.base.jobs import thread_count
from planecut.errors import InputError, check_choice
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.trees.locality import local_order
from planecut.trees.partitions import FlatTree, grow
from planecut.trees.rays import AllHits, ClosestPoints, Hits, Rays, as_reach
from planecut.trees.regions import Region, half_spaces, is_one_region

if TYPE_CHECKING:
    from planecut.trees.inside import Interior

IndexKind = Literal["bvh", "kd", "octree", "bsp", "bih"]
BoundingVolume = Literal["boxes", "spheres"]
KINDS, BOUNDS = get_args(IndexKind), get_args(BoundingVolume)


class Index:
    """A tree over a scene's triangles. Every kind gives the same answers, and "bvh" is the fastest.

    Rays are given by arrays that broadcast together: (..., 3) origins and directions of any length, and the
    range `near <= t <= far` of the points `origin + t * direction` that count. With `cull`, a ray passes
    through faces that it meets from behind.

    A triangle includes its border. A pickled index holds its input, and is built again when it is loaded.

    Args:
        scene: a mesh or a scene.
        kind: one of these. All but a "bvh" of boxes and a "bsp" are built in NumPy.
            "bvh": a bounding volume hierarchy by the surface area heuristic, with four boxes a node.
            "kd": a k-d tree by the surface area heuristic.
            "octree": cubes, each divided by three halvings that count as nodes.
            "bsp": the planes of a `BSPTree`, whose limit on cuts applies.
            "bih": a bounding interval hierarchy, with two overlapping half-spaces a node.
        bounds: what a "bvh" puts round its nodes: "boxes" or "spheres".
        threads: for building and for queries; by default, the cores that the process may use.
    """

    def __init__(
        self,
        scene: SceneLike,
        kind: IndexKind = "bvh",
        *,
        bounds: BoundingVolume = "boxes",
        threads: int | None = None,
    ) -> None:
        check_choice("kind", kind, KINDS)
        check_choice("bounds", bounds, BOUNDS)
        if bounds != "boxes" and kind != "bvh":
            raise InputError(f"only a bvh can have {bounds} as bounds, not a {kind}")
        self.kind, self.bounds, self.threads = kind, bounds, threads
        self._interior: tuple[TriangleTree, Interior] | None = None
        self._build(as_scene(scene), None)

    def _build(self, scene: Scene, shape: TriangleTree | None) -> None:
        vertices, triangles = scene.vertices, np.ascontiguousarray(scene.triangle_vertices)
        threads = thread_count(self.threads)
        if (self.kind, self.bounds) == ("bvh", "boxes") or not len(triangles):
            tree = bvh(vertices, triangles, scene.triangle_precision, shape, threads)
        else:
            flat = flat_tree(scene, self.kind, threads)
            tree = partition(vertices, triangles, scene.triangle_precision, *flat, self.bounds == "spheres")
        self._state = scene, tree  # One value, so that a query on another thread sees both or neither.

    @property
    def scene(self) -> Scene:
        """What it was built from, or last refitted to."""
        return self._state[0]

    @property
    def core(self) -> TriangleTree:
        """The tree as planecut's other compiled modules take it."""
        return self._state[1]

    @property
    def node_count(self) -> int:
        """How many nodes the tree has."""
        return self.core.size()[0]

    @property
    def nbytes(self) -> int:
        """The tree's memory. It reads the scene's vertices and triangles in place."""
        return self.core.size()[1]

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        near: ArrayLike = 0.0,
        far: ArrayLike = np.inf,
        cull: bool = False,
    ) -> Hits:
        """Each ray's first hit. Of coplanar faces it is the later, which is the one that pictures show.

        Args:
            origins, directions: (..., 3). Directions may have any length. `Camera.rays` gives a camera's.
            near, far: the least and greatest t that count, for all rays or for each.
            cull: whether a ray passes through the faces that it meets from behind.
        """
        scene, tree = self._state
        rays = Rays(origins, directions, near, far, cull)
        t, triangles = np.empty(rays.shape), np.empty(rays.shape, np.int32)
        weights, tied = np.empty((*rays.shape, 2)), np.empty(rays.shape, bool)
        with _checking(rays):
            rows = t.reshape(-1), triangles.reshape(-1), weights.reshape(-1, 2), tied.reshape(-1)
            effort = tree.first_hits(rays, *rows, thread_count(self.threads))
        hits = Hits(scene, t, triangles, weights)
        hits.nodes_visited, hits.triangles_tested = effort
        hits.tied = tied
        return hits

    def blocked(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        near: ArrayLike = 0.0,
        far: ArrayLike = np.inf,
        cull: bool = False,
    ) -> Bools:
        """Whether each ray hits anything. It stops at any hit, so it is faster than `cast`.

        `origins`, `directions`, `near`, `far` and `cull` are those of `cast`.
        """
        rays = Rays(origins, directions, near, far, cull)
        blocked = np.empty(rays.shape, bool)
        with _checking(rays):
            self.core.any_hits(rays, blocked.reshape(-1), thread_count(self.threads))
        return blocked

    def cast_all(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        near: ArrayLike = 0.0,
        far: ArrayLike = np.inf,
        cull: bool = False,
    ) -> AllHits:
        """Every hit of each ray. A crossing at an edge or vertex counts once.

        A ray that touches a silhouette goes in and out, which makes two hits. Of coplanar faces the later
        comes first, so among them t may step back by their rounding.

        `origins`, `directions`, `near`, `far` and `cull` are those of `cast`.
        """
        scene, tree = self._state
        rays = Rays(origins, directions, near, far, cull)
        with _checking(rays):
            rows, offsets = tree.all_hits(rays, limits.MAX_RESULTS, thread_count(self.threads))
        return AllHits(scene, rows, offsets, rays.shape)

    def closest(self, points: ArrayLike, *, within: float = np.inf) -> ClosestPoints:
        """The point of the surface that is nearest to each of (..., 3) points, if it is `within` reach."""
        scene, tree = self._state
        (flat, shape), reach = as_queries(points, "points", 3), as_reach(within, "within")
        order = local_order(flat)
        found, triangles = np.empty_like(flat), np.empty(len(flat), np.int32)
        tree.closest(flat.take(order, axis=0), reach, found, triangles, thread_count(self.threads))
        found[order], triangles[order] = found.copy(), triangles.copy()
        distances = np.where(triangles >= 0, np.linalg.norm(found - flat, axis=1), np.inf)
        return ClosestPoints(
            scene, found.reshape(*shape, 3), distances.reshape(shape), triangles.reshape(shape)
        )

    def contains(self, points: ArrayLike, *, rooms: bool = False) -> Bools:
        """Whether each of (..., 3) points is inside a solid or on a face. The mesh may be open or dirty.

        Args:
            rooms: whether what a surface that faces inward encloses counts as inside too.
        """
        flat, shape = as_queries(points, "points", 3)
        inside, rounding = self._encloses(flat, rooms), ROUNDING * float(np.abs(self.scene.bounds).max())
        inside[~inside] = self.closest(flat[~inside], within=rounding).found
        return inside.reshape(shape)[()]

    def signed_distance(self, points: ArrayLike, *, rooms: bool = False) -> Floats:
        """The distance from each of (..., 3) points to the surface, negative inside.

        `rooms` is as for `contains`.
        """
        flat, shape = as_queries(points, "points", 3)
        distances = self.closest(flat).distances
        return (np.where(self._encloses(flat, rooms), -distances, distances) + 0.0).reshape(shape)[()]

    def _encloses(self, points: Floats, rooms: bool) -> Bools:
        from planecut.trees.inside import Interior

        (scene, tree), known = self._state, self._interior
        if known is None or known[0] is not tree:
            known = self._interior = tree, Interior(scene, tree, thread_count(self.threads))
        order, inside = local_order(points), np.empty(len(points), bool)
        inside[order] = known[1].holds(points.take(order, axis=0), as_flag(rooms, "rooms"))
        return inside

    def in_frustum(self, regions: Region | Sequence[Region]) -> Indices | list[Indices]:
        """The faces that reach into a region, hidden or not, in ascending order; for a list, a list of those.

        Args:
            regions: one, or a list. A region is a camera, or (k, 4) rows (a, b, c, d) that each keep the side
                where ax + by + cz + d >= 0.
        """
        scene, tree = self._state
        single = is_one_region(regions)
        given: Any = [regions] if single else regions
        halves = [half_spaces(region) for region in given]
        triangles, offsets = tree.inside(
            joined(halves, np.empty((0, 4))),
            offsets_of([len(rows) for rows in halves]),
            limits.MAX_RESULTS,
            thread_count(self.threads),
        )
        faces = [np.unique(run) for run in split_runs(scene.triangle_faces[triangles], offsets)]
        return faces[0] if single else faces

    def refit(self, moved: SceneLike | ArrayLike) -> None:
        """Follow the same faces to new places.

        A "bvh" of boxes keeps its shape and only refits them, so it slows as neighbours drift apart. The
        other kinds are built again.

        Args:
            moved: a scene with the same faces, or (v, 3) new positions for `scene.vertices`.
        """
        old, tree = self._state
        scene = _with_vertices(old, moved) if _is_array(moved) else as_scene(moved)
        if scene.face_count != old.face_count:
            raise InputError(f"refit needs the same {old.face_count:,} faces, not {scene.face_count:,}")
        # A polygon that has changed shape may be cut into another number of triangles.
        self._build(scene, tree if len(scene.triangle_faces) == len(old.triangle_faces) else None)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Index, bounds=self.bounds, threads=self.threads), (self.scene, self.kind)

    def __repr__(self) -> str:
        return (
            f"<Index: {self.kind}, {len(self.scene.triangle_faces):,} triangles, {self.node_count:,} nodes>"
        )


def flat_tree(scene: Scene, kind: IndexKind, threads: int) -> FlatTree:
    if kind == "bsp":
        from planecut.trees.bsp_partition import from_bsp

        return from_bsp(scene, threads)
    count = len(scene.triangle_faces)
    return grow(scene, kind, np.arange(count, dtype=np.int32), np.array([0, count]))


@contextmanager
def _checking(rays: Rays) -> Iterator[None]:
    try:
        yield
    except ValueError:
        if fault := rays.fault():
            raise fault from None
        raise  # A progress listener's own.


def _is_array(moved: object) -> bool:
    first = moved[0] if isinstance(moved, list | tuple) and moved else moved
    return isinstance(first, np.ndarray | list | tuple)


def _with_vertices(scene: Scene, vertices: ArrayLike) -> Scene:
    moved = as_points(vertices, "vertices")
    if len(moved) != len(scene.vertices):
        raise InputError(f"refit needs the same {len(scene.vertices):,} vertices, not {len(moved):,}")
    return Scene(Mesh(moved, scene.corners, offsets=scene.offsets), up=scene.up, unit=scene.unit)
