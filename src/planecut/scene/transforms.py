"""Affine transforms as 4 x 4 matrices that act on column vectors."""

import copy
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_name
from planecut.base.arrays import Floats, as_direction, as_floats, as_number, as_points, as_vector, normalized
from planecut.errors import InputError
from planecut.scene.attributes import Attributes, Selection, transformed_normals


def as_matrix(matrix: ArrayLike) -> Floats:
    result = as_floats(matrix, "a transform")
    if result.shape != (4, 4) or not np.isfinite(result).all():
        raise InputError(f"a transform must be a finite 4 x 4 matrix, not one of shape {result.shape}")
    if np.abs(result[3] - (0, 0, 0, 1)).max() > 1e-6:  # An inverse in float32 comes this close.
        raise InputError(
            f"a transform's last row must be 0 0 0 1, not {result[3].tolist()}: is it transposed?"
        )
    return result


def transformed_points(points: Floats, matrix: Floats) -> Floats:
    """(..., 3), under a 4 x 4 affine matrix."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def translation(offset: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = as_vector(offset, "offset")
    return matrix


def for_each_axis(value: ArrayLike, what: str, dimensions: int = 3) -> Floats:
    """A vector, from one number or one for each axis."""
    given = as_floats(value, what)
    return as_vector(np.repeat(given, dimensions) if given.ndim == 0 else given, what, dimensions)


def as_sides(size: ArrayLike, dimensions: int) -> Floats:
    sides = for_each_axis(size, "size", dimensions)
    if (sides <= 0).any():
        raise InputError(f"size must be positive, not {np.asarray(size, float).tolist()}")
    return sides


def scaling(factor: ArrayLike) -> Floats:
    return np.diag([*for_each_axis(factor, "factor"), 1.0])


def rotation(angle: float, axis: ArrayLike) -> Floats:
    """Counter-clockwise by `angle` degrees, seen from the tip of `axis`."""
    angle = as_number(angle, "angle")
    unit = as_direction(axis, "axis")
    sine, cosine = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    if angle % 90 == 0:  # Quarter turns keep axis-aligned faces exactly aligned.
        sine, cosine = round(sine), round(cosine)
    matrix = np.eye(4)
    matrix[:3, :3] = (
        cosine * np.eye(3) + sine * np.cross(np.eye(3), unit) + (1 - cosine) * np.outer(unit, unit)
    )
    return matrix


def axes_about(directions: Floats) -> Floats:
    """(n, 3, 3): right-handed unit axes, as rows, of which the last are these unit vectors."""
    across = normalized(np.cross(np.eye(3)[np.abs(directions).argmin(axis=1)], directions))
    return np.stack([across, np.cross(directions, across), directions], axis=1)


class Movable(ABC):
    """What never changes: each of these methods returns a moved copy."""

    @abstractmethod
    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy under a 4 x 4 affine matrix."""

    def translated(self, offset: ArrayLike) -> Self:
        """A copy that is moved by `offset`, which is (x, y, z)."""
        return self.transformed(translation(offset))

    def scaled(self, factor: ArrayLike) -> Self:
        """A copy scaled about the origin, by one factor or one for each axis."""
        return self.transformed(scaling(factor))

    def rotated(self, angle: float, axis: ArrayLike = (0, 0, 1)) -> Self:
        """A copy turned counter-clockwise by `angle` degrees about an axis through the origin."""
        return self.transformed(rotation(angle, axis))


class Transformable(Movable):
    """Geometry: vertices, in a named part."""

    ATTRIBUTES: ClassVar[Attributes]
    """The members that have a row for each vertex, corner or element. One that is None is absent."""

    vertices: Floats
    name: str | None
    sources: frozenset[Path] = frozenset()
    """The files that it was read from. Copies keep them."""
    is_exploded = False
    """Whether `explode` has moved it from where it belongs."""

    def placed(self, matrix: ArrayLike) -> Self:
        """As `transformed`, by a matrix from a file, which is no surer than float32."""
        return self.transformed(matrix)

    def named(self, name: str | None) -> Self:
        """A copy that belongs to the part of this name."""
        renamed = copy.copy(self)
        renamed.name = as_name(name)
        return renamed

    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy under a 4 x 4 affine matrix that acts on column vectors. Normals follow."""
        affine = as_matrix(matrix)
        moved = copy.copy(self)
        # Column by column, so that equal vertices stay equal wherever they stand in the array.
        with np.errstate(over="ignore", invalid="ignore"):
            x, y, z = (self.vertices[:, axis, None] * affine[:3, axis] for axis in range(3))
            moved.vertices = as_points(x + y + z + affine[:3, 3], "transformed vertices")
        for name, attribute in self.ATTRIBUTES.items():
            if attribute.is_normal and (normals := getattr(self, name)) is not None:
                setattr(moved, name, transformed_normals(normals, affine))
        return moved

    def _resample(
        self,
        *,
        vertex: Selection | None = None,
        corner: Selection | None = None,
        element: Selection | None = None,
    ) -> None:
        """Give every attribute of these domains its new rows. Only for an object that is being made."""
        domains = {"vertex": vertex, "corner": corner, "element": element}
        for name, attribute in self.ATTRIBUTES.items():
            values, rows = vars(self).get(name), domains[attribute.domain]
            if values is not None and rows is not None:
                setattr(self, name, attribute.resampled(values, rows))
