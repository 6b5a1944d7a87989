"""Linear blend skinning: each vertex moves by the weighted mean of its joints' matrices."""

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.readers.parts import as_indices


def vertex_matrices(count: int, vertices: Ints, numbers: Floats, weights: Floats, joints: Floats) -> Floats:
    """(count, 3, 4), from a vertex, an index in (j, 4, 4) `joints` and a weight for each influence."""
    bound = weights > 0
    vertices, numbers, weights = vertices[bound], numbers[bound], weights[bound]
    indices = as_indices(numbers, len(joints), "joint", "{} joints")
    totals = np.bincount(vertices, weights, count)
    weights = weights / totals[vertices]  # With another sum than 1, they would scale the vertex.
    sums = [
        np.bincount(vertices, entry[indices] * weights, count) for entry in joints[:, :3].reshape(-1, 12).T
    ]
    return np.where(totals[:, None, None] > 0, np.column_stack(sums).reshape(-1, 3, 4), np.eye(3, 4))


def posed(matrices: Floats, vectors: Floats, *, are_points: bool) -> Floats:
    moved: Floats = np.einsum("nij,nj->ni", matrices[:, :, :3], vectors) + matrices[:, :, 3] * are_points
    return moved


def mirrors(matrices: Floats) -> bool:
    """Whether they turn most of the surface inside out."""
    return bool(np.sign(np.linalg.det(matrices[:, :, :3])).sum() < 0)
