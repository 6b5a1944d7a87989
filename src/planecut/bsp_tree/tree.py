"""The public BSP tree. Sweeps, diagrams and files are imported on first use, to keep start-up short."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from planecut.base.arguments import check_path
from planecut.base.arrays import Bytes, Floats, Indices
from planecut.base.atomic import PathLike
from planecut.base.jobs import thread_count
from planecut.errors import InputError
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.tree import BSP
from planecut.trees.bsp.visible_sets import VisibleSets

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.motion import Impact, Shape

_Pickled = tuple[dict[str, Any], list[tuple[Mesh, ...]], Scene, int | None]


class BSPTree(BSP):
    """A binary space partition of polygons in 3D, or of segments in 2D.

    Queries take points of shape (..., d), and give answers of shape (...). Faces without area, and segments
    without length, have no fragments.

    Args:
        geometry: a mesh or scene, or (n, 2, 2) segments. A segment's front is on its right.
        dimensions: 2 for a tree that starts without geometry and will take segments.
        splitter: how a cell's plane is chosen.
            "hybrid": planes that halve crowded cells, and then as "best".
            "random": a face that spans the cell if there is one, else the next in a random order.
            "best": the cheapest of `candidates` faces.
            "given": the first face in `order`, or in the order given. An `order` implies this one.
            "axis": axis planes alone, down to `leaf_size`.
        seed: the same seed gives the same tree, on any number of threads.
        candidates: faces tried in each cell; 8 by default, and 32 in 2D.
        balance: a plane costs `balance * abs(front - back) + (1 - balance) * cuts`. The default is 0.05, and
            0.03 in 2D. "random" and "given" take neither this nor `candidates`.
        leaf_size: a cell with no more fragments than this stays a leaf and holds them. The default is 0,
            and 16 for "axis".
        max_depth: so does a cell at this depth.
        order: face numbers, which split before those that are left out.
        tolerance: the distance within which faces are coplanar. By default each face has its own, which
            covers the rounding of its coordinates. A fragment may pass a plane by that much, rather than
            shed a sliver. 0 leaves only float64 rounding.
        reserve: a box (low, high), or several. They are fenced off first, so that what moves within one is
            never cut by the planes of faces outside it.
        threads: for building and for queries; by default, the cores that the process may use.
    """

    def sweep(
        self,
        start: ArrayLike,
        end: ArrayLike,
        radius: "Shape | ArrayLike" = 0.0,
        *,
        shape: "Shape | None" = None,
        threads: int | None = None,
    ) -> "Impact":
        """Where a moving body first touches a face. See `planecut.motion.sweep`.

        Args:
            start, end: (..., d) positions of the centre.
            radius: of a sphere; 0 is a point.
            shape: instead, a `Sphere`, `Capsule` or `Box` of `planecut.motion`.
            threads: by default, the tree's.
        """
        from planecut.motion import sweep

        return sweep(self, start, end, radius, shape=shape, threads=threads)

    def slide(
        self,
        start: ArrayLike,
        end: ArrayLike,
        radius: "Shape | ArrayLike" = 0.0,
        *,
        shape: "Shape | None" = None,
        threads: int | None = None,
    ) -> Floats:
        """The position that a body reaches when faces deflect it. See `planecut.motion.slide`.

        The arguments `start`, `end`, `radius`, `shape` and `threads` are those of `sweep`.
        """
        from planecut.motion import slide

        return slide(self, start, end, radius, shape=shape, threads=threads)

    def level_of_detail(self, detail: int | Camera, *, pixels: float = 1.0) -> Scene:
        """The solid's surface in fewer triangles, with its colours and parts. It needs the extra `solids`.

        Args:
            detail: the most triangles; or a camera, on whose screen the surface may move by `pixels`. If
                it cannot have so few triangles, it gets as few as it can have.
            pixels: measured at the triangles' corners and the middles of their sides.
        """
        from planecut.solids.detail import level_of_detail

        if self.dimensions != 3:
            raise InputError("a 2D tree has no surface to simplify")
        return level_of_detail(self.scene, detail, pixels)

    def diagram(
        self, eye: ArrayLike | Camera | None = None, *, steps: int = 6, labels: Sequence[str] | None = None
    ) -> "Drawing":
        """A small tree's partition beside its nodes, step by step, and the order of painting from an eye.

        A node that holds several faces is marked "+", and planes that hold none are p1, p2...

        Args:
            eye: a point or a camera. Without one, no order is shown.
            steps: the most that are drawn before the finished tree.
            labels: a name for each face; by default A, B, C... The pieces of B are B1, B2...
        """
        from planecut.bsp_tree import diagram

        tree = self.snapshot()
        return diagram.draw(tree, eye, steps, labels).made_from(tree.table.sources)

    def slides(
        self,
        eye: ArrayLike | Camera | None = None,
        *,
        ray: tuple[ArrayLike, ArrayLike] | None = None,
        labels: Sequence[str] | None = None,
    ) -> "list[Drawing]":
        """One drawing for each step of building a small tree, of painting it from an eye, or of a ray's walk.

        Args:
            eye: a point or a camera.
            ray: its origin and direction.
            labels: as for `diagram`.
        """
        from planecut.bsp_tree import diagram

        tree = self.snapshot()
        if ray is not None:
            if eye is not None:
                raise InputError("give either an eye or a ray")
            slides = diagram.ray_slides(tree, ray, labels)
        elif eye is not None:
            slides = diagram.traversal_slides(tree, eye, labels)
        else:
            slides = diagram.building_slides(tree, labels)
        return [slide.made_from(tree.table.sources) for slide in slides]

    def save(self, path: PathLike) -> None:
        """Write the tree, its options and its objects to `path`, whole or not at all.

        A texture becomes each face's mean colour. Materials, lights, lines and cameras are left out.
        """
        from planecut.bsp_tree import storage

        check_path("path", path)
        storage.write(self.snapshot(), path)

    @classmethod
    def load(cls, path: PathLike, *, threads: int | None = None) -> Self:
        """Read what `save` wrote to `path`. No code in the file is run. `threads` is as for a new tree.

        Raises:
            ReadError: if the file is damaged, or of a newer version.
        """
        from planecut.bsp_tree import storage

        check_path("path", path)
        thread_count(threads)
        table, options, core, sets = storage.read(path)
        return cls._assembled(table, options, threads, core)._knowing(sets)

    def __getstate__(self) -> _Pickled:
        from planecut.bsp_tree import storage

        tree = self.snapshot()
        meshes = [item.meshes for item in tree.table.objects.values()]
        return storage.arrays_of(tree), meshes, tree.table.setting, tree.threads

    def __setstate__(self, state: _Pickled) -> None:
        from planecut.bsp_tree import storage

        arrays, meshes, setting, threads = state
        table, options, core, sets = storage.restore(arrays, meshes, setting)
        DynamicBSP.__init__(self, table, options, threads, core)
        self._knowing(sets)

    def _knowing(self, sets: tuple[Indices, Bytes] | None) -> Self:
        if sets is not None:
            tree = self.snapshot()
            tree._derived["pvs"] = VisibleSets(tree, *sets)
        return self

    def _repr_svg_(self) -> str:
        from planecut.bsp_tree import diagram

        return diagram.overview(self.snapshot()).to_svg()
