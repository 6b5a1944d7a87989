"""The measure on lines that drives the BSP-tree process: how fast a cell is cut, and by which line.

A line has a normal's angle in (0, pi] and an offset along it. Offsets are uniform and angles have a weight,
so the lines that meet a cell measure the integral of weight times width. With weight 1 that is the perimeter
(Cauchy's formula).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, Ints, as_floats
from planecut.errors import InputError
from planecut.geometry.cells import edges_of, extents_of, perimeters_of
from planecut.geometry.paths import Paths

Weight = str | Mapping[float, float] | Callable[[Floats], ArrayLike] | None

_BINS = 360  # A weight function is taken as constant over each half degree.
_CELLS_PER_BATCH = 2048


class Directions(ABC):
    @abstractmethod
    def rates(self, cells: Paths) -> Floats:
        """The measure of the lines that meet each cell."""

    @abstractmethod
    def angles(self, cells: Paths, rng: np.random.Generator) -> Floats:
        """For each cell, the angle of one such line's normal."""

    @abstractmethod
    def crossings(self) -> float:
        """Cells per unit of area and of squared budget: half the double integral of |sin(a - b)|."""

    @abstractmethod
    def turned(self, angle: float, turn: float) -> tuple[float, float]:
        """A step of a random walk: the new angle, and its weight over that of the old."""

    def lines(self, cells: Paths, rng: np.random.Generator) -> Floats:
        """(n, 3): a random line through each cell."""
        normals = normals_at(self.angles(cells, rng))
        low, high = extents_of(cells, normals)
        return np.column_stack([normals, low + (high - low) * rng.random(len(cells))])


class _Isotropic(Directions):
    def rates(self, cells: Paths) -> Floats:
        return perimeters_of(cells)

    def angles(self, cells: Paths, rng: np.random.Generator) -> Floats:
        # A width is half the sum of the edges' own, so draw an edge by length, then a line across it.
        x, y = edges_of(cells).T
        ends = np.append(0, np.cumsum(np.hypot(x, y)))
        low, high = ends[cells.offsets[:-1]], ends[cells.offsets[1:]]
        edges = np.searchsorted(ends, low + (high - low) * rng.random(len(cells))) - 1
        edges = np.clip(edges, cells.offsets[:-1], cells.offsets[1:] - 1)
        angles: Floats = np.arctan2(y[edges], x[edges]) + turns_across(rng, len(cells))
        return np.pi - -angles % np.pi

    def crossings(self) -> float:
        return np.pi

    def turned(self, angle: float, turn: float) -> tuple[float, float]:
        return angle + turn, 1


class _Weighted(Directions):
    """Each mass lies at its angle, or is spread evenly over a bin around it."""

    def __init__(self, angles: Floats, masses: Floats, bin_width: float = 0) -> None:
        if not (
            np.isfinite(angles).all() and np.isfinite(masses).all() and (masses >= 0).all() and masses.any()
        ):
            raise InputError("weights must be finite, not negative and not all zero")
        self._angles, self._masses, self._bin_width = np.pi - -angles % np.pi, masses, bin_width

    def rates(self, cells: Paths) -> Floats:
        rates: Floats = np.concatenate([weights.sum(axis=1) for weights in self._weights(cells)])
        return rates

    def angles(self, cells: Paths, rng: np.random.Generator) -> Floats:
        chosen = np.concatenate([draw_columns(weights, rng) for weights in self._weights(cells)])
        angles: Floats = self._angles[chosen] + self._bin_width * (rng.random(len(cells)) - 0.5)
        return angles

    def crossings(self) -> float:
        return float(self._masses @ np.abs(np.sin(self._angles[:, None] - self._angles)) @ self._masses / 2)

    def turned(self, angle: float, turn: float) -> tuple[float, float]:
        if not self._bin_width:
            return angle, 1
        old, new = (self._masses[int(at // self._bin_width) % _BINS] for at in (angle, angle + turn))
        return angle + turn, new / old if old else 1

    def _weights(self, cells: Paths) -> Iterator[Floats]:
        """Batches of (cells, angles): mass times width."""
        edges, normals = edges_of(cells), normals_at(self._angles)
        for first in range(0, max(len(cells), 1), _CELLS_PER_BATCH):
            offsets = cells.offsets[first : first + _CELLS_PER_BATCH + 1]
            across = np.abs(edges[offsets[0] : offsets[-1]] @ normals.T)
            yield np.add.reduceat(across, offsets[:-1] - offsets[0]) * (self._masses / 2)


def directions_of(weight: Weight) -> Directions:
    if weight is None:
        return _Isotropic()
    if isinstance(weight, str) and weight == "axes":
        weight = {90: 1, 180: 1}
    if isinstance(weight, Mapping):
        degrees, masses = as_floats(list(weight), "angles"), as_floats(list(weight.values()), "weights")
        if degrees.ndim == masses.ndim == 1:
            return _Weighted(np.radians(degrees), masses)
    if callable(weight):
        degrees = (np.arange(_BINS) + 0.5) * (180 / _BINS)
        values = as_floats(weight(degrees), "weights")
        if values.shape not in ((), degrees.shape):
            raise InputError(
                f"a weight function must return one number for each angle, not shape {values.shape}"
            )
        return _Weighted(np.radians(degrees), values * np.full(_BINS, np.pi / _BINS), np.pi / _BINS)
    raise InputError(
        f"weight must be None, 'axes', a function of degrees or {{degrees: weight}}, not {weight!r}"
    )


def normals_at(angles: Floats) -> Floats:
    """(n, 2). The axes come out exact, which cos(pi / 2) does not."""
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(np.abs(normals) < 1e-15, 0, normals)


def turns_across(rng: np.random.Generator, count: int) -> Floats:
    """The angle between a segment and the normal of a random line across it: its density is a cosine."""
    return np.arcsin(rng.uniform(-1, 1, count))


def draw_columns(weights: Floats, rng: np.random.Generator) -> Ints:
    """One column of each row, in proportion to its weight."""
    totals = np.cumsum(weights, axis=1)
    columns: Ints = (totals < (1 - rng.random((len(totals), 1))) * totals[:, -1:]).sum(axis=1)
    return columns
