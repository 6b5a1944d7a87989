"""A scene's spheres, cylinders and cones in one view: how large each is, and whether it shows at all."""

from functools import cached_property

import numpy as np

from planecut._core import curves as core
from planecut.base.arrays import Bools, Floats, Indices, Ints, joined, offsets_of, owners_of
from planecut.geometry.projection import frustum_planes, homogeneous, to_pixels
from planecut.scene.camera import Camera
from planecut.scene.exact_shapes import Cylinder, Quadric, QuadricSet, Sphere
from planecut.scene.exact_shapes_bezier import BezierPatch
from planecut.scene.group import face_values
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

_LEAST_DISTANCE = 3  # In radii. From nearer, a sphere shows much less than half of itself.
_MOST_BOXES = 32


class Solids:
    """The spheres, cylinders and cones of a scene as a camera sees them. Each array has a row for each.

    Attributes:
        shapes: the objects that hold them, by their places in `scene.meshes`.
        meshes, first_faces: each one's place in `scene.meshes`, and its first face in the scene.
        eyes: (k, 4): the homogeneous eye in its own space.
        radii: in pixels, at most.
        is_plain: whether it has one colour all over, so that any mesh of it looks the same.
    """

    def __init__(self, scene: Scene, camera: Camera) -> None:
        self.scene, self.camera = scene, camera
        self.shapes = {
            index: mesh
            for index, mesh in enumerate(scene.meshes)
            if isinstance(mesh, Quadric | QuadricSet) and is_refined(mesh)
        }
        shapes = list(self.shapes.values())
        self.starts = offsets_of([len(shape.frames) for shape in shapes])
        owners = owners_of(self.starts)

        def each(values: list[bool] | list[int]) -> Ints:
            return np.array(values, np.int64)[owners]

        self.frames = joined((shape.frames for shape in shapes), np.empty((0, 4, 4)))
        self.meshes = each(list(self.shapes))
        self.first_faces = scene.mesh_offsets[self.meshes]
        self.first_faces += (np.arange(len(owners)) - self.starts[owners]) * each(
            [s.faces_each for s in shapes]
        )
        self.is_sphere = each([shape.kind is Sphere for shape in shapes]) > 0
        self.is_cylinder = each([shape.kind is Cylinder for shape in shapes]) > 0
        self._segments = each([shape.segments for shape in shapes])
        self.is_single = each([isinstance(shape, Quadric) for shape in shapes]) > 0
        self.colors = joined((shape.colors[:: shape.faces_each] for shape in shapes), np.empty((0, 4)))
        self.is_plain = joined(map(_are_plain, shapes), np.empty(0, bool))
        self.is_opaque = self.is_plain & (self.colors[:, 3] == 1)

        linear, self.centres = self.frames[:, :3, :3], self.frames[:, :3, 3]
        self.inverses = np.linalg.inv(linear)
        toward = -camera.axes[2] if camera.is_orthographic else camera.eye - self.centres
        own = (self.inverses @ toward[..., None])[..., 0]
        self.eyes = np.column_stack([own, np.full(len(own), not camera.is_orthographic)])
        self.is_far = np.linalg.norm(own, axis=1) >= _LEAST_DISTANCE * self.eyes[:, 3]
        # Each lies within `widths` of a segment, which for a sphere is a point.
        self.axes = linear[:, :, 2] * ~self.is_sphere[:, None]
        stretches = np.linalg.svd(linear - self.axes[..., None] * (0, 0, 1), compute_uv=False).astype(float)
        self.widths, self._cores = stretches[:, 0], stretches[:, 2]
        self.radii = self.widths * magnification(camera, self.centres, self.widths, self.axes)

    def __len__(self) -> int:
        return len(self.frames)

    def material_values(self, name: str) -> Floats:
        """One setting of each one's material."""
        return face_values(self.scene, name, self.first_faces.astype(np.int32))

    def are_caps(self, solids: Ints, faces: Indices) -> Bools:
        """Whether each of these faces of the scene is a flat end of its solid."""
        return ~self.is_sphere[solids] & (faces - self.first_faces[solids] >= self._segments[solids])

    @cached_property
    def are_hidden(self) -> Bools:
        """Those that are surely outside the picture, or behind opaque spheres."""
        camera, reach = self.camera, self.widths + np.linalg.norm(self.axes, axis=1)
        hidden = ~are_in_view(camera, self.centres, reach)
        seen = homogeneous(camera, self.centres)
        ahead = np.flatnonzero(~hidden & (seen[:, 2] > 1.001 * reach))
        seen, reach, focal = seen[ahead], reach[ahead], camera.focal_length
        outer = focal * reach
        if not camera.is_orthographic:
            outer = np.hypot(focal, np.hypot(*seen[:, :2].T) / seen[:, 3]) * reach / (seen[:, 3] - reach)
        inner = focal * (self._cores * (self.is_sphere & self.is_opaque))[ahead] / seen[:, 3]
        if len(ahead):
            rows = np.column_stack([to_pixels(camera, seen), outer, seen[:, 2] - reach, inner, seen[:, 2]])
            hidden[ahead] = core.hidden(rows, *camera.size)
        return hidden

    def are_lone(self, among: Bools) -> Bools:
        """The spheres among these that touch no other of them, and nothing else in the scene."""
        chosen, lone = np.flatnonzero(among), np.zeros(len(self), bool)
        centres, axes, widths = self.centres[chosen], self.axes[chosen], self.widths[chosen]
        ends = [(centres + way * axes - self.camera.eye) @ self.camera.axes.T for way in (-1, 1)]
        free = core.lone(np.column_stack([*ends, widths])) > 0
        others = [mesh for index, mesh in enumerate(self.scene.meshes) if index not in self.shapes]
        for low, high in _boxes_of([*others, *self.scene.lines, *self.scene.points]):
            free &= np.linalg.norm(centres - centres.clip(low, high), axis=1) > widths
        lone[chosen] = free
        return lone


