"""From a point on a face back to the surface's attributes there."""

import numpy as np

from planecut.base.arrays import (
    Floats,
    Indices,
    Ints,
    dots,
    groups_of,
    joined,
    normalized,
    owners_of,
    take_runs,
)
from planecut.scene.group import Group


class FieldLookup:
    """The colours of a scene's fields, for faces that they vary across."""

    def __init__(self, scene: Group) -> None:
        scales = [None if mesh.scalars is None else mesh.color_scale for mesh in scene.meshes]
        numbers = {scale: number for number, scale in enumerate(dict.fromkeys(filter(None, scales)))}
        self.scales = tuple(numbers)
        of_meshes = np.array([-1 if scale is None else numbers[scale] for scale in scales], np.int32)
        self.face_scales = of_meshes[scene.face_meshes] if numbers else of_meshes[:0]
        """Each face's index in `scales`, or -1. Empty without scales, as is what follows."""
        rows = (np.zeros(len(m.corners)) if m.scalars is None else m.corner_scalars for m in scene.meshes)
        self.corner_values = joined(rows if numbers else (), np.empty(0))  # type: ignore[arg-type]

    def paint(self, colors: Floats, faces: Indices, corners: Ints, weights: Floats) -> None:
        """Replace those of the (n, 4) colours that a field gives, at (n, 3) weights of these corners."""
        for number, rows in groups_of(self.face_scales[faces]) if self.scales else ():
            if number >= 0:
                colors[rows] = self.scales[number](
                    interpolated(self.corner_values[corners[rows]], weights[rows])
                )


def locate(scene: Group, faces: Indices, points: Floats) -> tuple[Ints, Floats]:
    """The triangle of its face that each point lies on, and its (n, 3) barycentric weights there.

    A point that misses its face, as by rounding, is drawn onto it. Each face must have a triangle.
    """
    triangles, offsets = take_runs(scene.triangle_offsets, faces)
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
    return first + (values[:, 1] - first) * weights[:, 1] + (values[:, 2] - first) * weights[:, 2]
