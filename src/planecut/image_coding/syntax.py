"""What a file says of each node, and in which contexts. The same code writes, reads and measures it."""

from typing import NamedTuple

import numpy as np

from planecut._core import image_coding as core
from planecut.base.arrays import Bools, Indices, Ints
from planecut.errors import ReadError
from planecut.geometry.cells import perimeters_of
from planecut.geometry.paths import Paths
from planecut.image_coding.entropy import Coder, signed, unary


class Nodes(NamedTuple):
    """The numbers that a file holds for some nodes."""

    cuts: Indices
    """(n, 3), as in CutTree."""
    contrasts: Ints
    """(n, channels): the quantised difference between the two sides of a cut."""
    slopes: Ints
    """(n, 2, channels): a leaf's quantised slopes, along and across it."""

    @classmethod
    def blank(cls, count: int, channels: int) -> "Nodes":
        return cls(
            np.zeros((count, 3), np.int32),
            np.zeros((count, channels), np.int64),
            np.zeros((count, 2, channels), np.int64),
        )

    def where(self, chosen: Bools | Ints | slice) -> "Nodes":
        return Nodes(self.cuts[chosen], self.contrasts[chosen], self.slopes[chosen])

    def hints(self) -> Ints:
        """For each child of these nodes, how strong its parent's cut is: 0 to 3."""
        strengths = np.abs(self.contrasts[self.cuts[:, 2] > 0]).sum(axis=1)
        return np.repeat(np.searchsorted([3, 5, 10], strengths, side="right"), 2)


def code_nodes(coder: Coder, cells: Paths, hints: Ints, given: Nodes) -> Nodes:
    """Code one level of the tree. A reader is given blank nodes."""
    found = Nodes.blank(*given.contrasts.shape)
    # The perimeter in octaves, from below 8 pixels to 1,024 and more.
    sizes = np.clip(np.frexp(perimeters_of(cells))[1] - 3, 0, 8).astype(np.int64)
    is_cut = coder.flags("cut", sizes * 4 + hints, given.cuts[:, 2] > 0)

    cut, leaves = np.flatnonzero(is_cut), np.flatnonzero(~is_cut)
    found.cuts[cut] = _code_cuts(coder, cells.take(cut), sizes[cut], given.cuts[cut].astype(np.int64))
    found.contrasts[cut] = _code_colors(
        coder, "contrast", np.minimum(found.cuts[cut, 0], 3), given.contrasts[cut]
    )

    has_slope = np.count_nonzero(given.slopes[leaves], axis=(1, 2)) > 0
    sloped = leaves[coder.flags("sloped", sizes[leaves], has_slope)]
    along = _code_colors(coder, "slope", np.zeros_like(sloped), given.slopes[sloped, 0])
    across = _code_colors(coder, "slope", np.where(along.any(axis=1), 2, 1), given.slopes[sloped, 1])
    found.slopes[sloped] = np.stack([along, across], axis=1)
    return found


def _code_cuts(coder: Coder, cells: Paths, sizes: Ints, given: Ints) -> Ints:
    grades = unary(coder, "grade", sizes, given[:, 0], most=core.GRADES - 1, learnt=5)
    posts = core.count_posts(cells.points, cells.offsets, grades.astype(np.int32))
    longest = posts // 2
    if (longest < 2).any():
        raise ReadError("the coded image is damaged: a cut misses its cell")

    # Spans run from 2 to half way round, and the long ones are likelier: two flags halve their range twice.
    lows, highs = np.full_like(posts, 2), longest + 1
    contexts = np.minimum(grades, 2) * 4
    for _ in range(2):
        wide = np.flatnonzero(highs - lows > 1)
        middles = (lows[wide] + highs[wide]) // 2
        upper = coder.flags("span", contexts[wide], given[wide, 2] >= middles)
        lows[wide[upper]], highs[wide[~upper]] = middles[upper], middles[~upper]
        contexts[wide] += 1 + upper
    spans = lows + coder.uniform(highs - lows, given[:, 2] - lows)
    starts = coder.uniform(np.where(2 * spans == posts, longest, posts), given[:, 1])
    return np.column_stack([grades, starts, spans])


def _code_colors(coder: Coder, kind: str, contexts: Ints, given: Ints) -> Ints:
    """Channel by channel. How large the channels before were is the context for the next."""
    found = np.zeros_like(given)
    for channel in range(given.shape[1]):
        found[:, channel] = signed(coder, f"{kind} {channel}", contexts, given[:, channel])
        brightness = np.searchsorted([1, 3, 8], np.abs(found[:, 0]), side="right")
        contexts = 2 * brightness + found[:, 1:].any(axis=1)
    return found
