"""A scene: meshes, lines and points, gathered into the flat arrays that renderers and trees read."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_list, check_type, is_list, type_name
from planecut.base.arrays import Floats, Indices, Ints, as_direction, frozen, joined, normalized, offsets_of
from planecut.base.units import UNITS
from planecut.errors import InputError, check_choice
from planecut.geometry.precision import CONTACT
from planecut.geometry.triangulate import triangulate
from planecut.scene.face_colors import face_colors_of
from planecut.scene.lights import Light
from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.transforms import Movable
from planecut.scene.units import scaled_camera, scaled_light

if TYPE_CHECKING:
    from planecut.geometry.topology import Topology
    from planecut.scene.camera import Camera

Geometry = Mesh | Lines | Points
SceneLike = Any
"""A Scene, Mesh, Lines, Points, trimesh or PyVista object, or a list of them."""


class Scene(Movable):
    """Everything in one picture. It never changes, so what is derived from it is computed once.

    Faces are numbered across the meshes, in the order given.

    Args:
        objects: meshes, lines, points, scenes, and trimesh or PyVista objects: one, or a list.
        up: the direction that named views keep upright. By default that of the first scene
            among the objects that has one, or else z.
        lights: by default those of the scenes among the objects. With none, studio lights follow the camera.
        camera: the view to draw when no other is asked for.
        cameras: views to choose among, by name. By default those of the scenes among the objects.
        unit: the length of 1, a name in `UNITS`, or None if unknown. By default that of the first scene
            among the objects that has one. Scenes that state different units are converted to it.
    """

    def __init__(
        self,
        objects: SceneLike = (),
        *,
        up: ArrayLike | None = None,
        lights: Light | Iterable[Light] | None = None,
        camera: "Camera | None" = None,
        cameras: "Mapping[str, Camera] | None" = None,
        unit: str | None = None,
    ) -> None:
        if unit is not None:
            check_choice("unit", unit, tuple(UNITS))
        if camera is not None or cameras is not None:
            _check_cameras(camera, cameras)
        items = list(_walk(objects))
        scenes = in_one_unit([item for item in items if isinstance(item, Scene)], unit)
        converted = iter(scenes)
        self.objects: tuple[Geometry, ...] = tuple(
            piece
            for item in items
            for piece in (next(converted).objects if isinstance(item, Scene) else [item])
        )
        if up is None:
            up = next((scene.up for scene in scenes if scene._has_up), None)
        self._has_up: bool = up is not None
        self.up: Floats = as_direction((0, 0, 1) if up is None else up, "up")
        self.lights: tuple[Light, ...] = _as_lights(
            (light for scene in scenes for light in scene.lights) if lights is None else lights
        )
        self.camera = camera
        self.cameras: dict[str, Camera] = dict(
            (pair for scene in scenes for pair in scene.cameras.items()) if cameras is None else cameras
        )
        self.unit: str | None = unit or next((scene.unit for scene in scenes if scene.unit), None)
        self.meshes = tuple(item for item in self.objects if isinstance(item, Mesh))
        self.lines = tuple(item for item in self.objects if isinstance(item, Lines))
        self.points = tuple(item for item in self.objects if isinstance(item, Points))
        self.face_count = sum(mesh.face_count for mesh in self.meshes)
        limits.check_faces(self.face_count)

    def transformed(self, matrix: ArrayLike) -> "Scene":
        """A copy under a 4 x 4 affine matrix. Lights and camera stay where they are."""
        moved = [item.transformed(matrix) for item in self.objects]
        return Scene(
            moved,
            up=self.up if self._has_up else None,
            lights=self.lights,
            camera=self.camera,
            cameras=self.cameras,
            unit=self.unit,
        )

    @property
    def sources(self) -> frozenset[Path]:
        """The files that its objects and textures were read from. Nothing made from it is saved over one."""
        textures = {mesh.material.texture for mesh in self.meshes}
        images = frozenset(file for texture in textures if texture for file in texture.files)
        return images.union(*{item.sources for item in self.objects})

    @cached_property
    def vertices(self) -> Floats:
        """(v, 3): the vertices of all meshes."""
        return frozen(joined((mesh.vertices for mesh in self.meshes), np.empty((0, 3))))

    @cached_property
    def corners(self) -> Indices:
        """Vertex numbers, flat: face i is `corners[offsets[i]:offsets[i + 1]]`."""
        starts = offsets_of([len(mesh.vertices) for mesh in self.meshes]).tolist()
        shifted = (
            m.corners + start if start else m.corners for m, start in zip(self.meshes, starts, strict=False)
        )
        return frozen(joined(shifted, np.empty(0, np.int32)))

    @cached_property
    def offsets(self) -> Ints:
        if len(self.meshes) == 1:
            return self.meshes[0].offsets
        return frozen(
            offsets_of(joined((np.diff(mesh.offsets) for mesh in self.meshes), np.empty(0, np.int64)))
        )

    @cached_property
    def _triangulation(self) -> tuple[Ints, Indices]:
        return triangulate(self.vertices, self.corners, self.offsets)

    @property
    def triangle_corners(self) -> Ints:
        """(n, 3): where each triangle's corners stand in `corners`."""
        return frozen(self._triangulation[0])

    @cached_property
    def triangle_vertices(self) -> Indices:
        """(n, 3): each triangle's vertex numbers."""
        if self._is_triangulated:
            return self.corners.reshape(-1, 3)
        return frozen(self.corners[self.triangle_corners])

    @cached_property
    def triangle_faces(self) -> Indices:
        """(n,): each triangle's face, ascending."""
        return frozen(
            np.arange(self.face_count, dtype=np.int32) if self._is_triangulated else self._triangulation[1]
        )

    @property
    def _is_triangulated(self) -> bool:
        return len(self.corners) == 3 * self.face_count

    @cached_property
    def triangles(self) -> Floats:
        """(n, 3, 3): each triangle's corners in world space."""
        return frozen(self.vertices[self.triangle_vertices])

    @cached_property
    def face_precision(self) -> Floats:
        """(m, 3): see `planecut.geometry.precision`."""
        return frozen(joined((mesh.precision for mesh in self.meshes), np.empty((0, 3))))

    @cached_property
    def triangle_precision(self) -> Floats:
        known = self.face_precision
        return known if self._is_triangulated else frozen(known.take(self.triangle_faces, axis=0))

    @cached_property
    def vertex_contacts(self) -> Floats:
        """(v,): how far each vertex may miss what it was meant to touch. Equal positions have one value."""
        welded = self.topology.corners
        widest, contacts = np.zeros(len(self.topology.vertices)), np.zeros(len(self.vertices))
        np.maximum.at(widest, welded, self.face_precision[:, CONTACT].repeat(np.diff(self.offsets)))
        contacts[self.corners] = widest[welded]
        return frozen(contacts)

    @cached_property
    def face_colors(self) -> Floats:
        """(m, 4): each face's RGBA."""
        return frozen(joined(face_colors_of(self.meshes), np.empty((0, 4))))

    @cached_property
    def corner_uv(self) -> Floats:
        """(c, 2): texture coordinates for each of `corners`; zero where a mesh has none."""
        rows = (np.zeros((len(mesh.corners), 2)) if mesh.uv is None else mesh.uv for mesh in self.meshes)
        return frozen(joined(rows, np.empty((0, 2))))

    @cached_property
    def corner_normals(self) -> Floats:
        """(c, 3): unit normals for each of `corners`; the face's own where a mesh has none."""
        rows = (np.zeros((len(m.corners), 3)) if m.normals is None else m.normals for m in self.meshes)
        given = joined(rows, np.empty((0, 3)))
        flat = np.repeat(self.face_normals, np.diff(self.offsets), axis=0)
        return frozen(np.where(given.any(axis=1, keepdims=True), given, flat))

    @cached_property
    def face_meshes(self) -> Indices:
        """(m,): each face's place in `meshes`."""
        counts = np.array([mesh.face_count for mesh in self.meshes], np.int64)
        return frozen(np.repeat(np.arange(len(counts), dtype=np.int32), counts))

    @cached_property
    def face_normals(self) -> Floats:
        """(m, 3): unit normals by the right-hand rule, averaged over a warped face; zero without area."""
        a, b, c = self.vertices[self.triangle_vertices.T]
        areas = np.cross(b - a, c - a)
        sums = [np.bincount(self.triangle_faces, column, self.face_count) for column in areas.T]
        return frozen(normalized(np.column_stack(sums).astype(np.float64)))

    @cached_property
    def topology(self) -> "Topology":
        """The edges of all faces, with equal positions welded across meshes too."""
        from planecut.geometry.topology import Topology

        return Topology(self.vertices, self.corners, self.offsets)

    @cached_property
    def _part_numbers(self) -> tuple[tuple[str, ...], Indices]:
        numbers: dict[str, int] = {}
        given = {item.name for item in self.objects}
        names = [item.name or f"{type(item).__name__.lower()}-{i}" for i, item in enumerate(self.objects)]
        for i, item in enumerate(self.objects):
            while not item.name and names[i] in given:
                names[i] += "'"
        parts = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
        return tuple(numbers), frozen(parts)

    @property
    def part_names(self) -> tuple[str, ...]:
        """Objects of one name are one part; an object without a name is a part of its own."""
        return self._part_numbers[0]

    @property
    def object_parts(self) -> Indices:
        """Each object's place in `part_names`."""
        return self._part_numbers[1]

    @cached_property
    def face_parts(self) -> Indices:
        """(m,): each face's place in `part_names`."""
        counts = [item.face_count if isinstance(item, Mesh) else 0 for item in self.objects]
        return frozen(np.repeat(self.object_parts, np.array(counts, np.int64)))

    @cached_property
    def used_vertices(self) -> Floats:
        """(k, 3): every position that is part of a face, line or point."""
        used = np.zeros(len(self.vertices), bool)
        used[self.corners] = True
        of_faces = self.vertices if used.all() else self.vertices[used]
        return frozen(
            joined([of_faces, *(item.vertices for item in self.lines + self.points)], np.empty((0, 3)))
        )

    @cached_property
    def bounds(self) -> Floats:
        """(2, 3): the lowest and highest coordinates; zeros for an empty scene."""
        if not len(self.used_vertices):
            return frozen(np.zeros((2, 3)))
        return frozen(np.array([(column.min(), column.max()) for column in self.used_vertices.T]).T.copy())

    def mesh_of_triangles(self, chosen: Ints) -> Mesh:
        """Their bare geometry."""
        mesh = Mesh(self.vertices, self.triangle_vertices[chosen])
        return mesh.with_precision(self.triangle_precision[chosen])

    def __repr__(self) -> str:
        return f"<Scene: {len(self.part_names):,} parts, {self.face_count:,} faces>"


