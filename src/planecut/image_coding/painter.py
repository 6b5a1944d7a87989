"""A tree and its quantised colours, painted at any size."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Bytes, Floats
from planecut.image_coding.basis import Basis
from planecut.image_coding.container import Header
from planecut.image_coding.pixels import bands, from_opponent, has_alpha, straight
from planecut.image_coding.smoothing import REACH, Plane, smoothed
from planecut.image_coding.syntax import Nodes
from planecut.image_coding.tree import CutTree, Runs, Size


class Painter:
    def __init__(self, header: Header, tree: CutTree, nodes: Nodes) -> None:
        self._tree = tree
        self._basis = basis = Basis(tree)
        contrasts, slopes = (from_opponent(steps.astype(np.float64) * header.step) for steps in nodes[1:])
        self.means = basis.means(np.array(header.mean), contrasts)
        """(n, channels), premultiplied."""
        self._own_runs = _in_reading_order(basis.runs)
        self._gradients = basis.gradients(slopes)
        if has_alpha(len(header.mean)):
            self._settle_alpha(header.step)

    def planes(self, top: int, bottom: int) -> tuple[Iterator[Plane], Plane]:
        """Some rows at the tree's own size: each channel unsmoothed, and the width of each pixel's cell."""
        runs, size = self._own_runs, self._tree.size
        runs = runs.where(slice(*np.searchsorted(runs.rows, [top, bottom])))
        widths = 4 * self._basis.pixels[runs.nodes] / np.maximum(self._tree.perimeters[runs.nodes], 1)
        return self._planes(runs, size), _spread(widths, runs, size[0])

    def smooth_pixels(self, weights: tuple[int, ...]) -> Bytes:
        """At the tree's own size."""
        width, height = self._tree.size
        result = np.empty((height, width, self.means.shape[1]), np.uint8)
        for top, bottom in bands("decoding", height, width):
            margin = min(top, REACH)
            planes, widths = self.planes(top - margin, bottom + REACH)
            band = np.dstack([smoothed(plane, widths, weights) for plane in planes])
            result[top:bottom] = straight(band[margin : margin + bottom - top])
        return result

    def pixels(self, size: Size) -> Bytes:
        """Antialiased: the mean of at least 2 x 2 samples, no farther apart than the tree's own pixels."""
        width, height = size
        across, down = (max(2, -(-own // wanted)) for own, wanted in zip(self._tree.size, size, strict=True))
        fine = width * across, height * down
        result = np.empty((height, width, self.means.shape[1]), np.uint8)
        for top, bottom in bands("decoding", height, fine[0] * down):
            runs = self._tree.runs(fine, np.arange(top * down, bottom * down))
            planes = self._planes(_in_reading_order(runs), fine)
            result[top:bottom] = straight(np.dstack([_reduced(plane, across, down) for plane in planes]))
        return result

    def _planes(self, runs: Runs, size: Size) -> Iterator[Plane]:
        scale_x, scale_y = np.divide(self._tree.size, size)
        centres = self._basis.centres[runs.nodes]
        # From each run's centre of colour to the first column's sample in its row.
        to_x = scale_x / 2 - 0.5 - centres[:, 0]
        to_y = (runs.rows + 0.5) * scale_y - 0.5 - centres[:, 1]
        columns = np.arange(size[0], dtype=np.float32)
        for channel in range(self.means.shape[1]):
            per_x, per_y = self._gradients[runs.nodes, :, channel].T
            starts = self.means[runs.nodes, channel] + per_x * to_x + per_y * to_y
            plane = _spread(starts, runs, size[0]) + _spread(per_x * scale_x, runs, size[0]) * columns
            yield np.clip(plane, 0, 255, out=plane)

    def _settle_alpha(self, step: float) -> None:
        """A cell that is clear or opaque to within the quantiser's error becomes exactly so."""
        alpha = self.means[:, -1]
        error = np.minimum(2 * step / np.sqrt(self._basis.pixels), 32)
        level = ~self._gradients[:, :, -1].any(axis=1)
        alpha[level & (alpha > 255 - error)] = 255
        clear = level & (alpha < error)
        self.means[clear] = self._gradients[clear] = 0


def _in_reading_order(runs: Runs) -> Runs:
    return runs.where(np.lexsort((runs.starts, runs.rows)))


def _spread(values: Floats, runs: Runs, width: int) -> Plane:
    """Each run's value at all of its pixels."""
    return np.repeat(values.astype(np.float32), runs.ends - runs.starts).reshape(-1, width)


def _reduced(plane: Plane, across: int, down: int) -> Plane:
    """The mean of each block. NumPy's own sum may add in an order that depends on the processor."""
    rows = sum((plane[row::down] for row in range(1, down)), plane[::down])
    total = sum((rows[:, column::across] for column in range(1, across)), rows[:, ::across])
    return total / np.float32(across * down)
