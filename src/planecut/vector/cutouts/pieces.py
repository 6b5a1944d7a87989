"""A masked mesh cut into opaque triangles where its holes are traced, and what is left of it elsewhere."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from planecut._core import resampling
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    groups_of,
    joined,
    offsets_of,
    owners_of,
    take_runs,
)
from planecut.geometry import arrangement
from planecut.geometry.planar import cross
from planecut.geometry.topology import components, weld
from planecut.geometry.triangulate import triangulate
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.smoothing import corner_normals
from planecut.scene.textures import Texture
from planecut.vector.cutouts.masks import AveragedTexture
from planecut.vector.cutouts.screen_sizes import ScreenSizes
from planecut.vector.cutouts.selection import SQUARE, MaskedTriangles, Selection, selected
from planecut.vector.cutouts.tiles import MaskTile, Tiling, tilings_of

_WELD = 2**-34 / math.e  # Of a mesh's size. No round number lies on this lattice's borders.
_ALPHAS = 16  # Tints of different opacity that get a tracing each.
_ROUND = 1e-6  # A uv this near a whole number is meant to be it.
_FLAT = 1e-14  # Twice the area in uv of a triangle that shows a mere point or line of the texture.
# Factors on the tolerance, each with the most triangles at which it is taken.
_WIDENINGS = (1, 100_000), (2, 200_000), (4, math.inf), (8, math.inf)
_AROUND_TILE = np.array([(-1.0, -1), (4, -1), (-1, 4)])


CutMeshes = list[tuple[Mesh, Indices]]
"""The meshes that stand for a masked one, and the face that each of theirs is a piece of."""


class SubTriangles(NamedTuple):
    """Triangles, each within one of a mesh's."""

    triangles: Ints
    weights: Floats
    """(n, 3, 3): for each corner of a piece, of that triangle's corners."""


class TilePlan(NamedTuple):
    """The tiles to trace on a mesh's triangles."""

    selections: list[tuple[Tiling, Selection]]
    is_partial: bool
    """Whether it may leave out some."""

    def widened(self, factor: float) -> "TilePlan":
        wider = [
            (tiling, own._replace(tolerances=own.tolerances * factor)) for tiling, own in self.selections
        ]
        return self._replace(selections=wider)


