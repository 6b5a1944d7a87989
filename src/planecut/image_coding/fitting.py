"""Finding the tree with the least error within a budget.

A price turns the budget into a choice that each cell can make alone. Quick greedy trees find about the right
price. One careful search then grows a tree a little too large, and pruning meets the budget exactly.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from planecut._core import image_coding as core
from planecut.base import jobs
from planecut.base.arrays import Floats, Indices
from planecut.geometry.paths import Paths
from planecut.image_coding.basis import RowSums
from planecut.image_coding.container import nearest_step
from planecut.image_coding.entropy import LONGEST_NUMBER
from planecut.image_coding.pruning import Prices, Pruner, Pruning
from planecut.image_coding.syntax import Nodes
from planecut.image_coding.tree import CutTree

# At this price a pixel that is wrong by one level is worth a cut.
_LOWEST_BIT_PRICE = 1 / 64
# A uniform quantiser's error, step ** 2 / 12, falls by 2 ln 2 of itself for each bit.
_SQUARED_STEP_PER_PRICE = 6 / math.log(2)
# When only cells count, bits are all but free.
_BITS_PER_COUNTED_CUT = 256
# A tree can be pruned at a price down to this part of the one that it grew at.
_PRICE_REACH = 0.7
# The careful search starts at this part of the greedy trees' price, so that it seldom has to be repeated.
_PRICE_MARGIN = 0.85
_BITS_PER_CELL = 20
_OVERGROWTH = 4  # The most cuts grown for each that the budget is likely to hold.
_FEW_CELLS = 64


class SearchBudget(NamedTuple):
    candidates: int
    """Cuts of a cell that are judged by looking ahead."""
    lookahead: int
    """Levels."""


_GREEDY = SearchBudget(0, 0)


class Budget(NamedTuple):
    length: float
    """Bytes for the nodes. Either limit may be infinite."""
    cells: float

    @property
    def likely_cells(self) -> float:
        return min(self.cells, self.length * 8 / _BITS_PER_CELL)


def fit(image: Floats, budget: Budget, slopes: bool, threads: int) -> tuple[CutTree, Nodes, float]:
    """The tree, its nodes and the quantiser's step, for an image with a mean of zero."""
    sums, error = RowSums.of(image), float(np.square(image).sum())
    # Where cells may be what runs out, try that first.
    if budget.cells * _BITS_PER_CELL < 16 * budget.length:
        pruner, pruning = _Fitter(sums, budget._replace(length=math.inf), error, slopes, threads).best()
        if pruner.length(pruning) <= budget.length:
            return pruner.result(pruning)
    pruner, pruning = _Fitter(sums, budget, error, slopes, threads).best()
    return pruner.result(pruning)


