"""Cutting planes, and what they leave of faces, lines and points."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import polygons
from planecut.base.arguments import as_list, check_type
from planecut.base.arrays import Bools, Floats, Indices, Ints, as_direction, as_vector, owners_of, take_runs
from planecut.errors import InputError
from planecut.geometry.clipping import clip_polygons, clip_polylines, clip_segments, points_along
from planecut.geometry.notches import around, inside_walls
from planecut.geometry.planar import Barycentric, Blend
from planecut.geometry.precision import CONTACT, of_points
from planecut.scene.attributes import through
from planecut.scene.group import Group
from planecut.scene.lines import Lines, Points

_MOST_PLANES = 16
_SAME = 1e-12  # Normals that differ by less are one but for rounding.


class Plane:
    """A cutting plane through `point`. A section takes away what lies on the side that `normal` points to.

    A section with several planes takes away only what lies on that side of them all.

    Args:
        uncut: the parts whose faces it leaves whole, by patterns such as "bolt*". Those that lie wholly on
            the side that goes still go.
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

    def __repr__(self) -> str:
        return f"Plane({self.point.tolist()}, {self.normal.tolist()})"


Planes = tuple[Plane, ...]
SectionLike = Plane | str | Sequence[Plane | str]


def members_of_section(section: SectionLike | None) -> tuple[Plane | str, ...]:
    """Each of its planes, checked."""
    if section is None:
        return ()
    members = tuple(section) if isinstance(section, list | tuple) else (section,)
    if len(members) > _MOST_PLANES:
        raise InputError(f"a section has at most {_MOST_PLANES} planes, not {len(members):,}")
    for member in members:
        check_type("section", member, Plane | str, "a planecut.Plane, an axis such as 'x', or a list of them")
        if isinstance(member, str):
            Plane.parse(member, Group())
    return cast(tuple[Plane | str, ...], members)


def parsed(
    section: SectionLike | None, scene: Group, toward: Floats | None = None, eye: Floats | None = None
) -> Planes:
    """Its distinct planes. See `Plane.parse`."""
    planes: list[Plane] = []
    for member in members_of_section(section):
        plane = Plane.parse(member, scene, toward, eye) if isinstance(member, str) else member
        for number, other in enumerate(planes):
            if np.allclose(plane.normal, other.normal, 0, _SAME) and not other.heights(
                plane.point, np.zeros(())
            ):
                planes[number] = Plane(other.point, other.normal, uncut=other.uncut + plane.uncut)
                break
        else:
            planes.append(plane)
    return tuple(planes)


def heights_above(planes: Planes, points: Floats, contacts: Floats) -> Floats:
    """(..., planes): see `Plane.heights`."""
    return np.stack([plane.heights(points, contacts) for plane in planes], axis=-1)


def uncut_parts(scene: Group, planes: Planes) -> tuple[str, ...]:
    """A part that one plane spares, all do."""
    patterns = [pattern for plane in planes for pattern in plane.uncut]
    return scene.select(*patterns).part_names if patterns else ()


def spared(scene: Group, planes: Planes) -> Bools:
    """For each face, whether its part is never cut."""
    names = uncut_parts(scene, planes)
    return np.array([name in names for name in scene.part_names], bool)[scene.face_parts]


def vertex_heights(scene: Group, planes: Planes) -> Floats:
    """(v, planes). The vertices of an uncut part count as below a plane, unless all of the part is above."""
    heights = heights_above(planes, scene.vertices, scene.vertex_contacts)
    if any(plane.uncut for plane in planes):
        faces = owners_of(scene.offsets)
        parts, is_spared = scene.face_parts[faces], spared(scene, planes)[faces]
        for column in heights.T:
            reach_below = np.bincount(parts, column[scene.corners] < 0) > 0
            column[scene.corners[is_spared & reach_below[parts]]] = -1
    return heights


def check_reach(scene: Group, planes: Planes) -> None:
    """Refuse a plane that would take away all of the scene, or that does not touch it."""
    if not planes:
        return
    of_faces = heights_above(planes, scene.vertices, scene.vertex_contacts)[scene.corners]
    reach = np.concatenate([of_faces, *(_heights_of(item, planes) for item in scene.lines + scene.points)])
    if len(reach) and not ((reach.min(axis=0) < 0) & (reach.max(axis=0) >= 0)).all():
        raise InputError(
            f"{'a' if planes[1:] else 'the'} section plane misses the model, which lies from"
            f" {scene.bounds[0].tolist()} to {scene.bounds[1].tolist()}"
        )
    for first, second in combinations(planes, 2):
        if (
            np.allclose(first.normal, -second.normal, 0, _SAME)
            and (second.point - first.point) @ first.normal <= 0
        ):
            raise InputError(f"nothing lies beyond both {first} and {second}: swap the sides that go")


