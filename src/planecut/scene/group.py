"""Objects in named parts: a scene, less lights and cameras."""

import os
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import check_type, is_list, type_name
from planecut.base.arrays import Floats, Indices, as_direction, frozen, joined
from planecut.base.colors import Color, as_color
from planecut.base.pens import PenLike
from planecut.base.units import UNITS
from planecut.errors import InputError, check_choice
from planecut.scene.annotations import Annotation
from planecut.scene.color_scale import ColorScale, ScaleOptions
from planecut.scene.fields import all_colored_by, field_names_of
from planecut.scene.joined_meshes import JoinedMeshes
from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.transforms import Movable

SceneLike = Any
"""A Scene, Mesh, Lines, Points, trimesh, PyVista or meshio object, or a list of them."""

_NAMES_SHOWN = 12


class Group(JoinedMeshes, Movable):
    """Objects in named parts. The arguments are those of `Scene`."""

    __iter__ = None  # Or Python would try `group[0]`.

    def __init__(
        self, objects: SceneLike = (), *, up: ArrayLike | None = None, unit: str | None = None
    ) -> None:
        if unit is not None:
            check_choice("unit", unit, tuple(UNITS))
        members = list(members_of(objects))
        groups = [item for item in members if isinstance(item, Group)]
        if up is None:
            up = next((group.up for group in groups if group._has_up), None)
        self._has_up: bool = up is not None
        self.up: Floats = as_direction((0, 0, 1) if up is None else up, "up")
        self.unit: str | None = unit or next((group.unit for group in groups if group.unit), None)
        factors = unit_factors(groups, unit)
        members = [item.scaled(factors[item]) if item in factors else item for item in members]
        self.objects: tuple[Geometry, ...] = tuple(
            piece
            for item in members
            if not isinstance(item, Annotation)
            for piece in (item.objects if isinstance(item, Group) else [item])
        )
        self.annotations: tuple[Annotation, ...] = tuple(
            piece
            for item in members
            if isinstance(item, Annotation | Group)
            for piece in (item.annotations if isinstance(item, Group) else [item])
        )
        super().__init__(tuple(item for item in self.objects if isinstance(item, Mesh)))
        self.lines = tuple(item for item in self.objects if isinstance(item, Lines))
        self.points = tuple(item for item in self.objects if isinstance(item, Points))

    def with_objects(self, objects: Iterable[Geometry]) -> Self:
        """Other objects in the same setting, under the same annotations."""
        other = object.__new__(type(self))  # A subclass takes other arguments, and copies what it adds.
        up = self.up if self._has_up else None
        Group.__init__(other, [*objects, *self.annotations], up=up, unit=self.unit)
        return other

    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy under a 4 x 4 affine matrix. Lights and camera stay where they are."""
        moved = self.with_objects(item.transformed(matrix) for item in self.objects)
        moved.annotations = tuple(item.transformed(matrix) for item in self.annotations)
        return moved

    def __contains__(self, name: object) -> bool:
        return name in self.part_names

    def __getitem__(self, name: str) -> Self:
        """The part of this name, as a scene."""
        check_type("a part's name", name, str, "text")
        if name not in self:
            raise self._no_part(f"is named {name!r}")
        return self._only({name})

    def select(self, *patterns: str) -> Self:
        """A scene of the parts whose names fit any of the patterns, in which `*` and `?` are wildcards."""
        return self._only(self._matching(patterns))

    def without(self, *patterns: str) -> Self:
        """A scene of the parts that `select(*patterns)` leaves out."""
        names = self._matching(patterns)
        rest = self._only(set(self.part_names) - names)
        rest.annotations = tuple(item for item in self.annotations if item.name not in names)
        return rest

    def recolored(self, color: Color, *patterns: str) -> Self:
        """A copy in which parts have another colour. Their shine and the rest of their materials stay.

        Args:
            color: one colour, whose alpha counts. It replaces a texture too.
            patterns: as for `select`. By default all parts change.
        """
        rgba, names = as_color(color), self._matching(patterns) if patterns else set(self.part_names)
        return self.with_objects(
            item.recolored(rgba) if name in names else item for name, item in self.named_objects()
        )

    def colored_by(self, scalars: str | None = None, **mapping: Unpack[ScaleOptions]) -> Self:
        """A copy in which all objects that have the field of this name show it, over one range.

        Args:
            scalars: one of `field_names`. By default each object keeps the field that it shows.
            mapping: the arguments of `ColorScale`.
        """
        check_type("scalars", scalars, str | None, "the name of a field")
        return self.with_objects(all_colored_by(self.objects, scalars, mapping))

    @property
    def field_names(self) -> tuple[str, ...]:
        """The fields that its objects were read or converted with."""
        return field_names_of(self.objects)

    @property
    def color_scales(self) -> tuple[ColorScale, ...]:
        """Those of the fields that it shows, each once."""
        return tuple({item.color_scale: None for item in self.objects if item.color_scale is not None})

    def with_edges(self, edges: bool | PenLike = True, *patterns: str) -> Self:
        """A copy in which all meshes have their edges drawn, or just those that `select(*patterns)` gives."""
        names = self._matching(patterns) if patterns else set(self.part_names)
        return self.with_objects(
            item.with_edges(edges) if name in names and isinstance(item, Mesh) else item
            for name, item in self.named_objects()
        )

    @property
    def has_ink(self) -> bool:
        """Whether any of its objects is drawn with strokes or dots."""
        return bool(self.lines or self.points) or any(mesh.edges is not None for mesh in self.meshes)

    def named_objects(self) -> Iterator[tuple[str, Geometry]]:
        """Each object, after the name of its part."""
        return zip((self.part_names[part] for part in self.object_parts), self.objects, strict=True)

    def _only(self, names: set[str]) -> Self:
        chosen = self.with_objects(item.named(name) for name, item in self.named_objects() if name in names)
        chosen.annotations = tuple(item for item in self.annotations if item.name in names)
        return chosen

    def _matching(self, patterns: tuple[str, ...]) -> set[str]:
        if not patterns:
            raise InputError("select needs a part's name, or a pattern such as 'bolt*'")
        names = set()
        for pattern in patterns:
            check_type("a pattern", pattern, str, "text such as 'bolt*'")
            glob = pattern.replace("[", "[[]")  # Brackets are common in the names of CAD parts.
            if not (found := [name for name in self.part_names if fnmatchcase(name, glob)]):
                raise self._no_part(f"matches {pattern!r}")
            names.update(found)
        return names

    def _no_part(self, wanted: str) -> InputError:
        names = ", ".join(map(repr, self.part_names[:_NAMES_SHOWN])) or "none"
        more = len(self.part_names) - _NAMES_SHOWN
        return InputError(f"no part {wanted}: the scene has {names}" + f" and {more:,} more" * (more > 0))

    @property
    def sources(self) -> frozenset[Path]:
        """The files that its objects and textures were read from. Nothing made from it is saved over one."""
        textures = {mesh.material.texture for mesh in self.meshes}
        images = frozenset(file for texture in textures if texture for file in texture.files)
        return images.union(*{item.sources for item in (*self.objects, *self.annotations)})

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
        """Each object's index in `part_names`."""
        return self._part_numbers[1]

    def parts_of(self, kind: type[Geometry]) -> Indices:
        """The `object_parts` of its objects of one kind."""
        return self.object_parts.compress([isinstance(item, kind) for item in self.objects])

    @cached_property
    def face_parts(self) -> Indices:
        """(m,): each face's index in `part_names`."""
        return frozen(self.parts_of(Mesh).repeat(np.diff(self.mesh_offsets)))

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

    @property
    def diagonal(self) -> float:
        """The length of that of its `bounds`."""
        return float(np.linalg.norm(np.ptp(self.bounds, axis=0)))

    def __repr__(self) -> str:
        return f"<Scene: {len(self.part_names):,} parts, {self.face_count:,} faces>"


