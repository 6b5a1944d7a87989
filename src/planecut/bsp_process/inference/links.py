"""Link prediction: a relation whose entry (i, j) lies at row i's hidden x and column j's hidden y."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arrays import Floats, Ints, as_floats, as_whole
from planecut.bsp_process.figures import PALETTE, draw_cells
from planecut.bsp_process.inference.chain import Chain, Schedule, check_prior
from planecut.bsp_process.inference.tree import Likelihood, Prior
from planecut.bsp_process.partition import Partition
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.geometry.cells import rectangle
from planecut.geometry.paths import Paths

# In each sweep a coordinate tries a jump to anywhere, and then steps of about these lengths.
_STEPS = (None, 0.1, 0.02)
_POWER_ITERATIONS = 20
_LEAST_CHANCE = 1e-12  # A draw from a sharp beta distribution can round to 0 or 1.


@runtime_checkable
class Sparse(Protocol):
    """A sparse matrix or array of SciPy's."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def toarray(self) -> ArrayLike: ...


Relation = ArrayLike | Sparse


@dataclass(frozen=True, eq=False, repr=False)
class LinkPosterior:
    """What `BSPProcess.fit_links` learned."""

    probabilities: Floats
    """Of a link, for every entry of the matrix, averaged over the samples."""
    partitions: list[Partition]
    """The samples, chain after chain."""
    rows: Floats
    """(samples, rows): each row's x."""
    columns: Floats
    """(samples, columns): each column's y."""
    _links: Ints

    def drawing(self, sample: int = -1, *, width: float = 600) -> Drawing:
        """One sample's cells, with a dot for each known link.

        Args:
            sample: its number in `partitions`.
            width: in pixels.
        """
        count = len(self.partitions)
        partition = self.partitions[as_whole(sample, "sample", -count, count - 1)]
        links = _places([self.rows[sample], self.columns[sample]], self._links)
        dots = links, np.tile(PALETTE[0], (len(links), 1))
        diameter = min(5, width / max(self.probabilities.shape) * 0.6)
        return draw_cells(partition.polygon, Paths.of(partition.cells), "white", width, dots, diameter)

    def __repr__(self) -> str:
        return "<LinkPosterior: {:,} x {:,}, {:,} samples>".format(
            *self.probabilities.shape, len(self.partitions)
        )

    def _repr_svg_(self) -> str:
        return self.drawing(width=400).to_svg()


class _Known(NamedTuple):
    entries: Ints
    """(2, n): rows and columns."""
    likelihood: Likelihood


class _ChainSamples(NamedTuple):
    total: Floats
    """Of every entry's chance, over the samples."""
    partitions: list[Partition]
    coordinates: list[list[Floats]]


def fit_links(prior: Prior, matrix: Relation, concentration: float, schedule: Schedule) -> LinkPosterior:
    values = _as_relation(matrix)
    entries = np.array(np.nonzero(~np.isnan(values)))
    known = _Known(entries, Likelihood(values[*entries].astype(np.int64), 2, concentration))
    check_prior(prior, rectangle(1, 1))
    chains = schedule.run(partial(_samples, prior, values, known))
    partitions = [partition for chain in chains for partition in chain.partitions]
    rows, columns = zip(*(pair for chain in chains for pair in chain.coordinates), strict=True)
    probabilities = np.sum([chain.total for chain in chains], axis=0).reshape(values.shape) / len(partitions)
    return LinkPosterior(
        probabilities, partitions, np.array(rows), np.array(columns), np.array(np.nonzero(values == 1))
    )


def _samples(prior: Prior, values: Floats, known: _Known, schedule: Schedule) -> _ChainSamples:
    everywhere, found = np.indices(values.shape).reshape(2, -1), _ChainSamples(np.zeros(values.size), [], [])
    coordinates = _first_coordinates(values, schedule.rng)
    chain = Chain(prior, rectangle(1, 1), _places(coordinates, known.entries), known.likelihood, schedule)
    for kept in schedule.kept_sweeps():
        chain.sweep()
        partition = chain.root.partition()
        coordinates = _moved(coordinates, partition, known, schedule.rng)
        chain.move_points(points := _places(coordinates, known.entries))
        if kept:
            odds = known.likelihood.odds(partition, points)
            found.total[:] += (odds[:, 1] / odds.sum(axis=1))[
                partition.locate(_places(coordinates, everywhere))
            ]
            found.partitions.append(partition)
            found.coordinates.append(coordinates)
    return found


def _as_relation(matrix: Relation) -> Floats:
    if isinstance(matrix, Sparse):
        limits.check("MAX_LINK_ENTRIES", math.prod(matrix.shape), "entries of a matrix")
        matrix = matrix.toarray()
    values = as_floats(matrix, "the matrix")
    if values.ndim != 2 or not values.size:
        raise InputError(f"the matrix must have shape (rows, columns), not {values.shape}")
    if isinstance(matrix, np.ma.MaskedArray):
        values[np.ma.getmaskarray(matrix)] = np.nan
    wrong = values[(values != 0) & (values != 1) & ~np.isnan(values)]
    if len(wrong):
        raise InputError(f"the matrix must hold 0, 1 and NaN for unknown, not {wrong[0]:g}")
    return values


def _places(coordinates: list[Floats], entries: Ints) -> Floats:
    return np.column_stack([coordinates[0][entries[0]], coordinates[1][entries[1]]])


def _first_coordinates(values: Floats, rng: np.random.Generator) -> list[Floats]:
    """In order along the leading singular vectors, so that the first cuts have some pattern to find."""
    known = ~np.isnan(values)
    centred = np.where(known, values - np.nansum(values) / max(known.sum(), 1), 0)
    columns = np.asarray(rng.standard_normal(values.shape[1]))
    for _ in range(_POWER_ITERATIONS):
        columns = centred.T @ (centred @ columns)
        columns /= np.abs(columns).max() or 1
    # Ties fall at random, which makes this a draw from the prior when nothing is known.
    orders = (np.lexsort((rng.random(len(scores)), scores)) for scores in (centred @ columns, columns))
    return [np.sort(rng.random(len(order)))[np.argsort(order)] for order in orders]


def _moved(
    coordinates: list[Floats], partition: Partition, known: _Known, rng: np.random.Generator
) -> list[Floats]:
    """Metropolis steps. Given a draw of the cells' chances, the rows are independent, as are the columns."""
    entries, likelihood = known
    odds = likelihood.odds(partition, _places(coordinates, entries))
    chances = np.clip(rng.beta(odds[:, 1], odds[:, 0]), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    logs = np.log(np.column_stack([1 - chances, chances]))

    def entry_logs(trial: list[Floats]) -> Floats:
        return logs[partition.locate(_places(trial, entries)), likelihood.labels]

    coordinates, present = list(coordinates), entry_logs(coordinates)
    for step in _STEPS:
        for axis, old in enumerate(coordinates):
            trial = list(coordinates)
            trial[axis] = rng.random(len(old)) if step is None else rng.normal(old, step) % 1
            proposed = entry_logs(trial)
            gains = np.bincount(entries[axis], proposed - present, len(old))
            accepted = gains > -rng.standard_exponential(len(old))
            coordinates[axis] = np.where(accepted, trial[axis], old)
            present = np.where(accepted[entries[axis]], proposed, present)
    return coordinates