class MaskedMesh:
    """Of its faces, only those that `are_kept`."""

    def __init__(self, mesh: Mesh, are_kept: Bools) -> None:
        assert mesh.uv is not None
        self._mesh, material = mesh, mesh.material
        corners, faces = triangulate(mesh.vertices, mesh.corners, mesh.offsets)
        self._corners, self._faces = corners[are_kept[faces]], faces[are_kept[faces]]
        uv = mesh.uv[self._corners]
        self._uv = np.where(np.abs(uv - uv.round()) < _ROUND, uv.round(), uv)
        self._areas = np.abs(cross(*(self._uv[:, 1:] - self._uv[:, :1]).transpose(1, 0, 2))) / 2
        self._cutoffs = np.full(len(uv), 0.5)
        if material.alpha_mode == "mask":
            alphas = mesh.base_colors[self._faces, 3]
            alphas = alphas if (alphas == alphas[:1]).all() else np.round(alphas * _ALPHAS) / _ALPHAS
            self._cutoffs = material.alpha_cutoff / np.maximum(alphas, 1e-9)

    @cached_property
    def _shells(self) -> Ints:
        links = Scene(self._mesh).topology.adjacent_faces
        return components(self._mesh.face_count, links)[self._faces]

    def plan(self, views: Sequence[ScreenSizes], coarseness: float, most: int) -> TilePlan | None:
        """None if it takes far more tiles than `most`."""
        mesh, selections = self._mesh, []
        shells = self._shells if views else np.zeros(len(self._faces), np.int64)
        for cutoff in np.unique(self._cutoffs[self._areas > _FLAT]).tolist():
            own = np.flatnonzero((self._cutoffs == cutoff) & (self._areas > _FLAT))
            uv = self._uv[own]
            masked = MaskedTriangles(uv, mesh.vertices[mesh.corners[self._corners[own]]], shells[own])
            for tiling in tilings_of(mesh.material.texture, cutoff, uv.min(axis=(0, 1)), uv.max(axis=(0, 1))):
                found = selected(masked, tiling, views, coarseness, most + 4 * len(own))
                if found is None:
                    return None
                found = found._replace(triangles=own[found.triangles])
                selections.append((tiling, found))
        return TilePlan(selections, bool(views))

    def added_by(self, plan: TilePlan) -> float:
        """About how many triangles: one for each point of a ring. A small triangle has its share of them."""
        added = 0.0
        for tiling, found in plan.selections:
            counts = np.bincount(found.triangles, minlength=len(self._uv))
            shares = np.minimum(self._areas / tiling.size.prod() / counts.clip(1), 1)[found.triangles]
            for level, rows in groups_of(tiling.tile.levels_within(found.tolerances)):
                added += shares[rows].sum() * tiling.tile.regions(level).point_count
        return added

    def cut(self, plan: TilePlan) -> Iterator[tuple[Mesh, Indices]]:
        material = self._mesh.material
        flat = np.flatnonzero(self._areas <= _FLAT)  # These stay or go as a whole.
        flat = flat[material.texture.sample(self._uv[flat].mean(axis=1))[:, 3] >= self._cutoffs[flat]]
        traced, rest = [_whole(flat)], self._rest(plan) if plan.is_partial else []
        for tiling, selection in plan.selections:
            for solid, fine in self._laid(tiling, selection):
                traced.append(solid)
                rest.append(fine)
        opaque = replace(material, texture=_opaque(material.texture), alpha_mode="opaque")
        yield self._mesh_of(traced, opaque)
        if any(len(pieces.triangles) for pieces in rest):
            yield self._mesh_of(rest, replace(material, texture=_averaged(material.texture)))

    def _laid(self, tiling: Tiling, selection: Selection) -> Iterator[list[SubTriangles]]:
        """For each level, the pieces of the tile's `TileRegions`."""
        for level, rows in groups_of(tiling.tile.levels_within(selection.tolerances)):
            triangles = selection.triangles[rows]
            in_tile = (self._uv[triangles] - tiling.origin) / tiling.size - selection.tiles[rows, None]
            # Whole tiles are all alike, and so are leaves.
            is_whole = _weights(in_tile, SQUARE[None] * 1.0).min(axis=(1, 2), keepdims=True) >= 0
            distinct, copies = np.unique(
                np.where(is_whole, _AROUND_TILE, in_tile), axis=0, return_inverse=True
            )
            laid = []
            for points, owners in _triangulated(tiling.tile, level, distinct.tobytes()):
                starts = offsets_of(np.bincount(owners, minlength=len(distinct)))
                parts, offsets = take_runs(starts, copies.ravel())
                sources = owners_of(offsets)
                laid.append(SubTriangles(triangles[sources], _weights(in_tile[sources], points[parts])))
            yield laid

    def _rest(self, plan: TilePlan) -> list[SubTriangles]:
        """What no traced tile covers."""
        owners = joined((found.triangles for _, found in plan.selections), np.arange(0))
        boxes = joined(
            (own.origin + own.size * (found.tiles[:, None] + SQUARE) for own, found in plan.selections),
            np.empty((0, 4, 2)),
        )
        is_untouched = (self._areas > _FLAT) & (np.bincount(owners, minlength=len(self._uv)) == 0)
        points, triangles = arrangement.triangles_outside(self._uv, boxes, owners)
        return [
            _whole(np.flatnonzero(is_untouched)),
            SubTriangles(triangles, _weights(self._uv[triangles], points)),
        ]

    def _mesh_of(self, groups: list[SubTriangles], material: Material) -> tuple[Mesh, Indices]:
        """Its vertices are the given mesh's, and then one for each corner of a piece."""
        mesh = self._mesh
        assert mesh.uv is not None
        triangles, weights = map(np.concatenate, zip(*groups, strict=True))
        order = np.argsort(triangles, kind="stable")
        weights, corners, faces = (
            weights[order],
            *(row[triangles[order]] for row in (self._corners, self._faces)),
        )
        are_turned = cross(*(weights[:, 1:, 1:] - weights[:, :1, 1:]).transpose(1, 0, 2)) < 0
        weights[are_turned] = weights[are_turned, ::-1]

        def blended(values: Floats) -> Floats:
            return np.reshape(weights @ values[corners], (-1, values.shape[1]))

        # Neighbours must get the very same points, or lines would show between them.
        points = np.concatenate([mesh.vertices, blended(mesh.vertices[mesh.corners])])
        _, same = weld(np.rint((points - points.min(axis=0)) / (_WELD * (np.ptp(points, axis=0).max() or 1))))
        firsts = np.unique(same, return_index=True)[1]
        colors, tints = mesh.base_colors[faces], mesh.corner_colors
        if material.alpha_mode == "opaque":
            colors[:, 3] = 1
        cut = Mesh(
            np.concatenate([mesh.vertices, points[firsts[same[len(mesh.vertices) :]]]]),
            np.arange(len(mesh.vertices), len(points)).reshape(-1, 3),
            colors if tints is None and len(colors) else None,
            vertex_colors=None
            if tints is None
            else np.concatenate([mesh.vertex_colors, blended(tints)]).clip(0, 1),
            uv=blended(mesh.uv).reshape(-1, 3, 2),
            normals=blended(corner_normals(Scene(mesh))).reshape(-1, 3, 3),
            material=material,
            edges=mesh.edges,
        ).with_precision(mesh.precision[faces])
        cut.uncut_faces, cut.sources = faces, mesh.sources
        return cut, faces


