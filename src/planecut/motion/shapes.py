"""The shapes of moving bodies. Each is centred on the position that a query gives it."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arrays import Floats, as_floats, frozen, normalized
from planecut.errors import InputError

_ORTHONORMAL = 1e-5  # A rotation that was stored as float32 comes this close.


class Shape(ABC):
    """A convex shape, or an array of them: the sizes broadcast against one another and against positions.

    It holds its centre, plus any part from -1 to 1 of each of its arms, plus a ball of its radius.
    """

    radius: Floats

    @abstractmethod
    def arms(self, dimensions: int, up: Floats) -> Floats:
        """(..., k, dimensions), in a space with this upward direction."""


class Sphere(Shape):
    """A sphere or, in 2D, a disc. With no radius it is a point."""

    def __init__(self, radius: ArrayLike = 0.0) -> None:
        self.radius = as_sizes(radius, "radius")

    def arms(self, dimensions: int, up: Floats) -> Floats:
        return np.empty((0, dimensions))

    def __repr__(self) -> str:
        return f"Sphere({_brief(self.radius)})"


class Capsule(Shape):
    """The points within `radius` of a segment.

    Args:
        length: of the segment, so the capsule is `length + 2 * radius` from tip to tip.
        axis: the segment's direction. By default it is the scene's up, and y in 2D.
    """

    def __init__(self, radius: ArrayLike, length: ArrayLike, axis: ArrayLike | None = None) -> None:
        self.radius, self.length = as_sizes(radius, "radius"), as_sizes(length, "length")
        self.axis = None if axis is None else _as_directions(axis)
        common_shape(length=self.length.shape, axis=() if self.axis is None else self.axis.shape[:-1])

    def arms(self, dimensions: int, up: Floats) -> Floats:
        axis = up if self.axis is None else self.axis
        _check_dimensions("a capsule's axis", axis, dimensions)
        return (axis * self.length[..., None] / 2)[..., None, :]

    def __repr__(self) -> str:
        axis = "" if self.axis is None else f", axis={_brief(self.axis)}"
        return f"Capsule({_brief(self.radius)}, {_brief(self.length)}{axis})"


class Box(Shape):
    """A box or, in 2D, a rectangle.

    Args:
        size: the full length of each side, (..., d); or one number, for a cube.
        rotation: (..., d, d) matrices whose columns are the box's axes. In 2D one angle also serves, in
            degrees anticlockwise. By default the box is aligned with the axes.
    """

    def __init__(self, size: ArrayLike, rotation: ArrayLike | None = None) -> None:
        self.radius, self.size = frozen(np.zeros(())), as_sizes(size, "size")
        self.rotation = None if rotation is None else _as_rotations(rotation)
        if self.rotation is not None:
            common_shape(size=self.size.shape[:-1], rotation=self.rotation.shape[:-2])

    def arms(self, dimensions: int, up: Floats) -> Floats:
        size = np.full(dimensions, self.size) if self.size.ndim == 0 else self.size
        rotation = np.eye(dimensions) if self.rotation is None else self.rotation
        _check_dimensions("a box's size", size, dimensions)
        _check_dimensions("a box's rotation", rotation, dimensions)
        return np.swapaxes(rotation, -1, -2) * size[..., None] / 2

    def __repr__(self) -> str:
        rotation = "" if self.rotation is None else f", rotation={_brief(self.rotation)}"
        return f"Box({_brief(self.size)}{rotation})"


class UprightPrism(Shape):
    """An upright prism of 16 sides, which stands in for a cylinder. `radius` reaches the middle of a side."""

    _ARMS_ROUND = 8

    def __init__(self, radius: float, height: float, up: Floats) -> None:
        first = normalized(np.cross(up, np.eye(3)[np.argmin(np.abs(up))]))
        half = np.pi / self._ARMS_ROUND * np.arange(self._ARMS_ROUND // 2)
        quarter = np.outer(np.cos(half), first) + np.outer(np.sin(half), np.cross(up, first))
        sides = np.concatenate([quarter, np.cross(up, quarter)]) * radius * np.tan(half[1] / 2)
        self.radius, self._arms = frozen(np.zeros(())), frozen(np.vstack([up * height / 2, sides]))

    def arms(self, dimensions: int, up: Floats) -> Floats:
        return self._arms


def as_shape(shape: Shape | ArrayLike) -> Shape:
    """A radius stands for a sphere."""
    return shape if isinstance(shape, Shape) else Sphere(shape)


def as_sizes(values: ArrayLike, what: str) -> Floats:
    sizes = as_floats(values, what)
    valid = (sizes >= 0) & (sizes <= limits.MAX_COORDINATE)
    if not valid.all():
        raise InputError(f"{what} must be finite and not negative, not {sizes[~valid].flat[0]}")
    return frozen(sizes)


def as_size(value: ArrayLike, what: str) -> float:
    size = as_sizes(value, what)
    if size.ndim:
        raise InputError(f"{what} must be one number, not an array of shape {size.shape}")
    return float(size)


def common_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """What arrays of these shapes, less their own last axes, broadcast to."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        counts = ", ".join(f"{what} {shape}" for what, shape in shapes.items() if shape)
        raise InputError(f"the numbers of bodies do not match: {counts}") from None


def _as_directions(values: ArrayLike) -> Floats:
    ways = as_floats(values, "axis")
    if ways.shape[-1:] not in ((2,), (3,)) or not np.isfinite(ways).all() or not ways.any(axis=-1).all():
        raise InputError("axis must be (..., 2) or (..., 3) finite directions, none of them zero")
    return frozen(normalized(ways / np.abs(ways).max(axis=-1, keepdims=True)))


def _as_rotations(values: ArrayLike) -> Floats:
    matrices = as_floats(values, "rotation")
    if matrices.ndim == 0 and np.isfinite(matrices):
        cosine, sine = np.cos(np.radians(matrices)), np.sin(np.radians(matrices))
        matrices = np.array([[cosine, -sine], [sine, cosine]])
    if matrices.shape[-2:] not in ((2, 2), (3, 3)) or not (np.abs(matrices) <= 1 + _ORTHONORMAL).all():
        raise InputError("rotation must be (..., 3, 3) or (..., 2, 2) rotation matrices, or in 2D one angle")
    squares = np.swapaxes(matrices, -1, -2) @ matrices
    if np.abs(squares - np.eye(matrices.shape[-1])).max(initial=0) > _ORTHONORMAL:
        raise InputError("rotation must have columns of length 1 that are square to one another")
    return frozen(matrices)


def _check_dimensions(what: str, values: Floats, dimensions: int) -> None:
    if values.shape[-1] != dimensions:
        raise InputError(f"{what} is for {values.shape[-1]} dimensions, but the space has {dimensions}")


def _brief(values: Floats) -> str:
    return str(values.tolist()) if values.size <= 9 else f"<array {values.shape}>"
