"""Trees of the BSP-tree process in any number of dimensions, where each cut is oblique in two of them.

After Fan, Li and Sisson, "Binary Space Partitioning Forests" (2019). A node is cut at a rate that sums, over
all pairs of features, the perimeter of its samples' convex hull in that pair. No hull is built: lines are
drawn through the samples' bounding box, at the box's rate, and those that separate no samples are passed
over. The process is self-consistent, so that is the same thing.

Many trees grow at once, level by level, in flat arrays.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, offsets_of, owners_of, take_runs
from planecut.bsp_process.directions import draw_columns, turns_across

# Most lines through a box divide its samples. If this many in a row do not, they differ only by rounding.
_MOST_MISSES = 64
# Gains this close are a tie, which the earlier cut wins whatever the order of summing.
_TIE = 1e-9


class Growth(NamedTuple):
    budget: float
    max_cuts: int | None
    candidates: int
    oblique: bool
    min_samples_split: int


class Samples(NamedTuple):
    features: Floats
    """(n, d)"""
    targets: Floats
    """(n, k): values, or one column for each class."""
    weights: Floats


class Planes(NamedTuple):
    """A sample is above one if its two features, times the normal, exceed the offset."""

    pairs: Ints
    normals: Floats
    offsets: Floats

    def are_above(self, planes: Ints, features: Floats, rows: Ints) -> Bools:
        starts, flat = rows * features.shape[1], features.ravel()
        first, second = (flat[starts + self.pairs[:, k][planes]] * self.normals[:, k][planes] for k in (0, 1))
        above: Bools = first + second > self.offsets[planes]
        return above


class Trees(NamedTuple):
    """Nodes level by level, so that the roots come first."""

    count_of_trees: int
    planes: Planes
    below: Ints
    """The child below a node's plane, which the one above follows; 0 at a leaf."""
    means: Floats
    cut_counts: Ints
    """Of each tree."""

    def total(self, features: Floats) -> Floats:
        """(n, k): the sum over the trees of each sample's leaf mean."""
        nodes, rows = np.indices((self.count_of_trees, len(features))).reshape(2, -1)
        moving = np.flatnonzero(self.below[nodes])
        while len(moving):
            here = nodes[moving]
            nodes[moving] = here = self.below[here] + self.planes.are_above(here, features, rows[moving])
            moving = moving[self.below[here] > 0]
        total: Floats = self.means[nodes].reshape(self.count_of_trees, len(features), -1).sum(axis=0)
        return total


class _NodeBatch(NamedTuple):
    """Node i holds the samples `rows[offsets[i]:offsets[i + 1]]`."""

    rows: Ints
    offsets: Ints
    trees: Ints
    births: Floats

    def take(self, nodes: Ints) -> "_NodeBatch":
        positions, offsets = take_runs(self.offsets, nodes)
        return _NodeBatch(self.rows[positions], offsets, self.trees[nodes], self.births[nodes])

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.offsets[:-1])

    def bounds(self, table: Floats) -> tuple[Floats, Floats]:
        values = table.take(self.rows, axis=0)
        return np.minimum.reduceat(values, self.offsets[:-1]), np.maximum.reduceat(values, self.offsets[:-1])


def grow(samples: Samples, count: int, growth: Growth, rng: np.random.Generator) -> Trees:
    size = len(samples.features)
    level = _NodeBatch(
        np.tile(np.arange(size), count), np.arange(count + 1) * size, np.arange(count), np.zeros(count)
    )
    deadlines = np.full(count, growth.budget)
    all_planes, all_means, times, trees = [], [], np.empty(0), np.empty(0, np.int64)
    while len(level.trees):
        weights = samples.weights[level.rows, None]
        all_means.append(means := level.sums(samples.targets[level.rows] * weights) / level.sums(weights))
        planes, cut_times = _CutChooser(samples, growth, rng).cut(level, means, deadlines[level.trees])
        all_planes.append(planes)
        times, trees = np.append(times, cut_times), np.append(trees, level.trees)
        if growth.max_cuts is not None:
            deadlines = np.minimum(deadlines, _times_of_last_cuts(times, trees, count, growth.max_cuts))
        level = _children(level._replace(births=cut_times), planes, samples.features)

    was_cut = np.isfinite(times)
    is_cut = was_cut & (times <= deadlines[trees])
    below = (count + 2 * (np.cumsum(was_cut) - 1)) * is_cut
    planes = Planes(*map(np.concatenate, zip(*all_planes, strict=True)))
    return Trees(count, planes, below, np.concatenate(all_means), np.bincount(trees[is_cut], minlength=count))


def _times_of_last_cuts(times: Floats, trees: Ints, count: int, cuts: int) -> Floats:
    """When each tree makes its last allowed cut, of those known so far."""
    starts = offsets_of(np.bincount(trees, minlength=count))
    in_order = np.append(times[np.lexsort((times, trees))], np.inf)
    return in_order[np.where(np.diff(starts) >= cuts, starts[:-1] + min(cuts, len(times)) - 1, -1)]


