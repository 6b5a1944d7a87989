"""Triangles that a later copy hides from every side. Stacked by the thousand, they would all be tested."""

import numpy as np

from planecut.base.arrays import Bools, Ints
from planecut.scene.group import face_values
from planecut.scene.scene import Scene

_SAMPLE = 4096  # Triangles. Copies that are too rare to show among so many cost less than finding them.
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23])  # Unrelated, so that few unlike triangles sum alike.


def hidden_copies(scene: Scene, opaque: Bools) -> Ints:
    """Of the triangles that are `opaque`, those whose corners a later one has too, in the same order."""
    if len({mesh.material.single_sided for mesh in scene.meshes}) > 1:  # One side cannot hide both.
        opaque = opaque & (face_values(scene, "single_sided", scene.triangle_faces) == 0)
    numbers = np.flatnonzero(opaque)
    if len(numbers) > _SAMPLE:
        sample = numbers[:: len(numbers) // _SAMPLE]
        if not len(_repeated(scene, sample)):
            return numbers[:0]
    return _repeated(scene, numbers)


def _repeated(scene: Scene, numbers: Ints) -> Ints:
    rows = scene.vertices.take(scene.triangle_vertices[numbers], axis=0).reshape(-1, 9)
    order = np.argsort(np.einsum("ni,i->n", rows, _WEIGHTS), kind="stable")
    rows = rows.take(order, axis=0)
    repeated: Ints = numbers[order[:-1][(rows[:-1] == rows[1:]).all(axis=1)]]
    return repeated
