"""Cutting a scene with a plane, and capping the solids that it opens."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arguments import check_type
from planecut.base.arrays import (
    Floats,
    Indices,
    Ints,
    as_direction,
    as_vector,
    owners_of,
    take_runs,
)
from planecut.errors import InputError
from planecut.geometry.clipping import clip_polygons, clip_polylines
from planecut.geometry.planar import Blend
from planecut.geometry.precision import CONTACT, of_points
from planecut.scene.caps import caps_of
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Geometry, Scene
from planecut.scene.volumes import VolumeSurface

if TYPE_CHECKING:
    from planecut.scene.camera import Camera


class Plane:
    """A cutting plane through `point`. A section takes away what lies on the side that `normal` points to."""

    def __init__(self, point: ArrayLike, normal: ArrayLike) -> None:
        self.point = as_vector(point, "a plane's point")
        self.normal = as_direction(normal, "a plane's normal")

    @classmethod
    def parse(
        cls, text: str, scene: Scene, toward: Floats | None = None, eye: Floats | None = None
    ) -> "Plane":
        """From "x" (through the scene's centre), "x=12.5", or "X Y Z NX NY NZ".

        An axis plane takes away the side that holds `eye`, or else the one that `toward` points to. A sign,
        as in "-x", names that side instead.
        """
        words = text.lower().replace(",", " ").split()
        name, equals, value = "".join(words).partition("=")
        axis = name[1:] if name.startswith(("+", "-")) else name
        try:
            numbers = [float(word) for word in ([value] * bool(equals) if axis in tuple("xyz") else words)]
        except ValueError:
            axis, numbers = "", []
        if len(numbers) == 6:
            return cls(numbers[:3], numbers[3:])
        if axis not in tuple("xyz") or (equals and "," in text):
            raise InputError(
                f"a section is an axis such as 'x' or 'x=12.5', or 'X Y Z NX NY NZ', not {text!r}"
            )
        normal, point = np.eye(3)["xyz".index(axis)], scene.bounds.mean(axis=0)
        point[normal > 0] = numbers or point[normal > 0]
        facing = normal if toward is None else toward
        lean = (facing if eye is None else eye - point) @ normal
        return cls(point, -normal if name[0] == "-" or (name[0] != "+" and lean < 0) else normal)

    def heights(self, points: Floats, contacts: Floats) -> Floats:
        """Distances along the normal; 0 for a point that is within its own contact distance."""
        heights = (points - self.point) @ self.normal
        rounding = polygons.DOUBLE_ERROR * np.abs(self.point * self.normal).sum()
        return np.where(np.abs(heights) > contacts + rounding, heights, 0)

    def __repr__(self) -> str:
        return f"Plane({self.point.tolist()}, {self.normal.tolist()})"


class Section(NamedTuple):
    """What a plane leaves of a scene. Parts keep their names and numbers."""

    body: Scene
    capped: Scene
    """The body, and after its faces those of the caps."""
    faces: Indices
    """The original number of each face of the body. A face that was cut may have become several."""
    vertices: Indices
    """The original number of each vertex of the body, or -1."""


def plane_of(section: Plane | str, scene: Scene, camera: "Camera") -> Plane:
    """A section that names no side takes away the camera's."""
    if isinstance(section, str):
        return Plane.parse(section, scene, -camera.axes[2], None if camera.is_orthographic else camera.eye)
    check_section(section)
    return section


def check_section(section: object) -> None:
    check_type("section", section, Plane | str, "a planecut.Plane or an axis such as 'x'")
    if isinstance(section, str):
        Plane.parse(section, Scene())


def check_reach(scene: Scene, plane: Plane) -> None:
    """Refuse a plane that would take away all of the scene, or that does not touch it."""
    of_faces = plane.heights(scene.vertices, scene.vertex_contacts)[scene.corners]
    reach = np.concatenate([of_faces, *(_heights_of(item, plane) for item in scene.lines + scene.points)])
    if len(reach) and not reach.min() < 0 <= reach.max():
        raise InputError(
            f"the section plane misses the model, which lies from {scene.bounds[0].tolist()}"
            f" to {scene.bounds[1].tolist()}"
        )


def level_segments(corners: Floats, heights: Floats) -> Floats:
    """(n, 2, 3): where triangles, with corners both below 0 and not, are at height 0.

    Seen from above, the segments run counter-clockwise round a solid whose faces look outward. Triangles that
    share an edge get the same point on it.
    """
    below = heights < 0
    rows, ends = np.arange(len(heights)), []
    for step in (-1, 1):
        low = np.argmax(below & ~np.roll(below, -step, axis=1), axis=1)
        high = (low + step) % 3
        shares = (heights[rows, low] / (heights[rows, low] - heights[rows, high]))[:, None]
        ends.append(corners[rows, low] * (1 - shares) + corners[rows, high] * shares)
    return np.stack(ends, axis=1)


def cut(scene: Scene, plane: Plane) -> Section:
    check_reach(scene, plane)
    heights = plane.heights(scene.vertices, scene.vertex_contacts)
    faces, offsets, blend = _clipped_faces(scene, heights[scene.corners])
    meshes = _meshes(scene, faces, offsets, blend)
    objects: list[Geometry] = []
    for item, part in zip(scene.objects, scene.object_parts, strict=True):
        name = scene.part_names[part]
        if isinstance(item, Mesh):
            objects.append(next(meshes))
            objects[-1].name = name
        elif isinstance(item, Lines):
            objects.append(_clipped_lines(item, _heights_of(item, plane), name))
        else:
            kept = _heights_of(item, plane) <= 0
            objects.append(Points(item.vertices[kept], item.colors[kept], name, size=item.size))

    caps = _caps(scene, plane, heights)
    body = Scene(objects, up=scene.up, lights=scene.lights, camera=scene.camera, unit=scene.unit)
    vertices = np.where(blend.shares == 0, scene.corners[blend.firsts], -1)
    return Section(body, Scene([body, *caps], camera=scene.camera), faces, vertices.astype(np.int32))


def remains_of(scene: Scene, plane: Plane) -> Scene:
    """The corners of what `cut` leaves, as points: enough to frame it, and far quicker."""
    heights = plane.heights(scene.vertices, scene.vertex_contacts)[scene.corners]
    points = [_clipped_faces(scene, heights)[2].of(scene.vertices[scene.corners])]
    points += [_clipped_lines(item, _heights_of(item, plane), "").vertices for item in scene.lines]
    points += [item.vertices[_heights_of(item, plane) <= 0] for item in scene.points]
    return Scene(Points(np.concatenate(points)))


def _heights_of(item: Lines | Points, plane: Plane) -> Floats:
    return plane.heights(item.vertices, of_points(item.vertices)[:, CONTACT])


def _caps(scene: Scene, plane: Plane, heights: Floats) -> list[Mesh]:
    """Volumes give their own caps. The rest are filled in from their rims."""
    below = heights[scene.triangle_vertices] < 0
    crossed = np.flatnonzero(below.any(axis=1) & ~below.all(axis=1))
    faces = scene.triangle_faces[crossed]
    known = {}
    for number, first in zip(*np.unique(scene.face_meshes[faces], return_index=True), strict=True):
        mesh = scene.meshes[number]
        if isinstance(mesh, VolumeSurface) and (cap := mesh.cap(plane.point, plane.normal)):
            known[number] = cap.named(scene.part_names[scene.face_parts[faces[first]]])
    crossed = crossed[~np.isin(scene.face_meshes[faces], list(known))]
    triangles = scene.triangle_vertices[crossed]
    rims = level_segments(scene.vertices[triangles], heights[triangles])
    return [*known.values(), *caps_of(scene, rims, crossed, below, plane.normal)]


def _clipped_faces(scene: Scene, heights: Floats) -> tuple[Indices, Ints, Blend]:
    """The faces that are left, in order: their original numbers, their offsets, and their corners."""
    owners = owners_of(scene.offsets)
    below, above = (np.bincount(owners, side, scene.face_count) > 0 for side in (heights < 0, heights > 0))
    whole = np.flatnonzero(below & ~above)
    # A face may be concave or warped, so the plane cuts its triangles.
    split = np.flatnonzero(
        (below & above)[scene.triangle_faces] & (heights[scene.triangle_corners] < 0).any(axis=1)
    )
    corners, offsets = take_runs(scene.offsets, whole)
    corners = np.concatenate([corners, scene.triangle_corners[split].ravel()])
    offsets = np.append(offsets, offsets[-1] + 3 * np.arange(1, len(split) + 1))
    faces = np.concatenate([whole, scene.triangle_faces[split]]).astype(np.int32)
    order = np.argsort(faces, kind="stable")
    places, offsets = take_runs(offsets, order)
    corners = corners[places]

    blend, offsets, sources = clip_polygons(offsets, -heights[corners])
    return faces[order[sources]], offsets, Blend(corners[blend.firsts], corners[blend.seconds], blend.shares)


def _meshes(scene: Scene, faces: Indices, offsets: Ints, blend: Blend) -> Iterator[Mesh]:
    points = blend.of(scene.vertices[scene.corners])
    bounds = np.searchsorted(scene.face_meshes[faces], np.arange(len(scene.meshes) + 1))
    for mesh, (first, last) in zip(scene.meshes, pairwise(bounds), strict=True):
        start, end = offsets[first], offsets[last]
        colors = scene.face_colors[faces[first:last]]
        yield Mesh(
            points[start:end],
            np.arange(end - start),
            colors,
            offsets=offsets[first : last + 1] - start,
            material=Material(emission=mesh.material.emission, single_sided=mesh.material.single_sided),
        ).with_precision(scene.face_precision[faces[first:last]])


def _clipped_lines(lines: Lines, heights: Floats, name: str) -> Lines:
    blend, offsets, sources = clip_polylines(lines.offsets, -heights)
    return Lines(blend.of(lines.vertices), lines.colors[sources], name, width=lines.width, offsets=offsets)
