"""What the code that flattens and cuts polygons has in common."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints

ASKEW = np.array([[0.3183, 0.4343, 0.8427], [0.9354, -0.2885, -0.2046]])
"""Two unit directions, square to each other, that no model is likely to be built along."""

CUBE = np.indices((2, 2, 2)).reshape(3, -1).T
"""The corners of the unit cube."""


class Blend(NamedTuple):
    """Points between two items, by their numbers."""

    firsts: Ints | Indices
    seconds: Ints | Indices
    weights: Floats

    def of(self, values: Floats) -> Floats:
        weights = self.weights.reshape(-1, *[1] * (values.ndim - 1))
        return values[self.firsts] * (1 - weights) + values[self.seconds] * weights

    def take(self, chosen: Ints | slice) -> "Blend":
        return Blend._make(column[chosen] for column in self)


class Barycentric(NamedTuple):
    """Points among three items: (n, 3) numbers and weights."""

    corners: Ints | Indices
    weights: Floats

    def of(self, values: Floats) -> Floats:
        weights = self.weights.reshape(-1, 3, *[1] * (values.ndim - 1))
        blended: Floats = (values[self.corners] * weights).sum(axis=1)
        return blended

    def take(self, chosen: Ints | slice) -> "Barycentric":
        return Barycentric(self.corners[chosen], self.weights[chosen])


def cross(first: Floats, second: Floats) -> Floats:
    """Of (..., 2) vectors: positive if the second points to the left of the first."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def area_vectors(simplices: Floats) -> Floats:
    """The normals of (n, 3, 3) triangles, twice their area long; or of (n, 2, 2) segments, to their right."""
    sides = simplices[:, 1:] - simplices[:, :1]
    return sides[:, 0, ::-1] * (1, -1) if sides.shape[1] == 1 else np.cross(sides[:, 0], sides[:, 1])


def areas_of(triangles: Floats) -> Floats:
    areas: Floats = np.linalg.norm(area_vectors(triangles), axis=1) / 2
    return areas


def box_corners(bounds: Floats) -> Floats:
    """(8, 3), from the low and the high corner. In a corner's number, x counts 4 and z counts 1."""
    return np.asarray(np.where(CUBE, bounds[1], bounds[0]))
