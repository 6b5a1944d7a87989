"""The holes of alpha masks as geometry, for what the kernel decides: lines and shadows.

A mask's edge is traced once over all the texture coordinates that a mesh uses. Each triangle then keeps what
lies inside that, as opaque triangles.

A blended texture that is translucent only along the edges of its holes counts as a mask. The tracing is good
to a texel, within `_SIDE_SAMPLES`, and coarser past `limits.MAX_CUTOUT_FACES`. A texture that repeats over
256 times along a mesh counts by its mean alpha.
"""

import logging
import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planecut import limits
from planecut._core import resampling
from planecut.base.arrays import Floats, Indices, Ints, groups_of, offsets_of, steps_of
from planecut.display_list.grid_levels import levels_on_grid
from planecut.geometry.paths import Paths
from planecut.geometry.planar import cross
from planecut.geometry.triangulate import triangulate
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.scene.smoothing import corner_normals
from planecut.scene.textures import Texture

_TILE_SAMPLES, _FEWEST_TILE_SAMPLES = 512, 8  # Along a side of the texture, at most and at least.
_SIDE_SAMPLES = 2048  # Along a side of all that a mesh shows of it.
_WELD = 2**-30 / math.e  # Of a mesh's size. No round number lies on this lattice's borders.
_ALPHAS = 16  # Tints of different opacity that get a tracing each.


class CutOuts(NamedTuple):
    scene: Scene
    faces: Indices
    """The original number of each face, and then -1."""
    vertices: Indices
    """The same for vertices; -1 for those on the edge of a hole."""


_known: WeakKeyDictionary[Scene, CutOuts | None] = WeakKeyDictionary()


def with_holes(scene: Scene) -> Scene:
    cut = cut_outs(scene)
    return scene if cut is None else cut.scene


def cut_outs(scene: Scene) -> CutOuts | None:
    """None if it has no holes to cut."""
    if scene not in _known:
        _known[scene] = _cut_outs(scene)
    return _known[scene]


def _cut_outs(scene: Scene) -> CutOuts | None:
    masked = [number for number, mesh in enumerate(scene.meshes) if _is_masked(mesh)]
    for coarseness in (1, 2, 4, 8) if masked else ():
        found, room = {}, limits.MAX_CUTOUT_FACES
        for number in masked:
            if room >= 0 and (pieces := _pieces_of(scene.meshes[number], coarseness, room)):
                found[number], room = pieces, room - pieces.added
        if room >= 0:
            return _assembled(scene, found) if found else None
    if masked:
        logging.getLogger("planecut").warning(
            "the cut-outs of textures are too many to trace, so their faces count as translucent"
            " (planecut.limits.MAX_CUTOUT_FACES)"
        )
    return None


def _is_masked(mesh: Mesh) -> bool:
    material = mesh.material
    if material.texture is None or material.alpha_mode == "opaque" or not mesh.face_count:
        return False
    if material.texture.is_opaque:
        return False
    return material.alpha_mode == "mask" or (
        mesh.base_colors[:, 3].min() == 1 and _is_binary(material.texture)
    )


@lru_cache(maxsize=64)
def _is_binary(texture: Texture) -> bool:
    """Whether it is translucent only along the edges of holes."""
    alphas = texture.pixels[..., 3]
    edges = sum(np.count_nonzero(np.diff(alphas > 127, axis=axis)) for axis in (0, 1))
    return bool(alphas.min() < 8 and np.count_nonzero((alphas >= 8) & (alphas < 248)) <= 3 * edges)


class _Pieces(NamedTuple):
    """Triangles, each within one of a mesh's."""

    corners: Ints
    """(n, 3): of that triangle, among the mesh's corners."""
    weights: Floats
    """(n, 3, 3): for each corner of a piece, of those."""
    faces: Indices
    added: int
    """How many more they are than the mesh's. If that is past the room, they may be missing."""