def as_scene(scene: SceneLike) -> Scene:
    return scene if isinstance(scene, Scene) else Scene(scene)


def mark_sources(objects: Iterable[Geometry], sources: frozenset[Path]) -> None:
    """For whoever has just made the objects from these files."""
    for item in objects:
        item.sources = sources


def distinct_names(names: list[str]) -> list[str]:
    """The names with " (2)", " (3)"... after repeats, so that each makes a part of its own."""
    taken, counts, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result


def in_one_unit(scenes: list[Scene], unit: str | None = None) -> list[Scene]:
    """If the scenes state different units, each of them in `unit`, or else in the first that is stated."""
    stated = [scene.unit for scene in scenes if scene.unit]
    if len(set(stated)) < 2:
        return scenes
    return [_converted(scene, unit or stated[0]) for scene in scenes]


def _converted(scene: Scene, unit: str) -> Scene:
    if scene.unit is None or scene.unit == unit:
        return scene
    factor = UNITS[scene.unit] / UNITS[unit]
    return Scene(
        scene.scaled(factor),
        lights=[scaled_light(light, factor) for light in scene.lights],
        cameras={name: scaled_camera(camera, factor) for name, camera in scene.cameras.items()},
        unit=unit,
    )


def _as_lights(lights: Light | Iterable[Light]) -> tuple[Light, ...]:
    given = [lights] if isinstance(lights, Light) else as_list(lights, "lights", "planecut.Light objects")
    for light in given:
        check_type("lights", light, Light, "planecut.Light objects")
    return tuple(given)


