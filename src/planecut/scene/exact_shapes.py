"""Shapes that are round in a picture of any size. Each is also a mesh, its tessellation, for everything else.

A shape is defined once in a space of its own, where it spans -1 to 1, and `frame` takes that space to the
world. Transforms change only the frame, so a sphere that is stretched is an exact ellipsoid.
"""

from typing import ClassVar, Self, TypedDict, Unpack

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
    as_whole,
    frozen,
    normalized,
    offsets_of,
    owners_of,
)
from planecut.base.colors import Colors, as_colors, colors_for
from planecut.errors import InputError, check_choice
from planecut.scene import exact_shapes_surfaces as surfaces
from planecut.scene import shapes
from planecut.scene.exact_shapes_surfaces import SurfacePoints
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.transforms import as_matrix, as_sides, axes_about, for_each_axis, scaling

_FLATTEST = 1e12  # Past this ratio of its longest axis to its shortest, a frame's inverse is mostly rounding.
_INSET = 1e-9  # A corner moved this far into its face is off the seam and the pole, and so has the face's uv.
_SET_FACES = 200_000  # A set's tessellation gets fewer segments, down to 8, to stay within this many faces.


class ShapeOptions(TypedDict, total=False):
    """What every shape takes. `colors`, `name` and `material` are those of `Mesh`."""

    colors: Colors | None
    name: str | None
    material: Material | None
    tiles: ArrayLike
    """How often a texture repeats: one number, or one for u and one for v."""


class ExactShape(Mesh):
    """A mesh that knows the surface that it stands for.

    Attributes:
        frame: the 4 x 4 matrix from the shape's own space to the world.
    """

    def _tessellate(
        self, own: Mesh, size: ArrayLike, uv: Floats, normals: Floats | None, options: ShapeOptions
    ) -> None:
        for option in options:
            check_choice("option", option, tuple(ShapeOptions.__annotations__))
        self.tiles = for_each_axis(options.get("tiles", 1), "tiles", 2)
        self.frame = frozen(scaling(size))
        factors = self.frame.diagonal()[:3]
        super().__init__(
            own.vertices * factors,
            own.corners,
            options.get("colors"),
            options.get("name"),
            offsets=own.offsets,
            uv=uv * self.tiles,
            normals=None if normals is None else normals * (factors.min() / factors),
            material=options.get("material"),
        )

    @property
    def needs_solving(self) -> bool:
        """Whether rays must be solved against the surface. If not, the mesh is the surface."""
        stretches = np.linalg.svd(self.frame[:3, :3], compute_uv=False)
        return bool(stretches[0] < _FLATTEST * stretches[-1])

    @property
    def frames(self) -> Floats:
        """(k, 4, 4): the frame of each solid or surface that it holds."""
        return self.frame[None]

    @property
    def faces_each(self) -> int:
        """How many faces each of those has. Face f belongs to number `f // faces_each`."""
        return self.face_count

    def tessellation(self) -> Mesh:
        """A plain mesh of the same faces and look, which pictures show as it is."""
        return self.as_a(Mesh)

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        moved.frame = frozen(as_matrix(matrix) @ self.frame)
        return moved


class Quadric(ExactShape):
    """A solid round the z axis. Its curved side is part 0, and its flat caps are the further parts."""

    PARTS: ClassVar[tuple[int, ...]]
    """The part that each row of `crossings` is on."""

    def _revolve(self, own: Mesh, size: ArrayLike, segments: int, options: ShapeOptions) -> None:
        self.segments = segments
        points = self.corner_points(own.vertices[own.corners], own.offsets, segments)
        self._tessellate(own, size, points.uv, points.normals, options)

    @property
    def kind(self) -> type["Quadric"]:
        return type(self)

    @classmethod
    def corner_points(cls, corners: Floats, offsets: Ints, segments: int) -> SurfacePoints:
        """What is at the corners of polygons on the surface, of which the last are the caps."""
        faces = owners_of(offsets)
        centres = np.add.reduceat(corners, offsets[:-1]) / np.diff(offsets)[:, None]
        parts = np.maximum(faces + max(cls.PARTS) + 1 - len(centres), 0)
        points = cls.surface_points(corners + _INSET * (centres[faces] - corners), parts, np.array(segments))
        return points._replace(faces=cls.surface_points(centres[faces], parts, np.array(segments)).faces)

    @staticmethod
    def crossings(origins: Floats, directions: Floats) -> Floats:
        """(parts, n): where (3, n) lines cross the surface, or NaN."""
        raise NotImplementedError

    @staticmethod
    def surface_points(points: Floats, parts: Ints, segments: Ints) -> SurfacePoints:
        """What is at (n, 3) points of the surface."""
        raise NotImplementedError


