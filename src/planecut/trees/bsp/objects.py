"""What a tree is made of: objects, each a scene or some segments, whose faces are numbered in turn."""

import math
from collections.abc import Iterable, Sized
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arrays import (
    Floats,
    Indices,
    Ints,
    as_floats,
    as_points,
    as_whole,
    frozen,
    joined,
    offsets_of,
)
from planecut.errors import InputError
from planecut.geometry import precision
from planecut.geometry.planar import area_vectors
from planecut.geometry.topology import weld
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.scene.stitching import closure_of, leaders_among
from planecut.scene.transforms import as_matrix
from planecut.trees.bsp.space import lifted
from planecut.trees.inside import faces_inward

Geometry = SceneLike
"""Anything that serves as a scene, or (n, 2, 2) segments."""

_UNMOVED = frozen(np.eye(4))


class TreeObject:
    """One object of a tree.

    Attributes:
        meshes: none in 2D.
        simplices: (n, 3, 3) triangles or (n, 2, 2) segments.
        precision: of each.
        faces: of each, counted within the object.
        placement: 4 x 4: all its moves so far, as one.
    """

    def __init__(
        self, meshes: tuple[Mesh, ...], simplices: Floats, precision: Floats, faces: Indices
    ) -> None:
        self.meshes, self.simplices, self.precision, self.faces = meshes, simplices, precision, faces
        self.dimensions: int = simplices.shape[2]
        self.placement = _UNMOVED
        self.face_count = sum(mesh.face_count for mesh in meshes) if meshes else len(simplices)

    @classmethod
    def of(cls, geometry: Geometry) -> "TreeObject":
        if is_numeric(geometry):
            segments = as_segments(geometry)
            return cls((), segments, precision_of(segments), np.arange(len(segments), dtype=np.int32))
        scene = as_scene(geometry)
        return cls(scene.meshes, scene.triangles, scene.triangle_precision, scene.triangle_faces)

    @property
    def triangles(self) -> Floats:
        """(n, 3, 3), as the core takes them."""
        if self.dimensions == 3:
            return self.simplices
        return np.ascontiguousarray(lifted(self.simplices)[:, [0, 1, 1]])

    @cached_property
    def bounds(self) -> Floats:
        """(2, d): the lowest and highest coordinates; inside out if there are none."""
        columns = self.simplices.reshape(-1, self.dimensions).T
        return np.array([(column.min(initial=np.inf), column.max(initial=-np.inf)) for column in columns]).T

    @cached_property
    def openness(self) -> str | None:
        """Why the object has no inside, or None if it has one."""
        if self.dimensions == 2:
            return _openness_of_segments(self.simplices, self.precision[:, precision.CONTACT])
        scene = Scene(self.meshes)
        # Only an open surface is stitched, to close its cracks and T-junctions.
        closure = scene.topology.closure if scene.topology.closure.balanced else closure_of(scene)
        return None if closure.balanced else closure.reason

    @cached_property
    def volume(self) -> float:
        """Of a closed object: negative if it faces inward."""
        cones = np.linalg.det(self.simplices - self.simplices[:1, :1])
        size = abs(float(cones.sum())) / math.factorial(self.dimensions)
        return -size if faces_inward(self.simplices) else size

    @cached_property
    def areas(self) -> tuple[Floats, float]:
        """The sum of the vector areas, which is zero round a solid, and of their sizes; up to a factor."""
        spans = area_vectors(self.simplices)
        return spans.sum(axis=0), float(np.abs(spans).sum())

    def moved(self, motion: ArrayLike) -> "TreeObject":
        """A copy moved by an offset, or by an affine matrix with one more row than there are dimensions."""
        matrix = _as_motion(motion, self.dimensions)
        moved = self._transformed(matrix)
        moved.placement, known = frozen(matrix @ self.placement), vars(self)
        if "openness" in known and (scale := abs(float(np.linalg.det(matrix)))):
            vars(moved).update(openness=self.openness, volume=self.volume * scale)
        return moved

    def _transformed(self, matrix: Floats) -> "TreeObject":
        if self.dimensions == 3:
            return TreeObject.of([mesh.transformed(matrix) for mesh in self.meshes])
        # Column by column, so that equal ends stay equal. A mirror would turn the outline inside out.
        x, y = (self.simplices[..., axis, None] * matrix[:2, axis] for axis in range(2))
        segments = x + y + matrix[:2, 3]
        segments = as_segments(segments[:, ::-1] if np.linalg.det(matrix) < 0 else segments)
        return TreeObject((), segments, precision.moved(self.precision, matrix), self.faces)


