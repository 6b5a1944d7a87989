"""Pruning a tree for the least error at a price (Chou, Lookabaugh and Gray, 1989)."""

from typing import NamedTuple

import numpy as np

from planecut._core import image_coding as core
from planecut.base.arrays import Bools, Floats, Ints
from planecut.image_coding.basis import Basis, RowSums
from planecut.image_coding.entropy import Meter
from planecut.image_coding.syntax import Nodes, code_nodes
from planecut.image_coding.tree import CutTree

# In steps. Smaller numbers are cheaper, and zero much so: rounding leans their way.
_ROUND_UP_FROM = 0.55
_DEAD_ZONE = 0.65


class Prices(NamedTuple):
    """In squared error."""

    bit: float
    cut: float


class Pruning(NamedTuple):
    kept: Bools
    is_cut: Bools
    nodes: Nodes
    """Those that are kept."""
    gain: float
    """The squared error that it saves over one flat colour."""

    @property
    def cell_count(self) -> int:
        return (len(self.nodes.cuts) + 1) // 2


class _Quantised(NamedTuple):
    steps: Ints
    gains: Floats
    """The squared error that each node's values save."""
    bits: Floats
    """About what they cost."""

    @classmethod
    def of(cls, values: Floats, step: float) -> "_Quantised":
        exact = np.abs(values) / step
        sizes = np.floor(exact + 1 - _ROUND_UP_FROM) * (exact > _DEAD_ZONE)
        gains = (exact**2 - (exact - sizes) ** 2) * step**2
        bits = np.where(sizes > 0, 2.5 + 1.5 * np.log2(np.maximum(sizes, 1)), 0.7)
        axes = tuple(range(1, values.ndim))
        return cls(np.copysign(sizes, values).astype(np.int64), gains.sum(axes), bits.sum(axes))


class Pruner:
    """The subtrees of one tree. It chooses by a rough model of the entropy coder, and measures exactly."""

    def __init__(self, tree: CutTree, sums: RowSums, step: float, slopes: bool) -> None:
        self.tree, self.step = tree, step
        found = Basis(tree).analyse(sums)
        self._contrasts = _Quantised.of(found.contrasts, step)
        self._slopes = _Quantised.of(found.slopes * slopes, step)
        grades = np.ascontiguousarray(tree.cuts[:, 0])
        posts = core.count_posts(tree.cells.points, tree.cells.offsets, grades)
        self._cut_bits = 1.5 + grades / 2 + 2 * np.log2(posts) + self._contrasts.bits

    def prune(self, prices: Prices) -> Pruning:
        """The subtree with the least error plus price, found from the leaves up."""
        cut_profits = self._contrasts.gains - prices.cut - prices.bit * self._cut_bits
        profits = np.maximum(self._slope_profits(prices), 0)
        is_cut = np.zeros(len(self.tree), bool)
        for parents, firsts, seconds in reversed(self.tree.families):
            if_cut = cut_profits[parents] + profits[firsts] + profits[seconds]
            is_cut[parents] = if_cut > profits[parents]
            profits[parents] = np.maximum(if_cut, profits[parents])
        return self.subtree(is_cut, prices)

    def subtree(self, wanted: Bools, prices: Prices) -> Pruning:
        """With the wanted cuts that hang together from the root."""
        kept = np.ones(len(self.tree), bool)
        for parents, firsts, seconds in self.tree.families:
            kept[firsts] = kept[seconds] = kept[parents] & wanted[parents]
        is_cut = wanted & kept
        sloped = kept & ~is_cut & (self._slope_profits(prices) > 0)
        nodes = Nodes(
            self.tree.cuts * is_cut[:, None],
            self._contrasts.steps * is_cut[:, None],
            self._slopes.steps * sloped[:, None, None],
        )
        gain = self._contrasts.gains[is_cut].sum() + self._slopes.gains[sloped].sum()
        return Pruning(kept, is_cut, nodes.where(kept), float(gain))

    def length(self, pruning: Pruning) -> int:
        """The bytes that its nodes take."""
        meter = Meter()
        cells = self.tree.cells.take(np.flatnonzero(pruning.kept))
        code_nodes(meter, cells, np.append(0, pruning.nodes.hints()), pruning.nodes)
        return meter.length()

    def result(self, pruning: Pruning) -> tuple[CutTree, Nodes, float]:
        return self.tree.pruned(pruning.kept, pruning.is_cut), pruning.nodes, self.step

    def _slope_profits(self, prices: Prices) -> Floats:
        return self._slopes.gains - prices.bit * (2 + self._slopes.bits)
