"""Circles and ellipses, in space or in the plane: many of them fitted to their points at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats, Ints, dots, means_by, sums_by

Complexes = NDArray[np.complex128]


class Conics(NamedTuple):
    """Conic i is `centres[i] + cos(t) * firsts[i] + sin(t) * seconds[i]`, and t is a point's phase."""

    centres: Floats
    firsts: Floats
    seconds: Floats

    def take(self, chosen: Bools | NDArray[np.integer[Any]]) -> "Conics":
        return Conics._make(column[chosen] for column in self)

    def points_at(self, phases: Complexes) -> Floats:
        """A point of each conic. A phase is given as cos(t) + i sin(t)."""
        return self.centres + phases.real[:, None] * self.firsts + phases.imag[:, None] * self.seconds

    def phases_of(self, points: Floats) -> Complexes:
        """Of a point near each conic, whose two vectors must be square to each other."""
        x, y = (dots(points - self.centres, axis) / dots(axis, axis) for axis in self[1:])
        return np.exp(1j * np.arctan2(y, x))

    def misses(self, points: Floats) -> Floats:
        """How far each point is from its conic, or a little more."""
        distances: Floats = np.linalg.norm(self.points_at(self.phases_of(points)) - points, axis=1)
        return distances

    def principal(self) -> "Conics":
        """The same curves, by their major and minor half-axes."""
        _, u, v = self
        turns = np.exp(0.5j * np.arctan2(2 * dots(u, v), dots(u, u) - dots(v, v)))[:, None]
        return Conics(self.centres, u * turns.real + v * turns.imag, v * turns.real - u * turns.imag)


def principal_axes(groups: Ints, vectors: Floats, count: int) -> Floats:
    """(count, 3, 3): unit rows, from the one along which a group's vectors reach least to the most."""
    axes: Floats = np.linalg.eigh(sums_by(groups, vectors[:, :, None] * vectors[:, None], count))[1]
    return axes.transpose(0, 2, 1)


def circles_through(groups: Ints, points: Floats, count: int, axes: Floats | None = None) -> Conics:
    """The circle nearest each group of (n, 3) points, or nearest them as seen along the first of its `axes`.

    The fit is algebraic, and so exact for points that lie on a circle. Whether they do is left to `misses`.
    """
    frames, (x, y) = _flattened(groups, points, count, axes)
    a, b, c = _solved(groups, np.column_stack([x, y, np.ones_like(x)]), x * x + y * y, count).T
    radii, zeros = np.sqrt(np.maximum(c + (a * a + b * b) / 4, 1e-30)), np.zeros(count)
    return _placed(frames, (a / 2, b / 2), (radii, zeros), (zeros, radii))


def ellipses_through(groups: Ints, points: Floats, count: int) -> Conics:
    """The same for ellipses. Points of another kind of conic get one that they miss."""
    frames, (x, y) = _flattened(groups, points, count, None)
    # (1 - a) x² - 2b xy + (1 + a) y² = 2c x + 2d y + e
    terms = np.column_stack([x * x - y * y, 2 * x * y, 2 * x, 2 * y, np.ones_like(x)])
    a, b, c, d, e = _solved(groups, terms, x * x + y * y, count).T
    skew = np.minimum(np.hypot(a, b), 1 - 1e-6)
    centre = np.array([(1 + a) * c + b * d, b * c + (1 - a) * d]) / (1 - skew**2)
    level = np.maximum(e + c * centre[0] + d * centre[1], 1e-30)
    way = np.exp(0.5j * np.arctan2(b, a))
    major, minor = way * np.sqrt(level / (1 - skew)), 1j * way * np.sqrt(level / (1 + skew))
    return _placed(frames, tuple(centre), (major.real, major.imag), (minor.real, minor.imag))


def _flattened(groups: Ints, points: Floats, count: int, axes: Floats | None) -> tuple[Conics, Floats]:
    """A frame for each group, about as large as it is, and the points' (2, n) coordinates in those."""
    counts = np.maximum(np.bincount(groups, minlength=count), 1)
    means = means_by(groups, points, count)
    offsets = points - means[groups]
    axes = principal_axes(groups, offsets, count) if axes is None else axes
    flat = dots(offsets[:, None], axes[groups, 1:])
    scales = np.sqrt(np.bincount(groups, dots(flat, flat), count) / counts)[:, None]
    scales[scales == 0] = 1
    return Conics(means, axes[:, 1] * scales, axes[:, 2] * scales), (flat / scales[groups]).T


def _solved(groups: Ints, terms: Floats, values: Floats, count: int) -> Floats:
    """Least squares for each group. A touch of damping gives those with too few rows an answer too."""
    products = sums_by(groups, terms[:, :, None] * terms[:, None], count)
    products += np.eye(terms.shape[1]) * 1e-15 * (1 + products.max(axis=(1, 2), keepdims=True))
    wanted = sums_by(groups, terms * values[:, None], count)
    return np.linalg.solve(products, wanted[..., None]).astype(np.float64)[..., 0]


def _placed(frames: Conics, *vectors: tuple[Floats, ...]) -> Conics:
    centres, firsts, seconds = (x[:, None] * frames.firsts + y[:, None] * frames.seconds for x, y in vectors)
    return Conics(frames.centres + centres, firsts, seconds)
