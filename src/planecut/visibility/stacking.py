"""The order of lines and markers among themselves.

They have a width on the page and none in space, so they are painted in turn rather than cut. Painting all by
depth would take one call for each marker and each bit of a line. Instead they are painted artist by artist,
in levels, and a thing rises to the next level only when it would otherwise go under something behind it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from planecut._core.lines import buried, risen
from planecut.base.arrays import Floats, Ints, dots, normalized, steps_of

_CELLS_PER_SAMPLE = 9  # On average at most. Cells grow until this holds.
_NEIGHBOURS = 8  # How many of the samples behind it, in its cell, a sample may touch.
_STEEPEST = 6  # Samples in one plane overlap at depths that differ by up to this many times their radii.
_MOST_PUSHES = 8
# A sample with this many before it in each of its cells is only sorted into one of a few slabs of depth.
_DEEPEST, _SLABS = 64, 24
_MOST_RAISES = 4  # The effort that is spent on keeping lines in one piece.
_PARALLEL_SINE = 0.05
_LEAST_CROSSING = 0.1  # At a smaller sine on the page, two lines cross too far from their samples to tell.


class DepthSamples(NamedTuple):
    """Markers, and short pieces of lines, in the picture."""

    centres: Floats
    """(n, 3): x, y and depth."""
    directions: Floats
    """(n, 3): unit vectors along lines, and zero for markers."""
    thicknesses: Floats
    """Half of a line's width, or a marker's radius."""
    radii: Floats
    layers: Ints
    artists: Ints
    """Within a level, samples are painted by this number, then by turn, and then from the back."""
    turns: Ints


def levels_of(samples: DepthSamples, wholes: Ints | None = None) -> Ints:
    """Each sample's level. Those with one number in `wholes` get the same, unless lines weave."""
    ranges, width = _ranges_of(samples)
    order = np.argsort(-samples.centres[:, 2], kind="stable")
    is_buried = buried(ranges.take(order, axis=0), width, _DEEPEST) > 0
    if not is_buried.any():
        return _exact_levels(samples, ranges, width, wholes)
    # What lies under so many barely shows, and would need a level for every few samples.
    levels, under, shown = np.empty(len(order), np.int64), order[is_buried], np.sort(order[~is_buried])
    levels[under] = np.arange(len(under)) * _SLABS // len(under)
    upper = DepthSamples._make(column.take(shown, axis=0) for column in samples)
    levels[shown] = _SLABS + _exact_levels(upper, ranges[shown], width, None)
    return levels


def _exact_levels(samples: DepthSamples, ranges: Ints, width: int, wholes: Ints | None) -> Ints:
    turns = samples.artists * (samples.turns.max(initial=0) + 1) + samples.turns
    # Where samples touch in space, markers lie on lines, and later artists on earlier ones.
    is_line = samples.directions.any(axis=1)
    ranks = samples.artists + ~is_line * (samples.artists.max(initial=0) + 1)
    depths = samples.centres[:, 2]
    if is_line.any():
        members, steps = steps_of(ranges[:, 1] * ranges[:, 2])
        rows, columns = np.divmod(steps, ranges[members, 1])
        cells = ranges[members, 0] + rows * width + columns
        depths = _settled_depths(samples, ranks, *_by_cell(members, cells, np.argsort(-depths)))
    order = np.lexsort((turns, ranks, -depths))
    places, rise = _inverse(order), partial(risen, ranges.take(order, axis=0), width, turns[order])
    levels = raised = rise(np.zeros(len(order), np.int64))[places]
    if wholes is None or not levels.any():
        return levels
    for _ in range(_MOST_RAISES):
        tops = np.zeros(wholes.max() + 1, np.int64)
        np.maximum.at(tops, wholes, raised)
        raised = rise(tops[wholes[order]])[places]
        if (raised == tops[wholes]).all():
            return raised
    return levels


def _ranges_of(samples: DepthSamples) -> tuple[Ints, int]:
    """The cells that each sample's square meets (the first, columns and rows), and the grid's width.

    Each layer has cells of its own.
    """
    centres, radii = samples.centres[:, :2].T.copy(), samples.radii
    side = max(float(np.median(radii)) * 1.5, 1.0)
    while True:
        lows = np.floor((centres - radii) / side).astype(np.int64)
        spans = np.floor((centres + radii) / side).astype(np.int64) - lows + 1
        if spans[0] @ spans[1] <= _CELLS_PER_SAMPLE * len(radii):
            break
        side *= 1.5
    lows -= lows.min(axis=1, keepdims=True)
    width, height = (lows + spans).max(axis=1).tolist()
    return np.column_stack([(samples.layers * height + lows[1]) * width + lows[0], *spans]), width