def cut_within(
    meshes: dict[int, MaskedMesh], views: Sequence[ScreenSizes], coarseness: float, most: int
) -> dict[int, CutMeshes] | None:
    """None if that would add more than `most` triangles. The other arguments are those of `selected`."""
    plans = {}
    for number, mesh in meshes.items():
        if (plan := mesh.plan(views, coarseness, most)) is None:
            return None
        plans[number] = plan
    for factor, enough in _WIDENINGS if views else _WIDENINGS[-1:]:
        wider = {number: plan.widened(factor) for number, plan in plans.items()}
        if sum(meshes[number].added_by(plan) for number, plan in wider.items()) <= min(enough, most):
            return {number: list(meshes[number].cut(plan)) for number, plan in wider.items()}
    return None


def _whole(triangles: Ints) -> SubTriangles:
    return SubTriangles(triangles, np.tile(np.eye(3), (len(triangles), 1, 1)))


def _weights(triangles: Floats, points: Floats) -> Floats:
    """(n, k, 3): the barycentric weights of (n, k, 2) points."""
    first, second = (triangles[:, None, corner] - triangles[:, :1] for corner in (1, 2))
    away, areas = points - triangles[:, :1], cross(first, second)
    along = cross(away, second) / areas, cross(first, away) / areas
    return np.stack([1 - along[0] - along[1], *along], axis=2)


@lru_cache(maxsize=16)  # Copies of a mesh share the work.
def _triangulated(tile: MaskTile, level: int, triangles: bytes) -> list[tuple[Floats, Ints]]:
    clips = np.frombuffer(triangles).reshape(-1, 3, 2)
    return [arrangement.triangles_within(clips, rings) for rings in tile.regions(level)]


@lru_cache(maxsize=16)
def _opaque(texture: Texture) -> Texture:
    """A traced edge may stray over clear texels, whose own colours mean nothing."""
    pixels = texture.pixels.copy()
    resampling.spread_colors(pixels)
    return Texture(pixels[..., :3], texture.wrap, name=texture.name)


@lru_cache(maxsize=16)
def _averaged(texture: Texture) -> Texture:
    return AveragedTexture(texture.pixels, texture.wrap, name=texture.name)