def face_values(scene: Group, name: str, faces: Indices | slice = slice(None)) -> Floats:
    """One setting of the material of each of these faces."""
    if len(scene.meshes) == 1 and not isinstance(faces, slice):
        return np.array([getattr(scene.meshes[0].material, name)], float).repeat(len(faces), axis=0)
    meshes, owners = scene.meshes, scene.face_meshes[faces]
    if len(owners) < len(meshes):  # Such as one layer of a deep stack.
        meshes, owners = (
            tuple(meshes[owner] for owner in owners.tolist()),
            np.arange(len(owners), dtype=owners.dtype),
        )
    return np.array([getattr(mesh.material, name) for mesh in meshes], float).take(owners, axis=0)


def unit_factors(groups: Iterable[Group], unit: str | None) -> dict[Group, float]:
    """If the groups state different units, what scales the others to `unit`, or else to the first."""
    stated = {group: group.unit for group in groups if group.unit}
    if len(set(stated.values())) < 2:
        return {}
    unit = unit or next(iter(stated.values()))
    return {group: UNITS[own] / UNITS[unit] for group, own in stated.items() if own != unit}


def members_of(item: SceneLike) -> Iterator[Geometry | Annotation | Group]:
    """With lists flattened, and the objects of other libraries converted."""
    if isinstance(item, Geometry | Annotation | Group):
        yield item
    elif (converted := _from_other_library(item)) is not None:
        yield converted
    elif is_list(item):
        for member in item:
            yield from members_of(member)
    else:
        raise InputError(
            f"a scene is made of Mesh, Lines, Points, trimesh or PyVista objects, not {type_name(item)};"
            f" {_advice_on(item)}"
        )


def _from_other_library(item: SceneLike) -> Group | None:
    if isinstance(item, list | tuple):
        return None
    from planecut.scene.foreign import convert

    converted = convert(item)
    return None if converted is None else Group(converted[0], unit=converted[1])


def _advice_on(item: object) -> str:
    if isinstance(item, str | os.PathLike):
        return "planecut.load reads a file"
    if isinstance(item, Mapping):
        return "give its values(), if those are such objects"
    return "make a planecut.Mesh of its vertices and faces, or save it as a file that planecut.load reads"
