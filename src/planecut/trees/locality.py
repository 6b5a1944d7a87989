"""An order for query points in which neighbours come together, so that they find their nodes in the cache."""

import numpy as np

from planecut.base.arrays import Floats, Ints

_KEY_BITS = 16  # NumPy sorts keys this short by radix.
_FEWEST = 4096  # Fewer queries than this seldom share a node.


def local_order(points: Floats) -> Ints:
    """The rows of (n, d) points along Morton's curve through a coarse grid."""
    if len(points) < _FEWEST:
        return np.arange(len(points))
    axes = min(points.shape[1], _KEY_BITS // 2)
    bits = _KEY_BITS // axes
    steps = np.arange(1 << bits)
    spread = np.sum([(steps >> bit & 1) << bit * axes for bit in range(bits)], axis=0).astype(np.uint16)
    # The grid spans most of a sample, since a few outliers would leave all the rest in one cell.
    lows, highs = np.quantile(points[:: len(points) // 1024, :axes], [0.005, 0.995], axis=0)
    keys = np.zeros(len(points), np.uint16)
    for axis, (low, high) in enumerate(zip(lows, highs, strict=True)):
        cells = (np.clip(points[:, axis], low, high) - low) / (high - low or 1) * (len(steps) - 0.01)
        keys |= spread[cells.astype(np.uint16)] << axis
    return np.argsort(keys, kind="stable")
