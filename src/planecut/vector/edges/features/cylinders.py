"""The cylinders among a mesh's surfaces."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, maxima_by, normalized, owners_of, sums_by
from planecut.geometry.conics import Conics, circles_through, principal_axes
from planecut.geometry.topology import components
from planecut.vector.edges.features.surfaces import FLAT, WIDEST_STEP, Surfaces

_ROUND = 1e-4  # Of the radius: how far a corner may miss it, and two that are one may differ.
_SQUARE = 1e-3  # The cosine by which an exact normal may lean along the axis,
_SQUARE_FACET = 0.1  # and by which a facet may, where corners are not over each other.
_PARALLEL = np.cos(np.radians(0.2))
_EVEN = 0.05  # Of their angle: how much the folds of one cylinder may differ.
_FEWEST_RULINGS = 3


class Walls(NamedTuple):
    sections: Conics
    """A circle round each cylinder."""
    axes: Floats
    radii: Floats
    reaches: Floats
    """(n, 2): along the axis, from that circle."""
    sags: Floats
    """How far its facets stray from it."""
    are_holes: Bools
    of_faces: Ints
    """For each face, its cylinder or -1."""
    regions: Ints
    """Those of `Surfaces`, with the CAD faces of each cylinder as one."""


def walls_of(surfaces: Surfaces) -> Walls:
    """Whole surfaces are tried first. A plain mesh may also have cylinders that run smoothly into others."""
    scene, folds, regions = surfaces.scene, surfaces.folds, surfaces.regions
    walls = _fitted(surfaces, regions)
    groups = np.where(walls.of_faces >= 0, regions, -1)
    if surfaces.has_cad:  # Many programs write a hole as two halves.
        pairs = folds.faces[surfaces.is_edge & surfaces.is_cad & ~folds.joins_parts & ~folds.is_crowded]
        pairs = pairs[(walls.of_faces[pairs] >= 0).all(axis=1)]
        pairs = pairs[are_coaxial(walls, *walls.of_faces[pairs].T)]
        regions = components(scene.face_count, regions[pairs])[regions]
        groups = np.where(groups < 0, -1, regions)
        if surfaces.is_cad.all() and not len(pairs):
            return walls
    if not surfaces.is_cad.all():
        groups = np.where(groups < 0, _strips(surfaces, groups < 0), groups)
    return _fitted(surfaces, groups)._replace(regions=regions)


def are_coaxial(walls: Walls, first: Ints, second: Ints, margin: Floats | float = 0) -> Bools:
    """Whether pairs of cylinders have one axis and one radius, to within rounding or the margin."""
    apart = np.cross(walls.sections.centres[first] - walls.sections.centres[second], walls.axes[first])
    misses = np.linalg.norm(apart, axis=1) + np.abs(walls.radii[first] - walls.radii[second])
    is_parallel = np.abs(dots(walls.axes[first], walls.axes[second])) >= _PARALLEL
    found: Bools = is_parallel & (misses <= 4 * _ROUND * walls.radii[first] + margin)
    return found


def _strips(surfaces: Surfaces, is_free: Bools) -> Ints:
    """For each face, a number for its row of facets that turn by equal steps about parallel folds, or -1."""
    folds, count = surfaces.folds, surfaces.scene.face_count
    is_bend = ~surfaces.is_edge & ~surfaces.is_cad & ~folds.is_inner & (folds.angles >= FLAT)
    bends = np.flatnonzero(is_bend & is_free[folds.faces].all(axis=1))
    facets, angles = surfaces.facets[folds.faces[bends]].ravel(), folds.angles[bends]
    order = np.lexsort((angles.repeat(2), facets))
    pairs = np.column_stack([order[:-1], order[1:]])[np.diff(facets[order]) == 0] // 2
    first, second = pairs.T
    ways = surfaces.ways_of(bends)
    is_even = np.abs(angles[first] - angles[second]) <= _EVEN * angles[first]
    rows = components(len(bends), pairs[is_even & (np.abs(dots(ways[first], ways[second])) >= _PARALLEL)])
    # The folds at a flat are equal too, but half as sharp as those between two facets.
    order = np.argsort(angles, kind="stable")
    order = order[np.bincount(rows, minlength=len(bends))[rows[order]] >= _FEWEST_RULINGS]
    strips = np.full(count, -1)
    strips[facets.reshape(-1, 2)[order].ravel()] = count + rows[order].repeat(2)
    # A gore of a sphere or a torus is such a row too, but it bends sideways into the next.
    pairs = facets.reshape(-1, 2)
    own, areas = strips[pairs], surfaces.facet_areas[pairs]
    is_sideways = (own[:, 0] != own[:, 1]) & (areas.max(axis=1) < 2 * areas.min(axis=1))
    names, counts = np.unique(own[is_sideways], return_counts=True)
    strips[np.isin(strips, names[counts > _FEWEST_RULINGS])] = -1
    return strips[surfaces.facets]


def _fitted(surfaces: Surfaces, groups: Ints) -> Walls:
    """The cylinders that groups of faces lie on. A face of the group -1 is in none."""
    scene, folds = surfaces.scene, surfaces.folds
    first, second = groups[folds.faces].T
    is_bend = (first == second) & (first >= 0) & (folds.angles >= FLAT) & ~folds.is_inner
    names = np.unique(first[is_bend])
    count = len(names)
    numbers = np.where(np.isin(groups, names), np.searchsorted(names, groups), -1)
    corner_faces = owners_of(scene.offsets)
    corners = np.flatnonzero(numbers[corner_faces] >= 0)
    faces = corner_faces[corners]
    owners, points = numbers[faces], scene.vertices[scene.corners[corners]]
    is_cad = scene.cad_faces[faces] >= 0
    normals = scene.face_normals[faces]
    if surfaces.has_cad:
        normals = np.where(is_cad[:, None], scene.corner_normals[corners], normals)
    areas = sums_by(scene.triangle_faces, folds.triangle_areas, scene.face_count)[faces]
    weights = np.where(is_cad, 1, areas / maxima_by(owners, areas, count, 1e-300)[owners])
    frames = principal_axes(owners, normals * weights[:, None], count)
    axes = frames[:, 0]

    # Where a plain mesh was cut, it has corners within facets. Those at a bend are on the cylinder.
    bends = np.flatnonzero(is_bend & ~surfaces.is_cad)
    sure = np.concatenate([points[is_cad], folds.vertices[folds.ends[bends]].reshape(-1, 3)])
    sure_faces = np.concatenate([faces[is_cad], folds.faces[bends, 0].repeat(2)])
    sure_owners = numbers[sure_faces]
    sections = circles_through(sure_owners, sure, count, frames)
    radii = np.linalg.norm(sections.firsts, axis=1)

    def from_axes(positions: Floats, own: Ints) -> tuple[Floats, Floats]:
        heights = dots(positions - sections.centres[own], axes[own])
        return heights, positions - sections.centres[own] - heights[:, None] * axes[own]

    misses = np.abs(np.linalg.norm(from_axes(sure, sure_owners)[1], axis=1) - radii[sure_owners])
    is_round = maxima_by(sure_owners, misses - surfaces.contacts[sure_faces], count) <= _ROUND * radii
    heights, spokes = from_axes(points, owners)
    leans = np.abs(dots(normals, axes[owners])) * weights / np.where(is_cad, _SQUARE, _SQUARE_FACET)
    is_round &= maxima_by(owners, leans, count) <= 1
    outward = dots(normalized(spokes), scene.face_normals[faces])
    sags = radii * maxima_by(owners, (1 - np.abs(outward)) * (weights > 0.01) * (areas > 0), count)
    is_plain = np.bincount(owners, ~is_cad, count) > 0
    # Any three lines are on a cylinder, so a plain mesh needs more facets, and narrow ones.
    facet_counts = np.bincount(numbers[np.unique(surfaces.facets[faces[~is_cad]])].clip(0), minlength=count)
    is_fine = (sags < radii * (1 - np.cos(np.radians(WIDEST_STEP / 2)))) & (
        facet_counts[:count] > _FEWEST_RULINGS
    )
    is_round &= (
        is_fine & (maxima_by(owners, np.linalg.norm(spokes, axis=1), count) < 1.001 * radii)
    ) | ~is_plain

    reaches = np.column_stack([side * maxima_by(owners, side * heights, count, -np.inf) for side in (-1, 1)])
    are_holes = sums_by(owners, outward * areas, count) < 0
    of_faces = np.append(np.where(is_round, np.cumsum(is_round) - 1, -1), -1)[numbers]
    columns = (column[is_round] for column in (axes, radii, reaches, sags, are_holes))
    return Walls._make((sections.take(is_round), *columns, of_faces, groups))
