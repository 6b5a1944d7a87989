"""Places along rings, by their distance from each ring's start."""

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of, owners_of, steps_of
from planecut.geometry.paths import Paths


class Perimeters:
    """Distances may run on into a second lap.

    Attributes:
        lengths: of each ring.
    """

    def __init__(self, rings: Paths) -> None:
        counts = np.diff(rings.offsets)
        owners, steps = steps_of(2 * counts + 1)
        self._points = rings.points[rings.offsets[owners] + steps % counts[owners]]
        self._distances = np.append(0, np.hypot(*np.diff(self._points, axis=0).T).cumsum())
        firsts = offsets_of(2 * counts + 1)[:-1]
        self._starts = self._distances[firsts]
        self.lengths: Floats = self._distances[firsts + counts] - self._starts

    def spaced(self, most: float) -> tuple[Ints, Floats]:
        """The rings and distances of places that divide each ring evenly, at most so far apart."""
        counts = (self.lengths / most).astype(np.int64) + 1
        rings, steps = steps_of(counts)
        return rings, (steps + 0.5) * (self.lengths / counts)[rings]

    def at(self, rings: Ints, distances: Floats) -> Floats:
        positions = self._starts[rings] + distances % np.maximum(self.lengths[rings], 1e-300)
        return np.column_stack([np.interp(positions, self._distances, column) for column in self._points.T])

    def between(self, rings: Ints, starts: Floats, ends: Floats) -> Paths:
        """The stretch of each of these rings from one distance to a greater one."""
        first, last = (
            np.searchsorted(self._distances, self._starts[rings] + np.minimum(own, 2 * self.lengths[rings]))
            for own in (starts, ends)
        )
        offsets = offsets_of(last - first + 2)
        owners = owners_of(offsets)
        points = self._points.take(
            first[owners] + np.arange(len(owners)) - offsets[owners] - 1, 0, mode="clip"
        )
        points[offsets[:-1]], points[offsets[1:] - 1] = self.at(rings, starts), self.at(rings, ends)
        return Paths(points, offsets)
