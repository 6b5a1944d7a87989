"""Creases: the folds that are sharp enough, and their continuations where they fade.

This is hysteresis, as in Canny's edge detector. From each loose end of a crease, the line goes on along the
sharpest fold ahead, for as long as that either stands out from the surface around it or fades steadily.

A scan or a subdivided surface passes any threshold here and there, where it merely bends tightly. Unless a
threshold was asked for, those spurious creases are left out.

A fading crease is followed down to a thirtieth of the threshold. Spurious ones are groups of short folds with
many loose ends and a mean angle under 60 degrees, on a surface that is curved beside them.
"""

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, normalized, offsets_of, owners_of, take_runs
from planecut.geometry.topology import components
from planecut.options.lines import CREASE
from planecut.vector.edges.folds import Folds

# Degrees. Folds at just the threshold, as of a twelve-sided rod, all count, whatever float32 did.
_ROUNDING = 0.01
_FADED = 1 / 30  # Of the threshold.
_STANDS_OUT = 0.8  # Of the folds that leave its start sideways, together.
_STEADY = 0.25  # The change of angle from one fold to the next. On a scan's noise it is larger.
_LAST_STEP = 5  # Degrees: near its end, a steady fade loses most of what is left at each fold.
_IN_LINE = np.cos(np.radians(20))
_STRAIGHT_AHEAD = np.cos(np.radians(35))
# A connected group of sharp folds is spurious if all of these hold for its means.
_RAGGED = 1 / 16  # It has this many loose ends to a fold: true creases close, or run into other lines.
_BLUNT = 2 * CREASE  # Its angle is below this.
_CURVED = 1 / 10  # The surface beside it bends by this part of its angle.
_FINE = 1 / 25  # Its folds are shorter than this part of the model, so they sample a shape.


def creases_of(folds: Folds, threshold: float | None) -> Bools:
    if threshold == 0:
        return ~folds.is_inner
    least = CREASE if threshold is None else threshold
    angles = np.where(folds.is_inner, 0, folds.angles)
    is_crease: Bools = (angles >= least - _ROUNDING) | folds.is_branch
    is_border = folds.is_boundary | folds.joins_parts
    degrees, tips = _loose_ends(folds, is_crease, is_border)
    if len(tips) and threshold is None:
        is_crease[_spurious(folds, angles, is_crease, tips)] = False
        degrees, tips = _loose_ends(folds, is_crease, is_border)
    if len(tips):
        is_faint = ~is_crease & ~is_border & (angles > _FADED * least)
        is_crease[_followed(folds, tips, is_faint, degrees > 0)] = True
    return is_crease


def _loose_ends(folds: Folds, is_crease: Bools, is_border: Bools) -> tuple[Ints, Ints]:
    """The number of lines at each vertex, and the tips. A tip is one end of a fold: 2 * fold + end."""
    degrees = np.bincount(folds.ends[is_crease | is_border].ravel(), minlength=len(folds.vertices))
    creases = np.flatnonzero(is_crease)
    rows, ends = np.nonzero(degrees[folds.ends[creases]] == 1)
    return degrees, 2 * creases[rows] + ends


def _spurious(folds: Folds, angles: Floats, is_crease: Bools, tips: Ints) -> Ints:
    creases = np.flatnonzero(is_crease)
    ends = folds.ends[creases]
    groups = components(len(folds.vertices), ends)[ends[:, 0]]

    def mean(values: Floats | Ints) -> Floats:
        return np.bincount(groups, values)[groups] / np.bincount(groups)[groups]

    bends = np.zeros(folds.wings.max() + 1)
    np.maximum.at(bends, folds.wings.ravel(), np.where(is_crease, 0, angles).repeat(2))
    lengths = np.linalg.norm(np.subtract(*folds.vertices[ends.T]), axis=1)
    size = np.linalg.norm([np.ptp(column) for column in folds.vertices.T])
    sharpness = mean(angles[creases])
    loose = np.bincount(np.searchsorted(creases, tips // 2), minlength=len(creases))
    is_spurious = (
        (mean(loose) >= _RAGGED)
        & (sharpness < _BLUNT)
        & (mean(bends[folds.wings[creases]].mean(axis=1)) >= _CURVED * sharpness)
        & (mean(lengths) < _FINE * size)
    )
    return creases.compress(is_spurious & ~folds.is_branch[creases])


def _followed(folds: Folds, tips: Ints, is_faint: Bools, is_reached: Bools) -> Ints:
    """The faint folds that continue the tips."""
    nodes = folds.ends.ravel()
    exits = np.flatnonzero(is_faint.repeat(2))
    exits = exits[np.argsort(nodes[exits], kind="stable")]
    offsets = offsets_of(np.bincount(nodes[exits], minlength=len(folds.vertices)))

    def ways_from(starts: Ints) -> Floats:
        return normalized(folds.vertices[nodes[starts ^ 1]] - folds.vertices[nodes[starts]])

    found = []
    while len(tips):
        indices, bounds = take_runs(offsets, nodes[tips])
        options, owners = exits[indices], owners_of(bounds)
        cosines = -dots(ways_from(options), ways_from(tips)[owners])
        angles = folds.angles[options // 2]
        around = np.bincount(owners, angles * (np.abs(cosines) <= _STRAIGHT_AHEAD), len(tips))[owners]
        before = folds.angles[tips // 2][owners]
        is_steady = (angles <= (1 + _STEADY) * before) & (
            before - angles <= np.maximum(_STEADY * before, _LAST_STEP)
        )
        fits = (angles >= _STANDS_OUT * around) | (is_steady & (cosines > _IN_LINE))
        scores = np.where((cosines > _STRAIGHT_AHEAD) & fits, cosines * angles, 0)
        best = np.lexsort((-scores, owners))[bounds[:-1][np.diff(bounds) > 0]]
        steps = options[best[scores[best] > 0]]
        found.append(steps // 2)
        tips = (steps ^ 1)[~is_reached[nodes[steps ^ 1]]]
        is_reached[nodes[tips]] = True
    return np.concatenate(found)