class ObjectStart(NamedTuple):
    """Where an object's simplices and faces start among all."""

    simplex: int
    face: int


class ObjectTable:
    """The objects of a tree by number, in order. It never changes; an edit makes another.

    Args:
        setting: a scene without faces, which holds the lines, points, lights, camera, up and unit.
    """

    def __init__(
        self, objects: dict[int, TreeObject], dimensions: int, setting: Scene, next_number: int
    ) -> None:
        self.objects, self.dimensions = objects, dimensions
        self.setting, self.next_number = setting, next_number
        self.edited: frozenset[int] = frozenset()  # The objects that were inserted or moved, or last removed.

    @property
    def sources(self) -> frozenset[Path]:
        """The files that the objects were read from."""
        return Scene([self.setting, *(item.meshes for item in self.objects.values())]).sources

    @classmethod
    def of(cls, geometry: Geometry, dimensions: int | None = None) -> "ObjectTable":
        """Each mesh of a scene is an object. Segments are one."""
        if dimensions is not None:
            if (
                as_whole(dimensions, "dimensions", 2, 3) == 2
                and isinstance(geometry, Sized)
                and not len(geometry)
            ):
                return cls({}, 2, Scene(), 0)
            if (dimensions == 2) != is_numeric(geometry):
                raise InputError(
                    f"a {dimensions}D tree is built from {'segments' if dimensions == 2 else 'a scene'}"
                )
        if is_numeric(geometry):
            return cls({0: TreeObject.of(geometry)}, 2, Scene(), 1)
        scene = as_scene(geometry)
        starts = offsets_of([mesh.face_count for mesh in scene.meshes])
        ranges = pairwise(np.searchsorted(scene.triangle_faces, starts).tolist())
        objects = [
            TreeObject(
                (mesh,),
                scene.triangles[begin:end],
                scene.triangle_precision[begin:end],
                scene.triangle_faces[begin:end] - start,
            )
            for mesh, start, (begin, end) in zip(scene.meshes, starts.tolist(), ranges, strict=False)
        ]
        table = cls(dict(enumerate(objects)), 3, _set_as(scene, scene.lines + scene.points), len(objects))
        table.__dict__["scene"] = scene
        return table

    def get(self, number: int) -> TreeObject:
        if not isinstance(number, int | np.integer) or number not in self.objects:
            raise InputError(f"the tree has no object {number!r}")
        return self.objects[number]

    def start_of(self, number: int) -> ObjectStart:
        """Of an object, or of the end if there is no such object."""
        simplex = face = 0
        for other, item in self.objects.items():
            if other == number:
                break
            simplex, face = simplex + len(item.simplices), face + item.face_count
        return ObjectStart(simplex, face)

    def faces_of(self, simplices: ArrayLike) -> Indices:
        """The face of each simplex; -1 stays."""
        return self._faces[np.asarray(simplices, np.int64)]

    def objects_of(self, faces: Indices) -> Indices:
        """The number of the object that each face is part of; -1 stays."""
        starts, numbers = self._face_starts
        found: Indices = numbers[np.searchsorted(starts, faces, "right")]
        return found

    def motions_since(self, before: "ObjectTable") -> dict[int, Floats]:
        """The 4 x 4 motion of each object that has moved since an earlier table, unless it was flat then."""
        pairs = {
            number: (before.objects.get(number), self.objects.get(number)) for number in sorted(self.edited)
        }
        return {
            number: np.linalg.solve(old.placement.T, new.placement.T).T.astype(np.float64)
            for number, (old, new) in pairs.items()
            if old and new and old is not new and np.linalg.det(old.placement)
        }

    @cached_property
    def _face_starts(self) -> tuple[Ints, Indices]:
        """Of each object; and -1 followed by their numbers."""
        starts = offsets_of([item.face_count for item in self.objects.values()])[:-1]
        return starts, np.array([-1, *self.objects], np.int32)

    @cached_property
    def _faces(self) -> Indices:
        starts = self._face_starts[0].tolist()
        faces = [item.faces + start for item, start in zip(self.objects.values(), starts, strict=True)]
        return frozen(np.concatenate([*faces, [-1]], dtype=np.int32))

    def replacing(self, number: int, item: TreeObject | None) -> "ObjectTable":
        """With an object added, changed or, given None, left out."""
        objects = dict(self.objects)
        if item is None:
            del objects[number]
        elif item.dimensions == self.dimensions:
            objects[number] = item
        else:
            raise InputError(
                f"a {item.dimensions}D object cannot go into a {self.dimensions}D tree"
                + ": start it with dimensions=2" * (not objects and self.dimensions == 3)
            )
        edited = ObjectTable(objects, self.dimensions, self.setting, max(self.next_number, number + 1))
        edited.edited = frozenset((self.edited & objects.keys()) | {number})
        changed = [each for each in (self.objects.get(number), item) if each is not None]
        if "openness" in vars(self) and not any(vars(each).get("openness", True) for each in changed):
            vars(edited)["openness"] = self.openness  # A closed object neither opens nor closes the others.
        return edited

    @cached_property
    def whole(self) -> TreeObject:
        """All objects as one."""
        objects = list(self.objects.values())
        if len(objects) == 1:
            return objects[0]
        empty = np.empty((0, self.dimensions, self.dimensions))
        return TreeObject(
            tuple(mesh for item in objects for mesh in item.meshes),
            frozen(joined((item.simplices for item in objects), empty)),
            frozen(joined((item.precision for item in objects), np.empty((0, 3)))),
            self._faces[:-1],
        )

    @cached_property
    def scene(self) -> Scene:
        return _set_as(self.setting, [*self.whole.meshes, *self.setting.objects])

    @cached_property
    def bounds(self) -> Floats:
        boxes = np.array([item.bounds for item in self._pieces() if len(item.simplices)])
        if not len(boxes):
            return frozen(np.zeros((2, self.dimensions)))
        return frozen(np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]))

    @property
    def size(self) -> float:
        """The longest side of the bounds."""
        return float(np.ptp(self.bounds, axis=0).max())

    @cached_property
    def openness(self) -> str | None:
        """Objects that are open alone may still close each other."""
        return self.whole.openness if any(item.openness for item in self._pieces()) else None

    def _pieces(self) -> Iterable[TreeObject]:
        # Objects are quicker taken together, but what each one has cached outlives the next edit.
        return self.objects.values() if self.edited else [self.whole]


