"""The one colour that a vector picture gives each face: under a texture, the mean over the face."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from planecut.base.arrays import Floats, frozen, offsets_of, split_runs
from planecut.geometry.triangulate import triangulate
from planecut.scene.materials import Material

if TYPE_CHECKING:
    from planecut.scene.mesh import Mesh


def face_colors_of(meshes: Sequence["Mesh"]) -> list[Floats]:
    """(m, 4) for each mesh. They share one budget of work, and copies of one mesh are averaged once."""
    groups: dict[Material, dict[int, Mesh]] = {}
    for mesh in meshes:
        if mesh.material.texture is not None and mesh.face_count:
            groups.setdefault(mesh.material, {})[id(mesh.unmoved)] = mesh.unmoved
    means: dict[int, Floats] = {}
    # Texture by texture, since what a mean needs of an image is kept only for the latest.
    for material in sorted(groups, key=lambda material: (id(material.texture), material.alpha_mode)):
        members = groups[material]
        means.update(zip(members, _means(list(members.values()), material, 1 / len(groups)), strict=True))
    return [
        frozen(means[key] if (key := id(m.unmoved)) in means else m.material.with_alpha_mode(m.base_colors))
        for m in meshes
    ]


def _means(meshes: list["Mesh"], material: Material, effort: float) -> list[Floats]:
    points = np.concatenate([mesh.vertices[mesh.corners] for mesh in meshes])
    uv = np.concatenate([mesh.uv for mesh in meshes if mesh.uv is not None])
    base = np.concatenate([mesh.base_colors for mesh in meshes])
    offsets = offsets_of(np.concatenate([np.diff(mesh.offsets) for mesh in meshes]))
    triangles, faces = triangulate(points, np.arange(len(points), dtype=np.int32), offsets)
    means = material.mean_colors(base[faces], uv[triangles], effort)

    a, b, c = points[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    totals = np.bincount(faces, areas)[faces]
    shares = np.divide(areas, totals, out=1 / np.bincount(faces)[faces], where=totals > 0)
    colors = np.column_stack([np.bincount(faces, shares * mean, len(base)) for mean in means.T]).astype(float)
    colors[:, :3] /= np.where(colors[:, 3:] > 0, colors[:, 3:], 1)
    # Rounding in the sums must not leave an opaque face translucent.
    return split_runs(np.minimum(np.round(colors, 6), 1), offsets_of([mesh.face_count for mesh in meshes]))