class _Fitter:
    """A price here is that of a bit."""

    def __init__(self, sums: RowSums, budget: Budget, error: float, slopes: bool, threads: int) -> None:
        """`error` is that of one flat colour."""
        self.error = error
        # No coefficient exceeds the root of the error, and each must fit in a file's numbers.
        self.finest_step = 2 * math.sqrt(error) / 2**LONGEST_NUMBER
        self.sums, self.budget, self.slopes, self.threads = sums, budget, slopes, threads
        self.bits_per_cut = _BITS_PER_COUNTED_CUT if budget.length == math.inf else 0
        self.lowest_price = _LOWEST_BIT_PRICE / (1 + self.bits_per_cut / _BITS_PER_CELL)

    def best(self) -> tuple[Pruner, Pruning]:
        cells = self.budget.likely_cells
        guess = self.error / (1 + cells) / (_BITS_PER_CELL + self.bits_per_cut) / 8
        greedy, price = self._large_enough(guess, _GREEDY)
        low, high = self._bracket(greedy, price, closeness=1.1)

        # Looking ahead gains less in small cells, and there are more of them.
        effort = (
            SearchBudget(6, 3) if cells < 1200 else SearchBudget(5, 2) if cells < 4000 else SearchBudget(3, 1)
        )
        careful, price = self._large_enough(low * _PRICE_MARGIN, effort)
        found = [(careful, self._filled(careful, *self._bracket(careful, price, closeness=1.02)))]
        if cells < _FEW_CELLS:  # Then the cuts that looking ahead counts on may not fit.
            found.append((greedy, self._filled(greedy, low, high)))
        return max(found, key=lambda pair: pair[1].gain)

    def _prices(self, price: float) -> Prices:
        return Prices(price, price * self.bits_per_cut)

    def _fullness(self, pruner: Pruner, pruning: Pruning) -> float:
        """Above 1 if it is past the budget."""
        length = pruner.length(pruning) if self.budget.length < math.inf else 0
        return max(length / self.budget.length, pruning.cell_count / self.budget.cells)

    def _fullness_at(self, pruner: Pruner, price: float) -> float:
        return self._fullness(pruner, pruner.prune(self._prices(price)))

    def _large_enough(self, price: float, effort: SearchBudget) -> tuple[Pruner, float]:
        """A tree, and a price at which it overfills the budget, unless the image runs out of detail first."""
        while True:
            price = max(price, self.lowest_price)
            pruner = self._grow(price, effort)
            fullness = self._fullness_at(pruner, price * _PRICE_REACH)
            if fullness > 1 or price == self.lowest_price:
                return pruner, price * _PRICE_REACH
            price *= max(fullness * _PRICE_REACH, 1 / 4)

    def _grow(self, price: float, effort: SearchBudget) -> Pruner:
        prices = self._prices(price)
        step = nearest_step(max(math.sqrt(_SQUARED_STEP_PER_PRICE * price), self.finest_step))
        # Cuts that lose a little are made too: their children, or a lower price, may redeem them.
        least_profit = -3 * prices.bit - prices.cut / 4
        allowance, made = int(_OVERGROWTH * self.budget.likely_cells) + 64, 0

        options = core.SearchOptions(
            bit_price=prices.bit, cut_price=prices.cut, step=step, slopes=self.slopes, **effort._asdict()
        )

        def choose_cuts(cells: Paths) -> Indices:
            nonlocal made
            if effort != _GREEDY:
                jobs.report("encoding", min(made / self.budget.likely_cells, 1))
            cuts, profits = core.best_cuts(*self.sums, cells.points, cells.offsets, options, self.threads)
            cuts[profits <= least_profit] = 0
            # In noise nearly every cell is worth about one cut, and the tree would grow without bound.
            cuts[np.argsort(-profits, kind="stable")[(allowance - made) // 3 :]] = 0
            made += int(np.count_nonzero(cuts[:, 2]))
            return cuts

        height, columns, _ = self.sums.colors.shape
        return Pruner(CutTree.grown((columns - 1, height), choose_cuts), self.sums, step, self.slopes)

    def _bracket(self, pruner: Pruner, low: float, closeness: float) -> tuple[float, float]:
        """Two close prices: the higher meets the budget, and the lower does not unless they are equal."""
        high = low
        while self._fullness_at(pruner, high) > 1:
            low, high = high, 2 * high
        while high > low * closeness:
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self._fullness_at(pruner, middle) > 1 else (low, middle)
        return low, high

    def _filled(self, pruner: Pruner, low: float, high: float) -> Pruning:
        """The higher price's tree, with as many of the lower's further cuts as fit."""
        prices = self._prices(high)
        within = pruner.prune(prices)
        further = np.flatnonzero(pruner.prune(self._prices(low)).is_cut & ~within.is_cut)

        def with_first(count: int) -> Pruning:
            wanted = within.is_cut.copy()
            wanted[further[:count]] = True
            return pruner.subtree(wanted, prices)

        def overfills(count: int) -> bool:
            return self._fullness(pruner, with_first(count)) > 1

        # Whatever the order of lengths, this count was seen to fit, or is 0.
        fuller = with_first(bisect_left(range(1, len(further) + 1), True, key=overfills))
        return max(within, fuller, key=lambda pruning: pruning.gain)