def _pieces_of(mesh: Mesh, coarseness: int, room: int) -> _Pieces | None:
    """None if the texture repeats too often to trace. Its holes are then finer than any picture."""
    assert mesh.uv is not None
    material, (corners, faces) = mesh.material, triangulate(mesh.vertices, mesh.corners, mesh.offsets)
    low = np.floor(mesh.uv.min(axis=0) + 1e-6)
    tiles = np.maximum(np.ceil(mesh.uv.max(axis=0) - 1e-6) - low, 1)
    sides = np.clip(material.texture.pixels.shape[1::-1], _TILE_SAMPLES, _SIDE_SAMPLES)
    counts = np.minimum(sides, _SIDE_SAMPLES // tiles) // coarseness
    if counts.min() < _FEWEST_TILE_SAMPLES:
        return None
    alphas = mesh.base_colors[faces, 3]
    alphas = alphas if np.ptp(alphas) == 0 else np.round(alphas * _ALPHAS) / _ALPHAS
    cutoffs, kinds = np.unique(np.maximum(alphas, 1e-9), return_inverse=True)
    cutoffs = material.alpha_cutoff / cutoffs if material.alpha_mode == "mask" else np.array([0.5])
    texels, sources, weights = (mesh.uv[corners] - low) * counts, [], []
    for kind, own in groups_of(kinds):
        sides = texels[own, 1:] - texels[own, :1]
        is_flat = np.abs(cross(sides[:, 0], sides[:, 1])) < 1e-9
        # One that shows a mere point or line of the texture stays or goes as a whole.
        whole = own[is_flat]
        whole = whole[material.texture.sample(mesh.uv[corners[whole]].mean(axis=1))[:, 3] >= cutoffs[kind]]
        sources.append(whole)
        weights.append(np.tile(np.eye(3), (len(whole), 1, 1)))
        # Leaves all show the same.
        distinct, copies = np.unique(texels[own[~is_flat]], axis=0, return_inverse=True)
        window = _Window(*(tuple(row.astype(int).tolist()) for row in (low, tiles, counts)))
        points, owners = _opaque_parts(material.texture, cutoffs[kind], window, distinct.tobytes())
        offsets = offsets_of(np.bincount(owners, minlength=len(distinct)))
        sizes = np.diff(offsets)[copies.ravel()]
        if (added := sum(map(len, sources)) + int(sizes.sum()) - len(faces)) > room:
            return _Pieces(corners, weights[0], faces, added)
        along = (points - distinct[owners, :1]) @ np.linalg.inv(distinct[:, 1:] - distinct[:, :1])[owners]
        are_turned = cross(along[:, 1] - along[:, 0], along[:, 2] - along[:, 0]) < 0
        along[are_turned] = along[are_turned, ::-1]
        triangles, steps = steps_of(sizes)
        sources.append(own[~is_flat][triangles])
        weights.append(np.dstack([1 - along.sum(axis=2), along])[offsets[copies.ravel()[triangles]] + steps])
    order = np.argsort(every := np.concatenate(sources), kind="stable")
    added = max(len(every) - len(faces), 0)
    return _Pieces(corners[every[order]], np.concatenate(weights)[order], faces[every[order]], added)


class _Window(NamedTuple):
    """Whole tiles of a texture. Each pair is along u and v."""

    low: tuple[int, ...]
    tiles: tuple[int, ...]
    counts: tuple[int, ...]
    """Of samples in a tile."""


@lru_cache(maxsize=16)  # Copies of a mesh share the work.
def _opaque_parts(texture: Texture, cutoff: float, window: _Window, triangles: bytes) -> tuple[Floats, Ints]:
    from planecut.geometry.arrangement import triangles_within

    return triangles_within(np.frombuffer(triangles).reshape(-1, 3, 2), _traced(texture, cutoff, window))


@lru_cache(maxsize=16)
def _traced(texture: Texture, cutoff: float, window: _Window) -> Paths:
    """Rings round what is opaque, in samples from the window's corner."""
    from PIL import Image

    low, tiles, counts = window
    # With a border of texels as they wrap, so that the filter is right at a tile's edge.
    height, width = texture.pixels.shape[:2]
    framed = Image.fromarray(texture.crop(np.array([-1, -1]), np.array([width + 1, height + 1]))[..., 3])
    tile = framed.resize((counts[0], counts[1]), Image.Resampling.BILINEAR, (1, 1, width + 1, height + 1))
    corner = np.array([low[0], 1 - low[1] - tiles[1]]) * counts
    alphas = Texture(np.asarray(tile), texture.wrap).crop(corner, corner + np.multiply(tiles, counts))[
        ::-1, :, 0
    ]
    # Two levels, which part at the cutoff.
    values = np.pad(0.5 + (alphas / 255 - cutoff + 1e-6) * 0.49 / max(cutoff, 1 - cutoff), 2, "edge")
    levels = levels_on_grid(values, 1)
    if levels.values[-1] < 0.5:
        return Paths.of([])
    rings = levels.rings.take(np.arange(*levels.ring_starts[-2:]))
    return Paths(rings.points - 1.5, rings.offsets)


def _assembled(scene: Scene, found: dict[int, _Pieces]) -> CutOuts:
    meshes, faces, vertices, first_face, first_vertex = [], [], [], 0, 0
    for number, mesh in enumerate(scene.meshes):
        meshes.append(cut := _mesh_of(mesh, found[number]) if number in found else mesh)
        faces.append(first_face + (found[number].faces if number in found else np.arange(mesh.face_count)))
        own = np.arange(len(cut.vertices))
        vertices.append(np.where(own < len(mesh.vertices), first_vertex + own, -1))
        first_face, first_vertex = first_face + mesh.face_count, first_vertex + len(mesh.vertices)
    remaining = iter(meshes)
    whole = scene.with_objects(
        (next(remaining) if isinstance(item, Mesh) else item).named(name)
        for name, item in scene.named_objects()
    )
    return CutOuts(whole, *(np.concatenate([*own, [-1]]).astype(np.int32) for own in (faces, vertices)))


def _mesh_of(mesh: Mesh, pieces: _Pieces) -> Mesh:
    """Its vertices are the given mesh's, and then one for each corner of a piece."""
    assert mesh.uv is not None

    def blended(values: Floats) -> Floats:
        return (pieces.weights @ values[pieces.corners]).reshape(-1, values.shape[1])

    # Neighbours must get the very same points, or lines would show between them.
    points = np.concatenate([mesh.vertices, blended(mesh.vertices[mesh.corners])])
    cells = np.rint((points - points.min(axis=0)) / (_WELD * (np.ptp(points, axis=0).max() or 1)))
    _, firsts, same = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    colors, tints = mesh.base_colors[pieces.faces] * (1, 1, 1, 0) + (0, 0, 0, 1), mesh.corner_colors
    cut = Mesh(
        np.concatenate([mesh.vertices, points[firsts[same.ravel()]][len(mesh.vertices) :]]),
        np.arange(len(mesh.vertices), len(points)).reshape(-1, 3),
        colors if tints is None and len(colors) else None,
        vertex_colors=None
        if tints is None
        else np.concatenate([mesh.vertex_colors, blended(tints)]).clip(0, 1),
        uv=blended(mesh.uv).reshape(-1, 3, 2),
        normals=blended(corner_normals(Scene(mesh))).reshape(-1, 3, 3),
        material=replace(mesh.material, texture=_opaque(mesh.material.texture), alpha_mode="opaque"),
        edges=mesh.edges,
    ).with_precision(mesh.precision[pieces.faces])
    cut.uncut_faces, cut.sources = pieces.faces, mesh.sources
    return cut


@lru_cache(maxsize=16)
def _opaque(texture: Texture) -> Texture:
    """A traced edge may stray over clear texels, whose own colours mean nothing."""
    pixels = texture.pixels.copy()
    resampling.spread_colors(pixels)
    return Texture(pixels[..., :3], texture.wrap, name=texture.name)
