"""From a point on a face back to the surface's attributes there."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Floats, Indices, Ints, dots, normalized, offsets_of, owners_of, take_runs
from planecut.scene.group import Group
from planecut.scene.mesh import Mesh


def attribute_at(
    scene: Group, name: str, faces: Indices, points: Floats, absent: NDArray[Any]
) -> NDArray[Any]:
    """One of `Mesh.ATTRIBUTES` at (n, 3) points, each on its face; or `absent`, if it is None."""
    attribute, values = Mesh.ATTRIBUTES[name], scene.corner_values(name, absent)
    if attribute.domain == "element":
        return values[scene.offsets[faces]]
    triangles, weights = locate(scene, faces, points)
    blended = interpolated(values[scene.triangle_corners[triangles]], weights)
    return normalized(blended) if attribute.is_normal else blended


def locate(scene: Group, faces: Indices, points: Floats) -> tuple[Ints, Floats]:
    """The triangle of its face that each point lies on, and its (n, 3) barycentric weights there.

    A point that misses its face, as by rounding, is drawn onto it. Each face must have a triangle.
    """
    starts = offsets_of(np.bincount(scene.triangle_faces, minlength=scene.face_count))
    triangles, offsets = take_runs(starts, faces)
    owners = owners_of(offsets)
    corners = scene.triangles[triangles] - points[owners, None]
    areas = np.cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
    weights = np.maximum(dots(areas, normalized(areas.sum(axis=1, keepdims=True))), 0)
    weights[~weights.any(axis=1)] = 1  # A triangle without area.
    weights /= weights.sum(axis=1, keepdims=True)
    misses = interpolated(corners, weights)
    nearest = np.lexsort((dots(misses, misses), owners))[offsets[:-1]]
    return triangles[nearest], weights[nearest]


def interpolated(values: Floats, weights: Floats) -> Floats:
    """(n, 3, ...) values at triangles' corners, by (n, 3) weights. Equal values stay exactly so."""
    first, weights = values[:, 0], weights.reshape(-1, 3, *[1] * (values.ndim - 2))
    blended: Floats = first + (values[:, 1] - first) * weights[:, 1] + (values[:, 2] - first) * weights[:, 2]
    return blended
