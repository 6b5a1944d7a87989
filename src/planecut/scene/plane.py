"""A cutting plane, and what it leaves of faces, lines and points."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arguments import as_list, check_type
from planecut.base.arrays import Bools, Floats, Indices, Ints, as_direction, as_vector, owners_of, take_runs
from planecut.errors import InputError
from planecut.geometry.clipping import clip_polygons, clip_polylines
from planecut.geometry.planar import Blend
from planecut.geometry.precision import CONTACT, of_points
from planecut.scene.attributes import through
from planecut.scene.group import Group
from planecut.scene.lines import Lines, Points


class Plane:
    """A cutting plane through `point`. A section takes away what lies on the side that `normal` points to.

    Args:
        uncut: the parts whose faces it leaves whole, by patterns such as "bolt*".
    """

    def __init__(self, point: ArrayLike, normal: ArrayLike, *, uncut: str | Iterable[str] = ()) -> None:
        self.uncut = (uncut,) if isinstance(uncut, str) else tuple(as_list(uncut, "uncut", "patterns"))
        self.point = as_vector(point, "a plane's point")
        self.normal = as_direction(normal, "a plane's normal")

    @classmethod
    def parse(
        cls, text: str, scene: Group, toward: Floats | None = None, eye: Floats | None = None
    ) -> "Plane":
        """From "x" (through the scene's centre), "x=12.5", or "X Y Z NX NY NZ".

        An axis plane takes away the side that holds `eye`, or else the one that `toward` points to. A sign,
        as in "-x", names that side instead. "x except bolt*, nut*" leaves those parts uncut.
        """
        text, _, patterns = text.partition(" except ")
        uncut = [pattern.strip() for pattern in patterns.split(",") if pattern.strip()]
        words = text.lower().replace(",", " ").split()
        name, equals, value = "".join(words).partition("=")
        axis = name[1:] if name.startswith(("+", "-")) else name
        try:
            numbers = [float(word) for word in ([value] * bool(equals) if axis in tuple("xyz") else words)]
        except ValueError:
            axis, numbers = "", []
        if len(numbers) == 6:
            return cls(numbers[:3], numbers[3:], uncut=uncut)
        if axis not in tuple("xyz") or (equals and "," in text):
            raise InputError(
                f"a section is an axis such as 'x' or 'x=12.5', or 'X Y Z NX NY NZ', not {text!r}"
            )
        normal, point = np.eye(3)["xyz".index(axis)], scene.bounds.mean(axis=0)
        point[normal > 0] = numbers or point[normal > 0]
        facing = normal if toward is None else toward
        lean = (facing if eye is None else eye - point) @ normal
        return cls(point, -normal if name[0] == "-" or (name[0] != "+" and lean < 0) else normal, uncut=uncut)

    def heights(self, points: Floats, contacts: Floats) -> Floats:
        """Distances along the normal; 0 for a point that is within its own contact distance."""
        heights = (points - self.point) @ self.normal
        rounding = polygons.DOUBLE_ERROR * np.abs(self.point * self.normal).sum()
        return np.where(np.abs(heights) > contacts + rounding, heights, 0)

    def spares(self, scene: Group) -> Bools:
        """For each face, whether its part is never cut."""
        names = scene.select(*self.uncut).part_names if self.uncut else ()
        return np.array([name in names for name in scene.part_names], bool)[scene.face_parts]

    def vertex_heights(self, scene: Group) -> Floats:
        """As `heights`, but the vertices of uncut parts count as below, unless all of a part is above."""
        heights = self.heights(scene.vertices, scene.vertex_contacts)
        if self.uncut:
            faces = owners_of(scene.offsets)
            parts = scene.face_parts[faces]
            reach_below = np.bincount(parts, heights[scene.corners] < 0) > 0
            heights[scene.corners[self.spares(scene)[faces] & reach_below[parts]]] = -1
        return heights

    def __repr__(self) -> str:
        return f"Plane({self.point.tolist()}, {self.normal.tolist()})"


def check_section(section: object) -> None:
    check_type("section", section, Plane | str, "a planecut.Plane or an axis such as 'x'")
    if isinstance(section, str):
        Plane.parse(section, Group())


def check_reach(scene: Group, plane: Plane) -> None:
    """Refuse a plane that would take away all of the scene, or that does not touch it."""
    of_faces = plane.heights(scene.vertices, scene.vertex_contacts)[scene.corners]
    reach = np.concatenate([of_faces, *(_heights_of(item, plane) for item in scene.lines + scene.points)])
    if len(reach) and not reach.min() < 0 <= reach.max():
        raise InputError(
            f"the section plane misses the model, which lies from {scene.bounds[0].tolist()}"
            f" to {scene.bounds[1].tolist()}"
        )


def remains_of(scene: Group, plane: Plane) -> Group:
    """The corners of what a section leaves, as points: enough to frame it, and far quicker."""
    heights = plane.vertex_heights(scene)[scene.corners]
    points = [clipped_faces(scene, heights)[2].of(scene.vertices[scene.corners])]
    points += [clipped(item, plane).vertices for item in scene.lines + scene.points]
    return Group(Points(np.concatenate(points)))


def clipped(item: Lines | Points, plane: Plane) -> Lines | Points:
    heights = _heights_of(item, plane)
    if isinstance(item, Points):
        return item.take(heights <= 0)
    return item.pieces(*clip_polylines(item.offsets, -heights))


def _heights_of(item: Lines | Points, plane: Plane) -> Floats:
    return plane.heights(item.vertices, of_points(item.vertices)[:, CONTACT])


def clipped_faces(scene: Group, heights: Floats) -> tuple[Indices, Ints, Blend]:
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
    indices, offsets = take_runs(offsets, order)
    corners = corners[indices]

    blend, offsets, sources = clip_polygons(offsets, -heights[corners])
    return faces[order[sources]], offsets, through(corners, blend)
