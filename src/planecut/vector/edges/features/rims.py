"""The circles and ellipses among a mesh's edges.

Folds between the same two surfaces join at bends into runs, and a run is fitted to its bends: where it goes
straight on, a cut has left a vertex on a chord, and not on the curve.

A ring of 13 or more even sides is a circle, and a run of four or more an arc.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, maxima_by, normalized, run_starts, sums_by
from planecut.geometry.conics import Conics, circles_through, ellipses_through
from planecut.geometry.topology import components
from planecut.vector.edges.features.surfaces import FLAT, WIDEST_STEP, Surfaces

_ON_CURVE = 0.02  # Of the height of an arc over its chord: how far a bend may miss the curve.
_WIDEST_CHORD = 1.6  # Of the mean, in a plain mesh. A wider one is a flat, as on a D-shaped shaft.
_EVEN = 0.02  # Of their length: how much the chords of one arc may differ.
_SHARPEST_CAD_TURN = 45  # Degrees.
# Three points are always on a circle and five on a conic, so more are the evidence. A B-rep needs none.
_FEWEST_FOR_CIRCLE, _FEWEST_FOR_ELLIPSE = 5, 7


class Rims(NamedTuple):
    conics: Conics
    """By their major and minor half-axes."""
    are_circles: Bools
    sags: Floats
    """How far its chords stray from it."""
    of_folds: Ints
    """For each fold, its conic or -1."""
    bends: Ints
    """(n, 3): the vertices around each bend of a CAD edge that is no conic."""


class _EdgeChains(NamedTuple):
    """Edge folds, and the joints between them. A tip is one end of one of them: 2 * its place + the end."""

    points: Floats
    """Of each tip."""
    joints: Ints
    """(n, 2) tips."""
    is_bend: Bools
    chords: Floats
    """For each fold, the length of the straight stretch that it is in."""
    contacts: Floats
    is_cad: Bools


def rims_of(surfaces: Surfaces, regions: Ints) -> Rims:
    folds = surfaces.folds
    sides = np.sort(regions[folds.faces], axis=1)
    is_seam = surfaces.is_cad & (sides[:, 0] == sides[:, 1]) & ~folds.is_boundary
    edges = np.flatnonzero(surfaces.is_edge & ~is_seam)
    runs = _runs_of(surfaces, edges, sides[edges])
    first, second = (runs.joints // 2).T
    # An arc of a plain mesh may run smoothly into lines and other arcs, but its chords are its own.
    is_even = np.abs(runs.chords[first] - runs.chords[second]) <= _EVEN * runs.chords[first]

    numbers = np.full(len(edges), -1)
    found: list[Conics] = []
    sags: list[Floats] = []
    for is_circle, is_joined in ((True, True), (False, runs.is_cad[first]), (True, is_even | ~runs.is_bend)):
        conics, own_sags, own = _fitted(runs, is_joined & (numbers[first] < 0), is_circle)
        numbers = np.where(own < 0, numbers, own + numbers.max(initial=-1) + 1)
        found.append(conics)
        sags.append(own_sags)
    of_folds = np.full(len(folds.ends), -1)
    of_folds[edges] = numbers
    are_circles = np.repeat([True, False, True], [len(conics.centres) for conics in found])
    tips = runs.joints[runs.is_bend & runs.is_cad[first] & (numbers[first] < 0)]
    bends = folds.ends[edges].ravel()[np.column_stack([tips[:, 0] ^ 1, tips[:, 0], tips[:, 1] ^ 1])]
    conics = Conics(*map(np.concatenate, zip(*found, strict=True)))
    return Rims(conics, are_circles, np.concatenate(sags), of_folds, bends)


def _runs_of(surfaces: Surfaces, edges: Ints, sides: Ints) -> _EdgeChains:
    folds = surfaces.folds
    nodes, is_cad = folds.ends[edges].ravel(), surfaces.is_cad[edges]
    keys = (nodes, *sides.repeat(2, axis=0).T)
    order = np.lexsort(keys)
    starts = np.flatnonzero(run_starts(*(key[order] for key in keys)))
    starts = starts[np.diff(starts, append=len(order)) == 2]
    joints = order[np.column_stack([starts, starts + 1])]

    points = folds.vertices[nodes]
    before, after = (normalized(points[tips ^ 1] - points[tips]) for tips in joints.T)
    turns = np.degrees(np.arctan2(np.linalg.norm(np.cross(before, after), axis=1), -dots(before, after)))
    is_gentle = turns < np.where(is_cad[joints[:, 0] // 2], _SHARPEST_CAD_TURN, WIDEST_STEP)
    joints, is_bend = joints[is_gentle], turns[is_gentle] >= FLAT
    stretches = components(len(edges), joints[~is_bend] // 2)
    chords = sums_by(stretches, np.linalg.norm(points[::2] - points[1::2], axis=1), len(edges))[stretches]
    return _EdgeChains(points, joints, is_bend, chords, surfaces.contacts[folds.faces[edges, 0]], is_cad)


def _fitted(runs: _EdgeChains, is_joined: Bools, is_circle: bool) -> tuple[Conics, Floats, Ints]:
    """The conics of the runs that these joints make, their sags, and each fold's, or -1."""
    labels = components(len(runs.chords), runs.joints[is_joined] // 2)
    bends = runs.joints[is_joined & runs.is_bend, 0]
    if not len(bends):
        return Conics(*np.empty((3, 0, 3))), np.empty(0), np.full(len(runs.chords), -1)
    names, bend_counts = np.unique(labels[bends // 2], return_counts=True)
    count = len(names)
    numbers = np.where(np.isin(labels, names), np.searchsorted(names, labels), -1)
    members = np.flatnonzero(numbers >= 0)
    owners, is_cad = numbers[members], runs.is_cad[names]

    # An end is less sure than a bend: it may be on a chord, or be a CAD vertex with a wide tolerance.
    is_end = (numbers >= 0).repeat(2)
    is_end[runs.joints[is_joined]] = False
    ends = np.flatnonzero(is_end)
    fewest = _FEWEST_FOR_CIRCLE if is_circle else _FEWEST_FOR_ELLIPSE
    tips = np.concatenate([bends, ends[bend_counts[numbers[ends // 2]] < fewest]])
    groups = numbers[tips // 2]
    conics = (circles_through if is_circle else ellipses_through)(groups, runs.points[tips], count)

    own = conics.take(owners)
    starts, stops = (own.phases_of(runs.points[2 * members + end]) for end in (0, 1))
    steps = np.abs(np.angle(stops / starts))
    radii = np.linalg.norm(conics.seconds, axis=1)
    longest = maxima_by(owners, runs.chords[members], count)
    widest = (
        maxima_by(owners, steps, count) if not is_circle else 2 * np.arcsin((longest / radii / 2).clip(0, 1))
    )
    sags, contacts = radii * (1 - np.cos(widest / 2)), maxima_by(owners, runs.contacts[members], count)
    fits = (
        maxima_by(groups, conics.take(groups).misses(runs.points[tips]), count) <= _ON_CURVE * sags + contacts
    )
    worst = np.maximum(*(own.misses(runs.points[2 * members + end]) for end in (0, 1)))
    fits &= maxima_by(owners, worst, count) <= 1.1 * sags + contacts
    fits &= widest < np.radians(np.where(is_cad, _SHARPEST_CAD_TURN, WIDEST_STEP))
    fits &= np.bincount(groups, minlength=count) >= np.where(is_cad & is_circle, 3, fewest)
    mean_steps = np.bincount(owners, steps, count) / (
        bend_counts + (np.bincount(numbers[ends // 2], None, count) > 0)
    )
    fits &= is_cad | (widest <= _WIDEST_CHORD * mean_steps)
    return conics.take(fits), sags[fits], np.append(np.where(fits, np.cumsum(fits) - 1, -1), -1)[numbers]