def is_numeric(geometry: Any) -> bool:
    """Whether this is an array or nested lists of numbers, and so no scene."""
    while isinstance(geometry, list | tuple) and geometry:
        geometry = geometry[0]
    return isinstance(geometry, np.ndarray | np.number | int | float)


def as_segments(values: ArrayLike) -> Floats:
    segments = as_floats(values, "segments")
    if segments.shape[1:] != (2, 2):
        raise InputError(
            f"a tree is built from a scene or from segments of shape (n, 2, 2), not {segments.shape};"
            " polygons go in a planecut.Mesh"
        )
    limits.check_faces(len(segments), "segments")
    return as_points(segments.reshape(-1, 2), "segment ends", 2).reshape(-1, 2, 2)


def precision_of(simplices: Floats) -> Floats:
    """Of (n, 3, 3) triangles or (n, 2, 2) segments, as their coordinates show it."""
    dimensions = simplices.shape[2]
    return precision.of_points(np.ascontiguousarray(lifted(simplices.reshape(-1, dimensions))), dimensions)


def _set_as(model: Scene, objects: SceneLike) -> Scene:
    return Scene(
        objects, up=model.up, lights=model.lights, camera=model.camera, cameras=model.cameras, unit=model.unit
    )


def _openness_of_segments(segments: Floats, contacts: Floats) -> str | None:
    points, numbers = weld(lifted(segments.reshape(-1, 2)))
    surplus = np.bincount(numbers, np.tile([1, -1], len(segments)))
    odd = np.flatnonzero(surplus)
    if not len(odd):
        return None
    # Ends that miss each other by a rounding are one.
    radii = np.zeros(len(points))
    np.maximum.at(radii, numbers, contacts.repeat(2))
    surplus = np.bincount(leaders_among(points[odd], radii[odd]), surplus[odd])
    if loose := np.count_nonzero(surplus % 2):
        return f"{loose:,} loose ends"
    return f"inconsistent direction at {np.count_nonzero(surplus):,} points" if surplus.any() else None


def _as_motion(motion: ArrayLike, dimensions: int) -> Floats:
    given = as_floats(motion, "a motion")
    matrix = np.eye(4)
    used = [*range(dimensions), 3]
    if given.shape == (dimensions,):
        matrix[:dimensions, 3] = given
    elif given.shape == (len(used), len(used)):
        matrix[np.ix_(used, used)] = given
    else:
        raise InputError(
            f"a motion is an offset of {dimensions} numbers or a {len(used)} x {len(used)} matrix,"
            f" not an array of shape {given.shape}"
        )
    return as_matrix(matrix)
