"""Rings in the plane to regions with holes, and those to triangles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, owners_of, runs_of, steps_of, successors_of, take_runs
from planecut.geometry.paths import Paths
from planecut.geometry.planar import cross
from planecut.geometry.triangulate import fill_rings, triangulate

_PROBES = 5  # Points that vote on whether one ring is inside another, since some may touch it.
_BATCH = 1 << 15  # Pairs of boxes.


class Regions(NamedTuple):
    """Region i is `rings[offsets[i]:offsets[i + 1]]`: the number of its outline, then those of its holes."""

    rings: Ints
    offsets: Ints


def nested(rings: Paths, is_directed: Bools, groups: Ints | None = None) -> Regions:
    """A ring is a hole in the smallest outline around it if it runs the other way. Large ones come first.

    Args:
        is_directed: whether the way that each runs means anything. If not, the even-odd rule decides.
        groups: a number for each ring, if only those of one number can lie in each other.
    """
    areas = rings.signed_areas()
    by_size = np.argsort(-np.abs(areas), kind="stable")
    rings, signs, is_directed = rings.take(by_size), np.sign(areas[by_size]), is_directed[by_size]
    # The smallest outline so far around each ring; and that again if the ring is a hole in it, else itself.
    around, outlines = np.arange(len(rings)), np.arange(len(rings))
    for ring, inner in _enclosed(rings, 0 if groups is None else groups[by_size]):
        by_turn = is_directed[inner] & is_directed[outlines[ring]]
        if outlines[ring] == ring:
            around[inner] = ring
            outlines[inner] = np.where(by_turn & (signs[inner] == signs[ring]), inner, ring)
        else:
            islands = inner[~by_turn & (around[inner] == outlines[ring])]
            outlines[islands] = islands
    order = np.argsort(outlines, kind="stable")
    return Regions(by_size[order], np.flatnonzero(np.diff(outlines[order], prepend=-1, append=-1)))


def _enclosed(rings: Paths, groups: Ints | int) -> Iterator[tuple[int, Ints]]:
    """In order, each ring that encloses later ones, and those."""
    (lows, highs), probes = rings.boxes(), _probes(rings)
    lefts, rights = groups + 1j * lows[:, 0], groups + 1j * highs[:, 0]  # These sort by group first.
    by_x = np.argsort(lefts)
    firsts = np.searchsorted(lefts[by_x], lefts)
    counts = np.searchsorted(lefts[by_x], rights, "right") - firsts
    for start, end in runs_of(np.cumsum(counts) // _BATCH):
        outer, steps = steps_of(counts[start:end])
        outer += start
        inner = by_x[firsts[outer] + steps]
        for column in (-lows[:, 1], highs[:, 1], highs[:, 0]):
            kept = (column[inner] <= column[outer]) & (inner > outer)
            outer, inner = outer[kept], inner[kept]
        votes = _are_inside(probes[inner].reshape(-1, 2), rings, outer.repeat(_PROBES))
        kept = votes.reshape(-1, _PROBES).mean(axis=1) > 0.5
        outer, inner = outer[kept], inner[kept]
        yield from ((int(outer[first]), inner[first:last]) for first, last in runs_of(outer))


def _probes(rings: Paths) -> Floats:
    """(n, _PROBES, 2): middles of sides, as a hole may touch its outline at corners."""
    starts, sizes = rings.offsets[:-1, None], np.diff(rings.offsets)[:, None]
    sides = np.arange(_PROBES) * sizes // _PROBES
    middles: Floats = (rings.points[starts + sides] + rings.points[starts + (sides - 1) % sizes]) / 2
    return middles


def _are_inside(points: Floats, rings: Paths, numbers: Ints) -> Bools:
    """Of the ring with each point's number, by the even-odd rule. A side tests only points level with it."""
    used, numbers = np.unique(numbers, return_inverse=True)
    rings = rings.take(used)
    # Complex numbers sort by their real part first, so one search serves all rings.
    keys = numbers + 1j * points[:, 1]
    order, following = np.argsort(keys), successors_of(rings.offsets)
    here = np.searchsorted(keys[order], owners_of(rings.offsets) + 1j * rings.points[:, 1])
    there = here[following]
    sides, steps = steps_of(np.abs(there - here))
    tested = order[np.minimum(here, there)[sides] + steps]
    turns = cross(rings.points[sides] - points[tested], rings.points[following[sides]] - points[tested])
    inside: Bools = np.bincount(tested, turns * (there - here)[sides] > 0, len(points)) % 2 == 1
    return inside


def fill_regions(rings: Paths, regions: Regions) -> tuple[Ints, Ints]:
    """Counter-clockwise triangles, as (t, 3) numbers of the rings' points, and the region of each."""
    counts = np.diff(regions.offsets)
    plain = np.flatnonzero(counts == 1)
    outlines = regions.rings[regions.offsets[plain]]
    corners, offsets = take_runs(rings.offsets, outlines)
    own = owners_of(offsets)
    backwards = corners[offsets[own] + offsets[own + 1] - 1 - np.arange(len(own))]
    corners = np.where(rings.signed_areas()[outlines[own]] > 0, corners, backwards)
    cut, owners = triangulate(np.insert(rings.points, 2, 0, axis=1), corners.astype(np.int32), offsets)
    triangles, numbers = [corners[cut]], [plain[owners]]
    for region in np.flatnonzero(counts > 1).tolist():
        corners, offsets = take_runs(
            rings.offsets, regions.rings[slice(*regions.offsets[region : region + 2])]
        )
        triangles.append(corners[fill_rings(rings.points[corners], offsets)])
        numbers.append(np.full(len(triangles[-1]), region))
    return np.concatenate(triangles), np.concatenate(numbers)