def _check_cameras(camera: object, cameras: "Mapping[str, Camera] | None") -> None:
    from planecut.scene.camera import Camera, check_camera

    check_camera(camera)
    check_type("cameras", cameras, Mapping | None, "a dict from names to cameras")
    for name, named in (cameras or {}).items():
        check_type("the name of a camera", name, str, "text")
        check_type(f"cameras[{name!r}]", named, Camera, "a planecut.Camera")


def _from_other_library(item: SceneLike) -> Scene | None:
    if isinstance(item, list | tuple):
        return None
    from planecut.scene.foreign import convert

    return convert(item)


def _walk(item: SceneLike) -> Iterator[Geometry | Scene]:
    if isinstance(item, Geometry | Scene):
        yield item
    elif (converted := _from_other_library(item)) is not None:
        yield converted
    elif is_list(item):
        for member in item:
            yield from _walk(member)
    else:
        raise InputError(
            f"a scene is made of Mesh, Lines, Points, trimesh or PyVista objects, not {type_name(item)};"
            f" {_advice_on(item)}"
        )


def _advice_on(item: object) -> str:
    if isinstance(item, str | os.PathLike):
        return "planecut.load reads a file"
    if isinstance(item, Mapping):
        return "give its values(), if those are such objects"
    return "make a planecut.Mesh of its vertices and faces, or save it as a file that planecut.load reads"