def _inverse(order: Ints) -> Ints:
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks


def _by_cell(members: Ints, cells: Ints, order: Ints) -> tuple[Ints, Ints]:
    """The pairs sorted by cell, and within it in the samples' given order."""
    cells, indices = np.divmod(np.sort(cells * len(order) + _inverse(order)[members]), len(order))
    return order[indices], cells


def _settled_depths(samples: DepthSamples, ranks: Ints, members: Ints, cells: Ints) -> Floats:
    """Depths by which all pieces of a line that pass one thing are on the same side of it."""
    lines, others = _close_pairs(samples, ranks, members, cells)
    # Consecutive pieces make one passage, and the piece that comes closest speaks for it.
    is_first = (np.diff(others, prepend=-1) != 0) | (np.diff(lines, prepend=-2) != 1)
    passages = np.cumsum(is_first) - 1
    apart = np.linalg.norm(samples.centres[lines] - samples.centres[others], axis=1)
    closest = np.lexsort((apart, passages))[is_first]
    pairs = lines[closest], others[closest]
    touching = _distances(samples, *pairs) <= samples.thicknesses[list(pairs)].max(axis=0)
    sides = np.where(touching, -1, _sides(samples, *pairs))[passages]
    depths = samples.centres[:, 2].copy()
    for _ in range(_MOST_PUSHES):
        too_far = (sides > 0) & (depths[lines] >= depths[others])
        np.minimum.at(depths, lines[too_far], np.nextafter(depths[others[too_far]], -np.inf))
        too_near = (sides < 0) & (depths[lines] < depths[others])
        np.maximum.at(depths, lines[too_near], depths[others[too_near]])
        if not (too_far.any() or too_near.any()):
            break
    return depths


def _close_pairs(samples: DepthSamples, ranks: Ints, members: Ints, cells: Ints) -> tuple[Ints, Ints]:
    """Pieces of lines, and samples of higher rank in their cells at a like depth; sorted by the latter."""
    depths, own_ranks = samples.centres[:, 2], ranks[members]
    is_line = np.abs(samples.directions).sum(axis=1) > 0
    pairs = [np.empty(0, np.int64)]
    for step in range(1, _NEIGHBOURS + 1):
        found = np.flatnonzero((cells[step:] == cells[:-step]) & (own_ranks[step:] != own_ranks[:-step]))
        a, b = members[found], members[found + step]
        lower, upper = np.where(ranks[a] < ranks[b], [a, b], [b, a])
        near = depths[a] - depths[b] < _STEEPEST * (samples.radii[a] + samples.radii[b])
        pairs.append((upper * len(depths) + lower)[near & is_line[lower]])
    keys = np.sort(np.concatenate(pairs))
    others, lines = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(depths))
    return lines, others


def _sides(samples: DepthSamples, lines: Ints, others: Ints) -> Floats:
    """1 where a line passes before another sample's line or centre, -1 behind, and 0 if it runs beside."""
    along, theirs = samples.directions[lines], samples.directions[others]
    theirs = np.where(theirs.any(axis=1, keepdims=True), theirs, normalized(np.cross(along, (0, 0, 1))))
    normals = np.cross(along, theirs)
    heights = dots(samples.centres[others] - samples.centres[lines], normals)
    sides: Floats = np.sign(heights * normals[:, 2]) * (np.abs(normals[:, 2]) > _LEAST_CROSSING)
    return sides


def _distances(samples: DepthSamples, lines: Ints, others: Ints) -> Floats:
    """From the straight line through each of some samples to another's line or centre.

    It is zero for lines that cross in one plane, wherever along them the two samples are.
    """
    offsets, along = samples.centres[others] - samples.centres[lines], samples.directions[lines]
    across = np.cross(along, samples.directions[others])
    sines = np.linalg.norm(across, axis=1)
    skew = np.abs(dots(offsets, across)) / np.maximum(sines, _PARALLEL_SINE)
    beside: Floats = np.linalg.norm(np.cross(offsets, along), axis=1)
    return np.where(sines > _PARALLEL_SINE, skew, beside)
