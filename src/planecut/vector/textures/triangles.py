"""Textured triangles as one camera sees them: the way from a point of the picture to uv."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, dots, owners_of, take_runs
from planecut.geometry.projection import homogeneous, homogeneous_pixels
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

_AFFINE = 0.02  # Pixels by which an affine map may misplace the texture.


class TexturedTriangles(NamedTuple):
    """Face i has those from `starts[i]` to the next start."""

    starts: Ints
    corners: Floats
    """(n, 3, 3): w x, w y and w in the picture."""
    uv: Floats
    tints: Floats

    @classmethod
    def of(cls, scene: Scene, camera: Camera, faces: Ints) -> "TexturedTriangles":
        triangles, starts = take_runs(scene.triangle_offsets, faces)
        corners = scene.triangle_corners[triangles]
        points = homogeneous_pixels(camera, homogeneous(camera, scene.vertices[scene.corners[corners]]))
        points /= np.abs(points[..., 2]).max(axis=1)[:, None, None].clip(1e-300)

        tints = np.empty((len(corners), 3, 4))
        owners = scene.triangle_faces[triangles]
        firsts = scene.mesh_offsets
        bounds = np.searchsorted(owners, firsts)
        for number in np.flatnonzero(np.diff(bounds)):
            mesh, own = scene.meshes[number], slice(*bounds[number : number + 2])
            if (blended := mesh.corner_colors) is None:
                tints[own] = mesh.base_colors[owners[own] - firsts[number], None]
            else:
                tints[own] = blended[corners[own] - scene.offsets[firsts[number]]]
        return cls(starts, points, scene.corner_uv[corners], tints)

    def of_faces(self, faces: Ints) -> "TexturedTriangles":
        chosen, starts = take_runs(self.starts, faces)
        return TexturedTriangles(starts, self.corners[chosen], self.uv[chosen], self.tints[chosen])

    @property
    def weights(self) -> Floats:
        """(n, 3, 3): rows that take (x, y, 1) to each corner's weight, times a positive factor."""
        rows = np.cross(self.corners[:, [1, 2, 0]], self.corners[:, [2, 0, 1]])
        return rows * np.sign(self.turns)[:, None, None]

    @property
    def turns(self) -> Floats:
        """Twice the signed area in the picture, times the three w."""
        first, second, third = self.corners.transpose(1, 0, 2)
        return dots(first, np.cross(second - first, third - first))

    def largest(self) -> Ints:
        """The triangle of each face that best stands for it."""
        owners = owners_of(self.starts)
        return np.lexsort((-np.abs(self.turns), owners))[self.starts[:-1]]

    def maps(self, chosen: Ints) -> Floats:
        """(n, 3, 3): from (x, y, 1) to (u, v, 1) times some factor."""
        own = TexturedTriangles(self.starts, self.corners[chosen], self.uv[chosen], self.tints[:0])
        return np.insert(own.uv, 2, 1, axis=2).transpose(0, 2, 1) @ own.weights

    def fit(self, chosen: Ints, models: Ints) -> Bools:
        """Whether each triangle is textured by the same affine map as its model."""
        corners = self.corners[np.column_stack([chosen, models])].reshape(-1, 6, 3)
        with np.errstate(all="ignore"):
            pixels, divisors = corners[..., :2] / corners[..., 2:], corners[:, :3, 2]
            # Perspective moves the middle of a side by a quarter of its length times the change in w.
            bends = np.ptp(pixels[:, :3], axis=1).max(axis=1) * np.ptp(divisors, axis=1) / 4
            uv = self.uv[models]
            (a, b), (c, d) = (uv[:, 1] - uv[:, 0]).T, (uv[:, 2] - uv[:, 0]).T
            inverses = (np.array([[d, -b], [-c, a]]) / (a * d - b * c)).transpose(2, 0, 1)
            placed = (self.uv[chosen] - uv[:, :1]) @ inverses @ (pixels[:, 4:] - pixels[:, 3:4])
            misses = np.abs(placed + pixels[:, 3:4] - pixels[:, :3]).max(axis=(1, 2))
        fits: Bools = (bends <= _AFFINE) & (misses <= _AFFINE) & (divisors > 0).all(axis=1)
        return fits

    def affine_map(self) -> Floats | None:
        """(3, 3): from (x, y, 1) to (u, v, 1), if one such map serves all."""
        model, every = np.abs(self.turns).argmax(axis=0, keepdims=True), np.arange(len(self.uv))
        if not self.turns[model[0]] or not self.fit(every, model.repeat(len(every))).all():
            return None
        corners = self.corners[model[0]]
        found = np.linalg.solve(corners / corners[:, 2:], self.uv[model[0]])
        return np.vstack([found.T, (0, 0, 1)])
