"""An orthonormal basis for a tree's colours: the image's mean, a contrast at each cut, two slopes a leaf.

These are Haar wavelets on the tree. Being orthonormal, all share one quantiser, and each removes
its own square from the error whatever happens to the others. That makes the best pruning easy to find.

The decoder's results must not depend on the machine, so this uses only operations that IEEE 754 rounds
correctly (+, -, *, / and the square root), one array at a time and in a fixed order.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.image_coding.tree import CutTree, Runs


class RowSums(NamedTuple):
    """(height, width + 1, channels): sums over the pixels to the left, of colour and of colour times x."""

    colors: Floats
    moments: Floats

    @classmethod
    def of(cls, image: Floats) -> "RowSums":
        height, width, channels = image.shape
        colors, moments = np.zeros((2, height, width + 1, channels))
        np.cumsum(image, axis=1, out=colors[:, 1:])
        np.cumsum(image * np.arange(width)[:, None], axis=1, out=moments[:, 1:])
        return cls(colors, moments)


class Coefficients(NamedTuple):
    contrasts: Floats
    """(n, channels)"""
    slopes: Floats
    """(n, 2, channels)"""


class Basis:
    """Positions are pixel numbers here: the first pixel's centre is (0, 0)."""

    def __init__(self, tree: CutTree) -> None:
        self.tree = tree
        self.runs = tree.runs(tree.size)
        pixels, x, y, xx, xy, yy = tree.totals(self.runs, _moments_of(self.runs)).T
        self.pixels = np.maximum(pixels, 1)
        self.centres = np.column_stack([x, y]) / self.pixels[:, None]
        mean_x, mean_y = self.centres.T
        self.axes = _scaled_axes(xx - x * mean_x, xy - x * mean_y, yy - y * mean_y, self.pixels)

    def analyse(self, sums: RowSums) -> Coefficients:
        """The contrast of every cut, and the slopes that every node would have as a leaf."""
        _, rows, starts, ends = self.runs
        colors, moments = (table[rows, ends] - table[rows, starts] for table in sums)
        totals = self.tree.totals(self.runs, [*colors.T, *moments.T, *(colors.T * rows)])
        totals = totals.reshape(len(totals), 3, -1)
        means = totals[:, 0] / self.pixels[:, None]
        contrasts = np.zeros_like(means)
        contrasts[self.tree.is_cut] = (means[1::2] - means[2::2]) * self._contrast_norms()
        centred = totals[:, 1:] - self.centres[:, :, None] * totals[:, None, 0]
        return Coefficients(contrasts, self._transformed(self.axes, centred))

    def means(self, mean: Floats, contrasts: Floats) -> Floats:
        """(n, channels): every node's mean colour."""
        differences = np.zeros_like(contrasts)
        differences[self.tree.is_cut] = contrasts[self.tree.is_cut] / self._contrast_norms()
        means = np.empty_like(contrasts)
        means[0] = mean
        for parents, firsts, seconds in self.tree.families:
            weight = self.pixels[firsts] / (self.pixels[firsts] + self.pixels[seconds])
            means[seconds] = means[parents] - differences[parents] * weight[:, None]
            means[firsts] = means[seconds] + differences[parents]
        return means

    def gradients(self, slopes: Floats) -> Floats:
        """(n, 2, channels): the change of colour for each pixel in x and in y."""
        return self._transformed(self.axes.transpose(0, 2, 1), slopes)

    def _contrast_norms(self) -> Floats:
        first, second = self.pixels[1::2, None], self.pixels[2::2, None]
        norms: Floats = np.sqrt(first * second / (first + second))
        return norms

    @staticmethod
    def _transformed(matrices: Floats, pairs: Floats) -> Floats:
        # Not a matrix product: BLAS fuses and reorders as the processor allows.
        return matrices[:, :, :1] * pairs[:, None, 0] + matrices[:, :, 1:] * pairs[:, None, 1]


def _moments_of(runs: Runs) -> list[Floats]:
    """Each run's sum of 1, x, y, xx, xy and yy."""
    pixels, y = (runs.ends - runs.starts).astype(np.float64), runs.rows
    middles = (runs.starts + runs.ends - 1) / 2
    x = pixels * middles
    xx = x * middles + pixels * (pixels * pixels - 1) / 12
    return [pixels, x, pixels * y, xx, x * y, pixels * y * y]


def _scaled_axes(xx: Floats, xy: Floats, yy: Floats, pixels: Floats) -> Floats:
    """(n, 2, 2): each cell's long and short axis, scaled so that the ramp along it has norm 1."""
    half = (xx - yy) / 2
    radius = np.sqrt(half * half + xy * xy)
    x, y = np.where(half >= 0, half + radius, xy), np.where(half >= 0, xy, radius - half)
    x[radius == 0] = 1
    length = np.sqrt(x * x + y * y)
    x, y = x / length, y / length
    # A pixel's own extent keeps the slope across a cell one pixel thin finite.
    long, short = (np.sqrt(np.maximum((xx + yy) / 2 + sign * radius, pixels / 12)) for sign in (1, -1))
    return np.stack(
        [np.column_stack([x, y]) / long[:, None], np.column_stack([-y, x]) / short[:, None]], axis=1
    )
