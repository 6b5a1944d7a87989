import numpy as np
import pytest

import planecut as pc
from planecut.scene.cad.cracks import Triangles, with_cracks_closed


def double_cone(upper_angles, lower_angles):
    """Two cones on one circle, which each divides in its own way."""
    vertices, corners = [(0, 0, 1), (0, 0, -1)], []
    for tip, angles in enumerate([upper_angles, lower_angles[::-1]]):
        rim = len(vertices) + np.arange(len(angles))
        vertices += [(np.cos(angle), np.sin(angle), 0) for angle in angles]
        corners += [(tip, *side) for side in zip(rim, np.roll(rim, -1), strict=True)]
    vertices, corners = np.array(vertices), np.array(corners)
    return Triangles(vertices, corners, vertices[corners], corners[:, 0])


@pytest.mark.parametrize("seed", range(5))
def test_faces_that_divide_an_edge_differently_are_joined(seed):
    random = np.random.default_rng(seed)
    angles = [
        (np.arange(count) + random.random(count) / 2) * 2 * np.pi / count for count in (40, 23 + 30 * seed)
    ]
    closed = with_cracks_closed(double_cone(*angles), 0.03)
    assert pc.Scene(pc.Mesh(closed.vertices, closed.corners)).topology.closure
    # Both cones now stand on the polygon through all the points.
    every = np.sort(np.concatenate(angles))
    area = np.sin(np.diff(every, append=every[0])).sum() / 2
    assert np.linalg.det(closed.vertices[closed.corners]).sum() / 6 == pytest.approx(2 * area / 3, rel=1e-12)
    assert np.allclose(np.linalg.norm(closed.normals, axis=2), 1)


def test_an_opening_stays_open():
    cone = double_cone(np.arange(20) * np.pi / 10, np.empty(0))
    assert np.array_equal(with_cracks_closed(cone, 0.03).corners, cone.corners)
