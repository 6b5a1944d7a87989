"""Whether two meshes meet, wherever each is put."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core.motion import meeting_triangles, meshes_meet
from planecut.base.arrays import Floats, Indices, as_floats, frozen
from planecut.errors import InputError, LimitError
from planecut.geometry.topology import components
from planecut.scene.scene import Scene, SceneLike
from planecut.scene.transforms import as_matrix, translation
from planecut.trees.bsp.solid_objects import sides_of_solids
from planecut.trees.bsp.tree import BSP
from planecut.trees.index import Index

_AT_REST = frozen(np.eye(4))


class Collider:
    """A mesh or scene that is prepared once and then tested against others in any pose.

    A pose is a 4 x 4 affine matrix, or an offset. In every method `pose` places the other mesh, and
    `own_pose` this one. Faces meet if they share a point.

    Args:
        scene: a mesh, a scene, or an `Index` of the default kind, whose tree is then shared.
        threads: by default, the cores that the process may use.
    """

    def __init__(self, scene: SceneLike | Index, *, threads: int | None = None) -> None:
        index = scene if isinstance(scene, Index) else Index(scene, threads=threads)
        if (index.kind, index.bounds) != ("bvh", "boxes"):
            index = Index(index.scene, threads=threads)
        self.scene: Scene = index.scene
        self._core, self._threads = index.core, threads

    def __getstate__(self) -> tuple[Scene, int | None]:
        return self.scene, self._threads

    def __setstate__(self, state: tuple[Scene, int | None]) -> None:
        Collider.__init__(self, state[0], threads=state[1])

    def touches(self, other: "Collider", pose: ArrayLike = _AT_REST, own_pose: ArrayLike = _AT_REST) -> bool:
        """Whether the surfaces meet. One mesh that lies wholly within the other does not touch it.

        Args:
            other: another collider.
            pose: places the other mesh. A C-contiguous float64 matrix is the fastest.
            own_pose: places this one.
        """
        # A query takes microseconds, so the arguments are looked at only if the core refuses them.
        poses: tuple[Any, Any] = own_pose, pose
        try:
            answer = meshes_meet(self._core, poses[0], other._core, poses[1])
        except (TypeError, AttributeError):
            answer = None
        if answer is None:
            own, others = _checked(other, own_pose, pose)
            return bool(meshes_meet(self._core, own, other._core, others))
        return answer

    def overlaps(self, other: "Collider", pose: ArrayLike = _AT_REST, own_pose: ArrayLike = _AT_REST) -> bool:
        """Whether the surfaces meet, or a part of one lies inside the other. An open mesh has no inside.

        `other`, `pose` and `own_pose` are those of `touches`.
        """
        own, others = _checked(other, own_pose, pose)
        if self.touches(other, others, own):
            return True
        placing, back = (np.linalg.solve(a, b).astype(np.float64) for a, b in ((own, others), (others, own)))
        return self._holds_part_of(other, placing) or other._holds_part_of(self, back)

    def pairs(self, other: "Collider", pose: ArrayLike = _AT_REST, own_pose: ArrayLike = _AT_REST) -> Indices:
        """(n, 2), sorted: each face of this mesh with each face of the other that it meets.

        `other`, `pose` and `own_pose` are those of `touches`. More than `limits.MAX_RESULTS` pairs of
        triangles are refused.
        """
        own, others = _checked(other, own_pose, pose)
        triangles = meeting_triangles(self._core, own, other._core, others, limits.MAX_RESULTS + 1)
        assert triangles is not None
        if len(triangles) > limits.MAX_RESULTS:
            raise LimitError(
                f"more than {limits.MAX_RESULTS:,} pairs of triangles meet (planecut.limits.MAX_RESULTS)"
            )
        faces = self.scene.triangle_faces[triangles[:, 0]], other.scene.triangle_faces[triangles[:, 1]]
        return np.unique(np.column_stack(faces), axis=0).astype(np.int32, copy=False)

    def _holds_part_of(self, other: "Collider", placing: Floats) -> bool:
        """The surfaces do not meet, so one point tells for each connected part."""
        points = other._samples @ placing[:3, :3].T + placing[:3, 3]
        return bool((sides_of_solids(self._tree, points) <= 0).any())

    @cached_property
    def _samples(self) -> Floats:
        corners = self.scene.triangle_vertices.astype(np.int64)
        parts = components(len(self.scene.vertices), np.concatenate([corners[:, :2], corners[:, 1:]]))
        return self.scene.vertices[np.unique(parts[corners[:, 0]])]

    @cached_property
    def _tree(self) -> BSP:
        return BSP(self.scene, threads=self._threads)

    def __repr__(self) -> str:
        return f"<Collider: {len(self.scene.triangle_faces):,} triangles>"


def _checked(other: object, own_pose: ArrayLike, pose: ArrayLike) -> tuple[Floats, Floats]:
    if not isinstance(other, Collider):
        raise InputError(f"a Collider is tested against another, not a {type(other).__name__}")
    return _as_pose(own_pose, "own_pose"), _as_pose(pose, "pose")


def _as_pose(pose: ArrayLike, what: str) -> Floats:
    given = as_floats(pose, what)
    matrix = translation(given) if given.ndim == 1 else as_matrix(given)
    matrix[3] = 0, 0, 0, 1
    # Both bounds keep the determinant of one pose relative to another finite.
    stretches, most = np.linalg.svd(matrix[:3, :3], compute_uv=False), limits.MAX_COORDINATE**0.5
    if not (max(1 / most, stretches[0] * 1e-6) < stretches[2] and stretches[0] < most):
        raise InputError(
            f"{what} flattens the mesh or scales it out of range: it scales by {stretches.tolist()}"
        )
    if np.abs(matrix).max() > limits.MAX_COORDINATE:
        raise InputError(f"{what} moves the mesh farther than {limits.MAX_COORDINATE:g}")
    return matrix
