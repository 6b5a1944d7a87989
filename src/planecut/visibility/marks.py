"""The order in which to paint a scene's segments and dots, for vectors and for pixels."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, run_starts, steps_of
from planecut.scene.camera import Camera
from planecut.visibility.stacking import DepthSamples, levels_of

_SAMPLE_LENGTH = 0.003  # Of the picture's size.
_MOST_SAMPLES = 1_000_000  # Beside one for each segment. Past that they grow longer.
# A steep line has shorter samples: at most this deep for their length.
_DEEPEST_SAMPLE, _MOST_SHORTENING = 3, 16
_TOUCHING = 1e-6  # Of the picture's size. Lines that pass closer than this meet, and the later is on top.


class Marks(NamedTuple):
    """Segments, and after them dots."""

    ends: Floats
    """(n, 2, 2), in pixels."""
    depths: Floats
    """(n, 2)."""
    widths: Floats
    colors: Floats
    layers: Ints
    pens: Ints
    """Of the segments alone, ascending."""
    polylines: Ints
    """Of the segments alone. A polyline is split only where it weaves."""
    dashed: Bools
    """Of the segments alone."""


def paint_order(marks: Marks, camera: Camera) -> tuple[Ints, Floats]:
    """Pieces from the back layer to the front: the mark of each, and (n, 2) shares of its way."""
    count, total = len(marks.pens), len(marks.widths)
    sources, levels = np.arange(total), np.zeros(total, np.int64)
    fractions = np.tile([0.0, 1.0], (total, 1))
    artists = np.append(marks.pens, np.full(total - count, marks.pens.max(initial=0) + 1))
    if count and (marks.colors != marks.colors[0]).any():
        sources, fractions, samples = _samples_of(marks, artists, camera)
        levels = levels_of(samples)
        is_first = run_starts(sources, levels)
        fractions = np.column_stack([fractions[is_first, 0], fractions[np.roll(is_first, -1), 1]])
        sources, levels = sources[is_first], levels[is_first]
    from_back = np.where(sources < count, 0, -marks.depths[sources, 0])
    order = np.lexsort((from_back, artists[sources], levels, -marks.layers[sources]))
    return sources[order], fractions[order]


def _samples_of(marks: Marks, artists: Ints, camera: Camera) -> tuple[Ints, Floats, DepthSamples]:
    """The marks in short pieces, in a space where lines stay straight and depth is in pixels."""
    size, count = max(camera.size), len(marks.pens)
    depths, scales = marks.depths * camera.focal_length, np.ones_like(marks.depths)
    if not camera.is_orthographic:
        usual = max(float(np.median(marks.depths.max(axis=1))), 1e-200)
        scales = usual / np.maximum(marks.depths, 1e-6 * usual)
        depths = -camera.focal_length * scales
    ends = np.concatenate([marks.ends, depths[..., None]], axis=2)
    steps = ends[:, 1] - ends[:, 0]
    lengths = np.hypot(steps[:, 0], steps[:, 1])
    stretched = np.clip(np.abs(steps[:, 2]) / _DEEPEST_SAMPLE, lengths, _MOST_SHORTENING * lengths)
    widths = np.minimum(marks.widths, size)
    wanted = np.maximum(widths, max(_SAMPLE_LENGTH * size, stretched.sum() / _MOST_SAMPLES))
    counts = np.maximum(np.ceil(stretched / wanted), 1).astype(np.int64)
    sources, indices = steps_of(counts)
    fractions = (indices[:, None] + [0, 1]) / counts[sources, None]
    # A dot whose centre is well within its radius of a line lies on that line.
    thicknesses = np.where(np.arange(len(widths)) < count, _TOUCHING * size, widths / 4)
    dots = np.arange(len(widths) - count)
    follows = ~run_starts(np.append(marks.polylines, -1 - dots)[sources], artists[sources])
    samples = DepthSamples(
        ends[sources, 0] + steps[sources] * fractions.mean(axis=1, keepdims=True),
        (steps / (2 * counts[:, None]))[sources],
        (thicknesses * np.minimum(scales.max(axis=1), 1))[sources],
        widths[sources] / 2,
        widths[sources] / 2,
        (marks.colors[:, 3] * np.append(~marks.dashed, np.ones(len(dots))))[sources],
        marks.layers[sources],
        artists[sources],
        np.zeros(len(sources), np.int64),
        follows,
    )
    return sources, fractions, samples