class Sphere(Quadric):
    """A sphere centred on the origin. A texture wraps it as a map of the world does a globe.

    Args:
        radius: in the model's units.
        segments: round the axis of its tessellation.
        options: `colors`, `name` and `material` as for `Mesh`, and `tiles`: how often a texture repeats, as
            one number or one each for u and v.
    """

    PARTS = (0, 0)
    crossings = staticmethod(surfaces.sphere_crossings)
    surface_points = staticmethod(surfaces.sphere_points)

    def __init__(self, radius: float = 1.0, *, segments: int = 48, **options: Unpack[ShapeOptions]) -> None:
        self._revolve(shapes.sphere(segments=segments), as_positive(radius, "radius"), segments, options)


class Cylinder(Quadric):
    """A closed cylinder centred on the origin, with z as its axis.

    A texture goes once round the side, and covers each cap.

    Args:
        radius, height: in the model's units.
        segments, options: as for `Sphere`.
    """

    PARTS = (0, 0, 1, 2)
    crossings = staticmethod(surfaces.cylinder_crossings)
    surface_points = staticmethod(surfaces.cylinder_points)

    def __init__(
        self, radius: float = 1.0, height: float = 2.0, *, segments: int = 48, **options: Unpack[ShapeOptions]
    ) -> None:
        self._revolve(shapes.cylinder(segments=segments), _round_size(radius, height), segments, options)


class Cone(Quadric):
    """A closed cone with its base at z = -height / 2 and its tip at z = height / 2.

    A texture goes once round the side, and covers the base.

    Args:
        radius, height: in the model's units.
        segments, options: as for `Sphere`.
    """

    PARTS = (0, 0, 1)
    crossings = staticmethod(surfaces.cone_crossings)
    surface_points = staticmethod(surfaces.cone_points)

    def __init__(
        self, radius: float = 1.0, height: float = 2.0, *, segments: int = 48, **options: Unpack[ShapeOptions]
    ) -> None:
        self._revolve(shapes.cone(segments=segments), _round_size(radius, height), segments, options)


class Box(ExactShape):
    """A box centred on the origin. A texture covers each face, upright.

    Args:
        size: one edge length, or three.
        options: as for `Sphere`.
    """

    def __init__(self, size: ArrayLike = 1.0, **options: Unpack[ShapeOptions]) -> None:
        half, own = as_sides(size, 3) / 2, shapes.box(2)
        corners = own.vertices[own.faces]
        outward = corners.mean(axis=1)
        up = np.where(outward[:, 2:] == 0, (0, 0, 1), (0, 1, 0))
        uv = corners @ np.stack([np.cross(up, outward), up], axis=-1)
        self._tessellate(own, half, (uv.reshape(-1, 2) + 1) / 2, None, options)

    @property
    def needs_solving(self) -> bool:
        return False


class Plane(ExactShape):
    """A rectangle at z = 0, centred on the origin and facing up. A texture covers it once.

    Args:
        size: one side length, or two.
        infinite: whether the ray method carries it and its texture on to the horizon.
        options: as for `Sphere`.
    """

    def __init__(
        self, size: ArrayLike = 10.0, *, infinite: bool = False, **options: Unpack[ShapeOptions]
    ) -> None:
        sides = as_sides(size, 2)
        self.infinite = as_flag(infinite, "infinite")
        own = Mesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2, 3)])
        self._tessellate(own, np.append(sides, sides.max()) / 2, (own.vertices[:, :2] + 1) / 2, None, options)

    @property
    def needs_solving(self) -> bool:
        return self.infinite and super().needs_solving


