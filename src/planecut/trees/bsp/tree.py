"""The BSP tree's public face: building it, and the questions that it answers."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import bsp
from planecut.base.arguments import as_flag, check_path
from planecut.base.arrays import Bools, Floats, Indices, as_positive, as_whole
from planecut.base.atomic import PathLike
from planecut.base.jobs import thread_count
from planecut.errors import InputError, check_choice
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.trees.bsp.cells import Cells, as_nodes, cells_of, grown
from planecut.trees.bsp.contents import Contents, Geometry
from planecut.trees.bsp.nodes import Node
from planecut.trees.bsp.recipe import SPLITTERS, UNWEIGHING, Recipe, as_order, as_regions
from planecut.trees.bsp.shadow_volume import ShadowVolume
from planecut.trees.bsp.solids import Solid
from planecut.trees.bsp.space import ROUNDING, as_box, as_distance, as_row_pairs, as_rows
from planecut.trees.bsp.structure import Structure

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.motion.shapes import Shape
    from planecut.motion.sweeps import Impact

_END_OF_SIGHT = 2.0**-30  # The part of a line of sight, at each end, where a face is the one it stands on.


class FirstHits(NamedTuple):
    """Where rays first meet a face: at `origin + t * direction`. A miss has t inf and face -1."""

    t: Floats
    faces: Indices


class BSPTree(Structure):
    """A binary space partition of polygons in 3D, or of segments in 2D.

    Args:
        geometry: a mesh or scene, or (n, 2, 2) segments. A segment's front is on its right.
        splitter: how a cell's plane is chosen.
            "hybrid": planes that halve crowded cells, and then as "best".
            "random": a face that spans the cell if there is one, else the next in a random order.
            "best": the cheapest of `candidates` faces.
            "given": the first face in `order`, or in the order given. An `order` implies this one.
            "axis": axis planes alone, down to `leaf_size`.
        seed: the same seed gives the same tree, on any number of threads.
        candidates: faces tried in each cell; 8 by default, and 32 in 2D.
        balance: a plane costs `balance * abs(front - back) + (1 - balance) * cuts`.
        leaf_size, max_depth: a cell with this many fragments, or at this depth, stays a leaf and holds them.
        order: face numbers, which split before those that are left out.
        tolerance: the distance within which faces are coplanar. By default it covers float32 input.
        reserve: a box (low, high), or several. They are fenced off first, so that what moves within one is
            never cut by the planes of faces outside it.
    """

    def __init__(
        self,
        geometry: Geometry,
        splitter: str | None = None,
        *,
        seed: int = 0,
        candidates: int | None = None,
        balance: float | None = None,
        leaf_size: int | None = None,
        max_depth: int | None = None,
        order: ArrayLike | None = None,
        tolerance: float | None = None,
        reserve: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        contents = Contents.of(geometry)
        if splitter is None:
            splitter = "hybrid" if order is None else "given"
        check_choice("splitter", splitter, SPLITTERS)
        if splitter in UNWEIGHING and (candidates is not None or balance is not None):
            raise InputError(
                f"the splitter {splitter!r} weighs no planes, so it takes no candidates or balance"
            )
        usual_candidates, usual_balance, usual_leaf_size = Recipe.defaults(splitter, contents.dimensions)
        recipe = Recipe(
            splitter=splitter,
            seed=seed,
            candidates=usual_candidates if candidates is None else candidates,
            balance=usual_balance if balance is None else balance,
            leaf_size=usual_leaf_size if leaf_size is None else leaf_size,
            max_depth=max_depth,
            tolerance=tolerance,
            order=as_order(order, contents.whole.face_count),
            regions=as_regions(reserve, contents.dimensions),
        )
        super().__init__(contents, recipe, threads)

    @property
    def root(self) -> Node:
        return self.node(0)

    def node(self, number: int) -> Node:
        layout = self.layout
        return Node(self, layout, as_whole(number, "a node's number", 0, len(layout.children) - 1))

    def cells(self, nodes: ArrayLike | None = None, *, bounds: ArrayLike | None = None) -> Cells:
        """The convex regions of some nodes, by default of all leaves.

        Args:
            bounds: the box (low, high) that they are cut from; by default a tenth larger all round than the
                tree's. A cell that misses it is left out.
        """
        tree = self._as_it_stands()
        box = grown(tree.bounds, 0.1) if bounds is None else as_box(bounds, "bounds", self.dimensions)
        is_leaf = tree.layout.is_leaf
        return cells_of(
            tree, np.flatnonzero(is_leaf) if nodes is None else as_nodes(nodes, len(is_leaf)), box
        )

    def order(
        self,
        eye: ArrayLike | Camera | None = None,
        *,
        direction: ArrayLike | None = None,
        front_to_back: bool = False,
    ) -> Indices:
        """Fragment numbers, back to front. Of coplanar faces, the later counts as in front from both sides.

        The fragments that one leaf holds, in a tree that is not complete, come in the order of their faces.

        Args:
            eye: a point, or a camera. Subtrees that a camera cannot see are left out.
            direction: instead, the way to an eye at infinity.
        """
        layout = self.layout
        order = layout.fragments_among(layout.piece_order(eye, direction))
        return order[::-1].copy() if as_flag(front_to_back, "front_to_back") else order

    def leaf_of(self, points: ArrayLike) -> Indices:
        """The node number of the leaf that each of (..., d) points is in. A plane belongs to its front."""
        rows, shape = as_rows(points, "points", self.dimensions)
        return self.layout.core.leaves(rows, thread_count(self.threads)).reshape(shape)[()]

    @property
    def is_solid(self) -> bool:
        """Whether the faces enclose a volume: every edge is run along as often one way as the other."""
        return self.contents.openness is None

    def classify(self, points: ArrayLike, *, tolerance: float | None = None) -> NDArray[np.int8]:
        """-1 inside, 0 on the surface and +1 outside, for (..., d) points. Solids may overlap and nest.

        Args:
            tolerance: the distance within which a point is on the surface; by default that of rounding.
        """
        with self.lock:
            self._check_solid()
            core, bounds = self.core, self.bounds
            # What has been learned of each leaf. Compacting renumbers the nodes only if it drops some.
            labels = self._until_edited(
                f"labels {core.node_count}", lambda: np.zeros(core.node_count, np.int8)
            )
        if tolerance is None:
            tolerance = ROUNDING * float(np.abs(bounds).max())
        tolerance = as_distance(tolerance, "tolerance")
        rows, shape = as_rows(points, "points", self.dimensions)
        sides = core.classify(rows, tolerance, labels, thread_count(self.threads))
        return sides.reshape(shape)[()]

    def contains(self, points: ArrayLike) -> Bools:
        """Whether each of (..., d) points is inside or on the surface."""
        return self.classify(points) <= 0

    def convex_pieces(self) -> Cells:
        """The solid as convex cells that do not overlap."""
        return self._solid.pieces

    @property
    def volume(self) -> float:
        """Of the solid, where overlaps count once. In 2D, its area."""
        return float(self.convex_pieces().volumes.sum())

    def approximation(self, detail: int | Camera, *, pixels: float = 1.0) -> Cells:
        """Convex cells that hold the solid, from the tree cut off. Each finer one lies within a coarser one.

        Args:
            detail: the depth to cut at; or a camera, to cut where the error on its screen is `pixels`.
        """
        pixels = as_positive(pixels, "pixels")
        if not isinstance(detail, Camera):
            return self._solid.cut_at_depth(as_whole(detail, "a depth", 0))
        if self.dimensions != 3:
            raise InputError("a camera cannot look at a 2D tree; give a depth")
        return self._solid.cut_for(detail, pixels)

    def cast(self, origins: ArrayLike, directions: ArrayLike) -> FirstHits:
        """The first face that each ray meets at t >= 0, from either side. The arguments broadcast."""
        starts, ways, shape = as_row_pairs(self.dimensions, origins=origins, directions=directions)
        t, faces = self.core.cast(starts, ways, 0, np.inf, thread_count(self.threads))
        return FirstHits(t.reshape(shape)[()], faces.reshape(shape)[()])

    def sees(self, starts: ArrayLike, ends: ArrayLike) -> Bools:
        """Whether no face lies between each two points. One that a point lies on does not count."""
        first, second, shape = as_row_pairs(self.dimensions, starts=starts, ends=ends)
        threads = thread_count(self.threads)
        _, faces = self.core.cast(first, second - first, _END_OF_SIGHT, 1 - _END_OF_SIGHT, threads)
        return faces.reshape(shape)[()] < 0

    def shadow_volume(self, light: Light) -> ShadowVolume:
        """The faces cut into what a light reaches and what it does not. Only opaque faces stop it."""
        return ShadowVolume(self._as_it_stands(), light)

    def sweep(
        self, start: ArrayLike, end: ArrayLike, radius: "Shape | ArrayLike" = 0.0, **options: Any
    ) -> "Impact":
        """Where a moving body first touches a face. See `planecut.motion.sweep`."""
        from planecut.motion.sweeps import sweep

        return sweep(self, start, end, radius, **options)

    def slide(
        self, start: ArrayLike, end: ArrayLike, radius: "Shape | ArrayLike" = 0.0, **options: Any
    ) -> Floats:
        """The position that a body reaches when faces deflect it. See `planecut.motion.slide`."""
        from planecut.motion.sweeps import slide

        return slide(self, start, end, radius, **options)

    def diagram(self, eye: ArrayLike | Camera | None = None, *, steps: int = 6) -> "Drawing":
        """A small tree's partition beside its nodes, step by step, and the order of painting from an eye.

        Args:
            steps: the most that are drawn before the finished tree.
        """
        from planecut.bsp_tree import diagram

        tree = self._as_it_stands()
        return diagram.draw(tree, eye, steps).made_from(tree.contents.sources)

    def save(self, path: PathLike) -> None:
        """Write the tree and its objects, whole or not at all. A texture becomes each face's mean colour."""
        from planecut.bsp_tree import storage

        check_path("path", path)
        storage.write(self._as_it_stands(), path)

    @classmethod
    def load(cls, path: PathLike, *, threads: int | None = None) -> Self:
        """Read what `save` wrote. No code in the file is run."""
        from planecut.bsp_tree import storage

        check_path("path", path)
        thread_count(threads)
        contents, recipe, core = storage.read(path)
        return cls._assembled(contents, recipe, threads, core)

    def __getstate__(self) -> tuple[dict[str, Any], list[tuple[Mesh, ...]], Scene, int | None]:
        from planecut.bsp_tree import storage

        tree = self._as_it_stands()
        meshes = [body.meshes for body in tree.contents.bodies.values()]
        return storage.arrays_of(tree), meshes, tree.contents.setting, tree.threads

    def __setstate__(self, state: tuple[dict[str, Any], list[tuple[Mesh, ...]], Scene, int | None]) -> None:
        from planecut.bsp_tree import storage

        arrays, meshes, setting, threads = state
        contents, recipe, core = storage.restore(arrays, meshes, setting)
        Structure.__init__(self, contents, recipe, threads, core)

    def _as_it_stands(self) -> Self:
        """A copy that later edits leave alone, with its nodes numbered as `children` has them."""
        with self.lock:
            _ = self.layout
            return copy(self)

    @property
    def _solid(self) -> Solid:
        tree = self._as_it_stands()
        return tree._until_edited("solid", tree._find_solid)

    def _find_solid(self) -> Solid:
        """If merging nearly coplanar faces has moved volume, the pieces come from a tree that merges none."""
        self._check_solid()
        solid = Solid(self)
        if self.recipe.tolerance is not None or solid.is_exact:
            return solid
        return Solid(self._assembled(self.contents, replace(self.recipe, tolerance=0), self.threads))

    @classmethod
    def _assembled(
        cls, contents: Contents, recipe: Recipe, threads: int | None, core: bsp.Tree | None = None
    ) -> Self:
        tree = cls.__new__(cls)
        Structure.__init__(tree, contents, recipe, threads, core)
        return tree

    def _check_solid(self) -> None:
        if reason := self.contents.openness:
            what = "the mesh is" if self.dimensions == 3 else "the segments are"
            raise InputError(f"{what} not closed, so there is no inside: {reason}")

    def _repr_svg_(self) -> str:
        from planecut.bsp_tree import diagram

        return diagram.overview(self._as_it_stands()).to_svg()

    def __repr__(self) -> str:
        figures = self.statistics
        return f"<BSPTree: {figures.fragments:,} fragments, {figures.nodes:,} nodes, depth {figures.depth}>"