def is_refined(mesh: Mesh) -> bool:
    """Whether pictures mesh it anew. Drawn edges, and what its vertices hold, belong to its own mesh."""
    if not isinstance(mesh, Quadric | QuadricSet | BezierPatch):
        return False
    return mesh.needs_solving and all(own is None for own in (mesh.edges, mesh.vertex_colors, mesh.scalars))


def _are_plain(shape: Quadric | QuadricSet) -> Bools:
    colors = shape.base_colors.reshape(-1, shape.faces_each, 4)
    plain: Bools = (colors == colors[:, :1]).all(axis=(1, 2)) & (shape.material.texture is None)
    return plain


def _boxes_of(objects: list[Geometry]) -> list[Floats]:
    boxes = []
    for item in objects:
        points = item.control_points.reshape(-1, 3) if isinstance(item, BezierPatch) else item.vertices
        if len(points):
            boxes.append(np.array([points.min(axis=0), points.max(axis=0)]))
    if len(boxes) > _MOST_BOXES:
        return [np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))])]
    return boxes


def are_in_view(camera: Camera, centres: Floats, radii: Floats) -> Bools:
    walls = frustum_planes(camera)
    heights = centres @ walls[:, :3].T + walls[:, 3]
    return np.asarray((heights >= -radii[..., None]).all(axis=-1))


def magnification(camera: Camera, centres: Floats, widths: Floats, axes: Floats | None = None) -> Floats:
    """The most pixels to a unit of length on what shows of balls, or of capsules with these half axes."""
    if camera.is_orthographic:
        return np.full(widths.shape, camera.focal_length)
    offsets, slant = centres - camera.eye, np.hypot(1, np.hypot(*camera.size) / 2 / camera.focal_length)
    depths = offsets @ camera.axes[2] - widths
    if axes is not None:
        depths -= np.abs(axes @ camera.axes[2])
        along = (offsets * axes).sum(axis=-1) / np.maximum((axes * axes).sum(axis=-1), 1e-300)
        offsets = offsets - axes * along.clip(-1, 1)[..., None]
    gaps = np.abs(np.linalg.norm(offsets, axis=-1) - widths)
    scales: Floats = camera.focal_length * slant / np.maximum(np.maximum(depths, gaps / slant), 1e-6 * widths)
    return scales
