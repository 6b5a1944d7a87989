"""Lengths along polylines, and their dashes."""

from collections.abc import Sequence

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, offsets_of, segments_along, steps_of
from planecut.geometry.clipping import clip_to_box, points_along
from planecut.geometry.paths import Paths


def lengths_of(paths: Paths) -> Floats:
    reached = _distances(paths)
    return reached[paths.offsets[1:] - 1] - reached[paths.offsets[:-1]]


def lengths_before(lengths: Floats, owners: Ints) -> Floats:
    """How far along its polyline each segment starts. `owners` are their polylines, ascending."""
    before = np.cumsum(lengths) - lengths
    return before - before[np.searchsorted(owners, owners)]


def dashed(paths: Paths, dashes: Sequence[float], phases: Floats | None = None) -> Paths:
    """Each dash as a polyline of its own.

    Args:
        dashes: lengths on, off, on... as in SVG.
        phases: how far into that pattern each polyline starts.
    """
    marks = np.cumsum([0, *dashes, *(dashes if len(dashes) % 2 else ())])
    period, pairs = marks[-1], len(marks) // 2
    reached, lengths = _distances(paths), lengths_of(paths)
    check_stroke_count(lengths.sum() / period * pairs, "dashes")
    phases = np.zeros(len(paths)) if phases is None else phases % period
    owners, steps = steps_of(((phases + lengths) // period).astype(np.int64) + 1)
    spans = ((steps * period - phases[owners])[:, None] + marks[:-1]).reshape(-1, 2)
    owners = owners.repeat(pairs)
    kept = (spans[:, 1] >= 0) & ((spans[:, 0] < lengths[owners]) | (spans[:, 0] <= 0))
    spans = (spans.clip(0, lengths[owners, None]) + reached[paths.offsets[owners], None])[kept]

    # A dash is its two ends and the corners between them.
    firsts = np.searchsorted(reached, spans[:, 0], "right") - 1
    sizes = np.maximum(np.searchsorted(reached, spans[:, 1]) - firsts + 1, 2)
    dash, steps = steps_of(sizes)
    corners = np.minimum(firsts[dash] + steps, len(reached) - 1)
    distances = np.clip(reached[corners], *spans[dash].T)
    points = np.column_stack([np.interp(distances, reached, column) for column in paths.points.T])
    return Paths(points, offsets_of(sizes))


def dashed_within(paths: Paths, dashes: Sequence[float], low: Floats, high: Floats) -> Paths:
    """Only the dashes between two corners of a box, at a cost that does not depend on the others."""
    segments, owners = segments_along(paths.points, paths.offsets)
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    before = lengths_before(lengths, owners)
    inside = clip_to_box(segments, low, high)
    seen = inside[:, 0] <= inside[:, 1]
    if not seen.any():
        return Paths.of([])
    pieces = Paths.uniform(points_along(segments[seen], inside[seen]))
    return dashed(pieces, dashes, (before + inside[:, 0] * lengths)[seen])


def dash_intervals(lengths: Floats, dashes: Sequence[float], phases: Floats) -> tuple[Ints, Floats]:
    """For each dash on straight segments, its segment and (n, 2) from where to where along it, in 0..1."""
    # Each segment is laid level, at the height of its number.
    rows = np.arange(len(lengths))
    level = np.stack([np.column_stack([0 * lengths, rows]), np.column_stack([lengths, rows])], axis=1)
    cut = dashed(Paths.uniform(level), dashes, phases)
    ends = cut.points[np.column_stack([cut.offsets[:-1], cut.offsets[1:] - 1])]
    segments = np.rint(ends[:, 0, 1]).astype(np.int64)
    return segments, ends[..., 0] / np.maximum(lengths[segments, None], 1e-300)


def check_stroke_count(count: float, what: str) -> None:
    limits.check("MAX_CUT_PIECES", count, f"pieces of {what}")


def _distances(paths: Paths) -> Floats:
    """How far a pen has come at each point. It grows from one polyline to the next as well."""
    steps = np.hypot(*np.diff(paths.points, axis=0, prepend=paths.points[:1]).T)
    steps[paths.offsets[:-1]] = 1
    return np.cumsum(steps)
