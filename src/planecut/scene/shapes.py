"""Mesh builders. Solids are closed and wound outward, and round ones have z as their axis.

Each takes `colors` and `name` as `Mesh` does. Place the result with `translated`, `rotated` and `scaled`.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_flag
from planecut.base.arrays import (
    Floats,
    Ints,
    as_floats,
    as_points,
    as_positive,
    as_vector,
    as_whole,
    frozen,
    normalized,
    offsets_of,
    successors_of,
)
from planecut.base.colors import Colors
from planecut.errors import InputError
from planecut.geometry.outlines import fill, oriented_rings
from planecut.geometry.topology import quads_of, weld
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.transforms import as_sides

# Corner i of a box is high in x, y and z where bits 2, 1 and 0 of i are set.
_BOX_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
_BOX_FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])

# A profile point this near the axis, as a part of the profile's size, is on it: sin(pi) is not quite 0.
_ON_AXIS = 1e-12


def box(size: ArrayLike = 1.0, *, colors: Colors | None = None, name: str | None = None) -> Mesh:
    """A box centred on the origin, with one edge length or three. Its faces are -x, +x, -y, +y, -z, +z.

    Args:
        size: the length of every edge, or those along x, y and z.
        colors, name: as for a `Mesh`.
    """
    half = as_sides(size, 3) / 2
    return box_between(-half, half, colors=colors, name=name)


def box_between(
    corner: ArrayLike, opposite: ArrayLike, *, colors: Colors | None = None, name: str | None = None
) -> Mesh:
    """The axis-aligned box with these two corners.

    Args:
        corner, opposite: the ends of a diagonal.
        colors, name: as for a `Mesh`.
    """
    low, high = np.sort([as_vector(corner, "corner"), as_vector(opposite, "opposite")], axis=0)
    return Mesh(np.where(_BOX_CORNERS, high, low), _BOX_FACES, colors, name)


def sphere(
    radius: float = 1.0, *, segments: int = 48, colors: Colors | None = None, name: str | None = None
) -> Mesh:
    """A sphere centred on the origin, with `segments` faces round its equator.

    Args:
        radius: from its centre to its vertices.
        colors, name: as for a `Mesh`.
    """
    rows = (_as_segments(segments) + 1) // 2
    limits.check_faces(rows * _as_segments(segments))
    angles = np.linspace(0, np.pi, rows + 1)
    profile = as_positive(radius, "radius") * np.column_stack([np.sin(angles), -np.cos(angles)])
    return revolve(profile, segments=segments, colors=colors, name=name)


def cylinder(
    radius: float = 1.0,
    height: float = 2.0,
    *,
    segments: int = 48,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """A cylinder centred on the origin. Its faces are the sides, the bottom and the top.

    Args:
        radius, height: its size, with z as the axis.
        segments: the number of faces round the axis.
        colors, name: as for a `Mesh`.
    """
    limits.check_faces(_as_segments(segments) + 2)
    ring, half = circle(radius, segments=segments), as_positive(height, "height") / 2
    return loft([_at_height(ring, -half), _at_height(ring, half)], colors=colors, name=name)


def cone(
    radius: float = 1.0,
    height: float = 2.0,
    *,
    segments: int = 48,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """A cone with its base at z = -height / 2. Its faces are the sides, then the base.

    Args:
        radius, height: its size, with z as the axis.
        segments: the number of faces round the axis.
        colors, name: as for a `Mesh`.
    """
    limits.check_faces(_as_segments(segments) + 1)
    ring, half = circle(radius, segments=segments), as_positive(height, "height") / 2
    around = np.arange(len(ring))
    sides = np.column_stack([around, np.roll(around, -1), np.full(len(ring), len(ring))])
    return Mesh(np.vstack([_at_height(ring, -half), (0, 0, half)]), [*sides, around[::-1]], colors, name)


def torus(
    radius: float = 1.0,
    tube_radius: float = 0.35,
    *,
    segments: int = 64,
    tube_segments: int = 24,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """A ring whose tube runs at `radius` from the z axis.

    Args:
        tube_radius: that of the tube itself.
        segments, tube_segments: the numbers of faces round the axis and round the tube.
        colors, name: as for a `Mesh`.
    """
    if as_positive(tube_radius, "tube_radius") >= as_positive(radius, "radius"):
        raise InputError(f"tube_radius must be less than radius, not {tube_radius} and {radius}")
    limits.check_faces(_as_segments(segments) * _as_segments(tube_segments))
    profile = circle(tube_radius, center=(radius, 0), segments=tube_segments)
    return revolve(profile, segments=segments, colors=colors, name=name)


def circle(radius: float = 1.0, *, center: ArrayLike = (0, 0), segments: int = 48) -> Floats:
    """A (segments, 2) counter-clockwise outline, for `extrude`, `polygon` and `revolve`.

    Args:
        radius, center: its size and place.
    """
    angles = np.linspace(0, 2 * np.pi, _as_segments(segments), endpoint=False)
    unit = np.column_stack([np.cos(angles), np.sin(angles)])
    unit[np.abs(unit) < _ON_AXIS] = 0
    outline: Floats = as_positive(radius, "radius") * unit + as_vector(center, "center", 2)
    return outline


def height_field(
    x: ArrayLike, y: ArrayLike, z: ArrayLike, *, colors: Colors | None = None, name: str | None = None
) -> Mesh:
    """The surface through heights `z[row, column]`, as quadrilaterals, row by row.

    `x` and `y` have the shape of `z`, or give one value for each column and each row. A masked value or
    a NaN leaves a hole, as in `grid`.

    Args:
        colors, name: as for a `Mesh`.
    """
    xs, ys, zs = as_floats(x, "x"), as_floats(y, "y"), as_floats(z, "z")
    try:
        points = np.stack(np.broadcast_arrays(xs, ys[:, None] if ys.ndim == 1 else ys, zs), axis=-1)
    except ValueError:
        raise InputError(
            f"x, y and z do not form a grid: shapes {xs.shape}, {ys.shape}, {zs.shape}"
        ) from None
    return grid(points, colors=colors, name=name)


def grid(points: ArrayLike, *, colors: Colors | None = None, name: str | None = None) -> Mesh:
    """The open surface through (rows, columns, 3) points, as quadrilaterals, row by row.

    Those at a point that is masked or NaN are left out. `colors` are given as for the whole grid.

    Args:
        colors, name: as for a `Mesh`.
    """
    lattice = _as_lattice(points, "points", columns=2)
    return _mesh_with_holes(lattice, quads_of(_numbers(lattice)), colors, name)


def loft(
    rings: ArrayLike, *, caps: bool = True, colors: Colors | None = None, name: str | None = None
) -> Mesh:
    """A skin over (n, k, 3) rings, and with `caps` a face on the first and the last.

    It faces outward if each ring runs counter-clockwise as seen from the next.

    Args:
        colors, name: as for a `Mesh`.
    """
    lattice, caps = _as_lattice(rings, "rings", columns=3), as_flag(caps, "caps")
    numbers = _numbers(lattice)
    sides = quads_of(_wrapped(numbers, axis=1))
    return _mesh_with_holes(lattice, [*sides, numbers[0, ::-1], numbers[-1]] if caps else sides, colors, name)


def polygon(
    outline: ArrayLike,
    holes: Iterable[ArrayLike] = (),
    *,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """A (k, 2) outline, less its holes, filled at z = 0 and facing up. Rings may run either way round.

    Rings must not cross, and holes must lie inside the outline and apart. A face with holes is made of
    triangles, with no edges between them.

    Args:
        colors, name: as for a `Mesh`.
    """
    points, offsets = oriented_rings(outline, holes)
    cap = fill(points, offsets)
    return _with_whole_faces(Mesh(_at_height(points, 0), cap, colors, name), np.zeros(len(cap), np.int64))


def extrude(
    outline: ArrayLike,
    height: float = 1.0,
    holes: Iterable[ArrayLike] = (),
    *,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """The solid over a (k, 2) outline, less its holes, from z = 0 to `height`.

    Rings must not cross, and holes must lie inside the outline and apart. A face with holes is made of
    triangles, with no edges between them.

    Args:
        colors, name: as for a `Mesh`.
    """
    points, offsets = oriented_rings(outline, holes)
    count = len(points)
    here, following = np.arange(count), successors_of(offsets)
    sides = np.column_stack([here, following, following + count, here + count])
    cap = fill(points, offsets)
    vertices = np.vstack([_at_height(points, 0), _at_height(points, as_positive(height, "height"))])
    solid = Mesh(vertices, [*sides, *cap[:, ::-1], *(cap + count)], colors, name)
    return _with_whole_faces(solid, np.append(here, np.repeat([count, count + 1], len(cap))))


def revolve(
    profile: ArrayLike, *, segments: int = 48, colors: Colors | None = None, name: str | None = None
) -> Mesh:
    """The solid that an outline of (radius, z) points sweeps round the z axis.

    The last point is joined to the first, so a profile from the axis back to the axis gives a filled solid.

    Args:
        segments: the number of faces round the axis.
        colors, name: as for a `Mesh`.
    """
    radii, heights = oriented_rings(profile, (), "profile")[0].T
    on_axis = np.abs(radii) <= _ON_AXIS * radii.max()
    if (radii[~on_axis] < 0).any():
        raise InputError(f"a profile's radii must not be negative, not {radii.min()}")
    limits.check_faces(int((~on_axis | ~np.roll(on_axis, 1)).sum()) * _as_segments(segments))
    unit = circle(segments=segments)
    lattice = np.empty((len(radii), len(unit), 3))
    lattice[..., :2], lattice[..., 2] = np.where(on_axis, 0, radii)[:, None, None] * unit, heights[:, None]
    numbers = _numbers(lattice)
    numbers[on_axis] = numbers[on_axis, :1]

    quads = quads_of(_wrapped(_wrapped(numbers, axis=0), axis=1))
    distinct = quads != np.roll(quads, 1, axis=1)
    distinct &= distinct.sum(axis=1, keepdims=True) >= 3
    used, corners = np.unique(quads[distinct], return_inverse=True)
    sizes = distinct.sum(axis=1)
    return Mesh(lattice.reshape(-1, 3)[used], corners, colors, name, offsets=offsets_of(sizes[sizes > 0]))


def tube(
    path: ArrayLike,
    radius: float = 0.1,
    *,
    closed: bool = False,
    segments: int = 24,
    colors: Colors | None = None,
    name: str | None = None,
) -> Mesh:
    """A round tube along a smooth (n, 3) path: a loop if `closed`, else capped. Faces go ring by ring.

    Args:
        radius: it passes through itself where the path bends more tightly than this.
        segments: the number of faces round it.
        colors, name: as for a `Mesh`.
    """
    centres, closed = as_points(path, "path"), as_flag(closed, "closed")
    centres = centres[np.diff(centres, axis=0, prepend=np.inf).any(axis=1)]
    if closed and len(centres) and (centres[0] == centres[-1]).all():
        centres = centres[:-1]
    if len(centres) < 2 + closed:
        raise InputError(f"path has {len(centres)} distinct points, but needs {2 + closed} or more")
    limits.check_faces(len(centres) * _as_segments(segments))
    section = circle(radius, segments=segments)
    rings = centres[:, None] + section @ _path_frames(centres, closed)
    if not closed:
        return loft(rings, colors=colors, name=name)
    numbers = _wrapped(_wrapped(_numbers(rings), axis=0), axis=1)
    return Mesh(rings.reshape(-1, 3), quads_of(numbers), colors, name)


def merge(meshes: Iterable[Mesh], *, name: str | None = None) -> Mesh:
    """One mesh with all the faces and their colours, in which equal positions are one vertex.

    Args:
        meshes: any that touch or overlap keep their inner faces: this is no union of solids.
        name: the part that the result belongs to.
    """
    scene = Scene(meshes)
    if scene.objects and not scene.meshes:
        raise InputError("merge joins meshes, not lines or points")
    vertices, numbers = weld(scene.vertices)
    merged = Mesh(vertices, numbers[scene.corners], scene.face_colors, name, offsets=scene.offsets)
    merged.sources = scene.sources
    merged = merged.with_precision(scene.face_precision)
    return _with_whole_faces(merged, scene.whole_faces) if scene.has_pieces else merged


def _with_whole_faces(mesh: Mesh, numbers: Ints) -> Mesh:
    """A new mesh, in which faces of one number are pieces of one face, with no edges between them."""
    distinct, wholes = np.unique(numbers, return_inverse=True)
    if len(distinct) < len(numbers):
        mesh.uncut_faces = frozen(wholes.astype(np.int32))
    return mesh


def _path_frames(centres: Floats, closed: bool) -> Floats:
    """(n, 2, 3): two axes across the path at each point, which twist as little as they can."""
    steps = normalized(np.diff(centres, axis=0, append=centres[:1]))
    if not closed:
        steps[-1] = 0
    tangents = normalized(steps + np.roll(steps, 1, axis=0))
    if not tangents.any(axis=1).all():
        raise InputError("path turns straight back on itself")

    # Two reflections turn one tangent into the next, by way of the step between them.
    carried = [normalized(np.cross(tangents[0], np.eye(3)[np.abs(tangents[0]).argmin()]))]
    for before, step, after in zip(tangents, steps, np.roll(tangents, -1, axis=0), strict=True):
        across = carried[-1]
        for mirror in normalized(np.array([before + step, step + after])):
            across = across - 2 * (across @ mirror) * mirror
        carried.append(across)
    first = np.array(carried[:-1])
    second = np.cross(tangents, first)

    # A loop brings the frame back turned; spread the turn that undoes this along it.
    twist = np.arctan2(carried[-1] @ second[0], carried[-1] @ first[0]) if closed else 0.0
    angles = np.linspace(0, -twist, len(centres), endpoint=False)[:, None]
    first = np.cos(angles) * first + np.sin(angles) * second
    return np.stack([first, np.cross(tangents, first)], axis=1)


def _as_segments(segments: int) -> int:
    count = as_whole(segments, "segments", 3)
    limits.check_faces(count, "segments")
    return count


def _as_lattice(points: ArrayLike, what: str, columns: int) -> Floats:
    if isinstance(points, np.ndarray):  # Before it is copied.
        limits.check_faces(points.size // 3, "points")
    lattice = as_floats(points, what)
    if lattice.ndim != 3 or lattice.shape[0] < 2 or lattice.shape[1] < columns or lattice.shape[2] != 3:
        raise InputError(f"{what} must have shape (2 or more, {columns} or more, 3), not {lattice.shape}")
    return lattice


def _mesh_with_holes(
    lattice: Floats, faces: Ints | list[Ints], colors: Colors | None, name: str | None
) -> Mesh:
    points = lattice.reshape(-1, 3)
    if not (missing := np.isnan(points)).any():
        return Mesh(points, faces, colors, name)
    if isinstance(colors, np.ndarray) and colors.dtype.kind == "f":
        colors = np.ma.masked_invalid(colors)  # Made from the heights, they lack the same.
    return Mesh(np.ma.array(points, mask=missing), faces, colors, name)


def _at_height(points: Floats, z: float) -> Floats:
    return np.column_stack([points, np.full(len(points), z)])


def _numbers(lattice: Floats) -> Ints:
    return np.arange(lattice.size // 3).reshape(lattice.shape[:2])


def _wrapped(numbers: Ints, axis: int) -> Ints:
    return np.concatenate([numbers, numbers.take([0], axis)], axis)