def remains_of(scene: Group, planes: Planes) -> Group:
    """The corners of what a section leaves, as points: enough to frame it, and far quicker."""
    points = [clipped_faces(scene, vertex_heights(scene, planes))[2].of(scene.vertices[scene.corners])]
    points += [clipped(item, planes).vertices for item in scene.lines + scene.points]
    return Group(Points(np.concatenate(points)))


def clipped(item: Lines | Points, planes: Planes) -> Lines | Points:
    heights = _heights_of(item, planes)
    if isinstance(item, Points):
        return item.take(heights.min(axis=1) <= 0)
    # Each segment gets a point where it enters what goes, one within that, and one where it leaves.
    owners = owners_of(item.offsets)
    following = np.arange(len(owners)) + (np.diff(owners, append=-1) == 0)
    ends = np.stack([heights, heights[following]], axis=1)
    low, high = clip_segments(ends).T
    weights = np.column_stack([0 * low, low, (low + high) / 2, high])
    goes = (low < high) & (points_along(ends, weights[:, 2:3]) > 0).all(axis=(1, 2))
    starts, slots = np.nonzero(
        np.column_stack([np.ones(len(low), bool), goes & (low > 0), goes, goes & (high < 1)])
    )
    signs = np.where(slots == 0, -heights.min(axis=1)[starts], -1.0 * (slots == 2))
    kept, offsets, sources = clip_polylines(np.searchsorted(starts, item.offsets), signs)
    points = Blend(starts, np.where(slots, following[starts], starts), weights[starts, slots])
    return item.pieces(points.take(kept.firsts.astype(np.int64)), offsets, sources)


def _heights_of(item: Lines | Points, planes: Planes) -> Floats:
    return heights_above(planes, item.vertices, of_points(item.vertices)[:, CONTACT])


def clipped_faces(scene: Group, heights: Floats) -> tuple[Indices, Ints, Blend | Barycentric]:
    """The faces that are left, in order: their original numbers, their offsets, and their corners.

    Args:
        heights: the `vertex_heights`.
    """
    if heights.shape[1] > 1:
        return _notched_faces(scene, heights)
    heights = heights[scene.corners, 0]
    owners = owners_of(scene.offsets)
    below, above = (np.bincount(owners, side, scene.face_count) > 0 for side in (heights < 0, heights > 0))
    # A face may be concave or warped, so the plane cuts its triangles.
    split = np.flatnonzero(
        (below & above)[scene.triangle_faces] & (heights[scene.triangle_corners] < 0).any(axis=1)
    )
    faces, offsets, corners, _ = _in_order(scene, np.flatnonzero(below & ~above), split)
    blend, offsets, sources = clip_polygons(offsets, -heights[corners])
    return faces[sources], offsets, through(corners, blend)


def _notched_faces(scene: Group, heights: Floats) -> tuple[Indices, Ints, Barycentric]:
    """Only the faces that lose something are split."""
    near = np.flatnonzero((heights[scene.triangle_vertices].max(axis=1) >= 0).all(axis=1))
    vertices = scene.triangle_vertices[near]
    notches = inside_walls(heights[vertices], scene.vertex_contacts[vertices])
    weights, sources = around(notches, heights[vertices])
    is_split = np.bincount(scene.triangle_faces[near[notches.triangles]], minlength=scene.face_count) > 0
    is_intact = is_split[scene.triangle_faces]
    is_intact[near[notches.triangles]] = False
    split = np.append(near[sources], np.flatnonzero(is_intact))
    faces, offsets, corners, rows = _in_order(scene, np.flatnonzero(~is_split), split)

    points = Barycentric(corners[:, None].repeat(3, axis=1), np.tile([1.0, 0, 0], (len(corners), 1)))
    moved = np.flatnonzero((rows >= 0) & (rows < 3 * len(sources)))
    points.corners[moved] = scene.triangle_corners[split[rows[moved] // 3]]
    points.weights[moved] = weights.reshape(-1, 3)[rows[moved]]
    return faces, offsets, points


def _in_order(scene: Group, whole: Ints, triangles: Ints) -> tuple[Indices, Ints, Ints, Ints]:
    """Sorted by face: numbers, offsets, corners, and each corner's place among those of the triangles."""
    corners, offsets = take_runs(scene.offsets, whole)
    first_row = len(corners)
    corners = np.concatenate([corners, scene.triangle_corners[triangles].ravel()])
    offsets = np.append(offsets, offsets[-1] + 3 * np.arange(1, len(triangles) + 1))
    faces = np.concatenate([whole, scene.triangle_faces[triangles]]).astype(np.int32)
    order = np.argsort(faces, kind="stable")
    indices, offsets = take_runs(offsets, order)
    return faces[order], offsets, corners[indices], indices - first_row
