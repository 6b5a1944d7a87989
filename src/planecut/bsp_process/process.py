"""The BSP-tree process (Fan, Li and Sisson, "The Binary Space Partitioning-Tree Process", AISTATS 2018)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_number
from planecut.bsp_process.directions import Weight, directions_of
from planecut.bsp_process.inference.chain import Schedule
from planecut.bsp_process.inference.links import LinkPosterior, Relation, fit_links
from planecut.bsp_process.inference.points import PointPosterior, fit_points
from planecut.bsp_process.inference.tree import Prior
from planecut.bsp_process.partition import LevelCuts, Partition, check_cell_count
from planecut.errors import InputError
from planecut.geometry.cells import UNIT_SQUARE, as_convex
from planecut.geometry.paths import Paths

Seed = int | np.random.Generator | None


class BSPProcess:
    """Random partitions of a convex polygon by lines of any direction.

    A cell waits an exponential time whose rate is its perimeter, and is cut if that falls within the budget.
    The cut's normal has a density proportional to the cell's width along it, and its position is uniform
    across that width. The two pieces go on alone.

    Args:
        budget: the time at which cutting stops.
        weight: favours directions of the normal, and scales the rate with them. A function of an array of
            degrees in (0, 180]; or {degrees: weight} for those directions alone; or "axes", which is
            {90: 1, 180: 1} and gives the Mondrian process. A function is read every half degree.
    """

    def __init__(self, budget: float, weight: Weight = None) -> None:
        self._prior = Prior(as_number(budget, "budget", 0), directions_of(weight))
        self._weight = weight

    @classmethod
    def with_mean_cells(
        cls, count: float, polygon: ArrayLike = UNIT_SQUARE, weight: Weight = None
    ) -> "BSPProcess":
        """The process with this `weight` whose budget cuts the `polygon` into `count` cells on average."""
        cuts = as_number(count, "count", 1) - 1
        linear, square = Prior(1, directions_of(weight)).growth(as_convex(polygon))
        return cls(2 * cuts / (linear + math.sqrt(linear**2 + 4 * square * cuts)), weight)

    @property
    def budget(self) -> float:
        """The time at which cutting stops."""
        return self._prior.budget

    def mean_cells(self, polygon: ArrayLike = UNIT_SQUARE) -> float:
        """The mean number of cells in a convex `polygon`.

        Without a weight, it is `1 + budget * perimeter + pi * budget ** 2 * area`.
        """
        return self._prior.mean_cells(as_convex(polygon))

    def sample(self, polygon: ArrayLike = UNIT_SQUARE, seed: Seed = 0) -> Partition:
        """One partition.

        Args:
            polygon: (k, 2) corners of a convex one; by default the unit square.
            seed: a number, a NumPy `Generator`, or None for a fresh one.
        """
        corners, rng, directions = as_convex(polygon), _generator(seed), self._prior.directions
        check_cell_count(self._prior.mean_cells(corners))

        def random_cuts(cells: Paths, births: Floats) -> LevelCuts:
            with np.errstate(divide="ignore"):
                times = births + rng.standard_exponential(len(cells)) / directions.rates(cells)
            times[times > self.budget] = np.inf
            return LevelCuts(directions.lines(cells, rng), times, np.column_stack([times, times]))

        return Partition(corners, random_cuts)

    def fit_points(
        self,
        points: ArrayLike,
        labels: ArrayLike,
        polygon: ArrayLike | None = None,
        *,
        concentration: float = 0.5,
        sweeps: int = 60,
        chains: int = 4,
        particles: int = 20,
        seed: Seed = 0,
        threads: int | None = None,
    ) -> PointPosterior:
        """The posterior, when each cell has its own odds for the labels of the points in it.

        A sweep redraws the subtrees at one depth, with the depths taking turns, and then moves each cut by a
        Metropolis step. The prior's mean number of cells may be the root of `limits.MAX_PROCESS_CELLS`.

        Args:
            points, labels: (n, 2), and (n,) numbers or strings. There may be none.
            polygon: by default the points' bounding box.
            concentration: of the Dirichlet prior on a cell's odds. Lower expects purer cells.
            sweeps: of each chain. The first half is discarded.
            chains: independent runs, whose samples are pooled.
            particles: of the conditional sequential Monte Carlo in each sweep.
            seed: the same seed gives the same samples, on any number of cores.
            threads: chains that run at once, each in a process. By default, the cores that may be used.
        """
        schedule = Schedule(sweeps, chains, particles, _generator(seed), threads)
        return fit_points(self._prior, points, labels, polygon, concentration, schedule)

    def fit_links(
        self,
        matrix: Relation,
        *,
        concentration: float = 0.5,
        sweeps: int = 60,
        chains: int = 4,
        particles: int = 20,
        seed: Seed = 0,
        threads: int | None = None,
    ) -> LinkPosterior:
        """The posterior for a relation: a matrix of 0 and 1, with NaN or a mask where it is unknown.

        In a sparse matrix, what is not stored is 0. Each row has a hidden x and each column a hidden y in
        the unit square, and each cell there has its own chance of a link.

        `concentration`, `sweeps`, `chains`, `particles`, `seed` and `threads` are those of `fit_points`.
        """
        schedule = Schedule(sweeps, chains, particles, _generator(seed), threads)
        return fit_links(self._prior, matrix, concentration, schedule)

    def __repr__(self) -> str:
        return f"BSPProcess({self.budget:g}{'' if self._weight is None else f', weight={self._weight!r}'})"


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"seed must be a whole number, 0 or more, or a NumPy Generator, not {seed!r}"
        ) from None
