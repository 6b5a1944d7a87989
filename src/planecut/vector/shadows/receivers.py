"""The faces that the camera sees, and the way back from the picture to points on them."""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, normalized, owners_of, successors_of, take_runs
from planecut.geometry.projection import divisors_of
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.scene import Scene
from planecut.scene.shading import facing
from planecut.scene.sides import has_single_sided
from planecut.trees.bsp import BSP
from planecut.visibility.kernel import Rings

_PAIRS_AT_ONCE = 1 << 18


def onto_planes(camera: Camera, pixels: Floats, anchors: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """Where the rays through picture points meet planes, and at what depth. Not finite if they do not."""
    origins, directions = camera.rays(pixels)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        depths = dots(anchors - origins, normals) / dots(directions, normals)
        return origins + depths[..., None] * directions, depths


class Receivers:
    """What a shadow may fall on in one picture.

    Attributes:
        triangles: those with area, of the faces that have a ring.
        normals: of all the scene's triangles, on the side that the camera sees; zero for the others.
        unevenness: how far from its face a point that `under` gives may be.
    """

    def __init__(
        self, scene: Scene, camera: Camera, rings: Rings, *, cull: bool, threads: int | None
    ) -> None:
        self.scene, self.camera, self.threads = scene, camera, threads
        self._rings, self._cull = rings, cull or has_single_sided(scene)
        self._is_seen = np.bincount(rings.faces, minlength=scene.face_count) > 0
        seen = np.flatnonzero(self._is_seen[scene.triangle_faces])
        a, b, c = scene.triangles[seen].transpose(1, 0, 2)
        size = float(np.ptp(scene.bounds, axis=0).max())
        areas = np.cross((b - a) / size, (c - a) / size)
        self.triangles = seen[areas.any(axis=1)]
        self.normals = np.zeros((len(scene.triangles), 3))
        self.normals[seen] = facing(normalized(areas), a, camera)

        # Each face's largest triangle stands for its plane.
        self._widest = np.zeros(scene.face_count, np.int64)
        by_area = seen[np.argsort(dots(areas, areas))]
        self._widest[scene.triangle_faces[by_area]] = by_area
        others = seen[self._widest[scene.triangle_faces[seen]] != seen]
        leaders = self._widest[scene.triangle_faces[others]]
        heights = dots(scene.triangles[others] - scene.triangles[leaders, :1], self.normals[leaders, None])
        # Half of what the kernel allows between a point and the face that it lies on.
        allowed = scene.triangle_precision[leaders] @ (1, 0.5, 0)
        self._is_warped = np.zeros(scene.face_count, bool)
        bulges = np.abs(heights).max(axis=1)
        self._is_warped[scene.triangle_faces[others[bulges > allowed]]] = True
        self.unevenness = float(bulges[bulges <= allowed].max(initial=0))

    def face_light(self, light: Light) -> Bools:
        """For all the scene's triangles: whether the light is on the side that the camera sees."""
        way = light.direction if light.position is None else light.position - self.scene.triangles[:, 0]
        return dots(self.normals, np.asarray(way)) > 0

    @cached_property
    def extent(self) -> tuple[Floats, Floats]:
        """Points whose hull holds all that is seen, and how many pixels a unit of length spans at each."""
        scene, camera, paths = self.scene, self.camera, self._rings.paths
        leaders = self._widest[self._rings.faces][owners_of(paths.offsets)]
        points, depths = onto_planes(camera, paths.points, scene.triangles[leaders, 0], self.normals[leaders])
        usable = np.isfinite(depths) & (depths > 0)
        # A face that is nearly edge-on sends a rounded point far off.
        points = np.clip(points[usable], *scene.bounds)
        doubtful = self._is_warped.copy()
        doubtful[scene.triangle_faces[leaders[~usable]]] = True
        points = np.concatenate([points, scene.triangles[doubtful[scene.triangle_faces]].reshape(-1, 3)])
        with np.errstate(divide="ignore"):
            return points, camera.focal_length / np.abs(divisors_of(camera, points))

    @cached_property
    def alphas(self) -> Floats:
        """Of all the scene's triangles."""
        alphas: Floats = self.scene.face_colors[self.scene.triangle_faces, 3]
        return alphas

    @cached_property
    def occluders(self) -> Ints:
        """All triangles. Of coplanar ones the light must fall on the one that is seen, so that comes last."""
        faces = self.scene.triangle_faces
        return np.argsort(self._is_seen[faces], kind="stable") if self._cull else np.arange(len(faces))

    @cached_property
    def tree(self) -> BSP:
        return BSP(self.scene, threads=self.threads)

    def seams(self, faces: Bools) -> tuple[Floats, Ints]:
        """The (n, 2, 3) edges between the triangles of some faces, and a triangle beside each.

        A warped face may fold over itself, so that its own sides lie between its triangles too.
        """
        scene = self.scene
        triangles = np.flatnonzero(faces[scene.triangle_faces])
        starts = scene.triangle_corners[triangles]
        ends = np.roll(starts, -1, axis=1)
        inner = (successors_of(scene.offsets)[starts] != ends) & (starts < ends)
        inner |= self._is_warped[scene.triangle_faces[triangles], None]
        corners = np.column_stack([starts[inner], ends[inner]])
        return scene.vertices[scene.corners[corners]], triangles[np.nonzero(inner)[0]]

    def under(self, pixels: Floats, faces: Ints) -> tuple[Floats, Ints]:
        """The point of each face that shows at a picture point, and the triangle that gives its plane."""
        triangles = self._widest[faces]
        warped = np.flatnonzero(self._is_warped[faces])
        starts = self.scene.triangle_offsets
        batches = np.cumsum(np.diff(starts)[faces[warped]]) // _PAIRS_AT_ONCE
        for batch in np.split(warped, np.flatnonzero(np.diff(batches)) + 1):
            triangles[batch] = self._nearest(pixels[batch], *take_runs(starts, faces[batch]))
        corners = self.scene.triangles[triangles]
        points, depths = onto_planes(self.camera, pixels, corners[:, 0], self.normals[triangles])
        points = np.where(np.isfinite(depths)[:, None], points, corners.mean(axis=1))
        return np.clip(points, *self.scene.bounds), triangles

    def _nearest(self, pixels: Floats, candidates: Ints, offsets: Ints) -> Ints:
        """Of each point's candidates, the nearest that its ray meets, or else the one it misses by least."""
        owners = owners_of(offsets)
        corners, normals = self.scene.triangles[candidates], self.normals[candidates]
        points, depths = onto_planes(self.camera, pixels[owners], corners[:, 0], normals)
        with np.errstate(divide="ignore", invalid="ignore"):
            spokes = corners - points[:, None]
            weights = dots(np.cross(spokes, np.roll(spokes, -1, axis=1)), normals[:, None])
            misses = np.maximum(-(weights / weights.sum(axis=1, keepdims=True)).min(axis=1), 0)
        return candidates[np.lexsort((depths, np.where(depths > 0, misses, np.inf), owners))[offsets[:-1]]]