class QuadricSet(ExactShape):
    """Many solids of one kind as one object. `spheres` and `cylinders` make them."""

    def __init__(
        self,
        unit: Quadric,
        frames: Floats,
        colors: Colors | None,
        name: str | None,
        material: Material | None,
    ) -> None:
        count = len(frames)
        limits.check_faces(count * unit.face_count)
        self.kind, self.segments, self._faces_each = unit.kind, unit.segments, unit.face_count
        self.frame, self._frames = frozen(np.eye(4)), frozen(frames)
        self.tiles = unit.tiles
        linear, is_textured = frames[:, :3, :3], getattr(material, "texture", None) is not None
        axes = linear.swapaxes(1, 2) / np.abs(linear).max(axis=(1, 2), keepdims=True)
        adjugates = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])  # The inverse overflows for a needle.
        uv, normals = unit.at_corners("uv", np.zeros(2)), unit.at_corners("normals", np.zeros(3))
        super().__init__(
            (unit.vertices @ linear.swapaxes(1, 2) + frames[:, None, :3, 3]).reshape(-1, 3),
            (unit.corners + len(unit.vertices) * np.arange(count)[:, None]).ravel(),
            colors,
            name,
            offsets=offsets_of(np.tile(np.diff(unit.offsets), count)),
            uv=np.tile(uv, (count, 1)) if is_textured else None,
            normals=(normals @ adjugates).reshape(-1, 3),
            material=material,
        )

    def _paint(self, colors: Colors | None, vertex_colors: Colors | None) -> None:
        if colors is not None and len(given := as_colors(colors)) not in (1, self.face_count):
            each = colors_for(given, len(self._frames), f"{self.kind.__name__.lower()}s")
            colors = each.repeat(self._faces_each, axis=0)
        super()._paint(colors, vertex_colors)

    def _as_given(self, values: Floats) -> Floats:
        is_for_solids = values.shape[:1] == (len(self._frames),)
        return values.repeat(self._faces_each, axis=0) if is_for_solids else values

    @property
    def frames(self) -> Floats:
        return self.frame @ self._frames

    @property
    def faces_each(self) -> int:
        return self._faces_each

    @property
    def needs_solving(self) -> bool:
        return self.face_count > 0 and super().needs_solving


def spheres(
    centres: ArrayLike,
    radii: ArrayLike = 1.0,
    colors: Colors | None = None,
    *,
    segments: int | None = None,
    name: str | None = None,
    material: Material | None = None,
) -> QuadricSet:
    """Many spheres as one object. Face f belongs to sphere `f // faces_each`.

    Face numbers, as in `picture.faces`, are those of the tessellation. The sphere is right, but the face
    within it may be a neighbour of the true one.

    Args:
        centres: (n, 3).
        radii, colors: one for all, or one for each.
        segments: of the tessellation, which pictures do not use. By default 48, and down to 8 for very many.
        name, material: as for `Mesh`.
    """
    middles = as_points(centres, "centres")
    frames = np.eye(4) * np.ones((len(middles), 1, 1))
    frames[:, :3, :3] *= _for_each(radii, "radii", len(middles))[:, None, None]
    frames[:, :3, 3] = middles
    unit = Sphere(segments=set_segments(Sphere, len(middles), segments))
    return QuadricSet(unit, frames, colors, name, material)


def cylinders(
    starts: ArrayLike,
    ends: ArrayLike,
    radius: ArrayLike = 0.1,
    colors: Colors | None = None,
    *,
    segments: int | None = None,
    name: str | None = None,
    material: Material | None = None,
) -> QuadricSet:
    """Many closed cylinders as one object. Face f belongs to cylinder `f // faces_each`.

    Args:
        starts, ends: (n, 3): the centres of their caps.
        radius, colors: one for all, or one for each.
        segments, name, material: as for `spheres`.
    """
    first, last = as_points(starts, "starts"), as_points(ends, "ends")
    if first.shape != last.shape:
        raise InputError(f"starts and ends must be equally many, not {len(first)} and {len(last)}")
    if (is_empty := (first == last).all(axis=1)).any():
        raise InputError(f"cylinder {is_empty.argmax()} has no length: it starts where it ends")
    frames = np.eye(4) * np.ones((len(first), 1, 1))
    across = axes_about(normalized(last - first)).swapaxes(1, 2)[:, :, :2]
    frames[:, :3, :2] = across * _for_each(radius, "radius", len(first))[:, None, None]
    frames[:, :3, 2], frames[:, :3, 3] = (last - first) / 2, (first + last) / 2
    unit = Cylinder(segments=set_segments(Cylinder, len(first), segments))
    return QuadricSet(unit, frames, colors, name, material)


def set_segments(kind: type[Quadric], count: int, given: int | None = None) -> int:
    """For the tessellation of so many solids: a multiple of 4, so that a sphere's has its bounds."""
    if given is not None:
        return as_whole(given, "segments", 3)
    faces = _SET_FACES / max(count, 1)
    return int(np.clip((np.sqrt(2 * faces) if kind is Sphere else faces) // 4 * 4, 8, 48))


def _for_each(lengths: ArrayLike, what: str, count: int) -> Floats:
    given = as_floats(lengths, what)
    if given.shape not in ((), (1,), (count,)):
        raise InputError(f"{what} must be one number or one for each of {count}, not shape {given.shape}")
    if len(wrong := given[~((given > 0) & (given <= limits.MAX_COORDINATE))]):
        raise InputError(f"{what} must be positive and finite, not {wrong[0]}")
    return np.broadcast_to(given, count)


def _round_size(radius: float, height: float) -> list[float]:
    return [as_positive(radius, "radius")] * 2 + [as_positive(height, "height") / 2]