def _children(level: _NodeBatch, planes: Planes, features: Floats) -> _NodeBatch:
    """Of the nodes whose time is finite."""
    cut = np.flatnonzero(np.isfinite(level.births))
    parents = level.take(cut)
    owners = owners_of(parents.offsets)
    children = 2 * owners + planes.are_above(cut[owners], features, parents.rows)
    rows, counts = parents.rows[np.argsort(children, kind="stable")], np.bincount(children)
    return _NodeBatch(rows, offsets_of(counts), np.repeat(parents.trees, 2), np.repeat(parents.births, 2))


class _CutChooser(NamedTuple):
    samples: Samples
    growth: Growth
    rng: np.random.Generator

    def cut(self, level: _NodeBatch, means: Floats, deadlines: Floats) -> tuple[Planes, Floats]:
        """Each node's plane and the time of its cut, which is infinite for a leaf."""
        count = len(level.trees)
        planes = Planes(np.zeros((count, 2), np.int64), np.zeros((count, 2)), np.zeros(count))
        times, clocks = np.full(count, np.inf), level.births.copy()
        low, high = level.bounds(self.samples.features)
        is_mixed = np.not_equal(*level.bounds(self.samples.targets)).any(axis=1)
        is_large = np.diff(level.offsets) >= self.growth.min_samples_split
        waiting = np.flatnonzero(is_mixed & is_large & (high > low).any(axis=1))

        for _ in range(0, _MOST_MISSES, self.growth.candidates):
            waiting = waiting[clocks[waiting] < deadlines[waiting]]
            if not len(waiting):
                break
            nodes = level.take(waiting)._replace(births=clocks[waiting])
            found, clocks[waiting], hit = self._best_plane(nodes, means[waiting], low[waiting], high[waiting])
            for column, values in zip(planes, found, strict=True):
                column[waiting] = values
            times[waiting[hit]] = clocks[waiting[hit]]
            waiting = waiting[~hit]
        return planes, np.where(times <= deadlines, times, np.inf)

    def _best_plane(
        self, nodes: _NodeBatch, means: Floats, low: Floats, high: Floats
    ) -> tuple[Planes, Floats, Bools]:
        """The best candidate; the time of the first to divide the node, or of the last; whether any did."""
        features, targets, all_weights = self.samples
        owners, weights, sizes = owners_of(nodes.offsets), all_weights[nodes.rows], np.diff(nodes.offsets)
        residuals = (targets[nodes.rows] - means[owners]) * weights[:, None]
        totals, clocks = nodes.sums(weights), nodes.births.copy()
        ties = _TIE * nodes.sums(np.square(residuals).sum(axis=1) / weights)
        rates = (high - low).sum(axis=1) * (2 * (low.shape[1] - 1) if self._is_oblique else 1)

        best, best_gains = None, np.full(len(clocks), -np.inf)
        for _ in range(self.growth.candidates):
            with np.errstate(over="ignore"):
                clocks += np.where(best_gains < 0, self.rng.standard_exponential(len(clocks)) / rates, 0)
            planes = self._planes_through(low, high)
            above = planes.are_above(owners, features, nodes.rows).astype(np.float64)
            counts, weights_above = nodes.sums(above), nodes.sums(weights * above)
            # The fall in variance, which for one column a class is the fall in Gini impurity.
            squares = np.square(nodes.sums(residuals * above[:, None])).sum(axis=1)
            gains = (
                squares
                * totals
                / np.maximum(weights_above * (totals - weights_above), _TIE * weights_above * totals + 1e-300)
            )
            better = (counts > 0) & (counts < sizes) & (gains > best_gains + ties)
            best_gains[better] = gains[better]
            best = planes if best is None else best
            for column, values in zip(best, planes, strict=True):
                column[better] = values[better]
        assert best is not None
        return best, clocks, best_gains >= 0

    @property
    def _is_oblique(self) -> bool:
        return self.growth.oblique and self.samples.features.shape[1] > 1

    def _planes_through(self, low: Floats, high: Floats) -> Planes:
        """A random line through each box: a side by its length, a second feature, a line across the side."""
        (count, dimensions), sides = low.shape, high - low
        first = second = draw_columns(sides, self.rng)
        turns = np.zeros(count)
        if self._is_oblique:
            second = (first + self.rng.integers(1, dimensions, count)) % dimensions
            turns = turns_across(self.rng, count)
        pairs, normals = np.column_stack([first, second]), np.column_stack([np.cos(turns), np.sin(turns)])
        corners, reaches = (np.take_along_axis(values, pairs, axis=1) * normals for values in (low, sides))
        start = (corners + np.minimum(reaches, 0)).sum(axis=1)
        return Planes(pairs, normals, start + np.abs(reaches).sum(axis=1) * self.rng.random(count))
