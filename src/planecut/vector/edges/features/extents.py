"""How far the true surfaces reach, where that is between the vertices of their mesh."""

import numpy as np

from planecut.base.arrays import Floats, Ints, dots, normalized
from planecut.vector.edges.features.rims import Rims
from planecut.vector.edges.features.surfaces import Surfaces, lifted

_LEVEL = np.cos(np.radians(1))
_EXACT = 1e-4  # Radians: room for normals in single precision.
_LIFT_ERROR = 0.05  # Of how far a point was lifted from its facet.
_SPREAD = 1e-9  # Three normals whose determinant is smaller lie in a plane.


def reach_of(surfaces: Surfaces, rims: Rims, way: Floats) -> float:
    """The greatest height along a unit vector."""
    scene = surfaces.scene
    found = [(scene.vertices @ way)[scene.corners], _of_conics(surfaces, rims, way) @ way]
    if surfaces.has_cad:
        found += [_of_splines(surfaces, rims, way), _of_facets(surfaces, way) @ way]
    return float(np.concatenate(found).max())


def reach_of_rims(surfaces: Surfaces, rims: Rims, faces: Ints, way: Floats) -> float:
    """The greatest height of the curves round these faces, where that is between vertices; or else -inf."""
    is_own = np.isin(surfaces.folds.faces, faces).any(axis=1)
    bends = rims.bends[np.isin(rims.bends, surfaces.folds.ends[is_own]).all(axis=1)]
    own = rims._replace(of_folds=np.where(is_own, rims.of_folds, -1), bends=bends)
    heights = np.append(_of_conics(surfaces, own, way) @ way, _of_splines(surfaces, own, way))
    return float(heights.max(initial=-np.inf))


def _of_conics(surfaces: Surfaces, rims: Rims, way: Floats) -> Floats:
    """The highest points of whole conics, where they are on the arcs."""
    chosen = np.flatnonzero(rims.of_folds >= 0)
    conics = rims.conics.take(rims.of_folds[chosen])
    tops = np.exp(1j * np.arctan2(conics.seconds @ way, conics.firsts @ way))
    ends = surfaces.folds.vertices[surfaces.folds.ends[chosen].T]
    starts, stops = (conics.phases_of(points) / tops for points in ends)
    return conics.points_at(tops)[(starts.imag * stops.imag < 0) & (starts.real > 0)]


def _of_splines(surfaces: Surfaces, rims: Rims, way: Floats) -> Floats:
    """The heights of the tops of parabolas through each vertex that is higher than its neighbours."""
    points = surfaces.folds.vertices[rims.bends]
    points = points[(points @ way).argmax(axis=1) == 1] if len(points) else points
    steps = np.diff(points, axis=1)
    lengths = np.linalg.norm(steps, axis=2)
    (rise, fall), (before, after) = (steps @ way / lengths).T, lengths.T
    slopes = (rise * after + fall * before) / (before + after)
    heights: Floats = points[:, 1] @ way + slopes**2 * (before + after) / (4 * (rise - fall))
    return heights


def _of_facets(surfaces: Surfaces, way: Floats) -> Floats:
    """The points of CAD faces that look along the way: within a triangle, or on a side that is no edge."""
    scene, folds = surfaces.scene, surfaces.folds
    inner = np.flatnonzero(surfaces.is_cad & ~surfaces.is_edge)
    inner = inner[(np.abs(scene.face_normals @ way)[folds.faces[inner]] > 0.8).all(axis=1)]
    ends = folds.vertices[folds.ends[inner]]
    normals = scene.corner_normals[surfaces.corners_along(inner)[..., 0]]
    turns = normals[:, 1] - normals[:, 0]
    # Where the blend of the two normals is nearest the way, or its opposite.
    (first, second), cosines = (normals @ way).T, 1 - dots(turns, turns) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (second - cosines * first) / ((first + second) * (1 - cosines))
    is_top = (along > 0) & (along < 1)
    weights = np.column_stack([1 - along, along])
    blends = normalized(np.einsum("nk,nki->ni", weights[is_top], normals[is_top]))
    is_level = np.abs(blends @ way) > _LEVEL
    is_top[is_top] = is_level
    on_sides = lifted(ends[is_top], normals[is_top], weights[is_top])
    lifts = np.linalg.norm(on_sides - np.einsum("nk,nki->ni", weights[is_top], ends[is_top]), axis=1)
    # A side is an arc of a circle, and its top exact, if its normals turn along it and through the way.
    chords, turns = normalized(ends[is_top, 1] - ends[is_top, 0]), normalized(turns[is_top])
    twists = np.linalg.norm([np.cross(chords, turns), np.cross(blends[is_level], way)], axis=2)
    exact = on_sides[twists.max(axis=0) < _EXACT]

    corners = scene.triangle_corners[np.unique(folds.wings[inner])]
    corners = corners[np.abs(np.linalg.det(scene.corner_normals[corners])) > _SPREAD]
    normals = scene.corner_normals[corners]
    weights = np.linalg.inv(normals).transpose(0, 2, 1) @ way
    is_top = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    weights = weights[is_top] / weights[is_top].sum(axis=1, keepdims=True)
    within = lifted(scene.vertices[scene.corners[corners[is_top]]], normals[is_top], weights)
    points = np.concatenate([on_sides, within])
    # Along a level crest, as of a torus, the highest estimate is only the one that errs most.
    is_crest = len(exact) and (points @ way).max() - (exact @ way).max() < _LIFT_ERROR * lifts.max()
    return exact if is_crest else points
