"""Labelled points in the plane."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Floats, as_points, as_whole
from planecut.bsp_process.figures import PALETTE, draw_cells, tinted
from planecut.bsp_process.inference.chain import Chain, Schedule, check_prior
from planecut.bsp_process.inference.tree import Likelihood, Prior
from planecut.bsp_process.partition import Partition
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.geometry.cells import as_convex, rectangle
from planecut.geometry.paths import Paths


@dataclass(frozen=True, eq=False, repr=False)
class PointPosterior:
    """What `BSPProcess.fit_points` learned."""

    partitions: list[Partition]
    """The samples, chain after chain."""
    classes: NDArray[Any]
    """The distinct labels, sorted."""
    _points: Floats
    _likelihood: Likelihood

    def probabilities(self, points: ArrayLike) -> Floats:
        """(n, classes): the chance of each label at (n, 2) `points`, averaged over the samples."""
        if not len(self.classes):
            raise InputError("there were no labels to learn from")
        positions = as_points(points, "points", 2)
        total = np.zeros((len(positions), len(self.classes)))
        for partition in self.partitions:
            total += self._chances(partition)[partition.locate(positions)]
        return total / len(self.partitions)

    def predict(self, points: ArrayLike) -> NDArray[Any]:
        """The likeliest label at each of (n, 2) `points`."""
        labels: NDArray[Any] = self.classes[self.probabilities(points).argmax(axis=1)]
        return labels

    def drawing(self, sample: int = -1, *, width: float = 600) -> Drawing:
        """The points, over one sample whose cells are tinted by their labels' chances.

        Args:
            sample: its number in `partitions`.
            width: in pixels.
        """
        count = len(self.partitions)
        partition = self.partitions[as_whole(sample, "sample", -count, count - 1)]
        palette = PALETTE[np.arange(self._likelihood.classes) % len(PALETTE)]
        colors, dots = (
            tinted(self._chances(partition) @ palette),
            (self._points, palette[self._likelihood.labels]),
        )
        return draw_cells(partition.polygon, Paths.of(partition.cells), colors, width, dots)

    def __repr__(self) -> str:
        return f"<PointPosterior: {len(self._points):,} points, {len(self.partitions):,} samples>"

    def _repr_svg_(self) -> str:
        return self.drawing(width=400).to_svg()

    def _chances(self, partition: Partition) -> Floats:
        odds = self._likelihood.odds(partition, self._points)
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances


def fit_points(
    prior: Prior,
    points: ArrayLike,
    labels: ArrayLike,
    polygon: ArrayLike | None,
    concentration: float,
    schedule: Schedule,
) -> PointPosterior:
    positions, given = as_points(points, "points", 2), _as_labels(labels)
    if given.shape != (len(positions),):
        raise InputError(f"expected one label for each of {len(positions):,} points, not shape {given.shape}")
    if (given != given).any():
        raise InputError("a label is NaN: leave out the points whose labels are unknown")
    try:
        classes, numbers = np.unique(given, return_inverse=True)
    except TypeError:
        raise InputError("labels must be all numbers or all strings") from None
    likelihood = Likelihood(numbers, len(classes), concentration)
    corners = _box_around(positions) if polygon is None else as_convex(polygon)

    check_prior(prior, corners)
    chains = schedule.run(partial(_samples, prior, corners, positions, likelihood))
    return PointPosterior([sample for chain in chains for sample in chain], classes, positions, likelihood)


def _samples(
    prior: Prior, polygon: Floats, points: Floats, likelihood: Likelihood, schedule: Schedule
) -> list[Partition]:
    chain, partitions = Chain(prior, polygon, points, likelihood, schedule), []
    for kept in schedule.kept_sweeps():
        chain.sweep()
        if kept:
            partitions.append(chain.root.partition())
    return partitions


def _as_labels(labels: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(labels)
    except ValueError:
        raise InputError("labels must be a flat list of numbers or strings") from None


def _box_around(points: Floats) -> Floats:
    if not len(points) or not np.ptp(points, axis=0).all():
        raise InputError("the points' bounding box has no area: give a polygon")
    box: Floats = points.min(axis=0) + rectangle(*np.ptp(points, axis=0))
    return box
